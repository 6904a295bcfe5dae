"""Each feature's push for one class over another, exactly, from a network's counts."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.credal_sets.counts import DROPPED, Counts
from credal_engine.credal_sets.profile import PairProfile
from credal_engine.explaining.cases import gaps_of
from credal_engine.models.network.beliefs import CountBeliefs
from credal_engine.models.network.model import NetworkModel
from credal_engine.models.network.weights import (
    adjust_zero_counts,
    dirichlet_log_weights,
    idm_log_bound,
    precise_prior,
)
from credal_engine.prediction.explanation import Explanation
from credal_engine.settings.values import Settings
from credal_engine.tables.text import listed

MOST_PUSHES = 30
"""The weaker ones beyond so many are taken together."""


@dataclass(frozen=True)
class Evidence:
    """For each of two classes, `hits` of its `totals` training rows show the value.

    Only the rows that match on `given` count.
    """

    hits: tuple[int, int]
    totals: tuple[int, int]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Push:
    """Positive for the first class. NaN where the counts say nothing."""

    label: str
    estimate: float
    bounds: tuple[float, float] | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Why:
    """If `exact`, pushes are log ratios that add up to `total`; else, changes of probability."""

    exact: bool
    total: Push
    pushes: tuple[Push, ...]
    remark: str


def has_exact_pushes(row: Explanation) -> bool:
    # A cautious gap may hide any level, so that no one count stands behind a push.
    is_network = isinstance(row.part.classifier.model, NetworkModel)
    return is_network and row.settings["missing"] != "cautious"


def network_pushes(row: Explanation, u: int, v: int) -> Why:
    """The class frequencies first, then the row's known values, strongest first."""
    model, beliefs = row.part.classifier.model, row.part.beliefs
    assert isinstance(model, NetworkModel) and isinstance(beliefs, CountBeliefs)
    pair = list(row.known_places(u, v))
    raw = model.blanket.counts(beliefs.codes, np.array([row.place]))
    factors = _Factors(raw, pair, row.settings)
    phrases = [
        None if code == MISSING else _phrase(variable.name, variable.levels[code])
        for variable, code in zip(
            model.leveller.variables, beliefs.codes[:, row.place].tolist(), strict=True
        )
    ]

    def evidence(hits: Floats, totals: Floats, parents: tuple[int, ...]) -> Evidence:
        given = tuple(filter(None, (phrases[parent] for parent in parents)))
        return Evidence((int(hits[0]), int(hits[1])), (int(totals[0]), int(totals[1])), given)

    def seen(child: int) -> tuple[str, Evidence]:
        *parents, own = model.blanket.children[child].columns
        counts = raw.hit[0, pair, child], raw.total[0, pair, child]
        return phrases[own] or "", evidence(*counts, tuple(parents))

    known = np.flatnonzero(raw.hit[0, 0] < DROPPED)
    strengths = np.nan_to_num(np.abs(factors.estimates[known]), nan=-1)
    order = known[np.argsort(-strengths, kind="stable")].tolist()
    base = evidence(raw.n[0, pair], np.full(2, raw.n.sum()), model.blanket.prior.columns)
    pushes = [factors.push("Class frequencies", [], True, base)]
    for child in order[:MOST_PUSHES]:
        label, counts = seen(child)
        pushes.append(factors.push(label, [child], False, counts))
    if rest := order[MOST_PUSHES:]:
        pushes.append(factors.push(f"{len(rest):,} weaker", rest, False))
    thinnest = [("", base)]
    if len(known):
        thinnest.append(seen(known[raw.hit[0, pair][:, known].min(axis=0).argmin()]))
    label, counts = min(reversed(thinnest), key=lambda each: min(each[1].hits))
    remark = _thinnest_text(label, counts, (row.classes[u], row.classes[v]))
    if idle := _unused(row, model):
        remark += f"\nNo push in this network: {listed(idle, 3)}."
    return Why(True, factors.push("All together", order, True), tuple(pushes), remark)


class _Factors:
    """The factors of the ratio between two classes, under one estimator."""

    def __init__(self, raw: Counts, pair: list[int], settings: Settings) -> None:
        self._pair, self._settings = pair, settings
        self._counts = Counts(raw.n.copy(), raw.hit.copy(), raw.total.copy(), raw.levels)
        self._prior = precise_prior(settings)
        if settings["estimator"] == "likelihood":
            adjust_zero_counts(self._counts, settings["zero_counts"])
            self._prior = "haldane"
        self.estimates = np.array(
            [self._estimate(self._only([child], False)) for child in range(len(raw.levels))]
        )

    def push(
        self, label: str, children: list[int], with_base: bool, evidence: Evidence | None = None
    ) -> Push:
        counts = self._only(children, with_base)
        return Push(label, self._estimate(counts), self._bounds(counts), evidence)

    def _only(self, children: list[int], with_base: bool) -> Counts:
        counts = self._counts
        # Equal class counts, too large for any doubt, leave the class frequencies out.
        n = counts.n if with_base else np.full_like(counts.n, 1e15)
        hit, total = (array.take(children, axis=2) for array in (counts.hit, counts.total))
        return Counts(n, hit, total, counts.levels[children])

    def _estimate(self, counts: Counts) -> float:
        first, second = dirichlet_log_weights(counts, self._prior)[0, self._pair].tolist()
        return float(first - second)

    def _bounds(self, counts: Counts) -> tuple[float, float] | None:
        settings, estimator = self._settings, self._settings["estimator"]
        if estimator == "likelihood":
            return PairProfile(counts, self._pair[0], self._pair[1]).cut(settings["alpha"])
        if estimator not in ("idm", "ncc"):
            return None
        epsilon = settings["epsilon"] if estimator == "idm" else 0.0
        low, high = (
            idm_log_bound(counts, settings["s"], share)[0, self._pair].tolist()
            for share in (epsilon, 1 - epsilon)
        )
        return low[0] - high[1], high[0] - low[1]


def _unused(row: Explanation, model: NetworkModel) -> list[str]:
    """The row's known features that lie outside the class's Markov blanket."""
    case = row.forecast.rows.take(np.array([row.row]))
    used = {model.leveller.names[m] for table in model.blanket.tables for m in table.columns}
    gaps = set(gaps_of(case))
    return [f.name for m, f in enumerate(case.variables) if f.name not in used and m not in gaps]


def _phrase(name: str, level: str) -> str:
    return f"{name} {level}" if level.startswith(("≤ ", "> ")) else f"{name} = {level}"


def _thinnest_text(label: str, counts: Evidence, classes: tuple[str, str]) -> str:
    side = int(counts.hits[1] < counts.hits[0])
    share = f"{counts.hits[side]:,} of the {counts.totals[side]:,} training rows"
    given = f" with {' and '.join(counts.given)}" if counts.given else ""
    one = counts.hits[side] == 1
    if not label:
        return f"Thinnest count: {share}{given} {'is' if one else 'are'} of class {classes[side]}."
    verb = "has" if one else "have"
    return f"Thinnest count: {share} of class {classes[side]}{given} {verb} {label}."
