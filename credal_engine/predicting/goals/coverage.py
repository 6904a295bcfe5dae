"""The set holds the true class often enough: split conformal prediction."""

import math
from collections.abc import Callable
from dataclasses import replace

from credal_engine.data.text import count_text, counted, listed
from credal_engine.predicting.goals.ladder import Ladder, Pick, percent

BEST_SET_ADVICE = "Where classes overlap, the rule bayes-set (Best set) can reach further."


def covering(ladder: Ladder) -> Pick:
    overall = _overall(ladder)
    return _each_class(ladder, overall) if ladder.settings["coverage_by"] == "class" else overall


def _overall(ladder: Ladder) -> Pick:
    level = ladder.settings["coverage"]
    wanted = f"{percent(level)} coverage"
    if (spare := _may_miss(level, ladder.size)) < 0:
        words = f"is the most cautious: {wanted} takes {counted(_fewest(level), ladder.noun)}, "
        words += f"and there are {count_text(ladder.size)}."
        return Pick(ladder.slider_end, words, False, _milder(ladder.size, ladder.size))

    def covered(rung: float) -> float:
        return float(ladder.covered(rung).sum())

    if (rung := _least_covering(ladder, covered, ladder.size - spare)) is not None:
        return Pick(rung, f"gives {wanted}, by {ladder.size_text}.")
    most = max(map(covered, ladder.rungs))
    words = f"covers the most, yet {wanted} is out of reach: "
    words += f"it covers {most / ladder.size:.1%} of {ladder.size_text}."
    if ladder.settings["rule"] != "bayes-set" and not ladder.settings.decides_jointly:
        words += f" {BEST_SET_ADVICE}"
    return Pick(max(ladder.rungs, key=covered), words, False, _milder(most, ladder.size))


def _each_class(ladder: Ladder, overall: Pick) -> Pick:
    """A class that cannot be given the promise is covered as far as its rows allow."""
    level, rungs = ladder.settings["coverage"], []
    small: list[str] = []
    missed: list[str] = []
    for place, (label, size) in enumerate(zip(ladder.classes, ladder.class_sizes, strict=True)):

        def covered(rung: float, place: int = place) -> float:
            return float(ladder.covered(rung)[place])

        spare = _may_miss(level, size)
        rung = None if spare < 0 else _least_covering(ladder, covered, size - spare)
        if rung is None:
            (small if spare < 0 else missed).append(label)
            furthest = _least_covering(ladder, covered, max(map(covered, ladder.rungs)))
            rung = overall.rung if furthest is None else max(furthest, overall.rung)
        rungs.append(rung)
    words = "sets the ranges. Each class has a value of its own for the answers, "
    words += f"to give it {percent(level)} coverage, by {ladder.size_text}."
    if small:
        words += f" That is out of reach for {listed(small)}, "
        words += f"with fewer than {counted(_fewest(level), ladder.noun)}."
    if missed:
        words += f" No value covers {listed(missed)} that often, so that is out of reach."
    reached = not (small or missed)
    return replace(overall, words=words, reached=reached, reachable=None, class_rungs=tuple(rungs))


def _least_covering(
    ladder: Ladder, covered: Callable[[float], float], needed: float
) -> float | None:
    enough = needed * (1 - 1e-12)
    return ladder.boundary(lambda rung: covered(rung) >= enough, ladder.rungs)[1]


def _may_miss(level: float, size: float) -> int:
    """Negative where even missing none would promise too little."""
    return math.floor((1 - level) * (size + 1) + 1e-9) - 1


def _fewest(level: float) -> int:
    return math.ceil(level / (1 - level) - 1e-9)


def _milder(covered: float, size: float) -> float | None:
    return math.floor(100 * covered / (size + 1)) / 100 or None
