"""Weighing the members on rows that they did not see."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.credal_sets.weight_box import normalised
from credal_engine.families.auto.scoring import sharpened

PRIOR_ROWS = 0.5
"""Imaginary rows credited to each member, which keep the weights even on a small table."""
_STEPS = 200
_SHARPNESS = (0.2, 5.0)


@dataclass(frozen=True, eq=False)
class Blend:
    """Each member is raised to its power, and their weighted mean to `sharpness`.

    `floor` is added before each power, so that no class is ever impossible.
    """

    powers: Floats
    weights: Floats
    sharpness: float
    floor: float

    @classmethod
    def fit(cls, unseen: Floats, labels: Ints) -> Blend:
        """`unseen` is members × rows × classes."""
        floor = 0.5 / (len(labels) * unseen.shape[2])
        powers = np.array([_best_power(each, floor, labels) for each in unseen])
        calibrated = _raised(unseen, floor, powers[:, None, None])
        weights = mixture_weights(calibrated[:, np.arange(len(labels)), labels] + floor)
        sharpness = _best_power(np.tensordot(weights, calibrated, 1), floor, labels)
        return cls(powers, weights, sharpness, floor)

    def calibrated(self, opinions: Floats) -> Floats:
        return _raised(opinions, self.floor, self.powers[:, None, None])

    def apply(self, opinions: Floats) -> Floats:
        mean = np.tensordot(self.weights, self.calibrated(opinions), 1)
        return _raised(mean, self.floor, self.sharpness)


def _raised(probabilities: Floats, floor: float, power: Floats | float) -> Floats:
    return normalised(power * np.log(probabilities + floor))


def _best_power(probabilities: Floats, floor: float, labels: Ints) -> float:
    return sharpened(np.log(probabilities + floor), labels, _SHARPNESS)[0]


def mixture_weights(likelihoods: Floats) -> Floats:
    """The most probable weights, by EM, from each member's probability of each true class."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_STEPS):
        weights = weights * (likelihoods / (weights @ likelihoods)).sum(axis=1) + PRIOR_ROWS
        weights /= weights.sum()
    return weights
