"""How rows are divided between training and testing."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.tables.rows import Rows, Variable
from credal_engine.tables.table import Table
from credal_engine.training_data.data import TrainingData
from credal_engine.training_data.splitters import (
    NoHoldout,
    Split,
    Splitter,
    StratifiedFolds,
    StratifiedHoldout,
)

MAX_REPEATS = 100


@dataclass(frozen=True)
class Plan:
    """Stratified folds; or, given a `holdout` share, a stratified split; or a `test` table."""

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

    @property
    def splitter(self) -> Splitter:
        if self.test is not None:
            return NoHoldout()
        return StratifiedHoldout(self.holdout) if self.holdout else StratifiedFolds(self.folds)

    def divide(self, data: TrainingData, repeat: int) -> list[Split]:
        """The splits do not depend on the features, so that runs can be compared on them."""
        return self.splitter.splits(data, np.random.default_rng([self.seed, repeat]))

    def test_rows(self, labels: Ints, repeat: int) -> list[Ints]:
        """The rows that each split holds out, of a table with these class positions."""
        data = TrainingData(Rows((), (), len(labels)), (Variable("", "categorical"),), (labels,))
        return [split.test for split in self.divide(data, repeat)]

    def describe(self, labelled: int) -> str:
        if self.holdout is not None:
            return f"Predictions on a {100 * self.holdout:.3g}% hold-out"
        return f"{min(self.folds, labelled)}-fold out-of-fold predictions"
