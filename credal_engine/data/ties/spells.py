"""Spells of one class in time, by a column of dates or by the order of the file."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import compress

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import sortable_values
from credal_engine.data.table import Table
from credal_engine.data.text import name_words
from credal_engine.data.ties.copies import FEWEST_DISTINCT
from credal_engine.data.ties.pairs import Sample, agreement, neighbours

FILE_ORDER = ""
_TIME_NAME = re.compile(
    r"\b(t|ts|date|day|week|month|year|period|step|epoch|datum|tag|woche|jour|semaine|temps|fecha"
    r"|d[ií]a|semana|tiempo|data|giorno|dag|tijd|дата|день|время)\b|time|zeit|日|時間|时间"
)
_MOST_UNREAD = 0.3


def times_in(table: Table, column: Column, rows: Ints | None = None) -> Floats:
    """Give the time of each row, or of some. A word among the dates counts as a gap."""
    if rows is not None:
        cells = table.cells[column.name].iloc[rows]
        table = replace(table, cells=cells.astype(cells.to_numpy().dtype).to_frame(), lines=None)
    with suppress(InputError):
        return sortable_values(Contents(table, column.name, column.missing_markers), _MOST_UNREAD)
    return np.full(len(table), np.nan)


def holds_times(table: Table, column: Column) -> bool:
    if column.kind == "numeric":
        return _TIME_NAME.search(name_words(column.name)) is not None
    texts = column.levels
    if len(texts) < FEWEST_DISTINCT or not re.search(r"\d\D|\D\d", texts[len(texts) // 2]):
        return False
    some = np.random.default_rng(0).integers(len(table), size=50)
    return not np.isnan(times_in(table, column, some)).all()


def find_time(table: Table, dates: list[Column], sample: Sample, groups: Ints) -> str | None:
    """Name the order in which near rows of different `groups` share their class, if any does.

    It is one of the `dates`, or else a numbering of the rows, or else the file's own order.
    """
    times = {column.name: times_in(table, column, sample.rows) for column in dates}
    for column, values, ranks in zip(sample.columns, sample.values, sample.ranks, strict=True):
        if column.kind == "numeric" and 2 * ranks.max() > len(ranks) and not (values % 1 > 0).any():
            times.setdefault(column.name, values)
    times[FILE_ORDER] = sample.rows.astype(float)
    found = (
        _has_spells(sample, each, groups, k < len(dates)) for k, each in enumerate(times.values())
    )
    return next(compress(times, found), None)


def _has_spells(sample: Sample, times: Floats, groups: Ints, is_date: bool) -> bool:
    dated = np.flatnonzero(~np.isnan(times))
    if len(np.unique(times[dated])) < FEWEST_DISTINCT:
        return False
    pairs = dated[neighbours(times[dated])]
    # A class that comes only once or twice, or outlasts a twelfth of the table, is a trend.
    line, size, classes = pairs[0], pairs.shape[1], sample.labels.max(axis=1) + 1
    recurs = np.count_nonzero(np.diff(sample.labels[:, line]), axis=1) >= 2.5 * classes
    starts = np.arange(size - size // 8)
    ends = starts + np.random.default_rng(0).integers(size // 20, size // 8, len(starts))
    far = agreement(sample.labels, line[np.array([starts, ends])])
    pairs = pairs[:, groups[pairs[0]] != groups[pairs[1]]]
    gaps = times[pairs[1]] - times[pairs[0]]
    # Only the closest of a sample's neighbours are neighbours in the whole table.
    closest = np.argsort(gaps, kind="stable")[: round(max(sample.share, 0.02) * len(gaps))]
    pairs, near = pairs[:, closest], agreement(sample.labels, pairs[:, closest])
    clear = recurs & (near > 2 * far) & (near**2 * len(closest) > 16)
    if (shared := np.max(clear * (near - far.clip(0)))) < 0.25:
        return False
    if is_date and (shared >= 0.7 or np.median(gaps[closest]) > 0):
        return True
    # A day's batch or a file's sorting may share a class too, but then no measurement wanders.
    steps = sample.ranks[:, pairs[1]] - sample.ranks[:, pairs[0]]
    wanders = np.minimum((steps > 0).mean(axis=1), (steps < 0).mean(axis=1)) > 0.2
    return sample.likeness(pairs, wanders & sample.features & sample.numeric) > 0.5
