"""Dates, answers and texts in the user's terms, and the words of a text that count."""

import math
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from credal_engine.analysis.explaining.cases import value_text
from credal_engine.core.arrays import Floats, Ints
from credal_engine.data.columns.dates import DAY
from credal_engine.data.rows import Rows
from credal_engine.data.text import counted, listed, quoted
from credal_engine.data.text import fold as folded
from credal_engine.data.words import answers, word_places
from credal_engine.models.text_features import TextScores
from credal_engine.predicting.fold import Fold

_MOST_WORDS, _LEAST_SHARE = 3, 0.25


class Aspect(NamedTuple):
    """A column by its position, or a `part` of it, which may compare it with a `partner`."""

    column: int
    part: str = ""
    partner: int | None = None

    @property
    def columns(self) -> set[int]:
        return {self.column} if self.partner is None else {self.column, self.partner}


class MarkedWord(NamedTuple):
    """Where a word stands in its text, and its push for one class over another."""

    start: int
    end: int
    push: float


def marked_words(fold: Fold, cases: Rows, column: int, pairs: Ints) -> list[list[MarkedWord]]:
    """Find the words that count in each row's text. A pair of words shares its push."""
    scorers = (each for each in fold.model.expansion.expanders if isinstance(each, TextScores))
    scorer = next((each for each in scorers if each.column == column and each.names), None)
    if scorer is None:
        return [[] for _ in range(len(cases))]
    texts = [value_text(cases.variables[column], code) for code in cases.values[column]]
    places, parts, classes = word_places(texts), [], []
    for text, own, pair in zip(texts, places, pairs.tolist(), strict=True):
        spans = [*own, *((first[0], second[1]) for first, second in pairwise(own))]
        parts += [text[start:end] for start, end in spans]
        classes += [[fold.classes[side] for side in pair]] * len(spans)
    pushes, found = iter(scorer.pushes(parts, classes).tolist()), []
    for own in places:
        alone, paired = (np.array([*islice(pushes, max(n, 0))]) for n in (len(own), len(own) - 1))
        shared = (paired - alone[1:] - alone[:-1]) / 2
        found.append(_strongest(own, alone + np.r_[0, shared] + np.r_[shared, 0]))
    return found


def _strongest(places: list[tuple[int, int]], pushes: Floats) -> list[MarkedWord]:
    """Keep the stronger words. Those that touch and agree, as without spaces, become one."""
    kept: list[MarkedWord] = []
    least = _LEAST_SHARE * np.abs(pushes).max(initial=0)
    for (start, end), push in zip(places, pushes.tolist(), strict=False):
        if abs(push) <= least:
            continue
        if kept and kept[-1].end == start and kept[-1].push * push > 0:
            start, push = kept[-1].start, push + kept.pop().push
        kept.append(MarkedWord(start, end, push))
    return kept


def phrases(fold: Fold, cases: Rows, aspect: Aspect, pairs: Ints, pushes: Floats) -> list[str]:
    """Say what each row has in this aspect, or "" where its plain value says that.

    Of a text, it names the words that go the way of the row's push.
    """
    variable, values = cases.variables[aspect.column], cases.values[aspect.column]
    name, texts = variable.name, (value_text(variable, value) for value in values)
    if variable.form == "text":
        marks = marked_words(fold, cases, aspect.column, pairs)
        return [*map(partial(_words, name), texts, marks, pushes.tolist())]
    if not aspect.part:
        return [""] * len(cases)
    if variable.form == "tags":
        has = (
            text and ("has" if folded(aspect.part) in answers(text) else "lacks") for text in texts
        )
        return [verb and f"{name} {verb} {aspect.part}" for verb in has]
    if aspect.partner is not None:
        other = cases.variables[aspect.partner].name
        return [_apart(name, other, each) for each in values - cases.values[aspect.partner]]
    moments = pd.to_datetime(values, unit="s", errors="coerce")
    told = {
        "weekday": "on a " + moments.day_name(),
        "month": "in " + moments.month_name(),
        "hour": "at " + moments.strftime("%H:%M"),
    }
    return [each and f"{name} is {each}" for each in told[aspect.part].fillna("")]


def _words(name: str, text: str, marks: list[MarkedWord], push: float) -> str:
    agreeing = sorted((m for m in marks if m.push * push > 0), key=lambda m: -abs(m.push))
    words = [*dict.fromkeys(text[each.start : each.end] for each in agreeing)][:_MOST_WORDS]
    return f"{name} has {listed(words)}" if words else text and f"{name} is {quoted(text)}"


def _apart(name: str, other: str, seconds: float) -> str:
    if math.isnan(seconds):
        return f"{name} or {other} is blank"
    units = ("year", 365.25 * DAY), ("day", DAY), ("hour", 3600), ("minute", 60)
    fitting = (each for each in units if abs(seconds) >= 2 * each[1] or abs(seconds) == each[1])
    unit, length = next(fitting, units[-1])
    if not (count := round(abs(seconds) / length)):
        return f"{name} is the same as {other}"
    return f"{name} is {counted(count, unit)} {'before' if seconds < 0 else 'after'} {other}"
