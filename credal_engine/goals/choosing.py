"""From a goal to each target's caution value."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from credal_engine.core.job import Job
from credal_engine.goals.accuracy import accurate
from credal_engine.goals.coverage import covering
from credal_engine.goals.held_out import HeldOut, Verdict, percent
from credal_engine.goals.ladder import ExactLadder, Ladder, TriedLadder
from credal_engine.measures.sets import measure_text
from credal_engine.models.classifier import CautionChoice
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings

_SCORES = ("u65", "u80")
_EXACT = "exact, on average, for new rows drawn like these."


def choose_caution(
    forecasts: Sequence[Forecast], settings: Settings, job: Job, exchangeable: bool = True
) -> list[CautionChoice]:
    """One for each target. No row of the forecasts was trained on.

    Rows with groups, a time order or weights are not `exchangeable` with new ones.
    """
    # A person reviews whole rows, and a joint decision has one value for all its targets.
    if settings.decides_jointly or settings.tuning.tune == "review":
        return [_choose(forecasts, settings, job, exchangeable)] * len(forecasts)
    return [_choose([each], settings, job, exchangeable) for each in forecasts]


def _choose(
    forecasts: Sequence[Forecast], settings: Settings, job: Job, exchangeable: bool
) -> CautionChoice:
    caution, goal = settings.caution, settings.tuning.tune
    assert caution is not None and caution.slider is not None
    make = TriedLadder if goal in _SCORES else Ladder.of
    ladder = make(forecasts, settings.replace(tune="none"), job)
    verdict = _GOALS[goal](HeldOut(forecasts, ladder, settings))
    value, exact = ladder.value(verdict.rung), False
    note = f"{caution.slider.symbol} = {value:.3g} {verdict.words}"
    if goal == "coverage" and verdict.reached:
        caveat = _caveat(ladder, settings, exchangeable)
        exact = caveat is None
        note += " The guarantee is "
        note += f"approximate, since {caveat}." if caveat else _EXACT
    rungs = verdict.class_rungs or (verdict.rung,)
    logs = tuple(log for rung in rungs if (log := ladder.log_alpha(rung)) is not None)
    too_small = any(log < math.log(caution.limits[0]) for log in logs)
    return CautionChoice(
        caution.name,
        value,
        note,
        verdict.reached,
        exact,
        verdict.reachable,
        tuple(map(ladder.value, rungs)) if verdict.class_rungs else None,
        logs if too_small else None,
    )


def _caveat(ladder: Ladder, settings: Settings, exchangeable: bool) -> str | None:
    if settings.tuning.calibrate_on == "folds":
        return "the folds' models stand in for the final one"
    if not exchangeable:
        return "the rows are related to each other, or weighted"
    if not isinstance(ladder, ExactLadder):
        return "this model's sets need not grow steadily with caution"
    return None


def _within_share(held: HeldOut) -> Verdict:
    ladder, goal = held.ladder, held.settings.tuning.review_share
    rung, _ = ladder.boundary(lambda rung: held.undecided_share(rung) > goal + 1e-12, ladder.rungs)
    share = held.undecided_share(ladder.rungs[0] if rung is None else rung)
    left = f"leaves {share:.1%} of {held.rows_text} undecided"
    if rung is None:
        words = f"is the least cautious, yet at most {percent(goal)} is out of reach: it {left}."
        return Verdict(ladder.rungs[0], words, False, math.ceil(100 * share) / 100)
    return Verdict(rung, f"{left}, within {percent(goal)}. New rows should be about the same.")


def _cheapest(held: HeldOut) -> Verdict:
    rung = held.ladder.least(held.cost)
    cost = measure_text("cost", held.cost(rung))
    return Verdict(rung, f"gave the least cost on {held.rows_text}: {cost} each.")


def _best(score: str, held: HeldOut) -> Verdict:
    on_slider = [rung for rung in held.ladder.rungs if rung <= held.ladder.slider_end]
    rung = max(on_slider, key=partial(held.score, score))
    return Verdict(rung, f"gave the best {score} on {held.size_text}.")


_GOALS: dict[str, Callable[[HeldOut], Verdict]] = {
    "coverage": covering,
    "accuracy": accurate,
    "review": _within_share,
    "cost": _cheapest,
    **{score: partial(_best, score) for score in _SCORES},
}
