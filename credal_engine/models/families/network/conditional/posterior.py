"""Fitted coefficients, and how sure the data make them, by Laplace's approximation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.models.families.network.conditional.basis import (
    Basis,
    Functions,
    mirrored_product,
)
from credal_engine.models.families.network.conditional.columns import Singles
from credal_engine.models.families.network.conditional.remainder import (
    JITTER,
    inverse_root,
    lower_product,
)

_ROUNDING = 1e-5
"""This share of the diagonal is added to it, to outweigh the errors of single precision."""


@dataclass(frozen=True, eq=False)
class Information:
    """The likelihood's curvature for class c is shares[c] times one matrix.

    That matrix is whole for the `dense` functions, and only a diagonal for the `rare` levels.
    """

    dense: Floats
    rare: Floats
    shares: Floats


@dataclass(frozen=True, eq=False)
class Covariance:
    """Class c's coefficients vary by 1 / (1 + shares[c] · spectrum) along each of some axes.

    The dense functions' axes are the rows of `axes`. A rare level is an axis of its own, and
    `rare` holds its squared length.
    """

    axes: Singles
    rare: Floats
    spectrum: Floats
    shares: Floats

    @classmethod
    def of(cls, information: Information, priors: Floats) -> Covariance:
        width, shares = len(information.dense), information.shares
        roots, rare = np.sqrt(priors[:width]), priors[width:]
        scaled = information.dense * roots * roots[:, None]
        scaled.flat[:: width + 1] *= 1 + _ROUNDING
        axes, spectrum = None, np.zeros(width)
        if len(shares) == 2:  # Their shares are equal, so a quicker factorisation will do.
            with suppress(np.linalg.LinAlgError):
                axes = inverse_root(scaled + np.eye(width))
        if axes is None:
            spectrum, vectors = np.linalg.eigh(scaled)
            axes = vectors.T
        spectrum = np.r_[spectrum.clip(0), information.rare * rare]
        return cls(np.ascontiguousarray(axes * roots, np.float32), rare, spectrum, shares)

    @cached_property
    def _along_axes(self) -> tuple[Singles, Singles]:
        """These are classes × dense axes, and classes × rare levels."""
        variances = 1 / (1 + self.shares[:, None] * self.spectrum)
        dense, rare = np.hsplit(variances, [len(self.axes)])
        return dense.astype(np.float32), (rare * self.rare).astype(np.float32)

    @cached_property
    def _is_lower(self) -> bool:
        return not np.triu(self.axes, 1).any()

    def times(self, gradient: Floats) -> Floats:
        """Turn a gradient into Newton's step, as classes × functions that sum to 0."""
        (dense, rare), width = self._along_axes, len(self.axes)
        along = mirrored_product(gradient[:, :width].astype(np.float32), self.axes.T) * dense
        step = np.hstack([mirrored_product(along, self.axes), gradient[:, width:] * rare])
        return np.asarray(step - step.mean(axis=0))

    def diagonal(self) -> Floats:
        """Find each coefficient's variance, as a mean over the classes."""
        dense, rare = (each.mean(axis=0) for each in self._along_axes)
        return np.concatenate([dense @ np.square(self.axes), rare], dtype=np.float64)

    def variances(self, design: Functions, functions: Ints | None = None) -> Singles:
        """Find classes × rows of the scores' variances, from all functions or only from some.

        The variance of the log odds between two classes is the sum of theirs.
        """
        (dense, rare), axes = self._along_axes, self.axes
        if functions is not None:
            design, own = design.take(functions), functions < len(axes)
            axes, rare = axes[:, functions[own]], rare[:, functions[~own] - len(axes)]
        is_lower = functions is None and self._is_lower
        along = lower_product(axes, design.dense) if is_lower else axes @ design.dense
        variances: Singles = dense @ np.square(along, out=along)
        return variances if design.rare is None else variances + rare @ design.rare.power(2)


@dataclass(frozen=True, eq=False)
class Fit:
    """The `coefficients` are classes × functions, and each function has its prior variance."""

    basis: Basis
    coefficients: Floats
    priors: Floats
    covariance: Covariance
    sharpness: float = 1.0
    """The coefficients are so many times the most probable ones. A saved model forgets it."""

    def term_scores(self, design: Functions) -> Iterator[Floats]:
        """Yield what each term adds to the scores, as classes × rows."""
        for own in self.basis.by_term:
            yield design.take(own).scores(self.coefficients[:, own])

    def unexplained(self, design: Functions) -> Array:
        """Find each row's prior variance of the remainder that no centre accounts for."""
        if not self.basis.remainder:
            return np.zeros(design.dense.shape[1])
        reached = np.square(design.dense[self.basis.starts[-2] :]).sum(axis=0)
        return np.asarray(self.priors[self.basis.width - 1] * (1 - JITTER - reached).clip(0))
