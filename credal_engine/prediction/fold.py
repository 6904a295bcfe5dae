"""Some of a table's rows, the model that predicts them, and what it says of one target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.credal_sets.base import CredalSets
from credal_engine.decisions.bayes_set import f_beta_worths, utility_worths
from credal_engine.decisions.loss import zero_one
from credal_engine.decisions.rules import Policy
from credal_engine.models.base import Beliefs
from credal_engine.models.classifier import CautionChoice, Classifier
from credal_engine.models.joint import Joint
from credal_engine.settings.values import Settings


def loss_matrix(settings: Settings, classes: Sequence[str]) -> Floats:
    loss = settings.decision.loss
    return zero_one(len(classes)) if loss is None else np.asarray(loss.matrix(classes))


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows, and the model that is to predict them. `fair` rows were not trained on."""

    joint: Joint
    source: Ints
    origin: str = ""
    fair: bool = True
    note: str = ""


@dataclass(frozen=True, eq=False)
class FoldBeliefs:
    """`source` gives the table row of each row of `beliefs`; methods take the latter."""

    classifier: Classifier
    beliefs: Beliefs
    source: Ints
    classes: tuple[str, ...]
    origin: str
    """Which model this is, in words: empty for the one model trained on all rows."""

    def settled(self, settings: Settings) -> Settings:
        return settings.with_choice(self.classifier.choice)

    def choice(self, settings: Settings) -> CautionChoice | None:
        return self.classifier.choice if settings.is_tuned else None

    def alphas(self, settings: Settings, logs: bool = False) -> Floats:
        """Under an α-cut: the plausibility, or its logarithm, that each class needs."""
        choice, values = self.choice(settings), np.empty(len(self.classes))
        if choice and choice.log_alphas and logs:
            values[:] = choice.log_alphas
            return values
        values[:] = (choice.by_class or choice.value) if choice else settings["alpha"]
        return np.log(values) if logs else values

    def credal_sets(self, rows: Ints, settings: Settings) -> CredalSets:
        return self.beliefs.credal_sets_at(rows, settings.model_caution)

    def policy(self, settings: Settings) -> Policy:
        known = self.classifier.known
        worths = None
        if settings.decision.rule == "bayes-set":
            if settings.decision.set_score == "utility":
                worths = utility_worths(settings.decision.utility, len(known))
            else:
                worths = f_beta_worths(settings.decision.beta, len(known))
        return Policy(
            settings.decision.rule,
            loss_matrix(settings, self.classes)[np.ix_(known, known)],
            settings.decision.credal_set == "intervals",
            settings.decision.pessimism,
            worths,
        )

    def widen(self, values: Array, fill: float = 0) -> Array:
        """Give the classes that this model never saw a column of `fill`."""
        if len(self.classifier.known) == len(self.classes):
            return values
        wide = np.full((*values.shape[:-1], len(self.classes)), fill, dtype=values.dtype)
        wide[..., self.classifier.known] = values
        return wide

    def plausibility(self, loss: Floats, job: Job, logs: bool = False) -> Floats | None:
        own = loss[np.ix_(self.classifier.known, self.classifier.known)]
        values = self.beliefs.supports(own / (np.ptp(own) or 1), job, logs)
        return None if values is None else self.widen(values, -np.inf if logs else 0)

    def choose(self, rows: Ints, settings: Settings, job: Job) -> Bools:
        """At the caution value chosen for this model, or for each class, if there is one."""
        overall = self._choose(rows, self.settled(settings), job)
        if not (choice := self.choice(settings)) or not choice.by_class:
            return overall
        sets, values = np.empty_like(overall), np.array(choice.by_class)
        for value in np.unique(values):
            own = settings.replace(**{choice.setting: value})
            sets[:, values == value] = self._choose(rows, own, job.silent())[:, values == value]
        return np.where(sets.any(axis=1, keepdims=True), sets, overall)

    def _choose(self, rows: Ints, settings: Settings, job: Job) -> Bools:
        policy, caution = self.policy(settings), settings.model_caution
        return self.widen(self.beliefs.sets_under(rows, policy, caution, job))

    def intervals(self, rows: Ints, settings: Settings, wanted: Bools | None, job: Job) -> Floats:
        """Lower and upper bounds, stacked: 2 × rows × classes."""
        wanted = None if wanted is None else wanted[:, self.classifier.known]
        return self.widen(self.beliefs.intervals(rows, settings.model_caution, wanted, job))
