"""Some of a table's rows, the model that predicts them, and what it says of one target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.credal.loss import Loss, distances, zero_one
from credal_engine.credal.prevalence import Prevalence
from credal_engine.credal.rules import Policy, f_beta_worths, utility_worths, without_gaps
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.reweighted import reweighted, reweighted_intervals
from credal_engine.data.rows import Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.model import Model
from credal_engine.models.settings.values import Settings


def loss_matrix(loss: Loss | None, target: Variable) -> Floats:
    """With no costs of the user's, an error costs 1, or among grades its distance."""
    if loss is not None:
        return loss.matrix(target.levels)
    return (distances if target.ordered else zero_one)(len(target.levels))


def errors_differ(settings: Settings, target: Variable) -> bool:
    """Say whether some errors may cost more than others, so that accuracy is not the aim."""
    return settings["loss"] is not None or (target.ordered and len(target.levels) > 2)


@dataclass(frozen=True)
class CautionChoice:
    """A caution value chosen from data. It may have `reached` its goal, with `exact` coverage."""

    setting: str
    value: float
    note: str
    reached: bool
    exact: bool
    reachable: float | None = None
    """Where the goal is out of reach: a milder one that is not."""
    by_class: tuple[float, ...] | None = None
    """Each class is in the set if it would be at its own value. `value` sets the intervals."""
    log_alphas: tuple[float, ...] | None = None
    """Where an α is too small for the setting: its logarithm, for all classes or for each."""


def with_choice(settings: Settings, choice: CautionChoice | None) -> Settings:
    """While there is a goal, each model decides with the caution value chosen for it."""
    if choice is None or not settings.is_tuned:
        return settings
    return settings.replace(**{choice.setting: choice.value})


RANGE_STEPS = 17
"""A range of prevalence is tried at so many values, where its two ends may not tell all."""
NO_SHARES = (
    "this model has no record of how common each class was in training, "
    "so it needs to be trained again for a prevalence"
)
_NOT_ASKED = Beliefs(np.empty((0, 0)))


