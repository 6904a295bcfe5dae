"""The sets of classes chosen for a batch of rows, with a best guess and the truth beside each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.credal.loss import zero_one
from credal_engine.credal.rules import Policy
from credal_engine.credal.sets.programs import optimal_at
from credal_engine.data.rows import Variable
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import loss_matrix

_NO_TARGET = Variable("", "categorical")


@dataclass(frozen=True, eq=False)
class Decision:
    """`sets` is rows × classes. The best guess is the set's member of least expected loss."""

    sets: Bools
    best_guess: Ints
    own_guess: Ints | None = None
    """Where indeterminate rows are handed to a second model: the first model's best guess."""
    rank: Ints | None = None
    """Under rank loss: the target's place among a row's decided targets from 0, or -1."""
    target: Variable = _NO_TARGET
    truth: Ints = field(default_factory=lambda: np.empty(0, np.int16))
    """As for a `Forecast`, and so are `scored` and `weights`."""
    scored: Bools = field(default_factory=lambda: np.empty(0, bool))
    weights: Floats | None = None

    @classmethod
    def joined(cls, decisions: Sequence[Decision]) -> Decision:
        """Put the decisions of one target end to end."""
        first, *others = decisions
        parts: Any = {n: [vars(each)[n] for each in decisions] for n in first._arrays()}
        joined: Any = {name: np.concatenate(each) for name, each in parts.items() if others}
        return replace(first, **joined) if others else first

    def take(self, rows: Ints | Bools) -> Decision:
        return replace(self, **{name: values[rows] for name, values in self._arrays().items()})

    def _arrays(self) -> dict[str, Any]:
        held = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: value for name, value in held if isinstance(value, np.ndarray)}

    @cached_property
    def sizes(self) -> Ints:
        # Adding columns is several times faster than summing short rows.
        sizes = np.zeros(len(self.sets), dtype=np.int16)
        for column in self.sets.T:
            sizes += column
        return sizes

    def covers(self, truth: Ints) -> Bools:
        """Whether each row's set holds its true class."""
        covered = np.zeros(len(self.sets), dtype=bool)
        for position, column in enumerate(self.sets.T):
            covered |= column & (truth == position)
        return covered

    @cached_property
    def covered(self) -> Bools:
        return self.covers(self.truth)

    @property
    def cases(self) -> Floats:
        """How much each row counts in a measure: its weight, or 1, and 0 unless it is scored."""
        return np.where(self.scored, 1.0 if self.weights is None else self.weights, 0.0)

    def costs(self, settings: Settings) -> Floats:
        """Price each scored row. Missing a class that the loss lacks costs that answer's worst."""
        loss, review = loss_matrix(settings["loss"], self.target), settings["review_cost"]
        worst = loss.max(axis=1) if len(loss) > 1 else np.ones(1)
        costs: Floats = np.c_[loss, worst][self.best_guess, self.truth]
        return self.scored * (costs if review is None else np.where(self.sizes > 1, review, costs))

    def guessed(self, spared: Bools) -> Decision:
        """With each set cut down to its best guess, but for those of the `spared` rows."""
        guesses = self.best_guess[:, None] == np.arange(self.sets.shape[1])
        return replace(self, sets=guesses | (self.sets & spared[:, None]))


def undecided_rows(decisions: Sequence[Decision]) -> Bools:
    """Mark the rows in which any target is left with several classes."""
    return reduce(or_, (decision.sizes > 1 for decision in decisions))


def wrong_rows(decisions: Sequence[Decision]) -> Bools:
    """Mark the rows in which any target's class is known, and is not in its set."""
    return np.asarray(reduce(or_, ((d.truth != MISSING) & ~d.covered for d in decisions)))


def number_sets(sets: Bools) -> Ints:
    """Equal sets get equal numbers. Hashing byte by byte is much faster than sorting rows."""
    kinds = np.zeros(len(sets), dtype=np.intp)
    for byte in np.packbits(sets, axis=1).T:
        kinds = pd.factorize(kinds * 256 + byte)[0]
    return kinds


def best_guesses(
    probabilities: Floats, classes: Sequence[str], loss: Floats, among: Bools | None = None
) -> Ints:
    optimal = optimal_at(probabilities, Policy("bayes", loss).scaled_loss, among)
    # Ties go to the first label, so that the order of the classes does not matter.
    by_label = np.argsort(np.array(classes, dtype=object)).astype(np.int16)
    guesses: Ints = by_label[optimal[:, by_label].argmax(axis=1)]
    return guesses


def most_probable(probabilities: Floats, classes: Sequence[str]) -> Ints:
    return best_guesses(probabilities, classes, zero_one(len(classes)))


class Guesser:
    """Picks a member of each set. `second` holds a second model's probabilities, if any."""

    def __init__(
        self, classes: Sequence[str], probabilities: Floats, second: Floats | None, loss: Floats
    ) -> None:
        self._classes, self._probabilities, self._second = classes, probabilities, second
        self._overall = (loss.tobytes(), best_guesses(probabilities, classes, loss))

    def decision(self, sets: Bools, loss: Floats, rows: Ints | None) -> Decision:
        """`sets` are those of some rows, or of all."""
        return self.handed_over(Decision(sets, self._within(sets, loss, rows)), loss, rows)

    def handed_over(self, own: Decision, loss: Floats, rows: Ints | None) -> Decision:
        """Any second model picks the best guess of each undecided row."""
        if self._second is None:
            return own
        handed = np.flatnonzero(own.sizes > 1)
        source = handed if rows is None else rows[handed]
        # Where the second model gives all that is left no chance, the first breaks the tie.
        second = self._second[source] + 1e-6 * self._probabilities[source]
        guesses = own.best_guess.copy()
        guesses[handed] = best_guesses(second, self._classes, loss, own.sets[handed])
        return Decision(own.sets, guesses, own.best_guess, own.rank)

    def _within(self, sets: Bools, loss: Floats, rows: Ints | None) -> Ints:
        """The overall best guesses are kept, since only the few outside their set need work."""
        key, guesses = self._overall
        if key != loss.tobytes():
            if rows is not None:
                return best_guesses(self._probabilities[rows], self._classes, loss, sets)
            guesses = best_guesses(self._probabilities, self._classes, loss)
            self._overall = (loss.tobytes(), guesses)
        guesses = guesses if rows is None else guesses[rows]
        outside = np.flatnonzero(~Decision(sets, guesses).covers(guesses))
        if len(outside):
            guesses = guesses.copy()
            probabilities = self._probabilities[outside if rows is None else rows[outside]]
            guesses[outside] = best_guesses(probabilities, self._classes, loss, sets[outside])
        return guesses
