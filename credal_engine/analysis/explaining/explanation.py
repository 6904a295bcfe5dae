"""Everything the inspector shows of one row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from credal_engine.analysis.explaining.sentence import (
    PairFacts,
    between_sentence,
    doubtful_sentence,
    goal_sentence,
    joint_sentence,
    range_sentence,
    sentence,
    spoken,
)
from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED
from credal_engine.credal.rules import Policy
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.pairwise import PairwiseSets
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.data.rows import Rows
from credal_engine.models.beliefs import Opinions
from credal_engine.models.settings.decision import PRECISE_RULES
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold, errors_differ
from credal_engine.predicting.forecast import Forecast


def rankings(forecast: Forecast, fold: Fold, rows: Ints, sets: Bools, best_guess: Ints) -> Ints:
    """Order the classes that a fold knows: a row's best guess, the rest of its set, the others."""
    known = fold.model.known
    chances, plausibility = forecast.probabilities[np.ix_(rows, known)], forecast.plausibility
    tenable = chances if plausibility is None else plausibility[np.ix_(rows, known)]
    return known[np.lexsort((-chances, -tenable, ~sets[:, known], known != best_guess[:, None]))]


class Explanation:
    """One row, by the model that predicted it. Classes are positions in `classes`.

    There may be hundreds of classes, so bounds and pairs are worked out only when asked for.
    """

    def __init__(self, forecast: Forecast, row: int, settings: Settings) -> None:
        self.fold, self.place = forecast.locate(row)
        settings = self.fold.settled(settings)
        self.forecast, self.row, self.settings = forecast, row, settings
        self.classes = forecast.classes
        self.probabilities: Floats = forecast.probabilities[row]
        decision = forecast.decide(settings, np.array([row]))
        self.in_set: Bools = decision.sets[0]
        self.best_guess = int(decision.best_guess[0])
        self._policy = self.fold.policy(settings)
        self._sets = self.fold.credal_sets(np.array([self.place]), settings)
        self._bounds = np.full((2, len(self.classes)), np.nan)

    @cached_property
    def ranking(self) -> Ints:
        row, best_guess = np.array([self.row]), np.array([self.best_guess])
        (ranking,) = rankings(self.forecast, self.fold, row, self.in_set[None], best_guess)
        return np.asarray(ranking)

    @property
    def top_pair(self) -> tuple[int, int] | None:
        """None if the model knows only one class."""
        return (int(self.ranking[0]), int(self.ranking[1])) if len(self.ranking) > 1 else None

    def bounds(self, classes: Sequence[int]) -> Floats:
        """The lower and the upper probabilities of these classes: 2 × classes."""
        wanted = np.zeros(len(self.classes), dtype=bool)
        wanted[list(classes)] = True
        wanted &= np.isnan(self._bounds[0])
        if wanted.any():
            found = self.forecast.intervals(self.settings, np.array([self.row]), wanted[None])
            self._bounds[:, wanted] = np.concatenate(found)[:, wanted]
        return self._bounds[:, list(classes)]

    def rules_out(self, u: int, v: int) -> bool:
        """Whether u dominates v under the rule and loss in force. Both are of `ranking`."""
        if self.forecast.is_coupled(self.settings) or self._is_overruled:
            return bool(self.in_set[u] and not self.in_set[v])
        if self._is_undefined:
            return False
        if (critical := self.critical_alpha(u, v)) is not None:
            return bool(critical < self.settings["alpha"])
        first, second = self.known_places(u, v)
        exact_ratios = isinstance(self._sets, PairwiseSets) and self._costs is not None
        if self._policy.is_pairwise and (self._policy.on_intervals or not exact_ratios):
            loss = self._scaled_loss
            return all(view.beats(loss[second] - loss[first])[0] for view in self._views)
        return bool(self._dominance[first, second])

    @cached_property
    def has_critical_alphas(self) -> bool:
        """Whether a class dominates another exactly when α is above some value."""
        return self.top_pair is not None and self.critical_alpha(*self.top_pair) is not None

    @property
    def evidence(self) -> float | None:
        """Where the model is cut by it: about how many rows' worth of data stand behind the row."""
        return None if self.forecast.evidence is None else float(self.forecast.evidence[self.row])

    @property
    def has_outer_bounds(self) -> bool:
        return self.fold.has_outer_intervals(self.settings)

    def critical_alpha(self, u: int, v: int) -> float | None:
        """The α above which u dominates v. None unless the rule works that way."""
        policy = self._policy
        if self._is_undefined or self._is_doubtful:
            return None
        if self.forecast.is_coupled(self.settings) or not policy.is_pairwise or policy.on_intervals:
            return None
        steps = [view.critical_alpha(*self.known_places(u, v), policy.loss) for view in self._views]
        return max((each for each in steps if each is not None), default=None)

    def profile(self, u: int, v: int) -> PairProfile | None:
        """The profile likelihood of P(u)/P(v), for two classes of `ranking`, if there is one."""
        if self._is_undefined or self._is_doubtful:
            return None
        (sets,) = replace(self._at_middle, on_intervals=False).views(self._sets)
        return sets.profile(*self.known_places(u, v), self._policy.loss)

    @cached_property
    def case(self) -> Rows:
        return self.forecast.rows.take(np.array([self.row]))

    @cached_property
    def opinions(self) -> Opinions | None:
        return self.fold.beliefs.opinions(self.place, self.settings.model_caution)

    @cached_property
    def rule_text(self) -> str | None:
        return self.fold.beliefs.rule_text(self.place, self.settings.model_caution)

    def known_places(self, u: int, v: int) -> tuple[int, int]:
        """Two classes' positions among those that the model knows."""
        first, second = np.searchsorted(self.fold.model.known, [u, v]).tolist()
        return first, second

    def sentence(self, u: int | None = None, v: int | None = None) -> str:
        """Why one class does or does not rule out another: by default the top two."""
        if self._is_doubtful:
            return doubtful_sentence(
                self.doubtful_columns, [self.classes[c] for c in self.ranking if self.in_set[c]]
            )
        if self._is_undefined:
            return "The training rows never show this combination, so no class can be ruled out."
        if len(self.ranking) == 1:
            return f"{self.classes[self.best_guess]} is the only class that this model has seen."
        if u is None or v is None:
            u, v = self.ranking[:2]
        if np.flatnonzero(self.ranking == v)[0] < np.flatnonzero(self.ranking == u)[0]:
            u, v = v, u
        if self.rules_out(v, u) or (self.critical_alpha(v, u) or 0) < (
            self.critical_alpha(u, v) or 0
        ):
            u, v = v, u
        facts = PairFacts(
            spoken(self.classes[u]),
            spoken(self.classes[v]),
            (float(self.probabilities[u]), float(self.probabilities[v])),
            self.rules_out(u, v),
            bool(self.in_set[v]),
            self.critical_alpha(u, v),
        )
        if self.fold.target.ordered and facts.dominates and self._is_between(v):
            return between_sentence(facts)
        if self._is_overruled:
            return goal_sentence(facts)
        if self._is_kept_by_range(v):
            return range_sentence(facts)
        if self.forecast.is_coupled(self.settings):
            return joint_sentence(facts, abstains=bool(self.in_set.sum() > 1))
        return sentence(facts, self.settings, self.fold.target.ordered)

    def _is_between(self, grade: int) -> bool:
        return bool(self.in_set[:grade].any() and self.in_set[grade + 1 :].any())

    @property
    def _is_overruled(self) -> bool:
        """Whether a goal or a doubtful cell makes the set other than the rule's at this caution."""
        choice, guesses = self.fold.choice(self.settings), self.settings["undecided"] != "keep"
        return (
            guesses or self._is_doubtful or bool(choice and (choice.by_class or choice.log_alphas))
        )

    @cached_property
    def doubtful_columns(self) -> list[str]:
        return self.fold.beliefs.doubted_columns(self.place)

    @property
    def _is_doubtful(self) -> bool:
        return bool(self.doubtful_columns)

    @property
    def _is_undefined(self) -> np.bool_:
        undefined = self.fold.beliefs.undefined
        return np.bool_(undefined is not None and undefined[self.place])

    @cached_property
    def _views(self) -> list[CredalSets]:
        return self._policy.views(self._sets)

    @cached_property
    def _at_middle(self) -> Policy:
        """Give the policy with any range of prevalence narrowed to its middle."""
        weights = self.fold.weights()[:, self.fold.model.known]
        return replace(self._policy, weights=weights) if self.fold.prevalence else self._policy

    def _is_kept_by_range(self, label: int) -> bool:
        if not (self.fold.prevalence and self.fold.prevalence.is_range and self.in_set[label]):
            return False
        place, caution = np.array([self.place]), self.settings.model_caution
        kept = self.fold.beliefs.sets_under(place, self._at_middle, caution, UNWATCHED)
        return not self.fold.widen(kept)[0, label]

    @cached_property
    def _costs(self) -> Floats | None:
        loss, differ = self._policy.loss, errors_differ(self.settings, self.fold.target)
        return class_costs(loss) if differ else np.ones(len(loss))

    @cached_property
    def _scaled_loss(self) -> Floats:
        return self._policy.scaled_loss

    @cached_property
    def _dominance(self) -> Bools:
        """Every pair of known classes, for the rules that cannot answer for one pair alone."""
        if self._policy.rule in PRECISE_RULES:
            beats = self._policy.precise_dominance(self.fold.beliefs.probabilities[[self.place]])
        else:
            beats = self._policy.dominance(self._sets)
        return np.asarray(beats[0])
