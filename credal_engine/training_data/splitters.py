"""Ways to divide the labelled rows between training and testing. A splitter only gives indices."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.training_data.data import TrainingData


@dataclass(frozen=True, eq=False)
class Split:
    train: Ints
    test: Ints


class Splitter(ABC):
    @abstractmethod
    def tests(self, data: TrainingData, random: np.random.Generator) -> list[Ints]:
        """The rows that each split holds out."""

    def splits(self, data: TrainingData, random: np.random.Generator) -> list[Split]:
        return [Split(data.labelled_except(t), np.sort(t)) for t in self.tests(data, random)]


@dataclass(frozen=True)
class StratifiedFolds(Splitter):
    count: int

    def tests(self, data: TrainingData, random: np.random.Generator) -> list[Ints]:
        rows = _shuffled_by_class(data, random)
        count = min(self.count, len(rows))
        return [rows[fold::count] for fold in range(count)]


@dataclass(frozen=True)
class StratifiedHoldout(Splitter):
    share: float

    def tests(self, data: TrainingData, random: np.random.Generator) -> list[Ints]:
        rows = _shuffled_by_class(data, random)
        size = int(np.clip(round(self.share * len(rows)), 1, len(rows) - 1))
        return [rows[((np.arange(size) + 0.5) * len(rows) / size).astype(int)]]


@dataclass(frozen=True)
class RandomHoldout(Splitter):
    """Not stratified, so that the rows held out are exchangeable with new ones."""

    share: float

    def tests(self, data: TrainingData, random: np.random.Generator) -> list[Ints]:
        rows = random.permutation(np.flatnonzero(data.has_label))
        return [rows[: math.ceil(self.share * len(rows))]]


class NoHoldout(Splitter):
    """For a test on another table."""

    def tests(self, data: TrainingData, random: np.random.Generator) -> list[Ints]:
        return [np.arange(0)]


def _shuffled_by_class(data: TrainingData, random: np.random.Generator) -> Ints:
    shuffled = random.permutation(np.flatnonzero(data.has_label))
    return shuffled[np.argsort(data.strata[shuffled], kind="stable")]
