"""The training rows that are most like a predicted row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.cases import value_text
from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.data.text import quoted
from credal_engine.data.words import word_sets
from credal_engine.models.footprint import Ruler
from credal_engine.predicting.forecast import Forecast

_MOST_CELLS, _TEXT_CELLS = 2_000_000, 400
_RULER_ROWS = 2000


@dataclass(frozen=True)
class SimilarRow:
    """`row` is its place in the training table. `differences` has the greatest first."""

    row: int
    label: str
    differences: tuple[str, ...]


class SimilarRows:
    """Only rows that trained the model which predicted a row count, and never the row itself.

    On a large table the search reads an even sample of them.
    """

    def __init__(self, run: Run) -> None:
        self.run, self._data = run, run.dataset.rows_with_labels()
        width = sum(_TEXT_CELLS if each.is_worded else 1 for each in self._data.variables)
        self._stride = 1 + len(self._data) * width // _MOST_CELLS
        self._words: dict[str, set[str]] = {}

    @property
    def is_sampled(self) -> bool:
        return self._stride > 1

    @cached_property
    def _ruler(self) -> Ruler:
        size = len(self._data)
        return Ruler.fit(self._data.take(np.arange(0, size, 1 + size // _RULER_ROWS)))

    @cached_property
    def _trained_on(self) -> list[Ints]:
        """For each tested fold."""
        splits = self.run.plan.divide(self._data, 0)
        return [split.train[:: self._stride] for split in splits if len(split.test)]

    @cached_property
    def _labelled(self) -> Ints:
        return np.flatnonzero(self._data.has_label)[:: self._stride]

    def _candidates(self, forecast: Forecast, row: int) -> Ints:
        if self.run.plan.test is not None or forecast not in self.run.predictions.forecasts:
            return self._labelled
        number = forecast.folds.index(fold := forecast.locate(row)[0])
        rows = self._trained_on[number] if fold.fair else self._labelled
        return rows[~np.isin(rows, fold.source if fold.fair else row)]

    def of(self, forecast: Forecast, row: int, count: int = 3) -> list[SimilarRow]:
        """The nearest first. `forecast` is the run's own, or its model's for another table."""
        data, ruler = self._data, self._ruler
        labels = data.all_labels[data.targets.index(forecast.target)]
        candidates = self._candidates(forecast, row)
        candidates = candidates[labels[candidates] != MISSING]
        own = ruler.points(forecast.rows, np.array([row])).astype(np.float64)
        others = ruler.points(data, candidates)
        squares = np.minimum((others - own) ** 2, ruler.caps)
        # A gap beside a value differs as much as another level does, or the value from the usual.
        one_gap = np.isnan(others) != np.isnan(own)
        unusual = np.fmax(np.minimum(own**2, ruler.caps), 1)
        squares = np.where(one_gap, unusual, np.nan_to_num(squares))
        for place, feature in enumerate(ruler.features):
            if data.variables[feature].is_worded:
                text = value_text(
                    forecast.rows.variables[feature], forecast.rows.values[feature][row]
                )
                squares[:, place] = self._text_distances(text, feature, candidates)
        found = []
        for place in np.argsort(squares.sum(axis=1), kind="stable")[:count]:
            other, order = int(candidates[place]), np.argsort(-squares[place], kind="stable")
            differing = ruler.features[order[squares[place, order] > 0]]
            texts = tuple(self._cell(other, feature) for feature in differing)
            found.append(SimilarRow(other, forecast.classes[labels[other]], texts))
        return found

    def _text_distances(self, text: str, feature: int, rows: Ints) -> Floats:
        """Texts with no word in common are as far apart as two standard deviations."""
        variable = self._data.variables[feature]
        texts = [value_text(variable, code) for code in self._data.values[feature][rows]]
        new = [each for each in {text, *texts} if each not in self._words]
        self._words.update(zip(new, word_sets(new), strict=True))
        own, others = self._words[text], map(self._words.__getitem__, texts)
        apart = (len(own ^ each) / max(len(own) + len(each), 1) for each in others)
        return np.array([4 * each for each in apart])

    def _cell(self, row: int, feature: int) -> str:
        variable, values = self._data.variables[feature], self._data.values[feature]
        text = value_text(variable, values[row])
        shown = quoted(text) if variable.is_worded else text
        return f"{variable.name} {shown if text else 'is blank'}"
