"""The posterior density of a network's weights, in JAX.

The sampler moves in standard units, in which every weight's prior has variance 1. Arrays are
padded to a few sizes and masked, so that one compiled sampler serves every fold.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import distributions

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.models.families.neural.networks import Networks

HIDDEN_GAIN = 2.0
OUTPUT_GAIN = 4.0
"""A weight's prior standard deviation is its layer's gain over the root of the layer's inputs."""

PRIORS = {
    "gaussian": partial(distributions.Normal, 0.0, 1.0),
    "laplace": partial(distributions.Laplace, 0.0, math.sqrt(0.5)),
    "student-t": partial(distributions.StudentT, 4.0, 0.0, math.sqrt(0.5)),
}

_ABSENT_SCORE = -1e4


class Shape(NamedTuple):
    """The padded sizes: all that the compiled density depends on."""

    rows: int
    inputs: int
    units: int
    classes: int

    @property
    def weight_count(self) -> int:
        return self.units * (1 + self.inputs) + self.classes * (1 + self.units)


class Evidence(NamedTuple):
    """The training rows, in columns. Padding has no label, and so no say."""

    inputs: Array
    """(1 + inputs) × rows, with the layer's prior scale folded in."""
    labels: Array
    """Classes × rows: under its class, the cases that a row stands for."""
    offsets: Array
    """Classes × 1: so low for a padded class that its probability is zero."""
    prior: Array
    """The position in `PRIORS`."""


class Posterior:
    def __init__(
        self,
        inputs: Floats,
        labels: Ints,
        classes: int,
        units: int,
        prior: str,
        cases: Floats | None = None,
    ) -> None:
        rows, self._width = inputs.shape
        self._classes = classes
        self.shape = shape = Shape(
            _room(rows, 192), _room(self._width, 6), units, _room(classes, 3)
        )
        columns = np.zeros((1 + shape.inputs, shape.rows), dtype=np.float32)
        columns[0] = 1
        columns[1 : 1 + self._width, :rows] = inputs.T * self._input_scale
        one_hot = np.zeros((shape.classes, shape.rows), dtype=np.float32)
        one_hot[labels, np.arange(rows)] = 1 if cases is None else cases
        offsets = np.zeros((shape.classes, 1), dtype=np.float32)
        offsets[classes:] = _ABSENT_SCORE
        self.evidence = Evidence(columns, one_hot, offsets, np.array(list(PRIORS).index(prior)))

    @property
    def _input_scale(self) -> float:
        return HIDDEN_GAIN / math.sqrt(max(self._width, 1))

    def networks(self, positions: Array) -> Networks:
        """The networks at these positions of the sampler, without their padding."""
        units = self.shape.units
        split = units * (1 + self.shape.inputs)
        hidden = positions[:, :split].reshape(len(positions), units, -1)[..., : 1 + self._width]
        output = positions[:, split:].reshape(len(positions), -1, 1 + units)[:, : self._classes]
        hidden, output = (layer.transpose(0, 2, 1).copy() for layer in (hidden, output))
        hidden[:, 1:] *= self._input_scale
        output[:, 1:] *= OUTPUT_GAIN / math.sqrt(units)
        return Networks(hidden, output)


def potential(shape: Shape, evidence: Evidence, position: jax.Array) -> jax.Array:
    """Minus the log of prior times likelihood."""
    split = shape.units * (1 + shape.inputs)
    hidden = position[:split].reshape(shape.units, -1)
    output = position[split:].reshape(shape.classes, -1)
    signals = jnp.tanh(hidden @ evidence.inputs)
    scores = OUTPUT_GAIN / math.sqrt(shape.units) * output[:, 1:] @ signals + output[:, :1]
    log_probabilities = jax.nn.log_softmax(scores + evidence.offsets, axis=0)
    return -(log_probabilities * evidence.labels).sum() - log_prior(evidence.prior, position).sum()


def log_prior(prior: Array, position: jax.Array) -> jax.Array:
    densities = [make().log_prob(position) for make in PRIORS.values()]
    return jax.lax.select_n(prior, *densities)


def _room(size: int, least: int) -> int:
    """The next of 2, 3, 4, 6, 8, 12, 16, ... that holds both."""
    size = max(size, least)
    power = 1 << (size - 1).bit_length()
    return power * 3 // 4 if size <= power * 3 // 4 else power
