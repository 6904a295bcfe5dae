"""From a goal to each target's caution value."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from credal_engine.core.arrays import Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import CautionChoice
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.accuracy import accurate
from credal_engine.predicting.goals.coverage import covering
from credal_engine.predicting.goals.ladder import ExactLadder, Ladder, Pick, TriedLadder, percent
from credal_engine.predicting.measures.names import measure_text

_SCORES = ("u65", "u80")
_DECISIONS_KEPT = 64
"""Every fold tries the same steps across the slider."""
_EXACT = "exact, on average, for new rows drawn like these."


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
    logs = (
        []
        if settings["tune"] in _SCORES
        else [f.log_plausibility_under(manual, job) for f in forecasts]
    )
    known = [each for each in logs if each is not None]

    @lru_cache(_DECISIONS_KEPT)
    def decide_at(value: float) -> list[Decision]:
        return [each.decide(manual.replace(**{caution.name: value}), job=job) for each in forecasts]

    for number, rows in enumerate(subsets):
        job.report(number / len(subsets), "Choosing the caution")
        if len(known) == len(forecasts):
            yield _choose(ExactLadder(forecasts, settings, rows, known), forecasts[0].rows)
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
    if rows.roles:
        return "the rows are related to each other, or weighted"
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


_GOALS: dict[str, Callable[[Ladder], Pick]] = {
    "coverage": covering,
    "accuracy": accurate,
    "review": _within_share,
    "cost": _cheapest,
    **{score: partial(_best, score) for score in _SCORES},
}
