"""What a trained network says of rows: their scores, the terms of those, and their variances."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.cores import serial_blas
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.data.rows import Rows
from credal_engine.models.families.network.conditional.posterior import Fit

_BLOCK_ROWS = 512


@dataclass(frozen=True, eq=False)
class Sums:
    """The `named` fit has the columns and the graph's arcs. The `full` one has all that was found.

    On a graph that `is_given`, the named fit gives the scores. Otherwise the full one does, and
    the remainder is what it adds to the named one. Both were trained on so many `cases`.
    """

    named: Fit
    full: Fit
    is_given: bool
    cases: float

    @cached_property
    def _shared(self) -> Ints:
        return self.full.basis.holds(self.named.basis)

    @property
    def has_remainder(self) -> bool:
        return not self.is_given and self.full.basis.remainder is not None

    def scores(self, rows: Rows, positions: Ints) -> tuple[Floats, Floats]:
        """Find classes × rows of scores, and the variance of each row's leading log odds."""
        full, design = self.full, self.full.basis.design(rows, positions)
        scores = best = design.scores(full.coefficients)
        if self.is_given:
            scores = design.take(self._shared).scores(self.named.coefficients)
        across, first = np.arange(len(positions)), scores.argmax(axis=0)
        second = np.where(np.arange(len(scores))[:, None] == first, -np.inf, scores).argmax(axis=0)
        own, missed = full.covariance.variances(design) + full.unexplained(design), scores - best
        bias = missed[first, across] - missed[second, across]
        return scores, own[first, across] + own[second, across] + bias**2

    def terms(self, rows: Rows, positions: Ints) -> Iterator[Floats]:
        """Yield what each term adds to the scores, as classes × rows."""
        if not self.has_remainder:
            yield from self.named.term_scores(self.named.basis.design(rows, positions))
            return
        design = self.full.basis.design(rows, positions)
        named = design.take(self._shared)
        yield from self.named.term_scores(named)
        yield design.scores(self.full.coefficients) - named.scores(self.named.coefficients)


def in_blocks(out: Floats, work: Callable[[Ints], Floats], job: Job) -> Floats:
    """Fill the rows of `out` with the columns that `work` gives for their positions."""

    def fill(block: slice) -> None:
        out[block] = work(np.arange(block.start, block.stop)).T

    with serial_blas:
        for_chunks(len(out), _BLOCK_ROWS, fill, job)
    return out
