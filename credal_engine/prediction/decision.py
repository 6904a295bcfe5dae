"""The sets of classes chosen for a batch of rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Decision:
    """`sets` is rows × classes. The best guess is the set's member of least expected loss."""

    sets: Bools
    best_guess: Ints
    own_guess: Ints | None = None
    """Where indeterminate rows are handed to a second model: the first model's best guess."""
    rank: Ints | None = None
    """Under rank loss: the target's place among a row's decided targets from 0, or -1."""

    @classmethod
    def joined(cls, decisions: Sequence[Decision]) -> Decision:
        """End to end."""
        columns = zip(
            *((d.sets, d.best_guess, d.own_guess, d.rank) for d in decisions), strict=True
        )
        arrays: list[Any] = [None if c[0] is None else np.concatenate(c) for c in columns]
        return cls(*arrays)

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

    def guessed(self, spared: Bools) -> Decision:
        """With each set cut down to its best guess, but for those of the `spared` rows."""
        guesses = self.best_guess[:, None] == np.arange(self.sets.shape[1])
        return replace(self, sets=guesses | (self.sets & spared[:, None]))


def undecided_rows(decisions: Sequence[Decision]) -> Bools:
    """Those in which any target is left with several classes."""
    return reduce(or_, (decision.sizes > 1 for decision in decisions))


def number_sets(sets: Bools) -> Ints:
    """Equal sets get equal numbers. Hashing byte by byte is much faster than sorting rows."""
    kinds = np.zeros(len(sets), dtype=np.intp)
    for byte in np.packbits(sets, axis=1).T:
        kinds = pd.factorize(kinds * 256 + byte)[0]
    return kinds
