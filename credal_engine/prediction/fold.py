"""Some of a table's rows, the model that predicts them, and what it says of one target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal_sets.base import CredalSets, class_costs
from credal_engine.credal_sets.weight_box import WeightBoxes
from credal_engine.decisions.bayes_set import f_beta_worths, utility_worths
from credal_engine.decisions.loss import zero_one
from credal_engine.decisions.rules import Policy
from credal_engine.models.base import Beliefs
from credal_engine.models.classifier import CautionChoice, Classifier
from credal_engine.models.joint import Joint
from credal_engine.settings.decision import PRECISE_RULES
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
        if (caution := settings.model_caution) is None:
            return WeightBoxes.around(self.beliefs.probabilities[rows])
        return self.beliefs.credal_sets(rows, caution)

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
        measure = self.beliefs.log_plausibility if logs else self.beliefs.plausibility
        values = measure(own / (np.ptp(own) or 1), job)
        if values is not None and self.beliefs.undefined is not None:
            values = np.where(self.beliefs.undefined[:, None], 0.0 if logs else 1.0, values)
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
        policy, beliefs = self.policy(settings), self.beliefs
        undefined = None if beliefs.undefined is None else beliefs.undefined[rows]
        rows, copies = beliefs.distinct(rows)
        sets = np.empty((len(rows), len(self.classifier.known)), dtype=bool)

        def work(chunk: slice) -> None:
            if policy.rule in PRECISE_RULES:
                sets[chunk] = policy.choose_precise(beliefs.probabilities[rows[chunk]])
            else:
                sets[chunk] = policy.choose(self.credal_sets(rows[chunk], settings))

        closed_form = policy.rule != "e-admissibility" or class_costs(policy.loss) is not None
        # Linear programs are slow, and a chunk is the unit of cancelling.
        chunk_rows = beliefs.chunk_rows if closed_form else min(beliefs.chunk_rows, 128)
        for_chunks(len(rows), chunk_rows, work, job)
        return self.widen(sets[copies] if undefined is None else sets[copies] | undefined[:, None])

    def intervals(self, rows: Ints, settings: Settings, wanted: Bools | None, job: Job) -> Floats:
        """Lower and upper bounds, stacked: 2 × rows × classes."""
        known = self.classifier.known
        undefined = None if self.beliefs.undefined is None else self.beliefs.undefined[rows]
        rows, copies = self.beliefs.distinct(rows) if wanted is None else (rows, slice(None))
        bounds = np.empty((2, len(rows), len(known)))

        def work(chunk: slice) -> None:
            sets = self.credal_sets(rows[chunk], settings)
            bounds[:, chunk] = sets.intervals(None if wanted is None else wanted[chunk][:, known])

        # A row's intervals can cost a few searches for each class.
        chunk_rows = min(self.beliefs.chunk_rows, 1 + 50_000 // len(known))
        for_chunks(len(rows), chunk_rows, work, job)
        spread = bounds[:, copies]
        if undefined is not None:
            spread[:, undefined] = np.array([0.0, 1.0])[:, None, None]
        return self.widen(spread)
