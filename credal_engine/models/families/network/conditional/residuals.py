"""Judging by a fit's residuals what more functions would gain, without fitting them."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.models.families.network.conditional.columns import FunctionKind, Singles
from credal_engine.models.families.network.conditional.fitting import USUAL_PRIORS
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.posterior import Fit
from credal_engine.models.families.network.conditional.sample import RowSample

_TRIED_PRIORS = np.array([0.1, 1, 10])
_MOST_CLASSES = 30
_STRENGTH_ROWS, _STRENGTH_SCORES = 2000, 100_000


class Residuals:
    """A gain is an estimate of what a block would add to the log marginal likelihood.

    Of many classes, only those with the most curvature are asked.
    """

    def __init__(self, posterior: Fit, likelihood: ConditionalLikelihood, job: Job) -> None:
        self.basis, self.sample = posterior.basis, likelihood.sample
        self.dense = np.hstack([batch.design.dense for batch in likelihood.batches])
        self._covariance, classes = posterior.covariance, self.sample.classes
        asked = np.argsort(-self._covariance.shares, kind="stable")[:_MOST_CLASSES]
        self._share = self._covariance.shares[asked].mean()
        self._free_scores = len(asked) * (1 - 1 / classes)
        coefficients, parts = posterior.coefficients.astype(np.float32), []
        for batch in likelihood.batches:
            job.check()
            judged = batch.judge(coefficients)
            curvature = judged.curvatures[asked].mean(axis=0)
            parts.append(np.vstack([curvature, judged.residuals[asked]]))
        lines, weights = np.hstack(parts), self.sample.weights.astype(np.float32)
        self._curvature, self._left = lines[0] * weights, lines[1:] * weights
        self._observed = (lines[1:] * self._left).sum(axis=0) / self._free_scores
        if classes == 2:  # The second class only mirrors the first.
            self._left = self._left[:1] * 2**0.5

    @property
    def trouble(self) -> Singles:
        """This says how much the fit errs or doubts on each row."""
        return np.asarray(np.abs(self._left).sum(axis=0) + self._curvature)

    def gain(self, functions: Singles, prior: float, is_smooth: bool = False) -> float:
        """Estimate the gain of a block of functions × rows, of about this prior variance.

        The fit's own functions can imitate much of a block that `is_smooth`, which is no news.
        """
        weighted, covariance = functions * self._curvature, self._covariance
        matrix = (weighted @ functions.T).astype(np.float64)
        if is_smooth:
            imitated = weighted @ self.dense.T @ covariance.axes.T
            spectrum = covariance.spectrum[: len(self.dense)]
            matrix -= imitated / (1 + self._share * spectrum) @ imitated.T
        information, axes = np.linalg.eigh(matrix)
        squares = np.square(axes.T @ (functions @ self._left.T)).sum(axis=1)
        return float(_log_mean(self._gains(squares, information.clip(0), prior).sum(axis=1)))

    def pair_gains(self, columns: Sequence[int], job: Job) -> Floats:
        """Estimate the gain of an arc between each two of these columns."""
        spans = [self.dense[self.basis.leading(column)] for column in columns]
        # A column's functions are turned to be unrelated, or one pattern would count many times.
        leading = np.vstack([np.linalg.eigh(s * self._curvature @ s.T)[1].T @ s for s in spans])
        squares = np.zeros((len(leading), len(leading)))
        for line in self._left:
            job.check()
            squares += np.square((leading * line) @ leading.T, dtype=np.float64)
        # Half the curvature is as observed, so that one odd row cannot earn an arc.
        scaled = np.square(leading) * np.sqrt((self._curvature + self._observed) / 2)
        gains = self._gains(squares, scaled @ scaled.T, USUAL_PRIORS[FunctionKind.ARC])
        starts = np.cumsum([0, *map(len, spans[:-1])])
        return _log_mean(np.add.reduceat(np.add.reduceat(gains, starts, axis=1), starts, axis=2))

    def _gains(self, squares: Array, information: Array, prior: float) -> Array:
        """Find the gains of unrelated functions, with one more axis first for the priors tried."""
        priors = prior * _TRIED_PRIORS.reshape(-1, *[1] * information.ndim)
        learned = priors * information
        price = self._free_scores * np.log1p(learned)
        return np.asarray((priors * squares / (1 + learned) - price) / 2)


def _log_mean(logs: Array) -> Floats:
    return np.asarray(np.logaddexp.reduce(logs, axis=0) - np.log(len(logs)))


def significant(gains: Floats, least_log_odds: float) -> Ints:
    """Pick the candidates that are real at these odds, best first.

    The share of real ones among them all is estimated too, so that many candidates raise the bar.
    """
    log_odds = -np.log(len(gains) + 1)
    for _ in range(30):
        real = scipy.special.expit(gains + log_odds).sum() + 0.5
        log_odds = min(np.log(real / (len(gains) + 1 - real)), 0)
    order = np.argsort(-gains, kind="stable")
    return order[: np.count_nonzero(gains + log_odds > least_log_odds)]


def strengths(
    term_scores: Callable[[RowSample], Iterable[Floats]], sample: RowSample, job: Job
) -> Floats:
    """Find each term's root mean square, over the rows and pairs of classes, in log odds."""
    sample = sample.thinned(_STRENGTH_ROWS)
    shares, step, squares = sample.shares, _STRENGTH_SCORES // sample.classes + 1, []
    for start in range(0, len(sample), step):
        job.check()
        own = slice(start, start + step)
        terms = term_scores(sample.part(own))
        squares.append([np.square(scores).sum(axis=0) @ shares[own] for scores in terms])
    return np.asarray(np.sqrt(2 * np.sum(squares, axis=0) / max(sample.classes - 1, 1)))
