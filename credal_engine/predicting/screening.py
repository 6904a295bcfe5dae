"""New rows beside the training columns: which cells are doubtful, and what to try instead."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.kernels import kernel
from credal_engine.data.cells import offsets_and_bytes, strings_of
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import encode_rows, names_in
from credal_engine.data.rows import Doubtful, Rows
from credal_engine.data.scope import Restriction, rows_outside
from credal_engine.data.table import Table
from credal_engine.data.text import MISSING_MARKERS, listed, match_names
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training_summary import ColumnSummary

EMPTY, FAR, NEW_GAP = "no values", "far outside training", "blank, as no training row was"
OTHER_UNITS = "unlike training, as if in other units"
SHIFTED, NEW_CLASS = "the columns seem shifted or swapped", "a class not in training"
_ROWS_SAMPLED, _CELLS_SAMPLED = 2_000, 1_000_000
_PRIME = np.uint64(0x100000001B3)
_SHIFTS = (1, -1, 2, -2, 3, -3)
_ROWS_TRIED, _MOST_TRIED, _MOST_SWAPPED = 500, 12, 6


@dataclass(frozen=True, eq=False)
class Screening:
    """The verdicts on a whole file's columns, from a sample of it. Features are known by position.

    Only those in `used` are judged. `scales` says how many times training's size a column's
    numbers are, and `displaced` which column holds values like a feature's own.
    """

    features: tuple[Column, ...]
    summaries: tuple[ColumnSummary, ...]
    used: tuple[int, ...]
    sampled: Table
    sample: Rows
    empty: tuple[int, ...]
    scales: dict[int, float]
    displaced: dict[int, str]
    renamed: tuple[int, ...] = ()
    """The features in which too many cells have no level of their own for those to be rare ones."""
    names: tuple[str, ...] | None = None
    """What the columns of a file without a header are called, where it lacks the targets."""
    optimism: tuple[float, ...] = ()
    """That of the model's `TrackRecord`. With `training_rows`, it says what shortfall is usual."""
    training_rows: int = 0
    scope: tuple[Restriction, ...] = ()

    @classmethod
    def of(
        cls,
        chunks: Iterable[Table],
        features: tuple[Column, ...],
        summaries: tuple[ColumnSummary, ...],
        unused: Collection[str],
    ) -> Screening:
        used = tuple(k for k, column in enumerate(features) if column.name not in unused)
        sampled = sample_of(chunks, features)
        sample = encode_rows(sampled, features)
        if not len(sample):
            return cls(features, summaries, (), sampled, sample, (), {}, {})
        empty = [k for k, each in enumerate(summaries) if _is_empty(each, _blank(sample, k))]
        moved = displaced(sampled, features, summaries, sample, empty)
        if not moved.keys() & used:
            moved = {}
        scales = {} if moved else _scales(summaries, sample, empty)
        return cls(
            features,
            summaries,
            used,
            sampled,
            sample,
            tuple(k for k in empty if k in used),
            {k: scale for k, scale in scales.items() if k in used},
            moved,
            tuple(k for k in used if summaries[k].has_new_levels(features[k], sample.values[k])),
        )

    def rows(self, table: Table, settings: Settings) -> Rows:
        """The file, or a chunk of it, as the model is asked. No row depends on its neighbours."""
        rows = encode_rows(table, self.features, self.sampled, self.renamed)
        flags, values, doubtful = dict(rows.flags), list(rows.values), {}
        minds_gaps = settings["missing"] in ("telling", "category")
        directed = {each.column for each in settings.directions}
        for k in self.used:
            variable, summary = rows.variables[k], self.summaries[k]
            gaps, odd = self._gaps(rows, k, minds_gaps), self._odd_values(rows, k)
            flags |= {note: cells for note, cells in (gaps | odd).items() if cells.any()}
            doubted = [] if settings["missing"] == "cautious" else [*gaps.values()]
            (strange,), stands = odd.values(), None
            if settings["far_values"] != "use" and strange.any():
                doubted.append(strange)
                # The mean over usual values would break a stated direction.
                if variable.name in directed and k not in self.displaced:
                    stands = strange
                else:
                    values[k] = np.where(strange, variable.gap, values[k]).astype(values[k].dtype)
            read = rows.doubtful.get(k)
            if (cells := np.any([*doubted, *([read.cells] if read else [])], axis=0)).any():
                averaged, limits = settings["missing"] == "telling", read.limits if read else None
                usual = summary.usual_values(variable)
                doubtful[k] = Doubtful(cells, *usual, averaged, limits, stands)
        outside = rows_outside(self.scope, table)
        minded = outside and settings["far_values"] != "use"
        foreign = np.any([*outside.values()], axis=0) if minded else None
        flags |= outside
        return Rows(rows.variables, tuple(values), len(rows), flags, doubtful, foreign=foreign)

    def _gaps(self, rows: Rows, k: int, minds_gaps: bool) -> dict[str, Bools]:
        is_new = minds_gaps and not self.summaries[k].has_gaps
        cause = EMPTY if k in self.empty else NEW_GAP if is_new else None
        return {f"{rows.variables[k].name}: {cause}": _blank(rows, k)} if cause else {}

    def _odd_values(self, rows: Rows, k: int) -> dict[str, Bools]:
        name, values = rows.variables[k].name, rows.values[k]
        if k in self.displaced:
            return {SHIFTED: np.ones(len(rows), dtype=bool)}
        if k in self.scales:
            return {f"{name}: {OTHER_UNITS}": np.abs(values) > 0}
        return {f"{name}: {FAR}": self.summaries[k].far_outside(values)}


