"""The α-cut of any model, from each row's probabilities and its evidence.

A family gives each row a *thinness*: 1 / evidence, were the row among the training rows.
docs/methods.md has each family's rule, and how its constants were chosen.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal.sets.multinomial_cut import MultinomialCuts
from credal_engine.data.rows import Rows
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.footprint import Footprint

FAR = "unlike any training row"
ESTIMATED = "Approximate intervals: the evidence behind each row is an estimate."
BLIND = "This model has no record of its training rows, so it cannot tell a row unlike them."

_FADING_RADII = 1.75
"""So far beyond the footprint's radius, less than one row's worth of evidence is left."""
_FAR_THINNESS = 0.5
_MOST_THINNESS = 1e6
_BISECTIONS = 30


def errors_within(alpha: float) -> float:
    """Give how many standard errors the α-cut of a bell-shaped likelihood reaches to each side."""
    return math.sqrt(abs(2 * math.log(alpha)))


def closeness(probabilities: Floats) -> Floats:
    """Of each row's two leading classes: 1 where they tie, 0 where the second has no chance."""
    if probabilities.shape[1] < 2:
        return np.zeros(len(probabilities))
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return np.asarray(2 * np.sqrt(first * second) / (first + second))


def scatter(members: Floats, weights: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """The members' variance about each row's centre, and the variance of one label drawn from it.

    `members` is rows × members × classes. `weights` sum to 1 along their last axis.
    """
    away = members - centres[:, None]
    variance = (np.einsum("rjc,rjc->rj", away, away) * weights).sum(axis=1)
    return variance, (centres * (1 - centres)).sum(axis=1) + 1e-12


def spread(members: Floats, weights: Floats, centres: Floats) -> Floats:
    """From 0 to 1. Class shares counted on n rows would have a spread of 1 / n."""
    return np.asarray(np.minimum(np.divide(*scatter(members, weights, centres)), 1))


class CutBeliefs(Beliefs):
    """A family's own beliefs may follow it among the bases, to add what else they show."""

    doubt_method = "how little the data say between each row's two leading classes"
    evidence: Floats

    def weigh(
        self,
        rows: Rows,
        estimate: Callable[[Ints], tuple[Floats, Floats]],
        footprint: Footprint,
        job: Job,
    ) -> None:
        """`estimate` gives the probabilities and the thinness of a chunk of the rows."""
        beyond = (footprint.reach(rows, job.part(0, 0.1)) - 1) / _FADING_RADII
        thinness = np.minimum(beyond**4, _MOST_THINNESS)
        self.flags[FAR] = thinness > _FAR_THINNESS

        def work(chunk: slice) -> None:
            self.probabilities[chunk], own = estimate(np.arange(chunk.start, chunk.stop))
            thinness[chunk] += own

        for_chunks(len(rows), self.chunk_rows, work, job.part(0.1, 1))
        self.evidence = 1 / thinness
        self.approximation = ESTIMATED if footprint.is_known else f"{ESTIMATED} {BLIND}"

    def credal_sets(self, rows: Ints, caution: float) -> MultinomialCuts:
        return MultinomialCuts(self.probabilities[rows], self.evidence[rows], caution)

    def log_plausibility(self, loss: Floats, job: Job) -> Floats:
        out = np.empty_like(self.probabilities)

        def work(chunk: slice) -> None:
            sets = self.credal_sets(np.arange(chunk.start, chunk.stop), 1.0)
            out[chunk] = sets.log_plausibility(loss)

        for_chunks(len(out), self.chunk_rows, work, job)
        return out

    def doubt(self, rows: Ints) -> Floats:
        """As for a network, by Senge et al. (2014), between the two leading classes.

        A class's support is the largest d at which the cut lets its share p reach 2p − 1 ≥ d.
        """
        pairs = np.partition(self.probabilities[rows], -2, axis=1)[:, -2:]
        mass = pairs.sum(axis=1, keepdims=True)
        shares, counts = pairs / mass, self.evidence[rows, None] * mass
        support = np.zeros_like(shares)
        for step in 0.5 ** np.arange(1, _BISECTIONS + 1):
            wanted = np.maximum((1 + support + step) / 2, shares)
            divergence = scipy.special.rel_entr(shares, wanted)
            divergence += scipy.special.rel_entr(1 - shares, 1 - wanted)
            support += step * (-counts * divergence >= np.log(support + step))
        return np.column_stack([support.min(axis=1), 1 - support.max(axis=1)])
