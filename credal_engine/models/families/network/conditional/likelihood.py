"""The conditional likelihood of a sample, with its slope and curvature."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.models.families.network.conditional.basis import Basis, Functions
from credal_engine.models.families.network.conditional.columns import Singles
from credal_engine.models.families.network.conditional.posterior import Information
from credal_engine.models.families.network.conditional.sample import RowSample

_BATCH_ROWS, _BATCH_SCORES = 2048, 250_000
_STRIPES = 8
_WORTH_THREADS = 10_000_000
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True, eq=False)
class Judgement:
    """How some scores fit their rows' labels. Each array but `losses` is classes × rows."""

    losses: Singles
    probabilities: Singles
    residuals: Singles

    @classmethod
    def of(cls, scores: Singles, sample: RowSample) -> Judgement:
        """Nothing else in a fit reads a label as the class that must have occurred."""
        labelled = sample.labels, np.arange(len(sample))
        scores = scores - scores.max(axis=0)
        # The floor keeps subnormal numbers, which are slow, out of later products.
        probabilities = np.exp(np.maximum(scores, -40))
        totals = probabilities.sum(axis=0)
        probabilities /= totals
        residuals = -probabilities
        residuals[labelled] += 1
        losses = np.log(totals) - scores[labelled]
        if sample.sets:
            rows, possible = sample.sets
            within = probabilities[:, rows] * possible
            losses[rows] = -np.log(chances := within.sum(axis=0))
            residuals[:, rows] = within / chances - probabilities[:, rows]
        return cls(losses, probabilities, residuals)

    @property
    def curvatures(self) -> Singles:
        classes = len(self.probabilities)
        return self.probabilities * (1 - self.probabilities) * (classes / max(classes - 1, 1))


@dataclass(frozen=True, eq=False)
class RowBlock:
    sample: RowSample
    design: Functions

    def scores(self, coefficients: Singles) -> Singles:
        return self.design.scores(coefficients) + self.sample.offsets.astype(np.float32)[:, None]

    def judge(self, coefficients: Singles) -> Judgement:
        return Judgement.of(self.scores(coefficients), self.sample)


class ConditionalLikelihood:
    """It keeps a sample's design in batches, which are small enough to stop between."""

    def __init__(self, basis: Basis, sample: RowSample, job: Job) -> None:
        self.basis, self.sample, self._job = basis, sample, job.silent()
        rows = min(_BATCH_ROWS, _BATCH_SCORES // sample.classes + 1)
        parts = [sample.part(slice(start, start + rows)) for start in range(0, len(sample), rows)]
        effort = len(sample) * basis.width * (1 + sample.classes // 4)
        self._stripe = math.ceil(len(parts) / (_STRIPES if effort > _WORTH_THREADS else 1))
        built: dict[int, RowBlock] = {}

        def build(stripe: slice) -> None:
            for place, part in enumerate(parts[stripe], stripe.start):
                job.check()
                built[place] = RowBlock(part, basis.design(part.rows, part.positions, np.float32))

        for_chunks(len(parts), self._stripe, build)
        self.batches = [built[place] for place in range(len(parts))]

    def _summed(self, work: Callable[[RowBlock], Sequence[Any]]) -> Sequence[Any]:
        """Add up the batches' results in a fixed order, however many threads there are."""
        sums: dict[int, Sequence[Any]] = {}

        def added(first: Sequence[Any], second: Sequence[Any]) -> Sequence[Any]:
            self._job.check()
            return [a + b for a, b in zip(first, second, strict=True)]

        def add(stripe: slice) -> None:
            sums[stripe.start] = reduce(added, map(work, self.batches[stripe]))

        for_chunks(len(self.batches), self._stripe, add, self._job)
        return reduce(added, (sums[start] for start in sorted(sums)))

    def loss(self, coefficients: Floats) -> tuple[float, Floats]:
        """Find minus the log likelihood, and its gradient."""
        singles = coefficients.astype(np.float32)

        def work(batch: RowBlock) -> tuple[float, Floats]:
            judged, weights = batch.judge(singles), batch.sample.weights
            slope = batch.design.sums(judged.residuals * weights.astype(np.float32))
            return float(judged.losses @ weights), slope.astype(np.float64)

        loss, slope = self._summed(work)
        return loss, -slope

    def information(self, coefficients: Floats) -> Information:
        singles = coefficients.astype(np.float32)

        def work(batch: RowBlock) -> tuple[Floats, Floats, Floats]:
            curvatures = batch.judge(singles).curvatures * batch.sample.weights
            weights, rare = curvatures.mean(axis=0), batch.design.rare
            telling = weights > _NEGLIGIBLE * weights.mean()
            scaled = batch.design.dense.compress(telling, axis=1)
            scaled *= np.sqrt(weights[telling]).astype(np.float32)
            diagonal = np.zeros(0) if rare is None else rare.power(2) @ weights
            return (scaled @ scaled.T).astype(np.float64), diagonal, curvatures.sum(axis=1)

        dense, rare, totals = self._summed(work)
        even = len(totals) == 2 or not totals.any()
        shares = np.ones(len(totals)) if even else totals / totals.mean()
        return Information(
            dense, rare, shares * self._told(singles) if self.sample.sets else shares
        )

    def _told(self, coefficients: Singles) -> Floats:
        """Find how much the labels tell of each class's score, as a share of what plain ones would.

        Many labels A|B tell much of C, and yet leave A against B in doubt.
        """

        def work(batch: RowBlock) -> tuple[Floats, Floats]:
            judged, weights = batch.judge(coefficients), batch.sample.weights
            is_set = batch.sample.rows.has_set[batch.sample.positions]
            chances, left = judged.probabilities.astype(np.float64), judged.residuals
            plain, whole = (
                np.diag(chances @ w) - chances * w @ chances.T for w in (weights * ~is_set, weights)
            )
            return plain + left * (weights * is_set) @ left.T, whole

        # Only the scores' differences count, and one imagined case keeps each doubt finite.
        centring = np.eye(classes := self.sample.classes) - 1 / classes
        inverses = (np.linalg.inv(each + np.eye(classes) / classes) for each in self._summed(work))
        doubt, least = ((centring @ each @ centring).diagonal().clip(1e-30) for each in inverses)
        told = (least / doubt).clip(1e-6, 1)
        return np.asarray(told if classes > 2 else np.full(classes, told.mean()))