def _scales(
    summaries: Sequence[ColumnSummary], sample: Rows, empty: Collection[int]
) -> dict[int, float]:
    """A small factor is a unit only if the other columns show rows of the usual kind."""
    columns = [(k, summaries[k], each) for k, each in enumerate(sample.values) if k not in empty]
    far = {k: scale for k, each, values in columns if (scale := each.other_scale(values))}
    near = {k: scale for k, each, values in columns if (scale := each.same_shape_scale(values))}
    rest = (column for column in columns if column[0] not in near and column[0] not in far)
    drifted = near and any(each.has_drifted(values, len(columns)) for _, each, values in rest)
    return far if drifted else near | far


def _blank(rows: Rows, feature: int) -> Bools:
    """The gaps, without the cells that had something unreadable and are flagged for that."""
    unreadable = rows.doubtful.get(feature)
    return rows.missing(feature) & ~unreadable.cells if unreadable else rows.missing(feature)


def _is_empty(summary: ColumnSummary, blank: Bools) -> bool:
    gaps, usual = np.count_nonzero(blank), summary.gap_share
    return bool((blank.all() or (blank.mean() >= 0.9 and usual < 0.5)) and usual**gaps < 1e-3)


def sample_of(chunks: Iterable[Table], features: Sequence[Column]) -> Table:
    """The rows whose cells have the least hashes, each as often as it occurs, in proportion."""
    size, kept = min(_ROWS_SAMPLED, _CELLS_SAMPLED // len(features)), None
    keys = np.empty(0, np.uint64)
    counts: Array = np.empty(0)
    for chunk in chunks:
        own, first, times = np.unique(
            _hashes(chunk, features), return_index=True, return_counts=True
        )
        cells = chunk.cells.iloc[first[:size]]
        cells = cells if kept is None else pd.concat([kept.cells, cells], ignore_index=True)
        keys, first, places = np.unique(
            np.r_[keys, own[:size]], return_index=True, return_inverse=True
        )
        keys, counts = keys[:size], np.bincount(places, np.r_[counts, times[:size]])[:size]
        kept = replace(chunk if kept is None else kept, cells=cells.iloc[first[:size]], lines=None)
    assert kept is not None
    total = int(counts.sum())
    steps = np.linspace(0, total, min(total, size), endpoint=False)
    return replace(kept, cells=kept.cells.iloc[np.searchsorted(counts.cumsum(), steps, "right")])


def _hashes(table: Table, features: Sequence[Column]) -> Array:
    keys = np.zeros(len(table), np.uint64)
    for name in names_in(table, features):
        cells = table.cells[name]
        keys *= _PRIME
        if isinstance(held := cells.array, pd.Categorical):
            keys += _text_hashes(pa.array(held.categories.tolist(), pa.string())).take(held.codes)
        elif (strings := strings_of(cells)) is not None:
            keys += _text_hashes(strings.combine_chunks())
        else:
            keys += pd.util.hash_array(cells.to_numpy())
    return keys


def _text_hashes(texts: pa.Array) -> Array:
    offsets, content = offsets_and_bytes(texts)
    hashes: Array = pd.util.hash_array(_folded(offsets - offsets[0], content.copy()))
    return hashes


@kernel
def _folded(offsets: Ints, content: Array) -> Array:
    keys = np.ones(len(offsets) - 1, np.uint64)
    for text in range(len(keys)):
        for at in range(offsets[text], offsets[text + 1]):
            keys[text] = (keys[text] ^ np.uint64(content[at])) * _PRIME
    return keys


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
