"""What one or several models say of one target, for every row of a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.loss import Loss, zero_one
from credal_engine.credal.sets.reweighted import reweighted
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.text import counted
from credal_engine.models.settings.decision import PRECISE_RULES
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, Guesser, best_guesses
from credal_engine.predicting.fold import RANGE_STEPS, CautionChoice, Fold, loss_matrix
from credal_engine.predicting.joint_decision import JointDecider
from credal_engine.predicting.training_summary import Summaries

OUTER_INTERVALS = "Outer intervals: the probability intervals can be wider than the exact ones."
TRIED_RANGE = f"Approximation: the answers are those at {RANGE_STEPS} values across the prevalence."
FAINT = 1e-9
"""Plausibilities under this are known only by their logarithms, which take more work."""


class Forecast:
    """Beliefs about each row, made once. Its methods take any settings of the "decide" stage.

    The rows have one target. `truth` holds class positions: `MISSING` where unknown, and one past
    the last class for a class that the model never saw. `scored` marks the rows that measures may
    count, and `weights`, if any, how many cases each stands for, under any prevalence. `baseline`
    is the commonest class of each row's model. Unless it is `for_one_answer`, it prepares for every
    level of caution.
    """

    def __init__(
        self,
        folds: Sequence[Fold],
        rows: Rows,
        settings: Settings,
        job: Job = UNWATCHED,
        for_one_answer: bool = False,
    ) -> None:
        self.target, self.classes = rows.target, rows.target.levels
        self.rows, self.truth, self.weights = rows, rows.labels, rows.weights
        self.summaries = Summaries(rows)
        self.scored: Bools = rows.has_label & ~rows.is_corrected
        self.probabilities = np.empty((len(rows), len(self.classes)))
        self.baseline = np.empty(len(rows), np.int16)
        self.swayed = np.zeros(len(rows), dtype=bool)
        """The rows whose likeliest class depends on what a doubtful cell really holds."""
        self.folds: list[Fold] = []
        self.coupling: tuple[JointDecider, int] | None = None
        """With several targets: what decides them together, and this one's position."""
        self.fixed_measures: dict[str, float | None] = {}
        """Those that no caution, rule or loss changes, once they have been worked out."""
        self._second = None if settings.second_model is None else np.zeros_like(self.probabilities)
        self._fold_of = np.empty(len(rows), dtype=np.int32)
        self._place = np.empty(len(rows), dtype=np.intp)
        self._loss, self._for_one_answer = (
            loss_matrix(settings["loss"], self.target),
            for_one_answer,
        )
        done = 0.0
        for fold in folds:
            share = len(fold.source) / max(len(rows), 1)
            self._add(fold, settings, job.part(done, done + share))
            done += share
        if (prevalence := settings["prevalence"]) and self.scored.any() and folds[0].is_test:
            # The last class is any that the model never saw.
            cases = np.bincount(
                self.truth[self.scored], rows.row_weights[self.scored], len(self.classes) + 1
            )
            self.weights = rows.row_weights * prevalence.weights(self.classes, cases)[0, self.truth]
        self.evidence = self._pooled(lambda fold: fold.beliefs.evidence)
        self._supports: dict[tuple[Loss | None, bool], Floats | None] = {}
        if not for_one_answer:
            self._support(None, False, job)
            self._guesser = Guesser(self.classes, self.probabilities, self._second, self._loss)

    @property
    def plausibility(self) -> Floats | None:
        """Give the largest α that keeps each class with no costs. One under 1e-9 may be 0."""
        return self._support(None, False, UNWATCHED)

    @property
    def log_plausibility(self) -> Floats | None:
        """Give the logarithms of `plausibility`, however small they are."""
        return self._support(None, True, UNWATCHED)

    @property
    def as_counted(self) -> Rows:
        """Give the rows with the weights that the figures use."""
        return replace(self.rows, weights=self.weights)

    @property
    def row_weights(self) -> Floats:
        return self.as_counted.row_weights

    @cached_property
    def _guesser(self) -> Guesser:
        return Guesser(self.classes, self.probabilities, self._second, self._loss)

    @classmethod
    def by(
        cls,
        fold: Fold,
        target: Variable,
        rows: Rows,
        settings: Settings,
        job: Job = UNWATCHED,
        for_one_answer: bool = False,
    ) -> Forecast:
        """Ask a fold's model about some other rows, whose classes are not known."""
        rows = replace(rows, targets=(target,), all_labels=(np.full(len(rows), MISSING, np.int16),))
        return cls([fold.unasked(np.arange(len(rows)))], rows, settings, job, for_one_answer)

    def with_choices(self, choices: Sequence[CautionChoice]) -> Forecast:
        """Make a copy that shares these beliefs, with another caution value for each fold."""
        other = copy(self)
        other.folds = [replace(f, chosen=c) for f, c in zip(self.folds, choices, strict=True)]
        return other

    def __len__(self) -> int:
        return len(self.rows)

    def _add(self, fold: Fold, settings: Settings, job: Job) -> None:
        source, model = fold.source, fold.model
        rows = self.rows if len(source) == len(self) else self.rows.take(source)
        fold = replace(fold, prevalence=settings["prevalence"])
        if not fold.is_asked:
            weights = fold.weights()[0, model.known]
            fold = replace(fold, beliefs=model.ask(rows, settings.options, job, weights))
        if fold.beliefs.swayed is not None:
            self.swayed[source] = fold.beliefs.swayed
        self.probabilities[source] = fold.in_use(fold.beliefs.probabilities)
        self.baseline[source] = MISSING if fold.commonest is None else fold.commonest
        if self._second is not None and model.second and (other := settings.second_model):
            second = model.second.ask(rows, other.options, job.silent())
            self._second[np.ix_(source, model.second.known)] = second.probabilities
            if fold.prevalence:
                self._second[source] = reweighted(self._second[source], fold.weights()[0])
        self.scored[source] &= fold.fair
        self._fold_of[source] = len(self.folds)
        self._place[source] = np.arange(len(source))
        self.folds.append(fold)

    def about(self, row: int, cases: Rows, settings: Settings, job: Job = UNWATCHED) -> Forecast:
        """What the model that predicted a row says of other cases, this target taken alone."""
        fold = replace(self.locate(row)[0], note="")
        other = Forecast.by(fold, self.target, cases, settings, job)
        other.summaries = self.summaries
        return other

    def locate(self, row: int) -> tuple[Fold, int]:
        """The fold that predicted a row, and the row's place in it."""
        return self.folds[self._fold_of[row]], int(self._place[row])

    def _split(self, rows: Ints | None, job: Job) -> Iterator[tuple[Fold, Ints, Ints, Job]]:
        """Each fold, where its rows lie among `rows`, their places in it, and its job."""
        owners = None if rows is None else self._fold_of[rows]
        for number, fold in enumerate(self.folds):
            among = fold.source if owners is None else np.flatnonzero(owners == number)
            if len(among):
                places = np.arange(len(among)) if rows is None else self._place[rows[among]]
                share = job.step(number, len(self.folds))
                yield fold, among, places, share

    def _support(self, loss: Loss | None, logs: bool, job: Job) -> Floats | None:
        """Give the plausibilities under a loss. Those of no costs and the latest other are kept."""
        if (loss, logs) not in (known := self._supports):
            matrix = loss_matrix(loss, self.target)
            values = self._pooled(lambda fold: fold.plausibility(matrix, job.silent(), logs))
            kept = {key: each for key, each in known.items() if not loss or key[0] in (None, loss)}
            known = self._supports = kept | {(loss, logs): values}
        return known[loss, logs]

    def _pooled(self, of_fold: Callable[[Fold], Floats | None]) -> Floats | None:
        pooled = None
        for fold in self.folds:
            if (values := of_fold(fold)) is None:
                return None
            # Column-major, so that a step of the slider reads and writes whole columns.
            pooled = (
                np.empty((len(self), *values.shape[1:]), order="F") if pooled is None else pooled
            )
            pooled[fold.source] = values
        return pooled

    def is_coupled(self, settings: Settings) -> bool:
        """Whether this target is decided together with the others, and not by the rule."""
        return self.coupling is not None and settings["abstain"] != "sets"

    def _compares_alpha(self, settings: Settings) -> bool:
        """Whether the rule is one whose sets are just `plausibility ≥ α`."""
        exact = settings["rule"] == "maximality" and settings["credal_set"] == "model"
        return self.plausibility is not None and exact and not self.is_coupled(settings)

    def plausibility_under(self, settings: Settings, job: Job = UNWATCHED) -> Floats | None:
        """Give the values whose comparison with α makes the sets, if the rule has such."""
        faint = self._is_faint(settings)
        values = self._support_under(settings, faint, job)
        return np.exp(values) if faint and values is not None else values

    def log_plausibility_under(self, settings: Settings, job: Job = UNWATCHED) -> Floats | None:
        """Give the logarithms of `plausibility_under`, however small they are."""
        return self._support_under(settings, True, job)

    def _support_under(self, settings: Settings, logs: bool, job: Job) -> Floats | None:
        return (
            self._support(settings["loss"], logs, job) if self._compares_alpha(settings) else None
        )

    def _is_faint(self, settings: Settings) -> bool:
        """Whether any α in use is so small that the sets need logarithms."""
        folds = self.folds if settings.is_tuned else self.folds[:1]
        least = min(fold.alphas(settings).min() for fold in folds)
        return bool(least < FAINT) and self._compares_alpha(settings)

    def is_instant(self, settings: Settings) -> bool:
        """Whether deciding every row is only a comparison, and needs no worker."""
        key = settings["loss"], self._is_faint(settings)
        return self._compares_alpha(settings) and self._supports.get(key) is not None

    def decide(
        self, settings: Settings, rows: Ints | None = None, job: Job = UNWATCHED
    ) -> Decision:
        """The sets of some rows, or of all."""
        if self.coupling and self.is_coupled(settings):
            decider, position = self.coupling
            own = decider.decide(settings, rows, job)[position]
            decision = self._guesser.handed_over(own, zero_one(len(self.classes)), rows)
        else:
            loss = loss_matrix(settings["loss"], self.target)
            decision = self._guesser.decision(self._choose(settings, rows, job), loss, rows)
        chosen = slice(None) if rows is None else rows
        if settings["undecided"] != "keep":
            decision = decision.guessed(self.swayed[chosen] & (settings["undecided"] == "doubtful"))
        return self.beside_truth(decision, chosen)

    def best_guess(self, settings: Settings) -> Ints:
        """Give every row's best guess. A slow rule is skipped, since its sets hold the cheapest."""
        plain = not (settings.is_tuned or self._second is not None or self.is_coupled(settings))
        if plain and not self.is_instant(settings):
            loss = loss_matrix(settings["loss"], self.target)
            return best_guesses(self.probabilities, self.classes, loss)
        return self.decide(settings).best_guess

    def beside_truth(self, decision: Decision, rows: Ints | slice) -> Decision:
        weights = None if self.weights is None else self.weights[rows]
        truth, scored = self.truth[rows], self.scored[rows]
        return replace(decision, target=self.target, truth=truth, scored=scored, weights=weights)

    def _choose(self, settings: Settings, rows: Ints | None, job: Job) -> Bools:
        chosen = slice(None) if rows is None else rows
        use_stored = not self._for_one_answer and (rows is None or self.is_instant(settings))
        faint = self._is_faint(settings)
        if (faint or use_stored) and (
            support := self._support_under(settings, faint, job)
        ) is not None:
            needed = self.folds[0].alphas(settings, faint)
            if settings.is_tuned:
                by_fold = np.array([fold.alphas(settings, faint) for fold in self.folds])
                needed = by_fold[self._fold_of[chosen]]
            return self.folds[0].filled(support[chosen] >= needed)
        size = len(self) if rows is None else len(rows)
        sets = np.empty((size, len(self.classes)), dtype=bool, order="F")
        for fold, among, places, share in self._split(rows, job):
            sets[among] = fold.choose(places, settings, share)
        return sets

    def intervals(
        self,
        settings: Settings,
        rows: Ints | None = None,
        wanted: Bools | None = None,
        job: Job = UNWATCHED,
    ) -> tuple[Floats, Floats]:
        """Lower and upper probabilities. Those not `wanted` (rows × classes) may be left NaN."""
        bounds = np.empty((2, len(self) if rows is None else len(rows), len(self.classes)))
        for fold, among, places, share in self._split(rows, job):
            subset = None if wanted is None else wanted[among]
            bounds[:, among] = fold.intervals(places, fold.settled(settings), subset, share)
        return bounds[0], bounds[1]

    def doubt(self, settings: Settings | None = None, job: Job = UNWATCHED) -> Floats:
        """For sorting: how well the runner-up holds against the leader, from 0 to 1.

        Given settings, the leader is the one under their costs.
        """
        if len(self.classes) == 1:
            return np.zeros(len(self))
        support = self.plausibility
        if settings is not None and settings["loss"] is not None:
            support = None if support is None else self._support(settings["loss"], False, job)
            if support is None:
                # What each answer is expected to save on the worst one.
                loss = loss_matrix(settings["loss"], self.target)
                support = self.probabilities @ (loss.max(axis=0) - loss).T
        top = np.partition(self.probabilities if support is None else support, -2, axis=1)
        second, first = top[:, -2:].T
        doubt: Floats = np.divide(second, first, out=np.ones(len(self)), where=first > 0)
        return np.maximum(doubt, self.swayed)

    def notes(self, rows: Ints | None = None) -> list[str]:
        """For each of some rows, or of all, what its reader should know, or an empty string."""
        rows = np.arange(len(self)) if rows is None else np.asarray(rows)
        found: dict[int, list[str]] = {}

        def add(note: str, positions: Ints) -> None:
            for position in positions.tolist():
                found.setdefault(position, []).append(note)

        for number, fold in enumerate(self.folds):
            if fold.note:
                add(fold.note, np.flatnonzero(self._fold_of[rows] == number))
        for note, concerned in self.rows.flags.items():
            add(note, np.flatnonzero(concerned[rows]))
        for own, among, places, _ in self._split(rows, UNWATCHED):
            for note, concerned in own.beliefs.flags.items():
                add(note, among[concerned[places]])
        return ["; ".join(found.get(position, ())) for position in range(len(rows))]

    def flag_counts(self) -> Counter[str]:
        """How many rows each note concerns."""
        counts: Counter[str] = Counter()
        for flags in (self.rows.flags, *(fold.beliefs.flags for fold in self.folds)):
            counts.update({note: int(concerned.sum()) for note, concerned in flags.items()})
        return counts

    @property
    def _fullest_fold(self) -> Fold:
        return max(self.folds, key=lambda fold: len(fold.model.known))

    def approximations(self, settings: Settings) -> tuple[str, ...]:
        """Labels for all that is approximate: the credal sets, deciding, and the intervals."""
        fold = self._fullest_fold
        outer, steps = fold.has_outer_intervals(settings), fold.policy(settings).weights
        labels = [
            *(fold.beliefs.approximation for fold in self.folds),
            self.approximation(settings),
            TRIED_RANGE if steps is not None and len(steps) == RANGE_STEPS else None,
            OUTER_INTERVALS if outer else None,
        ]
        return tuple(dict.fromkeys(filter(None, labels)))

    def approximation(self, settings: Settings) -> str | None:
        """A label for sets that do not come from the model's exact credal set."""
        if self.coupling and self.is_coupled(settings):
            return self.coupling[0].approximation(settings)
        if settings["rule"] in PRECISE_RULES:
            return None
        fold = self._fullest_fold
        policy = fold.policy(settings)
        sets = fold.credal_sets(np.arange(0), settings)
        on_intervals = policy.on_intervals or (fold.prevalence and not policy.is_pairwise)
        if sets.is_exact(policy.rule, policy.loss) and not (
            on_intervals and len(policy.loss) > 2 and settings.is_credal
        ):
            return None
        return "Outer approximation: an answer may keep a class that an exact test would drop."


def flag_notes(counts: Counter[str]) -> list[str]:
    return [flag_note(note, count) for note, count in counts.items() if count]


def flag_note(note: str, count: int) -> str:
    return f"{counted(count, 'row')}: {note}"
