"""What pairs of rows have in common, beyond what any two rows have."""

from collections.abc import Callable, Sequence

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.data.columns.column import Column

_MOST_ROWS, _MOST_PAIRS, _FEWEST_EXPECTED = 20_000, 4_000, 8


class PairedRows:
    """Some of the labelled rows, shuffled so that a file's sorting cannot pass for a tie.

    `ranks` is columns × rows, and `labels` is targets × rows. Pairs are 2 × n places in these.
    """

    def __init__(
        self, rows: Ints, columns: Sequence[Column], values: Callable[[str], Array], labels: Ints
    ) -> None:
        self.rows = np.random.default_rng(0).choice(rows, min(len(rows), _MOST_ROWS), replace=False)
        self.share, self.labels = len(self.rows) / len(rows), labels[:, self.rows]
        self.columns, self.values = columns, [values(each.name)[self.rows] for each in columns]
        ranks = [np.unique(each, return_inverse=True)[1] for each in self.values]
        self.ranks = np.array(ranks, dtype=int).reshape(-1, len(self.rows))
        self.features = np.array([each.role == "feature" for each in columns], dtype=bool)
        self.numeric = np.array([each.kind == "numeric" for each in columns], dtype=bool)

    def likeness(self, pairs: Ints, among: Bools) -> float:
        """Say how well some column tells the pairs from others of their class, from 0 to 1."""
        classes = self.labels[0]
        pairs = _some(pairs[:, classes[pairs[0]] == classes[pairs[1]]])
        pairs = np.random.default_rng(0).permutation(pairs, axis=1)
        first, second = pairs[:, np.argsort(classes[pairs[0]], kind="stable")]
        ranks, numeric = self.ranks[among], self.numeric[among, None]
        steps = (np.abs(ranks[:, first] - ranks[:, each]) for each in (second, np.roll(second, 1)))
        own, usual = (np.where(numeric, each, each > 0) for each in steps)
        closer = 1 - own.sum(axis=1) / usual.sum(axis=1).clip(1)
        chance = 3 / np.sqrt(np.count_nonzero(usual, axis=1).clip(1))
        return float(np.max(closer - chance, initial=0))


def neighbours(keys: Array) -> Ints:
    """Pair each row with the next in the order of the keys."""
    order = np.argsort(keys, kind="stable")
    return np.array([order[:-1], order[1:]])


def agreement(codes: Ints, pairs: Ints) -> Floats:
    """Give Cohen's kappa for each line of codes: 0 where pairs agree by chance, 1 for always.

    It is also 0 where the pairs are too few to tell.
    """
    found, pairs = np.zeros(len(codes)), _some(pairs)
    for place, (first, second) in enumerate(codes[:, pairs] + 1):
        shares = np.bincount(np.r_[first, second]) / (2 * len(first))
        if (expected := len(first) * (1 - shares @ shares)) >= _FEWEST_EXPECTED:
            found[place] = 1 - np.count_nonzero(first != second) / expected
    return found


def _some(pairs: Ints) -> Ints:
    return pairs[:, :: 1 + pairs.shape[1] // _MOST_PAIRS]
