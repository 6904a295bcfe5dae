"""What answers cost: the errors of the decided rows, and the reviews of the undecided."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.prediction.decision import Decision
from credal_engine.prediction.fold import loss_matrix
from credal_engine.settings.values import Settings


@dataclass(frozen=True, eq=False)
class Prices:
    """`loss` is `[predicted, true]`. With no price for a `review`, every row is its best guess."""

    loss: Floats
    review: float | None = None

    @classmethod
    def of(cls, settings: Settings, classes: Sequence[str]) -> Prices:
        return cls(loss_matrix(settings, classes), settings.tuning.review_cost)

    def of_rows(self, decision: Decision, truth: Ints) -> Floats:
        """Missing a class that the loss lacks costs that answer's worst."""
        worst = self.loss.max(axis=1) if len(self.loss) > 1 else np.ones(1)
        costs: Floats = np.c_[self.loss, worst][decision.best_guess, truth]
        return costs if self.review is None else np.where(decision.sizes > 1, self.review, costs)
