"""The single class to name for each row."""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.credal.loss import zero_one
from credal_engine.credal.rules import Policy
from credal_engine.credal.sets.programs import optimal_at
from credal_engine.predicting.decision import Decision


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
