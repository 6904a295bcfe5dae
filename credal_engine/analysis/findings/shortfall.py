"""Whether a predicted file's best guesses are right as often as their probabilities promised."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from credal_engine.analysis.explaining.segments import worst_rule
from credal_engine.analysis.findings.finding import Finding, Remedy
from credal_engine.core.arrays import Floats
from credal_engine.core.job import UNWATCHED
from credal_engine.data.conditions import Selector
from credal_engine.data.encoding import encode_rows
from credal_engine.data.rows import Rows
from credal_engine.data.steps import AddOutcomes, Append
from credal_engine.data.table import Table
from credal_engine.data.text import counted, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.decisions import promised
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.screening import Screening

_KIND = "worse-than-expected"
_BEYOND_CHANCE = 2.33
"""In standard errors."""
_LEEWAY = 0.05
"""Any model's probabilities are a little off, which a large file would always show.

This is in standard deviations of one row: 2 points at 80% right, and half a point at 99%.
"""
_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000


class Shortfall:
    """This follows one target through a file's chunks, and keeps only sums and a sample."""

    def __init__(self, position: int) -> None:
        self._position, self._name = position, ""
        self._rows, self._promised, self._scored = 0, 0.0, 0
        self._sums = np.zeros(3)
        """The scored rows' cases, and how many of them were promised to be right, and were."""
        self._variances = np.zeros(3)
        """Of the gap: by the probabilities, by the groups' own gaps, and of single cases."""
        self._cells: pd.DataFrame | None = None
        self._sample = np.empty((4, 0))

    def add(self, predictions: Predictions, settings: Settings) -> None:
        forecast = predictions.forecasts[self._position]
        guesses, cases = forecast.best_guess(settings), forecast.scored * forecast.row_weights
        said, right = promised(forecast, guesses), guesses == forecast.truth
        gaps, spread, groups = cases * (said - right), said * (1 - said), forecast.rows.groups
        gaps = gaps if groups is None else np.bincount(groups, gaps)
        self._sums += cases.sum(), cases @ said, cases @ right
        self._variances += cases**2 @ spread, gaps @ gaps, cases @ spread
        # A row's place in the file settles its luck, so that chunks give the same sample.
        luck = pd.util.hash_array(self._rows + np.arange(len(said))).astype(float)
        self._keep(predictions.table, np.array([luck, cases, said, right]))
        self._name, self._scored = forecast.target.name, self._scored + int(np.count_nonzero(cases))
        self._rows, self._promised = self._rows + len(said), self._promised + said.sum()

    def _keep(self, table: Table, figures: Floats) -> None:
        size, rows = min(_MOST_ROWS, _MOST_CELLS // len(table.names)), np.flatnonzero(figures[1])
        rows = rows[np.argsort(figures[0, rows])[:size]]
        sample = np.c_[self._sample, figures[:, rows]]
        kept = np.argsort(sample[0])[:size]
        cells = pd.concat([self._cells, table.cells.iloc[rows]], ignore_index=True)
        self._cells, self._sample = cells.iloc[kept], sample[:, kept]

    @property
    def note(self) -> str:
        cases, said, right = self._sums
        if not cases:
            return f"{self._name}: expected accuracy {self._promised / max(self._rows, 1):.1%}."
        return (
            f"{self._name}: expected accuracy {said / cases:.1%}, and real accuracy "
            f"{right / cases:.1%}, on {counted(self._scored, 'labelled row')}."
        )

    def findings(self, screening: Screening) -> Iterator[Finding]:
        cases, said, right = self._sums
        if not cases:
            return
        by_chances, by_groups, single = self._variances
        # The training rows were a sample too.
        luck = single / cases / max(screening.training_rows, 1)
        error = np.sqrt(max(by_chances, by_groups) / cases**2 + luck)
        spread = np.sqrt(max(said * (cases - said), 0)) / cases
        usual = _LEEWAY * spread + max(screening.optimism[self._position], 0)
        if (said - right) / cases > usual + _BEYOND_CHANCE * error:
            where, columns = self._segment(screening)
            text = (
                f"{quoted(self._name)} is predicted worse than expected: {right / cases:.0%} of "
                f"{counted(self._scored, 'row')} are right, not {said / cases:.0%}. {where}"
            )
            yield Finding(_KIND, "serious", text, (self._name, *columns))

    def _segment(self, screening: Screening) -> tuple[str, list[str]]:
        assert self._cells is not None
        _, cases, said, right = self._sample
        if not (
            found := worst_rule(
                _as_they_are(self._cells, screening), right == 0, said - right, UNWATCHED
            )
        ):
            return "No one kind of row stands out.", []
        rule, inside = found
        here, elsewhere = (
            [f"{np.average(each[part], weights=cases[part]):.0%}" for each in (right, said)]
            for part in (inside, ~inside)
        )
        text = (
            f"It is worst where {' and '.join(map(str, rule))}: {here[0]}, not {here[1]}. "
            f"Elsewhere {elsewhere[0]} are right, and {elsewhere[1]} were expected."
        )
        return text, list(dict.fromkeys(each.column for each in rule))


def _as_they_are(cells: pd.DataFrame, screening: Screening) -> Rows:
    """Read the features with the file's own levels, since a new one may be where it goes wrong."""
    table = replace(screening.sampled, cells=cells, lines=None)
    rows = encode_rows(table, screening.features, screening.sampled)
    selector = Selector(table, screening.features)
    for k, known in enumerate(screening.features):
        if known.kind == "categorical":
            column, codes = selector.read(known.name)
            rows = rows.replacing(k, replace(column.variable, name=known.name), codes)
    return rows


def with_offer_to_append(finding: Finding, table: Table) -> Finding:
    """Give this finding its remedy, for where the training table is at hand."""
    if finding.kind != _KIND:
        return finding
    given, flags = table.as_given, ["--append", table.name]
    for step in (each for each in given.steps if isinstance(each, AddOutcomes)):
        flags += "--outcomes", step.table.name
    return replace(finding, remedy=Remedy("Append and train", (*flags,), steps=(Append(given),)))
