"""The decision rules: on any kind of credal set, and on one distribution."""

from dataclasses import dataclass, replace
from functools import reduce
from operator import and_, or_

import numpy as np

from credal_engine.core.arrays import TOLERANCE, Array, Bools, Floats
from credal_engine.core.errors import InputError
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.credal.sets.programs import optimal_at
from credal_engine.credal.sets.reweighted import ReweightedSets, reweighted

MAX_ENUMERATED_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Policy:
    """A rule with all that it needs. `worths` serves bayes-set and `pessimism` Hurwicz."""

    rule: str
    loss: Floats
    on_intervals: bool = False
    pessimism: float = 0.5
    worths: Floats | None = None
    ordered: bool = False
    """Whether the classes are grades, among whose runs bayes-set then chooses."""
    weights: Floats | None = None
    """Under a stated prevalence: steps × classes. A class stays if it does at any step."""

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
        if self.weights is not None:
            plain = replace(self, weights=None)
            steps = (reweighted(probabilities, each) for each in self.weights)
            return reduce(or_, map(plain.choose_precise, steps))
        if self.worths is None:
            return optimal_at(probabilities, self.scaled_loss)
        return best_sets(probabilities, self.scaled_loss, self.worths, self.ordered)

    def choose(self, sets: CredalSets) -> Bools:
        """Apply a credal rule: rows × classes, never an empty row."""
        return reduce(or_, map(self._kept, self.views(sets)))

    def _kept(self, view: CredalSets) -> Bools:
        if self.rule == "maximality":
            return view.maximal(self.scaled_loss)
        if self.rule == "e-admissibility":
            return view.e_admissible(self.scaled_loss)
        defence, attack = self._standings(view)
        kept: Bools = defence <= attack.min(axis=1, keepdims=True) + TOLERANCE
        return kept

    def dominance(self, sets: CredalSets) -> Bools:
        """`[row, u, v]`: under this credal rule, u alone is enough to rule v out."""
        return reduce(and_, map(self._dominance, self.views(sets)))

    def _dominance(self, view: CredalSets) -> Bools:
        if self.is_pairwise:
            return view.dominance(self.scaled_loss)
        defence, attack = self._standings(view)
        return attack[:, :, None] + TOLERANCE < defence[:, None, :]

    def precise_dominance(self, probabilities: Floats) -> Bools:
        """`[row, u, v]`: bayes or bayes-set keeps u and drops v."""
        kept = self.choose_precise(probabilities)
        return kept[:, :, None] & ~kept[:, None, :]

    def views(self, sets: CredalSets) -> list[CredalSets]:
        """Give the sets as the rule sees them, at each step of any prevalence."""
        steps = [sets] if self.weights is None else [ReweightedSets(sets, w) for w in self.weights]
        return [IntervalSets(*each.intervals()) if self.on_intervals else each for each in steps]

    def _standings(self, view: CredalSets) -> tuple[Floats, Floats]:
        """The expected loss that a class defends itself with, and the one it attacks with."""
        lower, upper = view.expected_losses(self.scaled_loss)
        if self.rule == "interval-dominance":
            return lower, upper
        weight = {"maximin": 1.0, "maximax": 0.0, "hurwicz": self.pessimism}[self.rule]
        blend = weight * upper + (1 - weight) * lower
        return blend, blend


def without_gaps(values: Array) -> Array:
    """Raise each grade's membership, or plausibility, to what grades on both its sides have."""
    below = np.maximum.accumulate(values, axis=1)
    filled: Array = np.minimum(below, np.maximum.accumulate(values[:, ::-1], axis=1)[:, ::-1])
    return filled


def utility_worths(pair: float, class_count: int) -> Floats:
    """What a right set of each size from 1 is worth, where a right pair is worth `pair`."""
    share = 1 / np.arange(1, class_count + 1)
    return (4 * pair - 1) * share - (4 * pair - 2) * share**2


def f_beta_worths(beta: float, class_count: int) -> Floats:
    return (1 + beta**2) / (np.arange(1, class_count + 1) + beta**2)


def check_enumerable(loss: Floats) -> None:
    if len(loss) > MAX_ENUMERATED_CLASSES and class_costs(loss) is None:
        raise InputError(
            f"bayes-set with this loss tries every set, so it takes at most "
            f"{MAX_ENUMERATED_CLASSES} classes, not {len(loss)}"
        )


def best_sets(probabilities: Floats, loss: Floats, worths: Floats, ordered: bool = False) -> Bools:
    """A set earns its size's worth times what its best member saves on the worst prediction."""
    places = np.arange(len(loss))
    if ordered:
        first, last = np.triu_indices(len(loss))
        subsets = (first[:, None] <= places) & (places <= last[:, None])
    elif (costs := class_costs(loss)) is not None:
        return _best_top(probabilities * costs, worths)
    else:
        check_enumerable(loss)
        subsets = (np.arange(1, 2 ** len(loss))[:, None] >> places) % 2 == 1
    return _best_subset(probabilities, subsets, loss.max(axis=0) - loss, worths)


def _best_top(gains: Floats, worths: Floats) -> Bools:
    ranked = -np.sort(-gains, axis=1)
    scores = np.cumsum(ranked, axis=1) * worths
    size = np.argmax(scores >= scores.max(axis=1, keepdims=True) - TOLERANCE, axis=1)
    return gains >= np.take_along_axis(ranked, size[:, None], axis=1) - TOLERANCE


def _best_subset(probabilities: Floats, subsets: Bools, gains: Floats, worths: Floats) -> Bools:
    subsets = subsets[np.argsort(subsets.sum(axis=1), kind="stable")]
    each = np.broadcast_to(gains, (len(subsets), *gains.shape))
    earned = each.max(axis=1, where=subsets[:, :, None], initial=0)
    earned *= worths[subsets.sum(axis=1) - 1, None]
    best = np.empty(len(probabilities), dtype=np.intp)
    for start in range(0, len(best), 1024):
        scores = probabilities[start : start + 1024] @ earned.T
        near_best = scores >= scores.max(axis=1, keepdims=True) - TOLERANCE
        best[start : start + 1024] = near_best.argmax(axis=1)
    chosen: Bools = subsets[best]
    return chosen
