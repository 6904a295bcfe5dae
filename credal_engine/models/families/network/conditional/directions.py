"""Holding a fit to the stated directions, and noticing where the rows go against one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import SimpleNamespace

import numpy as np
import scipy

from credal_engine.core.arrays import Bools, Floats
from credal_engine.models.families.network.conditional.basis import Basis
from credal_engine.models.families.network.conditional.columns import FunctionKind
from credal_engine.models.families.network.conditional.likelihood import ConditionalLikelihood
from credal_engine.models.families.network.conditional.posterior import Covariance, Fit
from credal_engine.models.families.network.conditional.rising import Rising

_MOST_ROUNDS = 8
_JITTER = 1e-6
"""It lets a rule follow from others."""
_BY_CHANCE = 1e-3


class Rules:
    """Each rule says that one function's coefficient for a class is at least that for another.

    Distances among coefficients are measured by the `covariance`.
    """

    def __init__(self, basis: Basis, covariance: Covariance, terms: Iterable[int]) -> None:
        found = [
            (*pair, basis.starts[term] + function)
            for term in terms
            if isinstance(column := basis.columns[term - 1], Rising)
            for function in range(len(column.means))
            for pair in column.pairs
        ]
        higher, lower, functions = np.array(found).T
        self._higher, self._lower = (higher, functions), (lower, functions)
        self._covariance = covariance
        used, places = np.unique(functions, return_inverse=True)
        axes = covariance.axes[:, used].astype(np.float64)
        self._overlaps = np.zeros((len(found), len(found)))
        for label, share in enumerate(covariance.shares):
            signs = 1.0 * (higher == label) - (lower == label)
            own = np.flatnonzero(signs)
            matrix = axes.T / (1 + share * covariance.spectrum[: len(axes)]) @ axes
            signed = np.outer(signs[own], signs[own]) * matrix[np.ix_(places[own], places[own])]
            self._overlaps[np.ix_(own, own)] += signed
        self._overlaps.flat[:: len(found) + 1] *= 1 + _JITTER
        self._root = np.linalg.cholesky(self._overlaps)

    def margins(self, coefficients: Floats) -> Floats:
        return np.asarray(coefficients[self._higher] - coefficients[self._lower])

    def forces(self, coefficients: Floats) -> Floats:
        """Find how hard each rule pushes, on the way to the nearest point that keeps them all."""
        aim = scipy.linalg.solve_triangular(self._root, -self.margins(coefficients), lower=True)
        return np.asarray(scipy.optimize.nnls(self._root.T, aim, maxiter=30 * len(aim))[0])

    def pushed(self, coefficients: Floats, forces: Floats) -> Floats:
        slope = np.zeros_like(coefficients)
        np.add.at(slope, self._higher, forces)
        np.subtract.at(slope, self._lower, forces)
        return coefficients + self._covariance.times(slope)

    def along(self, binding: Bools) -> Callable[[Floats], Floats]:
        """Give Newton's step for a gradient, among the steps that leave these margins alone."""
        inverse = np.zeros_like(self._overlaps)
        inverse[np.ix_(binding, binding)] = np.linalg.inv(self._overlaps[np.ix_(binding, binding)])

        def newton(gradient: Floats) -> Floats:
            step = self._covariance.times(gradient)
            return self.pushed(step, -inverse @ self.margins(step))

        return newton

    def kept(self, coefficients: Floats) -> Floats:
        """Move to the nearest point that keeps the rules, and mend what rounding leaves."""
        coefficients = self.pushed(coefficients, self.forces(coefficients))
        while (self.margins(coefficients) < 0).any():
            np.maximum.at(coefficients, self._higher, coefficients[self._lower])
        return np.asarray(coefficients - coefficients.mean(axis=0))


def _directed(basis: Basis) -> list[int]:
    return [term for term, each in enumerate(basis.columns, 1) if isinstance(each, Rising)]


def within_directions(
    start: Fit, likelihood: ConditionalLikelihood, climb: Callable[..., Floats]
) -> Floats:
    """Climb to the top with no rules, and then again along those that turn out to bind.

    `climb` takes coefficients, and a `covariance` of which it needs only `times`.
    """
    at, basis = climb(start.coefficients, covariance=start.covariance), start.basis
    if not (terms := _directed(basis)):
        return at
    rules, aim, binding = Rules(basis, start.covariance, terms), at, np.zeros(0, dtype=bool)
    for _ in range(_MOST_ROUNDS):
        forces = rules.forces(aim)
        if np.array_equal(binding, forces > 0):
            break
        binding = forces > 0
        at = climb(
            rules.pushed(aim, forces), covariance=SimpleNamespace(times=rules.along(binding))
        )
        aim = at - start.covariance.times(likelihood.loss(at)[1] + at / start.priors)
    return rules.kept(at)


def contradicted(fitted: Fit, likelihood: ConditionalLikelihood) -> list[int]:
    """Find the features whose rows pull against their rules far beyond chance, by a score test."""
    at, basis, found = fitted.coefficients, fitted.basis, list[int]()
    if not (terms := _directed(basis)):
        return found
    # A line that its rules hold flat has learned a narrow prior, which would hide the pull.
    priors = fitted.priors.copy()
    own = np.concatenate([basis.by_term[term] for term in terms])
    own = own[basis.kinds[own] != FunctionKind.WAVE]
    priors[own] = priors[own].clip(1)
    covariance = Covariance.of(likelihood.information(at), priors)
    free = at - covariance.times(likelihood.loss(at)[1] + at / priors)
    learned = 1 - covariance.diagonal() / priors
    for term in terms:
        rules = Rules(basis, covariance, [term])
        forces = rules.forces(free)
        freedom = max(learned[basis.by_term[term]].sum(), 1) * (len(at) - 1)
        bar = scipy.special.chdtri(min(freedom, np.count_nonzero(forces) or 1), _BY_CHANCE)
        if -forces @ rules.margins(free) > bar:
            found.append(basis.columns[term - 1].feature)
    return found
