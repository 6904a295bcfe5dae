"""Rules of one or two conditions whose rows are marked more often than chance explains."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Bools, Floats
from credal_engine.core.job import Job
from credal_engine.data.conditions import BLANK, Condition
from credal_engine.data.rows import OTHER, Rows

Rule = tuple[Condition, ...]

LEAST_ROWS = 10
_MOST_RULES, _MOST_LEVELS, _MOST_PAIRED = 5, 30, 600
_SLACK = 4
"""A tail's chance lies within about so many nats of exp(−strength), so weaker rules would fail."""
_QUANTILES = (0.05, *np.arange(1, 10) / 10, 0.95)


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
    if variable.kind == "categorical":
        for code in np.argsort(-np.bincount(known), kind="stable")[:_MOST_LEVELS]:
            if variable.levels[code] != OTHER:
                yield Condition(name, (variable.levels[code],))
        return
    yield from (Condition(name, (word,)) for word in variable.levels)
    for point in _cut_points(known[np.isfinite(known)]):
        yield Condition(name, high=point)
        yield Condition(name, low=point, open_low=True)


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
    if first.column != second.column:
        return first, second
    # One that lies within the other would have lost to it alone, so these are a range's ends.
    above, below = (first, second) if first.high is None else (second, first)
    return (replace(above, high=below.high),)
