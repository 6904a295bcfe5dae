"""Beliefs on the naive structure: the exact NCC, and cautious missing values (NCC2)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, TOLERANCE, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal.sets.base import CredalSets
from credal_engine.credal.sets.global_idm import GlobalIdmSets, OpenFeatures
from credal_engine.credal.sets.pairwise import PairwiseSets
from credal_engine.credal.sets.weight_box import WeightBoxes
from credal_engine.models.families.network.beliefs import CountBeliefs
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.estimators import estimator_of
from credal_engine.models.families.network.family import NetworkCounting
from credal_engine.models.families.network.weights import idm_log_bound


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
        self.chunk_rows = min(blanket.chunk_rows, 1 + (1 << 18) // blanket.classes**2)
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

        if not self._exact and not self._can_open.any():
            return closed()
        features = OpenFeatures(is_open, self._hits, self._levels, self._totals)
        return GlobalIdmSets(counts, self._gaps, features, s, local) if self._exact else local()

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

    def lowest_log_ratios(self, rows: Ints) -> Floats:
        ratios = self._closed.log_low[rows, :, None] - self._closed.log_high[rows, None, :]
        for opened, lows, highs in self._factors:
            ratios[opened[rows]] += (lows[:, :, None] - highs[:, None, :]).min(axis=0)
        return np.where(np.eye(ratios.shape[1], dtype=bool), 0.0, ratios)

    def ratio_dominance(self, log_costs: Floats) -> Bools:
        ratios = self.lowest_log_ratios(np.arange(len(self._closed.log_low)))
        return ratios + (log_costs[:, None] - log_costs) > TOLERANCE


def _chosen(names: Sequence[str], listed: Sequence[str], options: NetworkCounting) -> Bools:
    chosen = listed if options.missing == "cautious" else ()
    return np.array([chosen == "all" or name in chosen for name in names], dtype=bool)
