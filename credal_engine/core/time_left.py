"""Adding the time left to the progress of any long work."""

import math
import time
from collections.abc import Callable

from credal_engine.core.compiling import COMPILING

_LEAST_SECONDS = 2.0
_LEAST_SHARE = 0.01
_SETBACK = 0.25
"""Threads report a little out of order. A share that falls by more than this is new work."""


class TimeLeft:
    """It takes the work to go on at its mean pace since it began, or since the last compiling."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._start = self._furthest = (math.inf, 0.0)
        self._phrase = "Working"

    def phrase(self, share: float, phrase: str) -> str:
        """Call it with every report."""
        if phrase == COMPILING:
            self._start = (math.inf, 0.0)
            return phrase
        now, self._phrase = self._clock(), phrase or self._phrase
        if share < max(self._start[0], self._furthest[0] - _SETBACK):
            self._start = self._furthest = (share, now)
        elif share > self._furthest[0]:
            self._furthest = (share, now)
        (first, began), (furthest, reached) = self._start, self._furthest
        if reached - began < _LEAST_SECONDS or furthest - first < _LEAST_SHARE:
            return self._phrase
        seconds = (1 - furthest) * (reached - began) / (furthest - first)
        return f"{self._phrase}, about {duration_text(seconds)} left"


def duration_text(seconds: float) -> str:
    """Rounded up, and coarsely enough not to flicker."""
    if seconds <= 90:
        return f"{5 * max(math.ceil(seconds / 5), 1)} s"
    if seconds <= 5400:
        return f"{math.ceil(seconds / 60)} min"
    return f"{math.ceil(seconds / 3600)} hours"