@dataclass(frozen=True, eq=False)
class Fold:
    """One target's model, with the rows that it predicts. `fair` rows were not trained on.

    `source` gives the table row of each row of `beliefs`; the methods take the latter. `origin`
    says in words which model this is, and is empty for the one trained on all rows. The
    beliefs are those of the training shares: here, and only here, any `prevalence` is applied.
    """

    model: Model
    target: Variable
    source: Ints
    chosen: CautionChoice | None = None
    origin: str = ""
    fair: bool = True
    note: str = ""
    beliefs: Beliefs = _NOT_ASKED
    prevalence: Prevalence | None = None
    is_test: bool = True
    """A test's rows are reweighted to a prevalence. Rows met in use count as they come."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.target.levels

    @property
    def is_asked(self) -> bool:
        return bool(self.beliefs.probabilities.shape[1])

    def unasked(self, source: Ints | None = None) -> Fold:
        return replace(self, beliefs=_NOT_ASKED, source=self.source if source is None else source)

    def among(self, rows: Ints) -> Ints:
        """Give the places, among some of the table's rows, of those that this fold predicts."""
        return np.flatnonzero(np.isin(rows, self.source))

    def settled(self, settings: Settings) -> Settings:
        return with_choice(settings, self.chosen)

    def choice(self, settings: Settings) -> CautionChoice | None:
        return self.chosen if settings.is_tuned else None

    def alphas(self, settings: Settings, logs: bool = False) -> Floats:
        """Under an α-cut: the plausibility, or its logarithm, that each class needs."""
        choice, values = self.choice(settings), np.empty(len(self.classes))
        if choice and choice.log_alphas and logs:
            values[:] = choice.log_alphas
            return values
        values[:] = (choice.by_class or choice.value) if choice else settings["alpha"]
        return np.log(values) if logs else values

    def weights(self, steps: int = 1) -> Floats:
        """Give steps × classes: how many times as common each class is as it was in training."""
        if self.prevalence is None:
            return np.ones((1, len(self.classes)))
        if self.model.shares is None:
            raise InputError(NO_SHARES)
        return self.prevalence.weights(self.classes, self.model.shares, steps)

    def in_use(self, probabilities: Floats) -> Floats:
        """Turn the model's own probabilities into those of all the classes, where it is used."""
        wide = self.widen(probabilities)
        return wide if self.prevalence is None else reweighted(wide, self.weights()[0])

    @property
    def commonest(self) -> int | None:
        if self.prevalence is None or self.model.shares is None:
            return self.model.commonest
        return int((self.model.shares * self.weights()[0]).argmax())

    def _steps(self, loss: Floats, by_pairs: bool) -> Floats:
        """Give the known classes' weights wherever deciding must try them, for the union."""
        by_distance = self.target.ordered and np.array_equal(loss, distances(len(loss)))
        alone = self.prevalence is not None and len(self.prevalence.stated) == 1
        by_ends = len(loss) <= 2 or (
            alone and by_pairs and (by_distance or class_costs(loss) is not None)
        )
        return self.weights(2 if by_ends else RANGE_STEPS)[:, self.model.known]

    def credal_sets(self, rows: Ints, settings: Settings) -> CredalSets:
        return self.beliefs.credal_sets_at(rows, settings.model_caution)

    def has_outer_intervals(self, settings: Settings) -> bool:
        widened = self.prevalence is not None and len(self.model.known) > 2 and settings.is_credal
        return widened or self.credal_sets(np.arange(0), settings).has_outer_intervals

    def policy(self, settings: Settings) -> Policy:
        known = self.model.known
        worths = None
        if settings["rule"] == "bayes-set":
            if settings["set_score"] == "utility":
                worths = utility_worths(settings["utility"], len(known))
            else:
                worths = f_beta_worths(settings["beta"], len(known))
        policy = Policy(
            settings["rule"],
            loss_matrix(settings["loss"], self.target)[np.ix_(known, known)],
            settings["credal_set"] == "intervals",
            settings["pessimism"],
            worths,
            self.target.ordered,
        )
        if self.prevalence is None:
            return policy
        by_pairs = policy.rule == "bayes" or (policy.is_pairwise and not policy.on_intervals)
        return replace(policy, weights=self._steps(policy.loss, by_pairs))

    def widen(self, values: Array, fill: float = 0) -> Array:
        """Give the classes that this model never saw a column of `fill`."""
        if len(self.model.known) == len(self.classes):
            return values
        wide = np.full((*values.shape[:-1], len(self.classes)), fill, dtype=values.dtype)
        wide[..., self.model.known] = values
        return wide

    def filled(self, values: Array) -> Array:
        """Among grades, no set skips one."""
        return without_gaps(values) if self.target.ordered else values

    def plausibility(self, loss: Floats, job: Job, logs: bool = False) -> Floats | None:
        own = loss[np.ix_(self.model.known, self.model.known)]
        greatest = None
        for scaled in [own] if self.prevalence is None else own * self._steps(own, True)[:, None]:
            values = self.beliefs.supports(scaled / (np.ptp(scaled) or 1), job, logs)
            if values is None:
                return None
            greatest = values if greatest is None else np.maximum(greatest, values)
        assert greatest is not None
        return self.filled(self.widen(greatest, -np.inf if logs else 0))

    def choose(self, rows: Ints, settings: Settings, job: Job) -> Bools:
        """At the caution value chosen for this model, or for each class, if there is one."""
        overall = self._choose(rows, self.settled(settings), job)
        if not (choice := self.choice(settings)) or not choice.by_class:
            return overall
        sets, values = np.empty_like(overall), np.array(choice.by_class)
        for value in np.unique(values):
            own = settings.replace(**{choice.setting: value})
            sets[:, values == value] = self._choose(rows, own, job.silent())[:, values == value]
        return np.where(sets.any(axis=1, keepdims=True), self.filled(sets), overall)

    def _choose(self, rows: Ints, settings: Settings, job: Job) -> Bools:
        policy, caution = self.policy(settings), settings.model_caution
        return self.filled(self.widen(self.beliefs.sets_under(rows, policy, caution, job)))

    def intervals(self, rows: Ints, settings: Settings, wanted: Bools | None, job: Job) -> Floats:
        """Lower and upper bounds, stacked: 2 × rows × classes."""
        known = self.model.known
        wanted = None if wanted is None or self.prevalence else wanted[:, known]
        bounds = self.beliefs.intervals(rows, settings.model_caution, wanted, job)
        if self.prevalence:
            ends = np.array(
                [reweighted_intervals(bounds[0], bounds[1], w) for w in self.weights(2)[:, known]]
            )
            bounds = np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])
        return self.widen(bounds)


Folds = tuple[Fold, ...]
"""The same rows' fold of each target."""


def folds_for(
    targets: Sequence[Variable],
    models: Sequence[Model],
    source: Ints,
    choices: Sequence[CautionChoice] = (),
    **facts: Any,
) -> Folds:
    return tuple(
        Fold(model, target, source, choices[k] if choices else None, **facts)
        for k, (target, model) in enumerate(zip(targets, models, strict=True))
    )
