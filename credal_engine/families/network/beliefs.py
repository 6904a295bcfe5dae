"""Beliefs of networks, for the precise estimators, the IDM and the likelihood."""

from collections.abc import Sequence
from functools import reduce
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal_sets.base import CredalSets, class_costs
from credal_engine.credal_sets.counts import Counts
from credal_engine.credal_sets.likelihood_cut import LikelihoodCuts, plausibility
from credal_engine.credal_sets.weight_box import WeightBoxes, normalised
from credal_engine.families.network.blanket import Blanket
from credal_engine.families.network.doubt import doubt_between
from credal_engine.families.network.weights import (
    Additions,
    adjust_zero_counts,
    dirichlet_log_weights,
)
from credal_engine.models.base import Beliefs

EMPTY_CELL = "meets an empty cell, where EM favours the class that has no data"

_MANY_CLASSES = 6
"""From here on, a search for each pair of classes costs far more than finding equal rows."""


class CountBeliefs(Beliefs):
    """The precise beliefs of one network, or of several whose weights are added."""

    def __init__(self, blankets: Sequence[Blanket], codes: Ints) -> None:
        super().__init__(np.empty((codes.shape[1], blankets[0].classes)))
        self.blankets = blankets
        self.codes = codes
        self.chunk_rows = min(blanket.weight_chunk_rows for blanket in blankets)

    def _log_weights(self, rows: Ints, additions: Additions) -> Floats:
        terms = (blanket.log_weights(self.codes, rows, additions) for blanket in self.blankets)
        return reduce(np.logaddexp, terms)

    def estimated(self, prior: str, job: Job) -> Self:
        def work(chunk: slice) -> None:
            rows = np.arange(chunk.start, chunk.stop)
            self.probabilities[chunk] = normalised(self._log_weights(rows, Additions(prior)))

        for_chunks(len(self.probabilities), self.chunk_rows, work, job)
        if (undefined := self.mark_undefined()).any():
            self.undefined = undefined
        return self


class IdmBeliefs(CountBeliefs):
    def __init__(self, blankets: Sequence[Blanket], codes: Ints, epsilon: float) -> None:
        super().__init__(blankets, codes)
        self._shares = epsilon, 1 - epsilon

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        low, high = (Additions.idm(caution, share) for share in self._shares)
        return WeightBoxes(self._log_weights(rows, low), self._log_weights(rows, high))


class LikelihoodBeliefs(CountBeliefs):
    doubt_method = "the profile likelihood of each row's two leading classes"

    def __init__(self, blanket: Blanket, codes: Ints, zero_counts: str, job: Job) -> None:
        super().__init__([blanket], codes)
        self.chunk_rows = blanket.chunk_rows
        self._zero_counts = zero_counts
        self._plausibility = np.empty_like(self.probabilities)
        if zero_counts == "em":
            self.flags[EMPTY_CELL] = np.empty(len(self.probabilities), dtype=bool)
        for_chunks(len(self.probabilities), self.chunk_rows, self._fill, job)
        # Where every weight is 0 no class dominates, so such rows need no special rule.
        self.mark_undefined()

    def _fill(self, chunk: slice) -> None:
        counts = self.blankets[0].counts(self.codes, np.arange(chunk.start, chunk.stop))
        if EMPTY_CELL in self.flags:
            self.flags[EMPTY_CELL][chunk] = (counts.total == 0).any(axis=(1, 2))
        adjust_zero_counts(counts, self._zero_counts)
        self.probabilities[chunk] = normalised(dirichlet_log_weights(counts, "haldane"))
        self._plausibility[chunk] = plausibility(counts, np.zeros(counts.n.shape[1]))

    def counts(self, rows: Ints) -> Counts:
        """After the rule for zero counts."""
        return adjust_zero_counts(self.blankets[0].counts(self.codes, rows), self._zero_counts)

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        return LikelihoodCuts(self.counts(rows), caution)

    def doubt(self, rows: Ints) -> Floats:
        leading = np.lexsort((self.probabilities[rows], self._plausibility[rows]))[:, -2:]
        return doubt_between(self.counts(rows), leading)

    def distinct(self, rows: Ints) -> tuple[Ints, Ints | slice]:
        if self.probabilities.shape[1] < _MANY_CLASSES:
            return super().distinct(rows)
        _, first, copies = np.unique(
            self.codes[:, rows], axis=1, return_index=True, return_inverse=True
        )
        return rows[first], copies.ravel()

    def plausibility(self, loss: Floats, job: Job) -> Floats | None:
        if (costs := class_costs(loss)) is None:
            return None
        if np.ptp(costs) == 0:
            return self._plausibility
        out = np.empty_like(self.probabilities)

        def work(chunk: slice) -> None:
            counts = self.counts(np.arange(chunk.start, chunk.stop))
            out[chunk] = plausibility(counts, np.log(costs))

        for_chunks(len(out), self.chunk_rows, work, job)
        return out
