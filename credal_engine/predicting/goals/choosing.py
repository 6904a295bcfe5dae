"""From a goal to each target's caution value."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import scipy

from credal_engine.core.arrays import Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.data.text import count_text, counted, listed
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import CautionChoice
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.ladder import ExactLadder, Ladder, Pick, TriedLadder, percent
from credal_engine.predicting.measures.names import measure_text

_SCORES = ("u65", "u80")
_DECISIONS_KEPT = 64
"""Every fold tries the same steps across the slider."""
_EXACT = "exact, on average, for new rows drawn like these."
BEST_SET_ADVICE = "Where classes overlap, the rule bayes-set (Best set) can reach further."
CONFIDENCE = 0.9
_LEAST_HEAD_START = 0.05
_HEAD_START, _MOST_HEAD_START = 4, 0.25
"""The first test takes this many times the fewest rows that could pass, up to this share of all.

On the very fewest, a single error would end the search.
"""


def choose_caution(
    forecasts: Sequence[Forecast], subsets: Sequence[Ints], settings: Settings, job: Job
) -> list[tuple[CautionChoice, ...]]:
    """Choose each target's caution from each of some subsets of rows that were not trained on."""
    # A person reviews whole rows, and a joint decision has one value for all its targets.
    if settings.decides_jointly or settings["tune"] == "review":
        return [(each,) * len(forecasts) for each in _choices(forecasts, subsets, settings, job)]
    return list(zip(*(_choices([each], subsets, settings, job) for each in forecasts), strict=True))


def _choices(
    forecasts: Sequence[Forecast], subsets: Sequence[Ints], settings: Settings, job: Job
) -> Iterator[CautionChoice]:
    manual, caution = settings.replace(tune="none", undecided="keep"), settings.caution
    assert caution is not None
    compared = () if settings["tune"] in _SCORES else forecasts
    logs = [own for f in compared if (own := f.log_plausibility_under(manual, job)) is not None]

    @lru_cache(_DECISIONS_KEPT)
    def decide_at(value: float) -> list[Decision]:
        return [each.decide(manual.replace(**{caution.name: value}), job=job) for each in forecasts]

    for number, rows in enumerate(subsets):
        job.report(number / len(subsets), "Choosing the caution")
        if len(logs) == len(forecasts):
            yield _choose(ExactLadder(forecasts, settings, rows, logs), forecasts[0].rows)
        else:
            yield _choose(TriedLadder(forecasts, settings, rows, decide_at), forecasts[0].rows)


def _choose(ladder: Ladder, rows: Rows) -> CautionChoice:
    caution, goal = ladder.settings.caution, ladder.settings["tune"]
    assert caution is not None and caution.slider is not None
    pick = _GOALS[goal](ladder)
    value, exact = ladder.value(pick.rung), False
    note = f"{caution.slider.symbol} = {value:.3g} {pick.words}"
    if goal == "coverage" and pick.reached:
        caveat = _caveat(ladder, rows)
        exact = caveat is None
        note += " The guarantee is "
        note += f"approximate, since {caveat}." if caveat else _EXACT
    rungs = pick.class_rungs or (pick.rung,)
    logs = tuple(log for rung in rungs if (log := ladder.log_alpha(rung)) is not None)
    too_small = any(log < math.log(caution.limits[0]) for log in logs)
    return CautionChoice(
        caution.name,
        value,
        note,
        pick.reached,
        exact,
        pick.reachable,
        tuple(map(ladder.value, rungs)) if pick.class_rungs else None,
        logs if too_small else None,
    )


def _caveat(ladder: Ladder, rows: Rows) -> str | None:
    if ladder.settings["calibrate_on"] == "folds":
        return "the folds' models stand in for the final one"
    if rows.roles or ladder.settings["prevalence"]:
        return "the rows are related to each other, or weighted"
    if rows.corrections:
        return "corrected rows are left out"
    if not isinstance(ladder, ExactLadder):
        return "this model's sets need not grow steadily with caution"
    return None


