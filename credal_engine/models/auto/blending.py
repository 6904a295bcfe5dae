"""Weighing the members on rows that they did not see."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.credal_sets.weight_box import normalised
from credal_engine.models.auto.scoring import sharpened

PRIOR_ROWS = 2.0
"""Imaginary rows credited to each member, which keep the weights even on a small table."""
_STEPS = 200
_SHARPNESS = (0.2, 5.0)


@dataclass(frozen=True, eq=False)
class Blend:
    """The weighted mean of the members, plus `floor`, to the power `sharpness`, normalised."""

    weights: Floats
    sharpness: float
    floor: float

    @classmethod
    def fit(cls, unseen: Floats, labels: Ints) -> Blend:
        """`unseen` is members × rows × classes."""
        floor = 0.5 / (len(labels) * unseen.shape[2])
        weights = mixture_weights(unseen[:, np.arange(len(labels)), labels] + floor)
        scores = np.log(np.tensordot(weights, unseen, 1) + floor)
        return cls(weights, sharpened(scores, labels, _SHARPNESS)[0], floor)

    def apply(self, opinions: Floats) -> Floats:
        return normalised(
            self.sharpness * np.log(np.tensordot(self.weights, opinions, 1) + self.floor)
        )


def mixture_weights(likelihoods: Floats) -> Floats:
    """The most probable weights, by EM, from each member's probability of each true class."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_STEPS):
        weights = weights * (likelihoods / (weights @ likelihoods)).sum(axis=1) + PRIOR_ROWS
        weights /= weights.sum()
    return weights
