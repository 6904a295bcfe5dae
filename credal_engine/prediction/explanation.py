"""Everything the inspector shows of one row."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.credal_sets.base import class_costs
from credal_engine.credal_sets.likelihood_cut import LikelihoodCuts
from credal_engine.credal_sets.profile import PairProfile
from credal_engine.prediction.forecast import Forecast
from credal_engine.prediction.sentence import PairFacts, joint_sentence, sentence
from credal_engine.settings.conditions import PRECISE_RULES
from credal_engine.settings.values import Settings


class Explanation:
    """One row, by the model that predicted it. Classes are positions in `classes`."""

    def __init__(self, forecast: Forecast, row: int, settings: Settings) -> None:
        self.part, self.place = forecast.locate(row)
        settings = self.part.classifier.settled(settings)
        self.forecast, self.row, self.settings = forecast, row, settings
        self.classes = forecast.classes
        self.probabilities: Floats = forecast.probabilities[row]
        decision = forecast.decide(settings, np.array([row]))
        self.in_set: Bools = decision.sets[0]
        self.best_guess = int(decision.best_guess[0])
        self._policy = self.part.policy(settings)
        self._sets = self.part.beliefs.credal_sets(np.array([self.place]), settings)

    @cached_property
    def ranking(self) -> Ints:
        """The classes that this model knows: the best guess, the rest of the set, the others."""
        known = self.part.classifier.known
        plausibility = self.forecast.plausibility
        tenable = np.zeros(len(known)) if plausibility is None else plausibility[self.row, known]
        keys = (-self.probabilities[known], -tenable, ~self.in_set[known], known != self.best_guess)
        return known[np.lexsort(keys)]

    @cached_property
    def intervals(self) -> tuple[Floats, Floats]:
        lower, upper = self.forecast.intervals(self.settings, np.array([self.row]))
        return lower[0], upper[0]

    @cached_property
    def dominance(self) -> Bools:
        """`[u, v]`: u rules v out under the rule and loss in force."""
        if self.forecast.is_coupled(self.settings):
            return self.in_set[:, None] & ~self.in_set[None, :]
        if self._policy.rule in PRECISE_RULES:
            beats = self._policy.precise_dominance(self.part.beliefs.probabilities[[self.place]])
        else:
            beats = self._policy.dominance(self._sets)
        return self._widen(beats[0], False) & ~self._is_undefined

    @cached_property
    def critical_alphas(self) -> Floats | None:
        """`[u, v]`: the α above which u dominates v. None unless the rule works that way."""
        costs = class_costs(self._policy.loss)
        pairwise = self._policy.rule in ("maximality", "e-admissibility")
        if not isinstance(self._sets, LikelihoodCuts) or self._policy.on_intervals:
            return None
        if costs is None or not pairwise or self.forecast.is_coupled(self.settings):
            return None
        return self._widen(self._sets.critical_alphas(np.log(costs))[0], 1.0)

    def profile(self, u: int, v: int) -> PairProfile | None:
        """The profile likelihood of P(u)/P(v), for two classes of `ranking`, if there is one."""
        if not isinstance(self._sets, LikelihoodCuts):
            return None
        first, second = np.searchsorted(self.part.classifier.known, [u, v])
        costs = class_costs(self._policy.loss)
        threshold = 1.0 if costs is None else float(costs[second] / costs[first])
        return PairProfile(self._sets.counts, int(first), int(second), threshold)

    def sentence(self, u: int | None = None, v: int | None = None) -> str:
        """Why one class does or does not rule out another: by default the top two."""
        if self._is_undefined:
            return "The training rows never show this combination, so no class can be ruled out."
        if len(self.ranking) == 1:
            return f"{self.classes[self.best_guess]} is the only class that this model has seen."
        if u is None or v is None:
            u, v = self.ranking[:2]
        if np.flatnonzero(self.ranking == v)[0] < np.flatnonzero(self.ranking == u)[0]:
            u, v = v, u
        critical = self.critical_alphas
        if self.dominance[v, u] or (critical is not None and critical[v, u] < critical[u, v]):
            u, v = v, u
        facts = PairFacts(
            self.classes[u],
            self.classes[v],
            (float(self.probabilities[u]), float(self.probabilities[v])),
            bool(self.dominance[u, v]),
            bool(self.in_set[v]),
            None if critical is None else float(critical[u, v]),
        )
        if self.forecast.is_coupled(self.settings):
            return joint_sentence(facts, abstains=bool(self.in_set.sum() > 1))
        return sentence(facts, self.settings)

    @property
    def _is_undefined(self) -> np.bool_:
        undefined = self.part.beliefs.undefined
        return np.bool_(undefined is not None and undefined[self.place])

    def _widen(self, pairs: Array, fill: float) -> Array:
        known = self.part.classifier.known
        wide = np.full((len(self.classes), len(self.classes)), fill, dtype=pairs.dtype)
        wide[np.ix_(known, known)] = pairs
        return wide
