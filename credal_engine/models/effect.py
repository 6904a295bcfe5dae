"""What a column, or a pair of columns, adds to a model's scores, as arrays."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.data.rows import Calendar
from credal_engine.models.evidence import errors_within


@dataclass(frozen=True, eq=False)
class Effect:
    """The `scores` that a term adds, and their standard `errors`, are `axes` × `classes`.

    Each of the `features` has an axis: rising numbers, or the names of levels or ranges. Scores
    sum to 0 over the classes. One feature alone has the `shares` of the training cases at each
    name, or in equal steps along its numbers. Where its gaps have an effect of their own, `gap`
    has their scores and errors. `calendars` says which axes are times.
    """

    features: tuple[str, ...]
    classes: tuple[str, ...]
    strength: float
    axes: tuple[Floats | tuple[str, ...], ...]
    scores: Floats
    errors: Floats
    shares: Floats
    gap: tuple[Floats, Floats] | None = None
    calendars: tuple[Calendar, ...] = ("", "")

    @property
    def name(self) -> str:
        return " with ".join(self.features)

    @property
    def main_class(self) -> int:
        """Give the place of the class that it moves most. Of two, that is the second."""
        moves = np.ptp(self.scores.reshape(-1, len(self.classes)), axis=0)
        return 1 if len(self.classes) == 2 else int(moves.argmax())

    def log_odds(self, alpha: float = 0.5, at_gap: bool = False) -> Floats:
        """Give what it adds to each class's log odds against the mean of the others' scores.

        The first axis has the estimate, and the lower and upper end of its band at this α.
        """
        scores, errors = self.gap if at_gap and self.gap else (self.scores, self.errors)
        room, count = errors_within(alpha) * errors, len(self.classes)
        return np.array([scores, scores - room, scores + room]) * (count / (count - 1))
