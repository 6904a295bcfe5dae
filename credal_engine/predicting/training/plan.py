"""How rows are divided between training and testing."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import duration_text
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import Rows
from credal_engine.data.splitters import (
    Split,
    StratifiedFolds,
    StratifiedHoldout,
)
from credal_engine.data.table import Table
from credal_engine.models.settings.values import Settings

MAX_REPEATS = 100
HELD_OUT = 0.25
_FOLDS_PAST_ROWS = {100_000: 3, 20_000: 5}
_USUAL_FOLDS = 10


@dataclass(frozen=True)
class Plan:
    """Stratified folds; or, given a `holdout` share, a stratified split; or a `test` table.

    Folds and hold-outs follow the dataset's groups and time order. With none of the three, there
    are 10 folds, 5 past 20,000 rows and 3 past 100,000; a slow family gets a hold-out of a quarter.
    """

    folds: int | None = None
    repeats: int = 1
    seed: int = 0
    holdout: float | None = None
    label_noise: float = 0.0
    feature_noise: float = 0.0
    test: Table | None = None

    def __post_init__(self) -> None:
        checks = {
            "folds must be at least 2": self.folds is None or self.folds >= 2,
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

    def settled(self, settings: Settings, rows: int) -> Plan:
        """Fill in the default for a model with these settings, on so many labelled rows."""
        if self.folds is not None:
            return self
        is_open = self.holdout is None and self.test is None and settings.family.is_slow
        return replace(self, folds=usual_folds(rows), holdout=HELD_OUT if is_open else self.holdout)

    @property
    def splits(self) -> int:
        """At most how many models each repeat trains."""
        return (self.folds or _USUAL_FOLDS) if self.holdout is None and self.test is None else 1

    def chooses_across_folds(self, settings: Settings) -> bool:
        """Whether a goal can be met from the test's own predictions, with no further training."""
        # Models of noisy rows would choose too much caution for the full model, which has none.
        return self.splits > 1 and not self.is_noisy and settings["calibrate_on"] == "folds"

    @property
    def is_noisy(self) -> bool:
        return bool(self.label_noise or self.feature_noise)

    def divide(self, data: Rows, repeat: int) -> list[Split]:
        """The splits do not depend on the features, so that runs can be compared on them."""
        if self.test is not None:
            return [Split(np.flatnonzero(data.trains), np.arange(0))]
        splitter = StratifiedHoldout(self.holdout) if self.holdout else StratifiedFolds(self.splits)
        if splits := splitter.splits(data, np.random.default_rng([self.seed, repeat])):
            return splits
        if data.order is None:
            raise InputError("testing by groups takes at least two, and the labelled rows have one")
        others = "" if data.groups is None else ", not mostly of one group"
        raise InputError(f"testing in time order takes labelled rows of two times or more{others}")

    def describe(self, labelled: int) -> str:
        if self.holdout is not None:
            return f"Predictions on a {100 * self.holdout:.3g}% hold-out"
        return f"Predictions for unseen rows, in {min(self.splits, labelled)} folds"


def usual_folds(rows: int) -> int:
    return next((n for most, n in _FOLDS_PAST_ROWS.items() if rows > most), _USUAL_FOLDS)


def plan_name(plan: Plan) -> str:
    if plan.test is not None:
        words = [f"test file {plan.test.name}"]
    elif plan.holdout is not None:
        words = [f"{100 * plan.holdout:g}% hold-out"]
    else:
        words = [f"{plan.splits} folds"]
    if plan.repeats > 1:
        words[0] += f" × {plan.repeats}"
    words.append(f"seed {plan.seed}")
    for kind, share in (("label", plan.label_noise), ("feature", plan.feature_noise)):
        if share:
            words.append(f"{100 * share:g}% {kind} noise")
    return ", ".join(words)


def wait_note(dataset: Dataset, settings: Settings, plan: Plan | None) -> str:
    """Say how long training and any test should take, where the family can tell."""
    if not (seconds := settings.family.seconds):
        return ""
    size, columns = dataset.training_size, len(dataset.features)
    each = sum(seconds(size, columns, len(dataset.classes(name))) for name in dataset.targets)
    tests = plan.repeats * plan.settled(settings, size).splits if plan and not plan.test else 0
    return f"Training should take roughly {duration_text(each * (1 + 0.8 * tests))}."
