"""Whether a new table's columns hold each other's values: shifted along, or swapped."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Array
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import encode_rows
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table
from credal_engine.data.text import MISSING_MARKERS, listed, match_names
from credal_engine.predicting.training_summary import ColumnSummary

_SHIFTS = (1, -1, 2, -2, 3, -3)
_ROWS_TRIED, _MOST_TRIED, _MOST_SWAPPED = 500, 12, 6


def displaced(
    table: Table,
    features: Sequence[Column],
    summaries: Sequence[ColumnSummary],
    sample: Rows,
    empty: Collection[int],
) -> dict[int, str]:
    """For each feature that seems to be elsewhere, the column that holds values like its own."""
    misfits = [
        k
        for k, summary in enumerate(summaries)
        if k not in empty and _misfits(summary, sample.values[k])
    ]
    # Where columns have names, it takes more than one oddity to doubt them.
    if len(misfits) < (2 if table.reading.header else 1):
        return {}
    names, place_of = table.names, {name: place for place, name in enumerate(table.names)}
    found = match_names([column.name for column in features], names)
    places = [place_of[name] for name in filter(None, found)]
    tried = np.linspace(0, len(table) - 1, min(len(table), _ROWS_TRIED)).astype(int)

    def fits(k: int, place: int) -> bool:
        if not 0 <= place < len(names):
            return False
        part = replace(table, cells=table.cells.iloc[tried, [place]], lines=None)
        (values,) = encode_rows(part, [replace(features[k], name=names[place])]).values
        allowed = min(max(summaries[k].chance_distance(len(values), 0.01), 0.15), 0.4)
        return summaries[k].distance(values) <= allowed

    for shift in _SHIFTS:
        moved = _pushed_along(misfits, places, shift)
        telling = dict.fromkeys((*misfits[:_MOST_TRIED], *moved[-_MOST_TRIED:]))
        inside = all(0 <= places[k] + shift < len(names) for k in moved)
        if inside and all(fits(k, places[k] + shift) for k in telling):
            return {k: names[places[k] + shift] for k in (*misfits, *moved)}
    if len(misfits) > _MOST_SWAPPED:
        return {}
    homes = {k: [j for j in misfits if j != k and fits(k, places[j])] for k in misfits}
    return {k: names[places[own[0]]] for k, own in homes.items()} if all(homes.values()) else {}


def numbered_names(
    table: Table,
    features: Sequence[Column],
    targets: Sequence[Column],
    summaries: Sequence[ColumnSummary],
) -> tuple[str, ...] | None:
    """The names that training gave a headerless table's columns, if it lacks the targets."""
    width, known = len(table.names), [column.name for column in (*features, *targets)]
    places = {f"#{place + 1}": place for place in range(width + len(targets))}
    if not len(table) or table.reading.header is not False or table.names != tuple(places)[:width]:
        return None
    if not any(name.startswith("#") for name in known):
        raise InputError(
            f"{table.name}: seems to have no header; add one with {listed(known[: len(features)])}"
        )
    if not places.keys() >= set(known):
        return None
    target = min(targets, key=lambda each: places[each.name])
    own, feature_at = places[target.name], {places[each.name]: k for k, each in enumerate(features)}

    def values(column: Column, place: int) -> Array:
        return encode_rows(table, [replace(column, name=table.names[place])]).values[0]

    def holds_classes(place: int) -> bool:
        return 0 <= place < width and 2 * np.sum(values(target, place) != MISSING) > len(table)

    def may_hold(place: int, feature: int | None) -> bool:
        return feature is None or not _misfits(summaries[feature], values(features[feature], place))

    moved = holds_classes(own - 1) and not holds_classes(own)
    if moved and not may_hold(own - 1, feature_at.get(own - 1)):
        raise InputError(
            f"{table.name}: has no header, and its classes are in column {own}, not {own + 1} "
            "as in training; add the column that is missing before them"
        )
    if own >= width:
        return None
    # The target's column may be there, with classes or left blank.
    there = holds_classes(own) or table.cells.iloc[:, own].isin(MISSING_MARKERS).all()
    short = width <= max(places[name] for name in known)
    # Where just one of these speaks for a missing target, the next column's values decide.
    if not (may_hold(own, feature_at.get(own + 1)) if there == short else short):
        return None
    absent = [each.name for each in targets]
    return tuple(name for name in places if name not in absent)


def _misfits(summary: ColumnSummary, values: Array) -> bool:
    return summary.distance(values) > max(summary.chance_distance(len(values), 0.001), 0.5)


def _pushed_along(misfits: Sequence[int], places: Sequence[int], shift: int) -> list[int]:
    """These features, and those whose columns they would take, in the direction of the shift."""
    feature_at = {place: k for k, place in enumerate(places)}
    moved: set[int] = set()
    for start in misfits:
        k: int | None = start
        while k is not None and k not in moved:
            moved.add(k)
            k = feature_at.get(places[k] + shift)
    return sorted(moved, key=lambda k: places[k] * shift)
