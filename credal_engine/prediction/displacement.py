"""Whether a new table's columns hold each other's values: shifted along, or swapped."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.prediction.training_summary import ColumnSummary
from credal_engine.tables.columns.column import Column
from credal_engine.tables.encoding import encode_rows
from credal_engine.tables.rows import Rows
from credal_engine.tables.table import Table
from credal_engine.tables.text import match_names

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
