"""Each feature's contribution for one class over another, exactly, from a network's counts."""

from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.data.rows import Rows
from credal_engine.data.text import count_text, listed
from credal_engine.models.contributions import (
    MOST_CONTRIBUTIONS,
    Contribution,
    Contributions,
    Support,
)
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.families.network.estimators import Estimator


def contributions(
    blanket: Blanket,
    discretiser: Discretiser,
    case: Rows,
    classes: dict[int, str],
    estimator: Estimator,
    caution: float | None,
) -> Contributions:
    """The class frequencies first, then the case's known values, strongest first."""
    pair, codes = list(classes), discretiser.codes(case)
    raw = blanket.counts(codes, np.arange(1))
    factors = _Factors(raw, pair, estimator, caution)
    phrases = [
        None if code == MISSING else _phrase(variable.name, variable.levels[code])
        for variable, code in zip(discretiser.variables, codes[:, 0].tolist(), strict=True)
    ]

    def support(hits: Floats, totals: Floats, parents: tuple[int, ...]) -> Support:
        given = tuple(filter(None, (phrases[parent] for parent in parents)))
        return Support(tuple(hits.tolist()), tuple(totals.tolist()), given)

    def seen(child: int) -> tuple[str, Support]:
        *parents, own = blanket.children[child].columns
        counts = raw.hit[0, pair, child], raw.total[0, pair, child]
        return phrases[own] or "", support(*counts, tuple(parents))

    known = np.flatnonzero(raw.hit[0, 0] < DROPPED)
    strengths = np.nan_to_num(np.abs(factors.estimates[known]), nan=-1)
    order = known[np.argsort(-strengths, kind="stable")].tolist()
    base = support(raw.n[0, pair], np.full(2, raw.n.sum()), blanket.prior.columns)
    lines = [factors.line("how common each class is", [], True, base)]
    for child in order[:MOST_CONTRIBUTIONS]:
        label, counts = seen(child)
        lines.append(factors.line(label, [child], False, counts))
    if rest := order[MOST_CONTRIBUTIONS:]:
        lines.append(factors.line(f"{len(rest):,} weaker values", rest, False))
    thinnest = [("", base)]
    if len(known):
        thinnest.append(seen(known[raw.hit[0, pair][:, known].min(axis=0).argmin()]))
    label, counts = min(reversed(thinnest), key=lambda each: min(each[1].hits))
    remark = _thinnest_text(label, counts, (classes[pair[0]], classes[pair[1]]))
    if idle := _unused(case, blanket, discretiser):
        remark += f"\nNot used by this model: {listed(idle, 3)}."
    return Contributions(
        True,
        factors.line("All together", order, True),
        tuple(lines),
        remark,
        estimator.has_outer_bounds,
    )


class _Factors:
    """The factors of the ratio between two classes, under one estimator."""

    def __init__(
        self, raw: Counts, pair: list[int], estimator: Estimator, caution: float | None
    ) -> None:
        self._pair, self._estimator, self._caution = pair, estimator, caution
        copy = replace(raw, n=raw.n.copy(), hit=raw.hit.copy(), total=raw.total.copy())
        self._counts = estimator.adjusted(copy)
        self.estimates = np.array(
            [self._estimate(self._only([child], False)) for child in range(len(raw.levels))]
        )

    def line(
        self, label: str, children: list[int], with_base: bool, support: Support | None = None
    ) -> Contribution:
        counts = self._only(children, with_base)
        return Contribution(label, self._estimate(counts), self._bounds(counts), support)

    def _only(self, children: list[int], with_base: bool) -> Counts:
        counts = self._counts.of_children(children)
        # Equal class counts, too large for any doubt, leave the class frequencies out.
        return counts if with_base else replace(counts, n=np.full_like(counts.n, 1e15))

    def _estimate(self, counts: Counts) -> float:
        first, second = self._estimator.log_weights(counts)[0, self._pair].tolist()
        return float(first - second)

    def _bounds(self, counts: Counts) -> tuple[float, float] | None:
        if self._caution is None:
            return None
        return self._estimator.ratio_bounds(counts, self._pair, self._caution)


def _unused(case: Rows, blanket: Blanket, discretiser: Discretiser) -> list[str]:
    """The case's known features that lie outside the class's Markov blanket, or weigh 0."""
    tables = (blanket.prior, *blanket.children)
    used = {discretiser.names[m] for table in tables for m in table.columns}
    return [
        feature.name
        for m, feature in enumerate(case.variables)
        if feature.name not in used and not case.missing(m)[0]
    ]


def _phrase(name: str, level: str) -> str:
    return f"{name} {level}" if level.startswith(("≤ ", "> ")) else f"{name} = {level}"


def _thinnest_text(label: str, counts: Support, classes: tuple[str, str]) -> str:
    side = int(counts.hits[1] < counts.hits[0])
    share = (
        f"{count_text(counts.hits[side])} of the {count_text(counts.totals[side])} training rows"
    )
    given = f" with {' and '.join(counts.given)}" if counts.given else ""
    one, lead = counts.hits[side] == 1, "Fewest examples to go by:"
    if not label:
        return f"{lead} {share}{given} {'is' if one else 'are'} of class {classes[side]}."
    verb = "has" if one else "have"
    return f"{lead} {share} of class {classes[side]}{given} {verb} {label}."
