"""Beliefs of networks, for the precise estimators, the IDM and the likelihood."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.likelihood_cut import LikelihoodCuts, log_plausibility, plausibility
from credal_engine.credal.sets.weight_box import WeightBoxes, normalised
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.count_table import row_keys
from credal_engine.models.families.network.doubt import doubt_between
from credal_engine.models.families.network.weights import (
    Additions,
    adjust_zero_counts,
    dirichlet_log_weights,
)

EMPTY_CELL = "meets an empty cell, where EM favours the class that has no data"
UNSEEN_LEVEL = "has a level that training never showed here, which makes EM far too sure"

_MANY_CLASSES = 6
"""From here on, a row's searches cost far more than finding the rows that equal it."""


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
    doubt_method = "how little the data say between each row's two leading classes"

    def __init__(self, blanket: Blanket, codes: Ints, zero_counts: str, job: Job) -> None:
        super().__init__([blanket], codes)
        self._zero_counts = zero_counts
        self._prior = "perks" if zero_counts == "smooth" else "haldane"
        if zero_counts == "em":
            self.flags[EMPTY_CELL] = np.empty(len(self.probabilities), dtype=bool)
            self.flags[UNSEEN_LEVEL] = np.empty(len(self.probabilities), dtype=bool)
            for_chunks(len(self.probabilities), blanket.chunk_rows, self._fill_by_em, job)
        else:
            self.estimated(self._prior, job)
        self.chunk_rows = blanket.chunk_rows
        # Where every weight is 0 no class dominates, so such rows need no special rule.
        self.undefined = None

    def _fill_by_em(self, chunk: slice) -> None:
        counts = self.blankets[0].counts(self.codes, np.arange(chunk.start, chunk.stop))
        self.flags[UNSEEN_LEVEL][chunk] = (counts.hit == 0).all(axis=1).any(axis=1)
        self.flags[EMPTY_CELL][chunk] = (counts.total == 0).any(axis=(1, 2))
        adjust_zero_counts(counts, "em")
        self.probabilities[chunk] = normalised(dirichlet_log_weights(counts, "haldane"))

    def counts(self, rows: Ints) -> Counts:
        """After the rule for zero counts."""
        counts = self.blankets[0].counts(self.codes, rows, self._prior)
        return adjust_zero_counts(counts, "em") if self._zero_counts == "em" else counts

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        return LikelihoodCuts(self.counts(rows), caution)

    def doubt(self, rows: Ints) -> Floats:
        counts = self.counts(rows)
        tenable = plausibility(counts, np.zeros(counts.n.shape[1]))
        return doubt_between(counts, np.lexsort((self.probabilities[rows], tenable))[:, -2:])

    def distinct(self, rows: Ints) -> tuple[Ints, Ints | slice]:
        if self.probabilities.shape[1] < _MANY_CLASSES or not len(self.codes):
            return super().distinct(rows)
        keys = row_keys(self.codes[:, rows].T)
        _, first, copies = np.unique(keys, return_index=True, return_inverse=True)
        return rows[first], copies

    def plausibility(self, loss: Floats, job: Job) -> Floats | None:
        return self._of_every_row(plausibility, loss, job)

    def log_plausibility(self, loss: Floats, job: Job) -> Floats | None:
        return self._of_every_row(log_plausibility, loss, job)

    def _of_every_row(
        self, measure: Callable[[Counts, Floats], Floats], loss: Floats, job: Job
    ) -> Floats | None:
        if (costs := class_costs(loss)) is None:
            return None
        out = np.empty_like(self.probabilities)

        def work(chunk: slice) -> None:
            out[chunk] = measure(self.counts(np.arange(chunk.start, chunk.stop)), np.log(costs))

        for_chunks(len(out), self.chunk_rows, work, job)
        return out
