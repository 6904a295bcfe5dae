"""The ways in which a network's counts become probabilities, or ranges of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.models.families.network.beliefs import (
    CountBeliefs,
    IdmBeliefs,
    LikelihoodBeliefs,
)
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.families.network.weights import (
    adjust_zero_counts,
    dirichlet_log_weights,
    idm_log_bound,
)
from credal_engine.models.options.scale import cut_level
from credal_engine.models.shared_settings import pseudo_count

_HALVINGS = 50


@dataclass(frozen=True)
class Estimator:
    """The precise case: counts plus a `prior`. The others add ranges around that estimate."""

    prior: str

    shares_unseen_rows = False
    """Whether all tables share them, which only `NaiveCredalBeliefs` can do."""
    has_intervals = False
    reads_counts = False
    """Whether its beliefs ask a blanket for `counts`, and not only for `log_weights`."""
    has_outer_bounds = False
    """Whether the bounds on a ratio only contain the exact ones."""

    def beliefs(self, blankets: Sequence[Blanket], codes: Ints, job: Job) -> CountBeliefs:
        return CountBeliefs(blankets, codes).estimated(self.prior, job)

    def adjusted(self, counts: Counts) -> Counts:
        """The counts as `log_weights` and `ratio_bounds` take them. It may change them in place."""
        return counts

    def log_weights(self, counts: Counts) -> Floats:
        return dirichlet_log_weights(counts, self.prior)

    def ratio_bounds(
        self, counts: Counts, pair: Sequence[int], caution: float
    ) -> tuple[float, float] | None:
        """Of the log ratio of two classes, for one row."""
        return None

    def cell_estimates(self, counts: Ints) -> Floats:
        """Of a node's table. NaN in a row that is empty and has no prior."""
        weights = self._with_prior(counts)
        with np.errstate(invalid="ignore"):
            return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def cell_intervals(self, counts: Ints, caution: float) -> tuple[Floats, Floats] | None:
        return None

    def interval_text(self, caution: float) -> str:
        return "This method gives no ranges."

    def _with_prior(self, counts: Ints) -> Floats:
        return counts.astype(np.float64) + pseudo_count(self.prior, counts.shape[1])


@dataclass(frozen=True)
class Idm(Estimator):
    """The imprecise Dirichlet model. Any level gets at least `epsilon` of the unseen rows."""

    epsilon: float

    has_intervals = True

    def beliefs(self, blankets: Sequence[Blanket], codes: Ints, job: Job) -> CountBeliefs:
        return IdmBeliefs(blankets, codes, self.epsilon).estimated(self.prior, job)

    def ratio_bounds(
        self, counts: Counts, pair: Sequence[int], caution: float
    ) -> tuple[float, float]:
        low, high = (
            idm_log_bound(counts, caution, share)[0, pair].tolist()
            for share in (self.epsilon, 1 - self.epsilon)
        )
        return low[0] - high[1], high[0] - low[1]

    def cell_intervals(self, counts: Ints, caution: float) -> tuple[Floats, Floats]:
        totals, least = counts.sum(axis=1, keepdims=True) + caution, caution * self.epsilon
        return (counts + least) / totals, (counts + caution - least) / totals

    def interval_text(self, caution: float) -> str:
        return f"Ranges: imprecise Dirichlet, s = {caution:.3g}."


class Ncc(Idm):
    shares_unseen_rows = has_outer_bounds = True


@dataclass(frozen=True)
class Likelihood(Estimator):
    zero_counts: str

    has_intervals = reads_counts = True

    def beliefs(self, blankets: Sequence[Blanket], codes: Ints, job: Job) -> CountBeliefs:
        return LikelihoodBeliefs(blankets[0], codes, self.zero_counts, job)

    def adjusted(self, counts: Counts) -> Counts:
        return adjust_zero_counts(counts, self.zero_counts)

    def log_weights(self, counts: Counts) -> Floats:
        return dirichlet_log_weights(counts, "haldane")

    def ratio_bounds(
        self, counts: Counts, pair: Sequence[int], caution: float
    ) -> tuple[float, float]:
        return PairProfile(counts, pair[0], pair[1]).cut(caution)

    def cell_intervals(self, counts: Ints, caution: float) -> tuple[Floats, Floats]:
        hits = self._with_prior(counts)
        misses = hits.sum(axis=1, keepdims=True) - hits
        return _lowest_in_cut(hits, misses, caution), 1 - _lowest_in_cut(misses, hits, caution)

    def interval_text(self, caution: float) -> str:
        return f"Ranges: likelihood, α = {caution:.3g} (confidence {cut_level(caution)})."


def estimator_of(options: CountingOptions) -> Estimator:
    smoothed = options.zero_counts == "smooth"
    return {
        "dirichlet": Estimator(options.prior),
        "mle": Estimator("haldane"),
        "idm": Idm("perks", options.epsilon),
        "ncc": Ncc("perks", 0.0),
        "likelihood": Likelihood("perks" if smoothed else "haldane", options.zero_counts),
    }[options.estimator]


def _lowest_in_cut(hits: Floats, misses: Floats, alpha: float) -> Floats:
    """The least p whose binomial likelihood is at least `alpha` times the greatest."""

    def log_likelihood(p: Floats) -> Floats:
        value: Floats = scipy.special.xlogy(hits, p) + scipy.special.xlogy(misses, 1 - p)
        return value

    outside, inside = np.zeros_like(hits), hits / np.maximum(hits + misses, 1e-300)
    level = log_likelihood(inside) + math.log(alpha)
    for _ in range(_HALVINGS):
        middle = (outside + inside) / 2
        within = log_likelihood(middle) >= level
        outside, inside = np.where(within, outside, middle), np.where(within, middle, inside)
    return inside