def _within_share(ladder: Ladder) -> Pick:
    goal = ladder.settings["review_share"]
    rung, _ = ladder.boundary(
        lambda rung: ladder.undecided_share(rung) > goal + 1e-12, ladder.rungs
    )
    share = ladder.undecided_share(ladder.rungs[0] if rung is None else rung)
    left = f"leaves {share:.1%} of {ladder.rows_text} undecided"
    if rung is None:
        words = f"is the least cautious, yet at most {percent(goal)} is out of reach: it {left}."
        return Pick(ladder.rungs[0], words, False, math.ceil(100 * share) / 100)
    return Pick(rung, f"{left}, within {percent(goal)}. New rows should be about the same.")


def _cheapest(ladder: Ladder) -> Pick:
    rung = ladder.least(ladder.cost)
    cost = measure_text("cost", ladder.cost(rung))
    return Pick(rung, f"gave the least cost on {ladder.rows_text}: {cost} each.")


def _best(score: str, ladder: Ladder) -> Pick:
    on_slider = [rung for rung in ladder.rungs if rung <= ladder.slider_end]
    rung = max(on_slider, key=partial(ladder.score, score))
    return Pick(rung, f"gave the best {score} on {ladder.size_text}.")


def _covering(ladder: Ladder) -> Pick:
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
    for place, (label, size) in enumerate(zip(ladder.classes, ladder.class_rows, strict=True)):

        def covered(rung: float, place: int = place) -> float:
            scale = ladder.class_rows[place] / (ladder.class_sizes[place] or 1)
            return float(ladder.covered(rung)[place] * scale)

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


def lower_bound(rows: float, share_right: float) -> float:
    """Clopper and Pearson's one-sided bound."""
    right = rows * share_right
    bound = scipy.special.betaincinv(right, rows - right + 1, 1 - CONFIDENCE) if right else 0
    return float(bound)


def _accurate(ladder: Ladder) -> Pick:
    goal = ladder.settings["decided_accuracy"]
    wanted, downwards = f"{percent(goal)} right among the decided", ladder.rungs[::-1]
    fewest = math.ceil(math.log(1 - CONFIDENCE) / math.log(goal))
    most, _ = ladder.decided(ladder.rungs[0])
    head_start = max(_HEAD_START * fewest, _LEAST_HEAD_START * most)
    enough = max(fewest, min(head_start, _MOST_HEAD_START * most))
    _, start = ladder.boundary(lambda rung: ladder.decided(rung)[0] >= enough - 1e-9, downwards)
    if start is None:
        words = f"is the most cautious: {wanted} is out of reach, since showing it takes "
        words += f"{counted(fewest, ladder.noun)}, and {most:,.0f} can be decided."
        return Pick(ladder.slider_end, words, False, _promised(ladder, ladder.rungs[0]))
    rung, _ = ladder.boundary(
        lambda rung: lower_bound(*ladder.decided(rung)) < goal,
        [start, *(rung for rung in downwards if rung < start)],
    )
    rows, right = ladder.decided(start if rung is None else rung)
    seen = f"{right:.1%} of {counted(round(rows), ladder.noun)}"
    if rung is None:
        words = f"decides only the surest rows, yet {wanted} is out of reach: it is right in "
        words += f"{seen}, which promises only {_down(lower_bound(rows, right), 3):.1%}."
        return Pick(start, words, False, _promised(ladder, start))
    words = f"gives at least {wanted}, with about {CONFIDENCE:.0%} confidence: "
    return Pick(rung, f"{words}it is right in {seen} that it decides.")


def _promised(ladder: Ladder, rung: float) -> float | None:
    return _down(lower_bound(*ladder.decided(rung)), 2) or None


def _down(share: float, digits: int) -> float:
    return float(math.floor(share * 10**digits) / 10**digits)


_GOALS: dict[str, Callable[[Ladder], Pick]] = {
    "coverage": _covering,
    "accuracy": _accurate,
    "review": _within_share,
    "cost": _cheapest,
    **{score: partial(_best, score) for score in _SCORES},
}
