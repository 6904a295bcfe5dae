"""Where a model struggles: kinds of row that are undecided or wrong much more than the rest."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Bools, Floats, Ints, at_most
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.columns.dates import DAY
from credal_engine.data.conditions import BLANK, Condition
from credal_engine.data.rows import OTHER, Rows
from credal_engine.data.words import typical_words
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import undecided_rows, wrong_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.predictions import Predictions

Rule = tuple[Condition, ...]

LEAST_ROWS = 10
_MOST_RULES, _MOST_LEVELS, _MOST_WORDS, _MOST_PAIRED = 5, 30, 30, 600
_SLACK = 4
"""A tail's chance lies within about so many nats of exp(−strength), so weaker rules would fail."""
_QUANTILES = (0.05, *np.arange(1, 10) / 10, 0.95)
Trouble = Literal["undecided", "wrong"]

NONE_FOUND = "No kind of row is undecided or wrong much more often than the rest."
NOTHING_LEARNED = (
    "The model's predictions are not clearly better than chance, so no kind of row is singled out."
)
_LEVEL = 0.05
_MOST_ROWS, _MOST_CELLS = 20_000, 20_000_000
_BEYOND_CHANCE = 4.0
"""In standard errors. Folds train on each other's rows, which widens the true one by about √2."""


def much_more_often(share: Floats | float, rest: Floats | float) -> Bools:
    """Twice as often or, where the rest are often marked too, 25 points more."""
    return np.asarray((share > rest) & (share >= np.minimum(2 * rest, rest + 0.25)))


def search_rules(rows: Rows, marked: Bools, level: float, job: Job) -> Iterator[Rule]:
    """The strongest rule, then the strongest among the rows that it leaves, and so on.

    If rows are marked at random, the chance of any rule is at most `level`.
    """
    if marked.all() or not marked.any():
        return
    conditions, met, tried = _candidates(rows, marked, job)
    if not conditions:
        return
    sizes, hits = _pair_counts(met), _pair_counts(met[:, marked])
    first, second = np.array(np.triu_indices(len(conditions)))
    whole, whole_hits = sizes[first, second], hits[first, second]
    level /= tried * (tried + 1) / 2
    strength = _strength(whole_hits, whole, marked.sum(), len(rows), much=True)
    hopeful = strength > max(-math.log(level) - _SLACK, 0)
    first, second = first[hopeful], second[hopeful]
    whole, whole_hits = whole[hopeful], whole_hits[hopeful]
    # A second condition must add more than the best of all the useless ones would.
    price = (math.log(tried) + 2) * (first != second)
    left = np.ones(len(rows), dtype=bool)
    for _ in range(_MOST_RULES if len(whole) else 0):
        job.report(1)
        own, own_hits = sizes[first, second], hits[first, second]
        all_hits, total = int((marked & left).sum()), int(left.sum())
        strength = _strength(own_hits, own, all_hits, total, much=True) * (2 * own >= whole)
        best = int(np.argmax(np.where(strength > 0, strength - price, -np.inf)))
        among_left = fisher_tail(int(own_hits[best]), int(own[best]), all_hits, total)
        among_all = fisher_tail(int(whole_hits[best]), int(whole[best]), marked.sum(), len(rows))
        if strength[best] <= 0 or max(among_left, among_all) > level:
            return
        yield _rule(conditions[first[best]], conditions[second[best]])
        covered = left & met[first[best]] & met[second[best]]
        sizes -= _pair_counts(met[:, covered])
        hits -= _pair_counts(met[:, covered & marked])
        left &= ~covered


def worst_rule(rows: Rows, wrong: Bools, excess: Floats, job: Job) -> tuple[Rule, Bools] | None:
    """Find the rule whose rows' `excess` stands out most, with those rows, unless by chance."""
    conditions, met, tried = _candidates(rows, wrong, job)
    if not conditions or not (spread := excess.var()):
        return None
    sizes, numbers = _pair_counts(met), met.astype(np.float32)
    sums = np.maximum((numbers * (excess - excess.mean()).astype(np.float32)) @ numbers.T, 0)
    strength = sums**2 / np.maximum(sizes * (1 - sizes / len(rows)), 1) / (2 * spread)
    price = (math.log(tried) + 2) * (1 - np.eye(len(conditions)))
    strength = np.triu(np.where(sizes >= LEAST_ROWS, strength - price, 0))
    first, second = divmod(int(np.argmax(strength)), len(conditions))
    if strength[first, second] < math.log(tried / _LEVEL):
        return None
    return _rule(conditions[first], conditions[second]), met[first] & met[second]


def fisher_tail(hits: int, size: int, all_hits: int, total: int) -> float:
    """The chance of so many hits or more among `size` rows drawn at random."""
    return float(scipy.stats.hypergeom.sf(hits - 1, total, all_hits, size))


