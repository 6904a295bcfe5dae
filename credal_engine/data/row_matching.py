"""Judging which of the rows that a search finds are certainly the known ones.

An identifier that ends in a number may be a counter, which a sort or a new row hands out anew. So
is a row's place. Either is believed only as far as the other known rows bear it out.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.data.row_search import PLACE, PLACES, VALUES, WHOLE, Search

_NUMBER = re.compile(r"([0-9]{1,15})\D{0,2}$")
_WIDEST_STEP = 100
"""Numbers that lie further apart than this, on average, are no counter's."""
_MOST_STRANGERS, _MOST_MOVED = 0.1, 0.8
"""Numbers have been handed out anew if the first share of them are on quite different rows, or if
the second share of the rows that changed have their old values on another."""


def certain_rows(search: Search, said: Sequence[Hashable], sampled: bool) -> tuple[Ints, bool]:
    """Give each known row's row, or -1, and say whether the numbers that rows go by have changed.

    The known rows start with those of which something is `said`. If the rest are `sampled` from
    all over their table, they can show that its order is unchanged.
    """
    found = np.full(len(search.known), -1)
    ids, place = [_Identifier(search, way) for way in search.ids], _Identifier(search, PLACE)
    sound = [each for each in ids if not each.broken]
    steady, trusted = sound == ids, np.array([not each.doubted for each in search.known])
    values, twins = search.tallies[VALUES], search.earlier(VALUES)
    as_many = (values.count == twins) & bool(search.ways[VALUES])
    # Another table has some of these values by chance: about as many as this one had twice.
    same_rows = as_many.sum() > min(len(twins) / 2, 2 + 10 * (twins > 1).sum())

    def take(way: str, sure: Bools, agreeing: Iterable[_Identifier] = ()) -> None:
        tally, columns = search.tallies[way], [search.ids[each.way] for each in agreeing]
        sure = sure & (found < 0) & ~tally.differs[:, columns].any(axis=1)
        found[sure] = tally.row[sure]

    for each in sound:
        take(each.way, each.sure(trusted), sound)
    if steady and (ids or same_rows):
        take(WHOLE, trusted & _only_one(search, WHOLE))
    take(VALUES, as_many & (values.places == search.earlier(PLACES, -1)), ids)
    if same_rows:
        no_matter_which = (twins == 1) | (twins == _said_alike(search, said))
        take(VALUES, as_many & no_matter_which, (each for each in ids if not each.renumbered))
        rows = values.row[as_many][np.argsort(search.places[as_many])]
        take(VALUES, as_many & (sampled and (np.diff(rows) > 0).all()), sound)
    if steady and not place.broken:
        # Rows that are all alike cannot show where one was added or removed.
        telling = search.codes[:, search.ways[VALUES]].any() & (twins > 1)
        take(PLACE, trusted & place.unchanged & (as_many | telling), ids)
    found = found[: len(said)]
    rows, claims = np.unique(found, return_counts=True)
    found[np.isin(found, rows[claims > 1])] = -1
    return found, not steady if ids else place.broken


class _Identifier:
    """A `broken` counter no longer names the same rows. If `renumbered`, they have new numbers."""

    def __init__(self, search: Search, way: str) -> None:
        self.way, columns = way, search.ways[VALUES]
        self._named = _only_one(search, way)
        self._numbers, self._may_count = search.places.astype(float), True
        if way != PLACE:
            distinct = list(search.texts[column := search.ids[way]])
            texts = [distinct[code] for code in search.codes[:, column]]
            self._named &= np.array([*map(bool, texts)])
            self._numbers, self._may_count = _counter(texts, search)
        changes = search.tallies[way].differs[:, columns].sum(axis=1)
        self.unchanged, changed = self._named & (changes == 0), self._named & (changes > 0)
        codes, twins = search.codes[:, columns], search.earlier(VALUES)
        between_any_two = (codes != np.roll(codes, len(codes) // 2, axis=0)).sum(axis=1).mean()
        strange = changed & ((changes > max(between_any_two / 2, 1)) | (changes == len(columns)))
        # A corrected row's old values are gone. Those of a renumbered row are on another.
        moved = changed & (search.tallies[VALUES].count == twins)
        self.broken = self._may_count and (
            strange.sum() > _MOST_STRANGERS * self._named.sum()
            or moved.sum() >= max(2, _MOST_MOVED * changed.sum())
        )
        self.renumbered = self.broken and (moved & strange & (twins == 1)).sum() >= 2
        self._likely = self._named & ~strange & ~moved

    def sure(self, trusted: Bools) -> Bools:
        """Mark the known rows that are the one row with their identifier."""
        if not self._may_count:
            return self._named
        # Had a row been deleted and its number handed on, the higher numbers would have moved.
        below = self._numbers < np.nanmax(self._numbers[self._likely], initial=-1)
        return np.asarray(trusted & self._likely & (below | self.unchanged))


def _only_one(search: Search, way: str) -> Bools:
    return np.asarray((search.tallies[way].count == 1) & (search.earlier(way) == 1))


def _counter(texts: Sequence[str], search: Search) -> tuple[Floats, bool]:
    """Give the numbers of identifiers such as 17 or T-017, and say whether they may count rows."""
    numbers = np.array([float(m[1]) if (m := _NUMBER.search(t)) else np.nan for t in texts])
    given, rows = numbers[~np.isnan(numbers)], max(search.length, search.places.max())
    return numbers, 2 * len(given) > sum(map(bool, texts)) and np.ptp(given) <= _WIDEST_STEP * rows


def _said_alike(search: Search, said: Sequence[Hashable]) -> Ints:
    """Count, for each known row, those with the same values of which the same is said."""
    values = map(tuple, search.codes[:, search.ways[VALUES]].tolist())
    counts = Counter(pairs := list(zip(values, said, strict=False)))
    return np.array([counts[pair] for pair in pairs] + [0] * (len(search.known) - len(said)))
