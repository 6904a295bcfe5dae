"""The most caution that leaves at most so many of the rows in hand undecided, with no labels."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from numbers import Integral

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.text import counted
from credal_engine.models.settings.decision import SINGLE_CLASS_RULES
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import undecided_rows
from credal_engine.predicting.forecast import FAINT, Forecast
from credal_engine.predicting.goals.ladder import beyond_slider, caution_grid
from credal_engine.predicting.predictions import Predictions

Batch = Sequence[Forecast]
"""Some of the rows: a forecast for each target."""

_RUNGS = 65_000
_MARGIN = 1e-6
"""Plausibilities whose logarithms are relatively this close are a tie."""


def within_review_budget(
    predictions: Predictions, settings: Settings, rows: int, job: Job = UNWATCHED
) -> Settings:
    """The settings with the most caution that leaves at most so many `rows` undecided.

    Rows that tie are all decided together. If even the least caution leaves too many, every
    row gets its best guess, but for those that a doubtful cell could sway: they may exceed it.
    """
    return within_budget(lambda: [predictions.forecasts], settings, rows, job)


def within_budget(
    batches: Callable[[], Iterable[Batch]],
    settings: Settings,
    most: int,
    job: Job = UNWATCHED,
    rungs_at_once: int = 16,
) -> Settings:
    """Each call of `batches` is a pass over all the rows. An α-cut takes one.

    Other models take a pass for each narrowing by `rungs_at_once`: four for 16, and two for 256.
    """
    if not isinstance(most, Integral) or most < 0:
        raise InputError(f"the number of rows to review must be a whole number from 0, not {most}")
    settings = settings.replace(tune="none", undecided="keep")
    guessing, caution = settings.replace(undecided="doubtful"), settings.caution
    if caution is None or _picks_one_class(settings):
        left = sum(_count(batch, [settings], job)[0] for batch in batches())
        return settings if left <= most else guessing
    rest = iter(batches())
    first = next(rest)
    is_exact = all(each.plausibility_under(settings, job) is not None for each in first)
    # An iterator lets go of the first batch once it has been read.
    one_pass = chain(iter([first]), rest)
    del first
    if is_exact:
        value = _by_plausibility(one_pass, settings, most, job)
    else:
        passes = chain([one_pass], iter(batches, None))
        value = _by_trial(passes, settings, most, rungs_at_once, job)
    if value is None:
        return guessing.replace(**{caution.name: float(caution_grid(caution)[0])})
    return settings.replace(**{caution.name: value})


def budget_note(settings: Settings, most: int, swayed: int) -> str:
    """Of the settings that a budget gave. A doubtful cell leaves the `swayed` rows open."""
    rows, caution = counted(most, "row"), settings.caution
    if settings["undecided"] != "keep":
        if swayed > most:
            return (
                f"The review budget of {rows} is exceeded by {swayed - most:,}: "
                f"{counted(swayed, 'row')} cannot be decided, because of doubtful cells."
            )
        answer = "best guess, unless a doubtful cell leaves it open" if swayed else "best guess"
        return f"No caution value leaves as few as {rows} undecided, so each gets its {answer}."
    if caution is None or caution.slider is None or _picks_one_class(settings):
        return f"At most {rows} can be undecided, but these settings give single answers anyway."
    value = f"{caution.slider.symbol} = {settings[caution.name]:.3g}"
    return f"{value} is the most caution that leaves at most {rows} undecided."


def _picks_one_class(settings: Settings) -> bool:
    return settings["rule"] in SINGLE_CLASS_RULES and not settings.decides_jointly


def _by_plausibility(
    batches: Iterable[Batch], settings: Settings, most: int, job: Job
) -> float | None:
    """Only the most doubtful rows are remembered: one more than fit."""
    assert settings.caution is not None
    kept = np.empty(0)
    for batch in batches:
        with np.errstate(divide="ignore"):
            own = np.log(_runner_up(each.plausibility_under(settings, job) for each in batch))
        if np.count_nonzero(np.r_[kept, own] >= math.log(FAINT)) <= most:
            own = _runner_up(each.log_plausibility_under(settings, job) for each in batch)
        kept = np.sort(np.concatenate([kept, own[np.isfinite(own)]]))[-most - 1 :]
    if len(kept) > most:
        log_alpha = kept[0] * (1 - _MARGIN) + _MARGIN**2
    else:
        log_alpha = kept.min(initial=0) * (1 + _MARGIN)
    return None if log_alpha > 0 else max(math.exp(log_alpha), settings.caution.limits[0])


def _runner_up(supports: Iterable[Floats | None]) -> Floats:
    """Each row's second highest value, in whichever target has the highest."""
    seconds = [
        np.partition(each, -2, axis=1)[:, -2]
        for each in supports
        if each is not None and each.shape[1] > 1
    ]
    return np.max(seconds, axis=0) if seconds else np.empty(0)


def _by_trial(
    passes: Iterable[Iterable[Batch]], settings: Settings, most: int, at_once: int, job: Job
) -> float | None:
    caution = settings.caution
    assert caution is not None and caution.slider is not None
    before, after = beyond_slider(caution)
    knots, is_log = np.r_[before, caution_grid(caution), after], caution.slider.scale == "log"

    def value(rung: int) -> float:
        marks = np.log(knots) if is_log else knots
        mark = np.interp(rung, np.linspace(0, _RUNGS, len(knots)), marks)
        return float(np.clip(np.exp(mark) if is_log else mark, *caution.limits))

    fits, exceeds = -1, _RUNGS + 1
    for batches in passes:
        rungs = np.unique(np.linspace(fits, exceeds, at_once + 1).round().astype(int))[1:-1]
        tried = [settings.replace(**{caution.name: value(rung)}) for rung in rungs]
        left = np.sum([_count(batch, tried, job) for batch in batches], axis=0)
        fitting = int(np.count_nonzero(left <= most))
        fits, exceeds = [fits, *rungs, exceeds][fitting : fitting + 2]
        if exceeds - fits == 1 or most in left:
            break
    return None if fits < 0 else value(fits)


def _count(batch: Batch, tried: Sequence[Settings], job: Job) -> Ints:
    """The undecided rows under each of some ever more cautious settings.

    A row once undecided stays so, and halving finds where that starts.
    """
    starts = np.zeros(len(tried) + 1, dtype=np.int64)
    pending: list[tuple[Ints, int, int]] = [(np.arange(len(batch[0])), 0, len(tried))]
    while pending:
        rows, first, last = pending.pop()
        if first == last:
            starts[first] += len(rows)
        elif len(rows):
            job.check()
            middle = (first + last) // 2
            left = undecided_rows([each.decide(tried[middle], rows, job) for each in batch])
            pending += [(rows[left], first, middle), (rows[~left], middle + 1, last)]
    return starts.cumsum()[:-1]
