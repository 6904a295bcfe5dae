"""The decision rules, on any kind of credal set."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.credal.bayes_set import best_sets
from credal_engine.credal.sets.base import TOLERANCE, CredalSets
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.programs import optimal_at


@dataclass(frozen=True, eq=False)
class Policy:
    """A rule with all that it needs. `worths` serves bayes-set and `pessimism` Hurwicz."""

    rule: str
    loss: Floats
    on_intervals: bool = False
    pessimism: float = 0.5
    worths: Floats | None = None

    @property
    def scaled_loss(self) -> Floats:
        """The loss in units of its span, so that the tolerance for ties is relative."""
        return self.loss / (float(np.ptp(self.loss)) or 1.0)

    @property
    def is_precise(self) -> bool:
        """Whether it goes by the precise estimate, and not by the credal set."""
        return self.rule in ("bayes", "bayes-set")

    @property
    def is_pairwise(self) -> bool:
        """Whether its dominance compares two classes under each distribution."""
        return self.rule in ("maximality", "e-admissibility")

    def choose_precise(self, probabilities: Floats) -> Bools:
        """Apply bayes or bayes-set."""
        if self.worths is None:
            return optimal_at(probabilities, self.scaled_loss)
        return best_sets(probabilities, self.scaled_loss, self.worths)

    def choose(self, sets: CredalSets) -> Bools:
        """Apply a credal rule: rows × classes, never an empty row."""
        if self.rule == "maximality":
            return self.view(sets).maximal(self.scaled_loss)
        if self.rule == "e-admissibility":
            return self.view(sets).e_admissible(self.scaled_loss)
        defence, attack = self._standings(sets)
        kept: Bools = defence <= attack.min(axis=1, keepdims=True) + TOLERANCE
        return kept

    def dominance(self, sets: CredalSets) -> Bools:
        """`[row, u, v]`: under this credal rule, u alone is enough to rule v out."""
        if self.is_pairwise:
            return self.view(sets).dominance(self.scaled_loss)
        defence, attack = self._standings(sets)
        return attack[:, :, None] + TOLERANCE < defence[:, None, :]

    def precise_dominance(self, probabilities: Floats) -> Bools:
        """`[row, u, v]`: bayes or bayes-set keeps u and drops v."""
        kept = self.choose_precise(probabilities)
        return kept[:, :, None] & ~kept[:, None, :]

    def view(self, sets: CredalSets) -> CredalSets:
        return IntervalSets(*sets.intervals()) if self.on_intervals else sets

    def _standings(self, sets: CredalSets) -> tuple[Floats, Floats]:
        """The expected loss that a class defends itself with, and the one it attacks with."""
        lower, upper = self.view(sets).expected_losses(self.scaled_loss)
        if self.rule == "interval-dominance":
            return lower, upper
        weight = {"maximin": 1.0, "maximax": 0.0, "hurwicz": self.pessimism}[self.rule]
        blend = weight * upper + (1 - weight) * lower
        return blend, blend
