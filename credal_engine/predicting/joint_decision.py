"""Deciding a row's targets together: under a loss over them all, with partial abstention."""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal import abstention
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.chain import joint_of
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision, most_probable
from credal_engine.predicting.fold import Folds

_YES = {"1", "yes", "y", "true", "t", "positive", "present", "resistant"}


def relevant_class(target: Variable) -> int:
    """The class of a binary target that counts as "has the label": a yes, or else the last."""
    labels = target.levels
    return max(range(len(labels)), key=lambda c: (labels[c].casefold() in _YES, labels[c]))


def check_binary(targets: Sequence[Variable], settings: Settings) -> None:
    if settings.decides_jointly and settings["target_loss"] in ("f-measure", "rank"):
        for target in targets:
            if len(target.levels) != 2:
                raise InputError(
                    f"the loss {settings['target_loss']} needs targets with two classes, "
                    f"and {target.name!r} has {len(target.levels)}"
                )


class JointDecider:
    """An abstention is the set of all of a target's classes."""

    def __init__(
        self,
        rows: Rows,
        folds: Sequence[Folds],
        marginals: Sequence[Floats],
        swayed: Sequence[Bools],
        settings: Settings,
    ) -> None:
        self._rows, self._marginals, self._swayed = rows, marginals, np.column_stack(swayed)
        self._targets = rows.targets
        self._folds = [(own[0], joint_of(rows.targets, [f.model for f in own])) for own in folds]
        self._options = settings.options
        self._last: tuple[object, tuple[Decision, ...]] = (None, ())

    def approximation(self, settings: Settings) -> str | None:
        loss = settings["target_loss"]
        linked = any(len(group) > 1 for _, joint in self._folds for group in joint.groups)
        is_exact = loss == "hamming" or (settings["abstain"] == "never" and loss != "f-measure")
        if is_exact or not linked:
            return None
        return "Approximation: this rule is optimal only for independent targets."

    def decide(self, settings: Settings, rows: Ints | None, job: Job) -> tuple[Decision, ...]:
        check_binary(self._targets, settings)
        names = ("abstain", "abstain_cost", "penalty", "target_loss", "tune")
        key = (*(settings[name] for name in names), None if rows is None else rows.tobytes())
        last_key, decisions = self._last
        if key != last_key:
            chosen = np.arange(len(self._rows)) if rows is None else rows
            decisions = self._decide(settings, chosen, job)
            self._last = (key, decisions)
        return decisions

    def _decide(self, settings: Settings, rows: Ints, job: Job) -> tuple[Decision, ...]:
        count, loss = len(self._targets), settings["target_loss"]
        guesses = np.empty((len(rows), count), np.int16, order="F")
        ranks = np.zeros((len(rows), count), np.int16, order="F")

        def answer(among: Ints, own: Settings, job: Job) -> None:
            costs = abstention.never_abstain(count)
            if own["abstain"] == "cost":
                concave = own["penalty"] == "concave"
                costs = abstention.penalties(own["abstain_cost"], count, concave)

            def work(chunk: slice) -> None:
                some = among[chunk]
                guesses[some], ranks[some] = self._answer(loss, rows[some], costs)

            for_chunks(len(among), 1 + 200_000 // count**2, work, job)

        if settings.is_tuned:
            for k, (fold, _) in enumerate(self._folds):
                answer(fold.among(rows), fold.settled(settings), job.step(k, len(self._folds)))
        else:
            answer(np.arange(len(rows)), settings, job)
        if settings["abstain"] == "cost":
            ranks[self._swayed[rows]] = abstention.ABSTAIN
        if loss == "subset" and settings["abstain"] == "never":
            self._take_joint_modes(guesses, rows, job)
        return tuple(
            Decision(
                _sets(guesses[:, k], ranks[:, k] == abstention.ABSTAIN, len(target.levels)),
                guesses[:, k],
                rank=ranks[:, k] if loss == "rank" else None,
            )
            for k, target in enumerate(self._targets)
        )

    def _answer(self, loss: str, rows: Ints, costs: Floats) -> tuple[Ints, Ints]:
        """Each target's guess, and its rank (0 but for rank loss) or `ABSTAIN`."""
        marginals = [marginal[rows] for marginal in self._marginals]
        pairs = zip(marginals, self._targets, strict=True)
        modes = np.stack([most_probable(each, target.levels) for each, target in pairs], axis=1)
        if loss in ("hamming", "subset"):
            rule = abstention.hamming_decided if loss == "hamming" else abstention.subset_decided
            certainty = np.stack([marginal.max(axis=1) for marginal in marginals], axis=1)
            return modes, np.where(rule(certainty, costs), 0, abstention.ABSTAIN)
        yes = np.array([relevant_class(target) for target in self._targets])
        relevance = np.stack([p[:, c] for p, c in zip(marginals, yes, strict=True)], axis=1)
        if loss == "rank":
            return modes, abstention.ranking(relevance, costs)
        answers = abstention.f_measure_answers(relevance, costs)
        return np.select([answers == 1, answers == 0], [yes, 1 - yes], modes), answers.clip(max=0)

    def _take_joint_modes(self, guesses: Ints, rows: Ints, job: Job) -> None:
        for fold, joint in self._folds:
            among = fold.among(rows)
            for group in joint.groups:
                if len(group) > 1:
                    some = self._rows.take(rows[among])
                    modes = joint.modes(group, some, self._options, job.silent())
                    guesses[np.ix_(among, np.array(group))] = modes


def _sets(guesses: Ints, abstains: Bools, classes: int) -> Bools:
    return np.array([abstains | (guesses == c) for c in range(classes)]).T