def _candidates(rows: Rows, marked: Bools, job: Job) -> tuple[Sequence[Condition], Bools, int]:
    """The conditions worth pairing, the rows that meet each, and how many were looked at."""
    found: list[tuple[int, Condition]] = []
    counts = []
    for position, (variable, values) in enumerate(zip(rows.variables, rows.values, strict=True)):
        job.report(position / len(rows.variables))
        for condition in _conditions(rows, position):
            met = condition.among(variable, values)
            if LEAST_ROWS <= (size := np.count_nonzero(met)) < len(rows):
                found.append((position, condition))
                counts.append((np.count_nonzero(met & marked), size))
    hits, sizes = np.array(counts, dtype=float).reshape(-1, 2).T
    order = np.argsort(-_strength(hits, sizes, marked.sum(), len(rows)), kind="stable")
    kept = [found[place] for place in np.sort(order[:_MOST_PAIRED])]
    masks = [each.among(rows.variables[position], rows.values[position]) for position, each in kept]
    return [each for _, each in kept], np.array(masks, dtype=bool), len(found)


def _conditions(rows: Rows, position: int) -> Iterator[Condition]:
    variable, gaps = rows.variables[position], rows.missing(position)
    name, known = variable.name, rows.values[position][~gaps]
    # A value that the model could not read is a gap to it, but is not blank in the table.
    if gaps.any() and not any(
        note.startswith(f"{name}: ") and (gaps & flagged).any()
        for note, flagged in rows.flags.items()
    ):
        yield Condition(name, (BLANK,))
    if variable.is_worded:
        nobody = np.zeros(len(rows), np.intp)
        words, _ = typical_words(variable, rows.values[position], nobody, _MOST_WORDS)
        yield from (Condition(name, word=word) for word in words)
    if variable.kind == "categorical":
        for code in np.argsort(-np.bincount(known), kind="stable")[:_MOST_LEVELS]:
            if variable.levels[code] != OTHER:
                yield Condition(name, (variable.levels[code],))
        return
    yield from (Condition(name, (word,)) for word in variable.levels)
    for point in _cut_points(known[np.isfinite(known)]):
        end = (point // DAY + 1) * DAY - 1 if (dated := variable.form == "date") else point
        yield Condition(name, high=end, dated=dated)
        yield Condition(name, low=end, open_low=True, dated=dated)


def _cut_points(numbers: Array) -> list[float]:
    """Every value of a few, or else quantiles, rounded to read well."""
    if len(distinct := np.unique(numbers)) <= len(_QUANTILES) + 1:
        return [float(point) for point in distinct[:-1]]
    points = np.unique(np.quantile(numbers, _QUANTILES, method="lower"))
    if len(points) == 1:
        return [float(points[0])]
    digits = 1 - math.floor(math.log10(np.diff(points).min()))
    return sorted({round(float(point), digits) for point in points})


def _pair_counts(met: Bools) -> Floats:
    numbers = met.astype(np.float32)
    return (numbers @ numbers.T).astype(float)


def _strength(hits: Floats, sizes: Floats, all_hits: int, total: int, much: bool = False) -> Floats:
    """The log likelihood ratio of two rates against one. 0 unless the rule's is (`much`) higher."""

    def fit(part: Floats, whole: Floats) -> Floats:
        return np.asarray(
            scipy.special.xlogy(part, part)
            + scipy.special.xlogy(whole - part, whole - part)
            - scipy.special.xlogy(whole, whole)
        )

    others, other_hits = total - sizes, all_hits - hits
    share, rest = hits / np.maximum(sizes, 1), other_hits / np.maximum(others, 1)
    higher = much_more_often(share, rest) if much else share > rest
    ratio = fit(hits, sizes) + fit(other_hits, others) - fit(np.array(all_hits), np.array(total))
    return np.where(higher & (sizes >= LEAST_ROWS) & (others >= LEAST_ROWS), ratio, 0)


def _rule(first: Condition, second: Condition) -> Rule:
    if first == second:
        return (first,)
    if first.column != second.column or not (first.has_range and second.has_range):
        return first, second
    # One that lies within the other would have lost to it alone, so these are a range's ends.
    above, below = (first, second) if first.high is None else (second, first)
    return (replace(above, high=below.high),)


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
    apart = _one_of_each_group(counted, rows.groups)
    sample = _sample(apart, len(rows.variables))
    searched, found = rows.take(sample), {}
    for place, (trouble, marked) in enumerate(marks.items()):
        step = job.step(place, len(marks))
        for rule in search_rules(searched, marked[sample], _LEVEL / len(marks), step):
            segment = _segment(rule, trouble, rows, counted, marks, predictions.weights)
            if rule not in found and much_more_often(segment.share, segment.elsewhere):
                found[rule] = segment
    notes = []
    if len(sample) < counted.sum():
        where = ", no two of one group" if apart.sum() < counted.sum() else ""
        notes.append(
            f"Rules were sought in {len(sample):,} random rows{where}, and counted in all."
        )
    if not counted.all():
        notes.append(f"Only the {counted.sum():,} tested rows are counted.")
    ranked = sorted(found.values(), key=lambda each: each.rows * (each.elsewhere - each.share))
    return Segments(tuple(ranked), "" if ranked else NONE_FOUND, tuple(notes))


def _one_of_each_group(rows: Bools, groups: Ints | None) -> Bools:
    """A subject's rows share their luck, so together they would make any accident look real."""
    if groups is None:
        return rows
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(rows))
    chosen = np.zeros_like(rows)
    chosen[shuffled[np.unique(groups[shuffled], return_index=True)[1]]] = True
    return chosen


def _sample(rows: Bools, width: int) -> Ints:
    return at_most(np.flatnonzero(rows), min(_MOST_ROWS, _MOST_CELLS // width))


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
