"""New rows beside the training columns: which cells are doubtful, and what to try instead."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Bools
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import encode_rows
from credal_engine.data.rows import Doubtful, Rows
from credal_engine.data.table import Table
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.displacement import displaced
from credal_engine.predicting.sampling import sample_of
from credal_engine.predicting.training_summary import ColumnSummary

EMPTY, FAR, NEW_GAP = "no values", "far outside training", "blank, as no training row was"
OTHER_UNITS = "far outside training, as if in other units"
SHIFTED, NEW_CLASS = "the columns seem shifted or swapped", "a class not in training"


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
    names: tuple[str, ...] | None = None
    """What the columns of a file without a header are called, where it lacks the targets."""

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
        scales = {k: summaries[k].other_scale(sample.values[k]) for k in (() if moved else used)}
        return cls(
            features,
            summaries,
            used,
            sampled,
            sample,
            tuple(k for k in empty if k in used),
            {k: scale for k, scale in scales.items() if scale},
            moved,
        )

    def rows(self, table: Table, settings: Settings) -> Rows:
        """The file, or a chunk of it, as the model is asked. No row depends on its neighbours."""
        rows = encode_rows(table, self.features, self.sampled)
        flags, values, doubtful = dict(rows.flags), list(rows.values), {}
        minds_gaps = settings["missing"] in ("telling", "category")
        for k in self.used:
            variable, summary = rows.variables[k], self.summaries[k]
            gaps, odd = self._gaps(rows, k, minds_gaps), self._odd_values(rows, k)
            flags |= {note: cells for note, cells in (gaps | odd).items() if cells.any()}
            doubted = [] if settings["missing"] == "cautious" else [*gaps.values()]
            if settings["far_values"] != "use":
                doubted += odd.values()
                for cells in filter(np.any, odd.values()):
                    values[k] = np.where(cells, variable.gap, values[k]).astype(values[k].dtype)
            read = rows.doubtful.get(k)
            if (cells := np.any([*doubted, *([read.cells] if read else [])], axis=0)).any():
                averaged, limits = settings["missing"] == "telling", read.limits if read else None
                doubtful[k] = Doubtful(cells, *summary.usual_values(variable), averaged, limits)
        return Rows(rows.variables, tuple(values), len(rows), flags, doubtful)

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


def _blank(rows: Rows, feature: int) -> Bools:
    """The gaps, without the cells that had something unreadable and are flagged for that."""
    unreadable = rows.doubtful.get(feature)
    return rows.missing(feature) & ~unreadable.cells if unreadable else rows.missing(feature)


def _is_empty(summary: ColumnSummary, blank: Bools) -> bool:
    gaps, usual = np.count_nonzero(blank), summary.gap_share
    return bool((blank.all() or (blank.mean() >= 0.9 and usual < 0.5)) and usual**gaps < 1e-3)
