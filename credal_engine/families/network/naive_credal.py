"""Beliefs on the naive structure: the exact NCC, and cautious missing values (NCC2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal_sets.base import TOLERANCE, CredalSets
from credal_engine.credal_sets.global_idm import GlobalIdmSets, OpenFeatures
from credal_engine.credal_sets.pairwise import PairwiseSets
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.families.network.beliefs import CountBeliefs
from credal_engine.families.network.blanket import Blanket
from credal_engine.families.network.estimators import estimator_of
from credal_engine.families.network.family import NetworkCounting
from credal_engine.families.network.weights import idm_log_bound


class NaiveCredalBeliefs(CountBeliefs):
    """Child m of the blanket is feature m. An open feature is one missing, cautiously, in a row."""

    def __init__(
        self,
        blanket: Blanket,
        codes: Ints,
        names: Sequence[str],
        options: NetworkCounting,
        job: Job,
    ) -> None:
        super().__init__([blanket], codes)
        self.estimated("perks", job)
        self._exact = estimator_of(options).shares_unseen_rows
        self._epsilon = 0.0 if self._exact else options.epsilon
        self.chunk_rows = blanket.chunk_rows
        self._levels = blanket.levels.astype(np.int64)
        self._hits = np.zeros((len(names), self._levels.max(initial=1), blanket.classes))
        for feature, (table, levels) in enumerate(zip(blanket.children, self._levels, strict=True)):
            self._hits[feature, :levels] = table.lookup(np.arange(levels)[:, None])
        observed = self._hits.sum(axis=1).T
        n = blanket.prior.lookup(np.empty((1, 0), np.int32)).T
        self._gaps = np.ascontiguousarray(
            np.maximum(n - observed, 0) * _chosen(names, options.cautious_training, options)
        )
        self._totals = np.ascontiguousarray(observed + self._gaps)
        self._can_open = _chosen(names, options.cautious_new, options)

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        s, epsilon = caution, self._epsilon
        counts = self.blankets[0].counts(self.codes, rows)
        counts = replace(counts, total=counts.total + self._gaps)
        is_open = np.ascontiguousarray((self.codes[:, rows].T == MISSING) & self._can_open)

        def closed() -> WeightBoxes:
            favoured = replace(counts, hit=counts.hit + self._gaps)
            return WeightBoxes(
                idm_log_bound(counts, s, epsilon), idm_log_bound(favoured, s, 1 - epsilon)
            )

        def local() -> OpenIdmSets:
            opened = np.flatnonzero(is_open.any(axis=0)).tolist()
            factors = [(is_open[:, m], *self._log_factors(m, s, epsilon)) for m in opened]
            return OpenIdmSets(closed(), factors)

        if self._exact:
            features = OpenFeatures(is_open, self._hits, self._levels, self._totals)
            return GlobalIdmSets(counts, self._gaps, features, s, local)
        return local() if self._can_open.any() else closed()

    def _log_factors(self, feature: int, s: float, epsilon: float) -> tuple[Floats, Floats]:
        """The IDM's bounds on P(level | class): levels × classes."""
        hits, total = self._hits[feature, : self._levels[feature]], self._totals[:, feature] + s
        with np.errstate(divide="ignore"):
            low = np.log((hits + s * epsilon) / total)
        return low, np.log((hits + self._gaps[:, feature] + s * (1 - epsilon)) / total)


class OpenIdmSets(PairwiseSets):
    """A weight box for each way of filling in a row's open features."""

    def __init__(self, closed: WeightBoxes, factors: list[tuple[Bools, Floats, Floats]]) -> None:
        self._closed = closed
        self._factors = factors

    def intervals(self, wanted: Bools | None = None) -> tuple[Floats, Floats]:
        low, high = self._closed.log_low.copy(), self._closed.log_high.copy()
        for rows, lows, highs in self._factors:
            low[rows] += lows.min(axis=0)
            high[rows] += highs.max(axis=0)
        return WeightBoxes(low, high).intervals()

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        low, high = self._closed.log_low + log_costs, self._closed.log_high + log_costs
        margins = low[:, :, None] - high[:, None, :]
        for rows, lows, highs in self._factors:
            margins[rows] += (lows[:, :, None] - highs[:, None, :]).min(axis=0)
        return margins > TOLERANCE


def _chosen(names: Sequence[str], listed: Sequence[str], options: NetworkCounting) -> Bools:
    chosen = listed if options.missing == "cautious" else ()
    return np.array([chosen == "all" or name in chosen for name in names], dtype=bool)
