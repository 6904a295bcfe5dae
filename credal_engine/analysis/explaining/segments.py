"""Where a model struggles: kinds of row that are undecided or wrong much more than the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from credal_engine.analysis.explaining.rule_search import Rule, much_more_often, search_rules
from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import undecided_rows, wrong_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions

Trouble = Literal["undecided", "wrong"]

NONE_FOUND = "No kind of row is undecided or wrong much more often than the rest."
NOTHING_LEARNED = (
    "The model's predictions are not clearly better than chance, so no kind of row is singled out."
)
_LEVEL = 0.05
_MOST_ROWS, _MOST_CELLS = 20_000, 20_000_000
_BEYOND_CHANCE = 4.0
"""In standard errors. Folds train on each other's rows, which widens the true one by about √2."""


@dataclass(frozen=True)
class Segment:
    """`undecided` and `wrong` are shares of its `rows`; `wrong` is None without labels.

    It stands out for one `trouble`, whose share among the other rows is `elsewhere`.
    """

    conditions: Rule
    rows: int
    undecided: float
    wrong: float | None
    trouble: Trouble
    elsewhere: float

    @property
    def rule(self) -> str:
        return " and ".join(map(str, self.conditions))

    @property
    def share(self) -> float:
        return self.undecided if self.trouble == "undecided" else self.wrong or 0.0

    @property
    def contrast(self) -> str:
        return f"{self.share:.0%} {self.trouble}, against {self.elsewhere:.0%} elsewhere"

    def to_json(self) -> dict[str, Any]:
        figures = {name: value for name, value in vars(self).items() if name != "conditions"}
        return {"rule": self.rule, "columns": [each.column for each in self.conditions], **figures}


@dataclass(frozen=True)
class Segments:
    """Those with the most rows in trouble beyond the usual come first. `absence` explains none."""

    segments: tuple[Segment, ...]
    absence: str = ""
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        notes = [*filter(None, [self.absence]), *self.notes]
        return {"segments": [each.to_json() for each in self.segments], "notes": notes}


def find_segments(
    predictions: Predictions, settings: Settings, job: Job = UNWATCHED, *, target: str | None = None
) -> Segments:
    """Among the tested rows or, with no labels, all. Any of several targets can trouble a row."""
    forecasts = predictions.forecasts_of(target)
    rows, scored = forecasts[0].rows, np.any([each.scored for each in forecasts], axis=0)
    if scored.any() and not any(map(_beats_chance, forecasts)):
        # Its doubts and errors still follow the columns, but only by the accidents of training.
        return Segments((), NOTHING_LEARNED)
    job = job.part(0, 1, "Looking for hard kinds of row")
    decisions = [each.decide(settings, job=job.silent()) for each in forecasts]
    marks: dict[Trouble, Bools] = {"undecided": undecided_rows(decisions)}
    if scored.any():
        marks["wrong"] = wrong_rows(decisions)
    counted = scored if scored.any() else ~scored
    sample = _sample(counted, len(rows.variables))
    searched, found = rows.take(sample), {}
    for place, (trouble, marked) in enumerate(marks.items()):
        step = job.step(place, len(marks))
        for rule in search_rules(searched, marked[sample], _LEVEL / len(marks), step):
            segment = _segment(rule, trouble, rows, counted, marks, predictions.weights)
            if rule not in found and much_more_often(segment.share, segment.elsewhere):
                found[rule] = segment
    notes = []
    if len(sample) < counted.sum():
        notes.append(f"Rules were sought in {len(sample):,} random rows, and counted in all.")
    if not counted.all():
        notes.append(f"Only the {counted.sum():,} tested rows are counted.")
    ranked = sorted(found.values(), key=lambda each: each.rows * (each.elsewhere - each.share))
    return Segments(tuple(ranked), "" if ranked else NONE_FOUND, tuple(notes))


def _sample(rows: Bools, width: int) -> Ints:
    size = min(int(rows.sum()), _MOST_ROWS, _MOST_CELLS // width)
    return np.sort(np.random.default_rng(0).choice(np.flatnonzero(rows), size, replace=False))


def _beats_chance(forecast: Forecast) -> bool:
    """Whether true classes get more probability than they would if dealt to the rows at random."""
    classes = len(forecast.classes)
    rows = _sample(forecast.scored & (forecast.truth < classes), classes)
    if not len(rows):
        return False
    truth, probabilities = forecast.truth[rows], forecast.probabilities[rows]
    centred = probabilities - probabilities.mean(axis=0)
    shares = np.bincount(truth, minlength=classes) / len(rows)
    by_chance = centred @ shares
    spread = np.sqrt(np.sum((centred - by_chance[:, None]) ** 2 @ shares))
    return bool(centred[np.arange(len(rows)), truth].sum() > _BEYOND_CHANCE * spread + 1e-9)


def _segment(
    rule: Rule,
    trouble: Trouble,
    rows: Rows,
    counted: Bools,
    marks: Mapping[Trouble, Bools],
    weights: Floats | None,
) -> Segment:
    def share(of: Trouble, among: Bools) -> float:
        own = None if weights is None or not weights[among].any() else weights[among]
        return float(np.average(marks[of][among], weights=own))

    inside, names = counted.copy(), [variable.name for variable in rows.variables]
    for condition in rule:
        position = names.index(condition.column)
        inside &= condition.among(rows.variables[position], rows.values[position])
    wrong = share("wrong", inside) if "wrong" in marks else None
    elsewhere = share(trouble, counted & ~inside)
    return Segment(rule, int(inside.sum()), share("undecided", inside), wrong, trouble, elsewhere)
