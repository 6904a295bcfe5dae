"""Fitting one basis: its coefficients, its prior variances, and how sharp its scores may be."""

from collections import deque
from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Floats
from credal_engine.core.job import Job
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.columns import FunctionKind, Singles
from credal_engine.models.families.network.conditional.directions import within_directions
from credal_engine.models.families.network.conditional.likelihood import (
    ConditionalLikelihood,
    Judgement,
    RowBlock,
)
from credal_engine.models.families.network.conditional.posterior import Covariance, Fit
from credal_engine.models.families.network.conditional.sample import RowSample

USUAL_PRIORS = np.array([10, 1, 0.075, 0.25, 1.5, 1, 0.1, 2])
"""For each `FunctionKind`, this variance counts as one coefficient's worth of evidence."""
_FIRST_PRIORS = np.array([10, 0.15, 0.006, 0.5, 0.15, 0.15, 0.03])
"""The remainder brings its own."""
_FEW_COLUMNS = 15
_MOST_HASTE = 2
_MOST_PRIOR = 1e3
_TOLERANCE = 0.05
"""A fit stops when about half of this is left to gain, in log likelihood."""
_MOST_STEPS, _MEMORY = 50, 10
_SHARPENING_ROWS, _SHARPENING_SCORES = 4000, 2_000_000
_SHARPNESS_DOUBT = 0.5


def fit(likelihood: ConditionalLikelihood, start: Fit | None, rounds: int, job: Job) -> Fit:
    """Fit from where a smaller basis left off, and revise the prior variances `rounds` times."""
    basis, sample = likelihood.basis, likelihood.sample
    first = np.append(_FIRST_PRIORS, basis.remainder.prior if basis.remainder else 0)
    priors = _shared_out(first, basis)[basis.kinds]
    coefficients = np.zeros((sample.classes, len(priors)))
    if start:
        known = basis.holds(start.basis)
        priors[known], coefficients[:, known] = start.priors, start.coefficients
    else:
        logs = np.log(np.bincount(sample.labels, sample.weights, sample.classes) + 1)
        coefficients[:, 0] = logs - sample.offsets - (logs - sample.offsets).mean()
    information = likelihood.information(coefficients)
    for done in range(rounds + 1):
        job.check()
        covariance, own_job = Covariance.of(information, priors), job.step(done, rounds + 1)
        tolerance = _TOLERANCE * (sample.classes if done < rounds else 1)
        climb = partial(maximise, likelihood, priors=priors, tolerance=tolerance, job=own_job)
        coefficients = within_directions(
            Fit(basis, coefficients, priors, covariance), likelihood, climb
        )
        # After a smaller fit, the first curvature is near enough for one revision of the priors.
        if not start or done or not rounds:
            information = likelihood.information(coefficients)
            covariance = Covariance.of(information, priors)
        found = Fit(basis, coefficients, priors, covariance)
        if done < rounds:
            priors = revised_priors(found, sample.weights.sum())
    return found


def _shared_out(by_kind: Floats, basis: Basis) -> Floats:
    """Many columns share the variance of a few, or together they would be free to fit noise."""
    shared = by_kind.copy()
    shared[FunctionKind.LINE : FunctionKind.ARC] /= max(len(basis.columns) / _FEW_COLUMNS, 1)
    return shared


def maximise(
    likelihood: ConditionalLikelihood,
    start: Floats,
    priors: Floats,
    covariance: Covariance,
    tolerance: float,
    job: Job,
) -> Floats:
    """Find the most probable coefficients by L-BFGS, with the covariance as its first guess."""

    def penalised(at: Floats) -> tuple[float, Floats]:
        loss, gradient = likelihood.loss(at)
        return loss + np.vdot(at, at / priors) / 2, gradient + at / priors

    at, (loss, gradient) = start, penalised(start)
    newton = covariance.times(gradient)
    history: deque[tuple[Floats, Floats, Floats]] = deque(maxlen=_MEMORY)
    for done in range(_MOST_STEPS):
        job.report(1 - 0.9**done)
        step = _direction(gradient, newton, history)
        promise = np.vdot(step, gradient)
        if promise < tolerance:
            break
        for size in 0.3 ** np.arange(12):
            new_loss, new_gradient = penalised(at - size * step)
            if new_loss < loss - 1e-4 * size * promise:
                break
        else:
            break  # Only rounding is left.
        new_newton = covariance.times(new_gradient)
        if np.vdot(step, new_gradient) < promise:
            history.append((-size * step, new_gradient - gradient, new_newton - newton))
        at, loss, gradient, newton = at - size * step, new_loss, new_gradient, new_newton
    return at


