"""Decided rows are right often enough: a fixed sequence of tests, from the cautious end."""

import math

import scipy

from credal_engine.data.text import counted
from credal_engine.predicting.goals.ladder import Ladder, Pick, percent

CONFIDENCE = 0.9
_HEAD_START, _MOST_HEAD_START = 4, 0.25
"""The first test takes this many times the fewest rows that could pass, up to this share of all.

On the very fewest, a single error would end the search.
"""


def lower_bound(rows: float, share_right: float) -> float:
    """Clopper and Pearson's one-sided bound."""
    right = rows * share_right
    return (
        float(scipy.special.betaincinv(right, rows - right + 1, 1 - CONFIDENCE)) if right else 0.0
    )


def accurate(ladder: Ladder) -> Pick:
    goal = ladder.settings["decided_accuracy"]
    wanted, downwards = f"{percent(goal)} right among the decided", ladder.rungs[::-1]
    fewest = math.ceil(math.log(1 - CONFIDENCE) / math.log(goal))
    most, _ = ladder.decided(ladder.rungs[0])
    enough = max(fewest, min(_HEAD_START * fewest, _MOST_HEAD_START * most))
    _, start = ladder.boundary(lambda rung: ladder.decided(rung)[0] >= enough - 1e-9, downwards)
    if start is None:
        words = f"is the most cautious: {wanted} is out of reach, since showing it takes "
        words += f"{counted(fewest, ladder.noun)}, and {most:,.0f} can be decided."
        return Pick(ladder.slider_end, words, False, _milder(ladder, ladder.rungs[0]))
    rung, _ = ladder.boundary(
        lambda rung: lower_bound(*ladder.decided(rung)) < goal,
        [start, *(rung for rung in downwards if rung < start)],
    )
    rows, right = ladder.decided(start if rung is None else rung)
    seen = f"{right:.1%} of {counted(round(rows), ladder.noun)}"
    if rung is None:
        words = f"decides only the surest rows, yet {wanted} is out of reach: it is right in "
        words += f"{seen}, which promises only {_down(lower_bound(rows, right), 3):.1%}."
        return Pick(start, words, False, _milder(ladder, start))
    words = f"gives at least {wanted}, with about {CONFIDENCE:.0%} confidence: "
    return Pick(rung, f"{words}it is right in {seen} that it decides.")


def _milder(ladder: Ladder, rung: float) -> float | None:
    return _down(lower_bound(*ladder.decided(rung)), 2) or None


def _down(share: float, digits: int) -> float:
    return float(math.floor(share * 10**digits) / 10**digits)
