"""How rows are divided between training and testing."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.tables.rows import Rows, Variable
from credal_engine.tables.table import Table
from credal_engine.training_data.data import TrainingData
from credal_engine.training_data.splitters import (
    Split,
    StratifiedFolds,
    StratifiedHoldout,
)

MAX_REPEATS = 100


@dataclass(frozen=True)
class Plan:
    """Stratified folds; or, given a `holdout` share, a stratified split; or a `test` table.

    Folds and hold-outs follow the dataset's groups and time order.
    """

    folds: int = 10
    repeats: int = 1
    seed: int = 0
    holdout: float | None = None
    label_noise: float = 0.0
    feature_noise: float = 0.0
    test: Table | None = None

    def __post_init__(self) -> None:
        checks = {
            "folds must be at least 2": self.folds >= 2,
            f"repeats must be from 1 to {MAX_REPEATS}": 1 <= self.repeats <= MAX_REPEATS,
            "the seed must not be negative": self.seed >= 0,
            "the hold-out share must lie between 0 and 1": (
                self.holdout is None or 0 < self.holdout < 1
            ),
            "give a hold-out share or a test file, not both": self.holdout is None
            or self.test is None,
            "label noise must be from 0 to 1": 0 <= self.label_noise <= 1,
            "feature noise must be from 0 to 1": 0 <= self.feature_noise <= 1,
        }
        for message, holds in checks.items():
            if not holds:
                raise InputError(message)

    @property
    def splits(self) -> int:
        """At most how many models each repeat trains."""
        return self.folds if self.holdout is None and self.test is None else 1

    @property
    def is_noisy(self) -> bool:
        return bool(self.label_noise or self.feature_noise)

    def divide(self, data: TrainingData, repeat: int) -> list[Split]:
        """The splits do not depend on the features, so that runs can be compared on them."""
        if self.test is not None:
            return [Split(np.flatnonzero(data.has_label), np.arange(0))]
        splitter = StratifiedHoldout(self.holdout) if self.holdout else StratifiedFolds(self.folds)
        if splits := splitter.splits(data, np.random.default_rng([self.seed, repeat])):
            return splits
        if data.order is None:
            raise InputError("testing by groups takes at least two, and the labelled rows have one")
        others = "" if data.groups is None else ", not mostly of one group"
        raise InputError(f"testing in time order takes labelled rows of two times or more{others}")

    def test_rows(self, labels: Ints, repeat: int) -> list[Ints]:
        """The rows that each split holds out, of a table with these class positions."""
        data = TrainingData(Rows((), (), len(labels)), (Variable("", "categorical"),), (labels,))
        return [split.test for split in self.divide(data, repeat)]

    def describe(self, labelled: int) -> str:
        if self.holdout is not None:
            return f"Predictions on a {100 * self.holdout:.3g}% hold-out"
        return f"Predictions for unseen rows, in {min(self.folds, labelled)} folds"
