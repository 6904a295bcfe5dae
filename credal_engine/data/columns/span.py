"""What matters of a column's numbers as a whole."""

from functools import cached_property

import numpy as np

from credal_engine.core.arrays import Floats

_ROWS_SAMPLED = 4_000


class Span:
    """The first numbers often spare a look at all of them."""

    def __init__(self, numbers: Floats) -> None:
        self._numbers = numbers
        self.first = _distinct(numbers[:1000])

    @cached_property
    def size(self) -> int:
        """How many different numbers there are."""
        return len(_distinct(self._numbers))

    def size_up_to(self, most: int) -> int:
        return most if len(self.first) >= most else min(self.size, most)

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(np.nanmin(self._numbers)), float(np.nanmax(self._numbers))

    @property
    def beyond_one(self) -> bool:
        """Whether some number is too large for a fraction."""
        return any(np.any(np.abs(some) > 1) for some in (self.first, self._numbers))

    @property
    def middle(self) -> float:
        return float(np.median(_distinct(self._numbers)))

    @property
    def sizes(self) -> tuple[float, ...]:
        """Roughly the smallest and largest magnitudes other than zero, if there are any."""
        some = np.abs(self._numbers[:: len(self._numbers) // _ROWS_SAMPLED + 1])
        some = np.sort(some[some > 0])
        ends = some[[len(some) // 100, -1 - len(some) // 100]] if len(some) else some
        return tuple(float(f"{end:.2g}") for end in ends)

    @cached_property
    def whole(self) -> bool:
        return not any(np.any(np.floor(some) < some) for some in (self.first, self._numbers))


def _distinct(numbers: Floats) -> Floats:
    return np.unique(numbers[~np.isnan(numbers)])
