"""Weighing the members on rows that they did not see."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.models.evidence import closeness, scatter, spread
from credal_engine.models.sharpening import raised, sharpened

PRIOR_ROWS = 0.5
"""Imaginary rows credited to each member, which keep the weights even on a small table."""
_STEPS = 200
_SHARPNESS = (0.2, 5.0)
_BY_DISSENT, _BY_ROWS, _BY_SPREAD = 1.1, 0.33, 0.2


@dataclass(frozen=True, eq=False)
class Blend:
    """Each member is raised to its power, and their weighted mean to `sharpness`.

    `floor` is added before each power, so that no class is ever impossible. At a tie, a row has
    the blend's `thinness`, and so much more `by_spread` of its own members.
    """

    powers: Floats
    weights: Floats
    sharpness: float
    floor: float
    thinness: float
    by_spread: float

    @classmethod
    def fit(cls, unseen: Floats, labels: Ints, size: float, cases: Floats | None = None) -> Blend:
        """`unseen` is members × rows × classes, and `cases` their weights, of `size` in all."""
        floor = 0.5 / (len(labels) * unseen.shape[2])
        powers = np.array([_best_power(each, floor, labels, cases) for each in unseen])
        calibrated = raised(unseen, floor, powers[:, None, None])
        weights = mixture_weights(calibrated[:, np.arange(len(labels)), labels] + floor, cases)
        sharpness = _best_power(np.tensordot(weights, calibrated, 1), floor, labels, cases)
        blended = raised(np.tensordot(weights, calibrated, 1), floor, sharpness)
        parts = scatter(calibrated.swapaxes(0, 1), weights, blended)
        among, within = parts if cases is None else (each * cases for each in parts)
        dissent = min(float(among.sum() / within.sum()), 1.0)
        thinness = _BY_DISSENT * dissent + _BY_ROWS * size**-0.25
        return cls(powers, weights, sharpness, floor, thinness, _BY_SPREAD)

    def calibrated(self, opinions: Floats) -> Floats:
        return raised(opinions, self.floor, self.powers[:, None, None])

    def apply(self, opinions: Floats) -> Floats:
        mean = np.tensordot(self.weights, self.calibrated(opinions), 1)
        return raised(mean, self.floor, self.sharpness)

    def estimate(self, opinions: Floats) -> tuple[Floats, Floats]:
        """The blend, and the thinness that comes of not knowing which member is right.

        One row's spread is a noisy sign of its error, so most of the say goes to the pooled one.
        """
        blended = self.apply(opinions)
        own = spread(self.calibrated(opinions).swapaxes(0, 1), self.weights, blended)
        return blended, (self.thinness + self.by_spread * own) * closeness(blended)


def _best_power(probabilities: Floats, floor: float, labels: Ints, cases: Floats | None) -> float:
    return sharpened(np.log(probabilities + floor), labels, _SHARPNESS, cases)[0]


def mixture_weights(likelihoods: Floats, cases: Floats | None = None) -> Floats:
    """The most probable weights, by EM, from each member's probability of each true class."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_STEPS):
        parts = likelihoods / (weights @ likelihoods)
        weights = weights * (parts.sum(axis=1) if cases is None else parts @ cases) + PRIOR_ROWS
        weights /= weights.sum()
    return weights
