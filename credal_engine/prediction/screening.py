"""New rows beside the training columns: which do not fit, and what the model is then given."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Bools, Ints
from credal_engine.prediction.displacement import displaced
from credal_engine.prediction.training_summary import ColumnSummary
from credal_engine.settings.values import Settings
from credal_engine.tables.columns.column import Column
from credal_engine.tables.rows import Rows
from credal_engine.tables.table import Table

EMPTY, FAR = "no values", "far outside training"
OTHER_UNITS = "far outside training, as if in other units"
SHIFTED, UNSEEN_CLASS = "the columns seem shifted or swapped", "a class not in training"
_ROWS_SAMPLED, _CELLS_SAMPLED = 2_000, 1_000_000


@dataclass(frozen=True, eq=False)
class FileSoFar:
    """The rows of all chunks so far: their number, each column's gaps, and a sample.

    The sample is the rows whose hashed positions are least, so it does not depend on the chunks.
    """

    rows: int
    gaps: Ints
    sample: Rows
    hashes: Array

    @classmethod
    def of(cls, rows: Rows, gaps: Ints, earlier: FileSoFar | None) -> FileSoFar:
        start, width = earlier.rows if earlier else 0, len(rows.variables)
        size = min(_ROWS_SAMPLED, _CELLS_SAMPLED // width)
        hashes = pd.util.hash_array(np.arange(start, start + len(rows)))
        sample, hashes = _least(Rows(rows.variables, rows.values, len(rows)), hashes, size)
        if earlier:
            values = map(np.concatenate, zip(earlier.sample.values, sample.values, strict=True))
            hashes, gaps = np.concatenate([earlier.hashes, hashes]), earlier.gaps + gaps
            sample, hashes = _least(Rows(rows.variables, tuple(values), len(hashes)), hashes, size)
        return cls(start + len(rows), gaps, sample, hashes)


@dataclass(frozen=True, eq=False)
class Screening:
    """Features are known by position, and only those in `used` are judged.

    `empty`, `scales` and `displaced` are verdicts on the file so far. `given` is this chunk as
    read, with a flag on each row concerned, and `unfit` marks the cells that are in doubt.
    """

    summaries: tuple[ColumnSummary, ...]
    used: tuple[int, ...]
    file: FileSoFar
    empty: tuple[int, ...]
    scales: dict[int, float]
    displaced: dict[int, str]
    given: Rows
    unfit: dict[int, Bools]

    def name(self, feature: int) -> str:
        return self.given.variables[feature].name

    def rows(self, settings: Settings) -> Rows:
        """What the model is asked. Unless told to trust them, it does not see the unfit cells."""
        if not self.unfit or settings.decision.far_values == "use":
            return self.given
        values, unfamiliar = list(self.given.values), np.zeros(len(self.given), dtype=bool)
        for k, unfit in self.unfit.items():
            values[k] = values[k].copy()
            values[k][unfit] = np.nan if self.summaries[k].kind == "numeric" else MISSING
            unfamiliar |= unfit
        return replace(self.given, values=tuple(values), unfamiliar=unfamiliar)


def screen(
    table: Table,
    rows: Rows,
    features: Sequence[Column],
    summaries: tuple[ColumnSummary, ...],
    unused: Collection[str] = (),
    earlier: Screening | None = None,
) -> Screening:
    """`rows` is the encoded table, and not empty. `earlier` is the last chunk's screening."""
    used = tuple(k for k, column in enumerate(features) if column.name not in unused)
    gaps = np.array([np.count_nonzero(_blank(rows, k)) for k in range(len(features))])
    file = FileSoFar.of(rows, gaps, earlier.file if earlier else None)
    empty = [k for k, summary in enumerate(summaries) if _is_empty(summary, file, k)]
    if earlier:
        moved = earlier.displaced
    else:
        moved = displaced(table, features, summaries, file.sample, empty)
    flags = {f"{features[k].name}: {EMPTY}": _blank(rows, k) for k in empty if k in used}
    scales: dict[int, float] = {}
    unfit: dict[int, Bools] = {}
    if moved.keys() & used:
        flags[SHIFTED] = np.ones(len(rows), dtype=bool)
        unfit = dict.fromkeys(moved, flags[SHIFTED])
    else:
        moved = {}
    for k in () if moved else used:
        if scale := summaries[k].other_scale(file.sample.values[k]):
            scales[k], cause, concerned = scale, OTHER_UNITS, np.abs(rows.values[k]) > 0
        else:
            cause, concerned = FAR, summaries[k].far_outside(rows.values[k])
        if concerned.any():
            flags[f"{features[k].name}: {cause}"] = unfit[k] = concerned
    given = replace(rows, flags=rows.flags | flags)
    lacking = tuple(k for k in empty if k in used)
    return Screening(summaries, used, file, lacking, scales, moved, given, unfit)


def _blank(rows: Rows, feature: int) -> Bools:
    """The gaps, without the cells that had something unreadable and are flagged for that."""
    blank, prefix = rows.missing(feature), f"{rows.variables[feature].name}: "
    for note, concerned in rows.flags.items() if blank.any() else ():
        if note.startswith(prefix):
            blank &= ~concerned
    return blank


def _is_empty(summary: ColumnSummary, file: FileSoFar, feature: int) -> bool:
    gaps, usual = int(file.gaps[feature]), summary.gap_share
    return (gaps == file.rows or (gaps >= 0.9 * file.rows and usual < 0.5)) and usual**gaps < 1e-3


def _least(rows: Rows, hashes: Array, size: int) -> tuple[Rows, Array]:
    if len(rows) <= size:
        return rows, hashes
    kept = np.sort(np.argpartition(hashes, size)[:size])
    return rows.take(kept), hashes[kept]