def _direction(
    gradient: Floats, newton: Floats, history: deque[tuple[Floats, Floats, Floats]]
) -> Floats:
    """Correct Newton's step by the past moves, and how each changed the gradient and that step."""
    gradient, step, pulls = gradient.copy(), newton.copy(), []
    for move, turn, newton_turn in reversed(history):
        pulls.append(np.vdot(move, gradient) / np.vdot(move, turn))
        gradient -= pulls[-1] * turn
        step -= pulls[-1] * newton_turn
    if history:
        move, turn, newton_turn = history[-1]
        step *= np.vdot(move, turn) / np.vdot(turn, newton_turn)
    for move, turn, _ in history:
        step += (pulls.pop() - np.vdot(turn, step) / np.vdot(move, turn)) * move
    return step


def revised_priors(posterior: Fit, cases: float) -> Floats:
    """Move each block's variance up the marginal likelihood, by MacKay's rule.

    A block leans on the others of its kind, the more so with few cases for each. Alone, a weak
    one would fall to 0, and take its doubt with it.
    """
    basis, free = posterior.basis, max(len(posterior.coefficients) - 1, 1)
    blocks, first, owners = np.unique(basis.blocks, return_index=True, return_inverse=True)
    kinds, old = blocks % len(FunctionKind), posterior.priors[first]
    learned = (1 - posterior.covariance.diagonal() / posterior.priors).clip(1e-9)
    freedom = free * np.bincount(owners, learned)
    squares = np.bincount(owners, np.square(posterior.coefficients).sum(axis=0))
    leaning = free * (1 + len(blocks) / max(2 * cases, 1))

    def pooled(values: Array) -> Array:
        return np.bincount(kinds, values)[kinds]

    # Strong blocks have less say, so that a few of them do not loosen all the weak ones.
    say = 1 / (old * (freedom + leaning))
    say *= pooled(freedom) / pooled(say * freedom)
    usual = pooled(say * squares) + _shared_out(USUAL_PRIORS, basis)[kinds]
    aimed = (squares + leaning * usual / (pooled(freedom) + 1)) / (freedom + leaning)
    # The rule creeps where each coefficient is barely learned, and Fisher's scoring goes further.
    haste = (freedom + leaning) / (free * np.bincount(owners, learned**2) + leaning)
    revised = np.minimum(old * (aimed / old) ** np.minimum(haste, _MOST_HASTE), _MOST_PRIOR)
    return np.where(kinds == FunctionKind.BASE, old, revised)[owners]


def sharpened(posterior: Fit, likelihood: ConditionalLikelihood, job: Job) -> Fit:
    """Scale the scores to suit each case as if it had been left out, by one Newton step back.

    Where the classes are nearly separate, the most probable coefficients are too timid.
    """
    sample, covariance = likelihood.sample, posterior.covariance
    coefficients, held_out = posterior.coefficients.astype(np.float32), []
    wanted = min(_SHARPENING_ROWS, _SHARPENING_SCORES // sample.classes)
    for batch in likelihood.batches[: wanted // len(likelihood.batches[0].sample) + 1]:
        job.check()
        held_out.append(_stepped_back(batch, coefficients, covariance))
    scores = np.hstack(held_out, dtype=np.float32)
    tested = sample.part(slice(scores.shape[1]))

    def loss(log: float) -> float:
        losses = Judgement.of(scores * np.float32(np.exp(log)), tested).losses
        return float(losses @ tested.weights + (log / _SHARPNESS_DOUBT) ** 2 / 2)

    # The priors have seen the cases left out, which flatters them where terms outnumber cases.
    most = 1.5 * max(1 - len(posterior.basis.by_term) / sample.weights.sum(), 0)
    log = scipy.optimize.minimize_scalar(loss, bounds=(-1, most), options={"xatol": 2e-3}).x
    sharp = posterior.coefficients * np.exp(log)
    sharp[:, 0] += np.expm1(log) * (sample.offsets - sample.offsets.mean())
    return replace(posterior, coefficients=sharp, sharpness=float(np.exp(log)))


def left_out(fitted: Fit, sample: RowSample) -> Floats:
    """Estimate classes × rows of scores for some training rows, as if each had been left out."""
    block = RowBlock(sample, fitted.basis.design(sample.rows, sample.positions, np.float32))
    coefficients = (fitted.coefficients / fitted.sharpness).astype(np.float32)
    return np.asarray(
        fitted.sharpness * _stepped_back(block, coefficients, fitted.covariance), float
    )


def _stepped_back(block: RowBlock, coefficients: Singles, covariance: Covariance) -> Array:
    scores, variances = block.scores(coefficients), covariance.variances(block.design)
    judged, case = Judgement.of(scores, block.sample), np.minimum(block.sample.weights, 1)
    leverage = variances * covariance.shares[:, None] * judged.curvatures.mean(axis=0) * case
    return np.asarray(scores - variances * judged.residuals * case / (1 - leverage.clip(0, 0.9)))
