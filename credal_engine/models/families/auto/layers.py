"""Logistic regression and a small neural network: one of each for every fold, trained together."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from credal_engine.core.arrays import Array, Floats
from credal_engine.core.job import Job
from credal_engine.credal.sets.weight_box import normalised
from credal_engine.models.families.auto.member import Member, Task, Views, Widths, checked_array
from credal_engine.models.stored import Stored

_BATCH = 256
_PASSES = 20
_STEP_LIMITS = (300, 4000)
_RATE = 0.03


@dataclass(frozen=True, eq=False)
class Logistic(Member):
    """Each layer is folds × (inputs + 1) × outputs, with the biases last."""

    layers: list[Array]
    hidden: ClassVar[tuple[int, ...]] = ()
    penalty: ClassVar[float] = 1.0

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        matrix, random = task.views.smooth, np.random.default_rng(task.seed)
        weights = _row_weights(task)
        layers = [
            random.normal(0, 0.5 / np.sqrt(inputs), (len(weights), inputs + 1, outputs))
            for inputs, outputs in pairwise((matrix.shape[1], *cls.hidden, task.class_count))
        ]
        member = cls([layer.astype(np.float32) for layer in layers])
        member._descend(task, weights, random, job)
        unseen = np.empty((len(task.checked), task.class_count))
        for number, fold in enumerate(task.folds):
            unseen[fold] = member._by_fold(matrix[task.checked[fold]])[number]
        spare = len(weights) > len(task.folds)
        return cls([layer[-1:] for layer in member.layers]) if spare else member, unseen

    def _descend(self, task: Task, weights: Array, random: np.random.Generator, job: Job) -> None:
        """Adam, with a rate that falls to 0."""
        matrix, labels = task.views.smooth, task.data.labels
        size = len(labels)
        means, squares = ([np.zeros_like(layer) for layer in self.layers] for _ in range(2))
        steps = int(np.clip(_PASSES * size // _BATCH, *_STEP_LIMITS))
        order = random.permutation(size)
        for step in range(steps):
            job.check()
            batch = order.take(np.arange(min(size, _BATCH)) + step * _BATCH, mode="wrap")
            slopes = self.gradients(matrix[batch], labels[batch], weights[:, batch], size)
            rate = _RATE * (1 - step / steps) * (1 - 0.99 ** (step + 1)) ** 0.5
            rate /= 1 - 0.9 ** (step + 1)
            for layer, slope, mean, square in zip(self.layers, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                layer -= rate * mean / (np.sqrt(square) + 1e-8)
                # Decayed values would become subnormal, which is many times slower.
                layer[np.abs(layer) < 1e-12] = 0

    def gradients(self, matrix: Array, labels: Array, weights: Array, size: int) -> list[Array]:
        """Of the mean weighted log loss, plus `penalty` / (2·size) times the squared weights."""
        *inputs, scores = self._forward(matrix)
        error = normalised(scores)
        error[:, np.arange(len(labels)), labels] -= 1
        error *= weights[:, :, None] / len(labels)
        slopes = []
        for layer, given in zip(self.layers[::-1], inputs[::-1], strict=True):
            slope = given.swapaxes(-1, -2) @ error + self.penalty / size * layer[:, :-1]
            slopes.append(np.concatenate([slope, error.sum(axis=1, keepdims=True)], axis=1))
            if given is not matrix:
                error = (error @ layer[:, :-1].swapaxes(1, 2)) * (given > 0)
        return slopes[::-1]

    def _forward(self, matrix: Array) -> list[Array]:
        """What each layer is given, and then the scores."""
        values = [matrix]
        for layer in self.layers:
            scores = values[-1] @ layer[:, :-1] + layer[:, -1:]
            values.append(scores if layer is self.layers[-1] else np.maximum(scores, 0))
        return values

    def _by_fold(self, matrix: Array) -> Floats:
        return normalised(self._forward(matrix.astype(np.float64))[-1])

    def probabilities(self, views: Views) -> Floats:
        return np.asarray(self._by_fold(views.smooth).mean(axis=0))

    def store(self) -> Stored:
        return Stored({}, {f"layer{number}": layer for number, layer in enumerate(self.layers)})

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        sizes = pairwise((layout.smooth_width, *cls.hidden, len(layout.target.levels)))
        folds = len(stored.arrays["layer0"])
        return cls(
            [
                checked_array(stored.arrays[f"layer{number}"], (folds, inputs + 1, outputs))
                for number, (inputs, outputs) in enumerate(sizes)
            ]
        )


def _row_weights(task: Task) -> Array:
    """Networks × rows. Where the folds leave many rows unlearned, one more network learns all."""
    everything = np.arange(len(task.data))
    parts = [task.training_rows(number) for number in range(len(task.folds))]
    if task.trains is not None and (task.data.order is not None or len(parts) == 1):
        parts.append(everything)
    weights, cases = (
        np.zeros((len(parts), len(everything)), np.float32),
        task.weights_of(everything),
    )
    for number, rows in enumerate(parts):
        weights[number, rows] = 1 if cases is None else cases[rows]
    return weights


class Perceptron(Logistic):
    hidden = (48,)
    penalty = 0.5
