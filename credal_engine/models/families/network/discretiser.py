"""Turns features into the levels that a network counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import for_chunks
from credal_engine.data.columns.cuts import apply_cuts, cut_points, range_names
from credal_engine.data.rows import CutRule, Rows, Variable
from credal_engine.data.text import listed
from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.graphs.coded import CodedData

MISSING_LEVEL = "(missing)"

_FOR_WEIGHING = CutRule("frequency", 3)
"""With learned weights, a number that MDL leaves uncut gets these ranges. Its weight decides."""
_ROWS_FOR_EACH_UNCUT = 4
"""With fewer rows than this for each such number, their weights would only fit noise."""


@dataclass(frozen=True, eq=False)
class Discretised:
    """One feature: its position among the features, its cuts, and whether a gap is a level."""

    position: int
    cuts: Floats | None
    gap_is_level: bool

    def variable(self, source: Variable) -> Variable:
        levels = source.levels if self.cuts is None else range_names(self.cuts, source.calendar)
        return Variable(source.name, "categorical", levels + (MISSING_LEVEL,) * self.gap_is_level)

    def plain_codes(self, values: Array) -> Ints:
        return values if self.cuts is None else apply_cuts(values, self.cuts)

    @property
    def is_uncut(self) -> bool:
        return self.cuts is not None and len(self.cuts) == 0

    def varies(self, rows: Rows) -> bool:
        codes = self.plain_codes(rows.values[self.position])
        others = codes != codes.max(initial=MISSING)
        return bool((others if self.gap_is_level else others & (codes != MISSING)).any())


class Discretiser:
    """Keeps the features that vary, sorted by name so that column order never matters."""

    def __init__(self, features: tuple[Variable, ...], kept: list[Discretised]) -> None:
        self.kept = sorted(kept, key=lambda each: features[each.position].name)
        self.variables = tuple(each.variable(features[each.position]) for each in self.kept)
        self.names = tuple(variable.name for variable in self.variables)
        self.levels = tuple(len(variable.levels) for variable in self.variables)
        own = (features[each.position] for each in self.kept)
        self.sources = {feature.name: feature.source for feature in own if feature.source}
        """The column behind each feature that is not a column's leading one."""
        names = set(self.names)
        self.dropped = tuple(feature.name for feature in features if feature.name not in names)
        self._idle_columns = [f.name for f in features if not f.source and f.name not in names]

    @classmethod
    def fit(
        cls,
        rows: Rows,
        labels: Ints,
        options: CountingOptions,
        job: Job = UNWATCHED,
        weights: Floats | None = None,
    ) -> Discretiser:
        def discretised(position: int, rule: CutRule | None = None) -> Discretised:
            variable, cuts = rows.variables[position], None
            if variable.kind == "numeric":
                rule = rule or variable.cuts or options.cut_rule
                cuts = cut_points(rows.values[position], labels, rule, weights)
            gap_is_level = options.missing == "category" and rows.missing(position).any()
            return Discretised(position, cuts, bool(gap_is_level))

        found: dict[int, Discretised] = {}

        def cut(positions: Sequence[int], rule: CutRule | None, job: Job) -> None:
            def work(chunk: slice) -> None:
                found.update({place: discretised(place, rule) for place in positions[chunk]})

            for_chunks(len(positions), 1 + 100_000 // max(len(rows), 1), work, job)

        cut(range(len(rows.variables)), None, job)
        uncut = [
            position
            for position, variable in enumerate(rows.variables)
            if (variable.cuts or options.cut_rule).method == "mdl" and found[position].is_uncut
        ]
        cases = len(rows) if weights is None else weights.sum()
        if options.learns_weights and len(uncut) * _ROWS_FOR_EACH_UNCUT <= cases:
            cut(uncut, _FOR_WEIGHING, job.silent())
        return cls(rows.variables, [each for each in found.values() if each.varies(rows)])

    @property
    def notes(self) -> tuple[str, ...]:
        if not (idle := [name for name in self._idle_columns if name not in self.sources.values()]):
            return ()
        return (f"Not used, as constant or with no cut that helps: {listed(idle)}.",)

    def codes(self, rows: Rows) -> Ints:
        """int32, kept features × rows."""
        return self._fill(rows, np.empty((len(self.kept), len(rows)), np.int32))

    def coded(
        self, rows: Rows, labels: Ints, target: Variable, weights: Floats | None = None
    ) -> CodedData:
        codes = self._fill(rows, np.empty((len(self.kept) + 1, len(rows)), np.int32))
        codes[-1] = labels
        return CodedData(
            (*self.names, target.name), (*self.levels, len(target.levels)), codes, weights
        )

    def _fill(self, rows: Rows, codes: Ints) -> Ints:
        for column, each, levels in zip(codes, self.kept, self.levels, strict=False):
            column[:] = each.plain_codes(rows.values[each.position])
            if each.gap_is_level:
                column[column == MISSING] = levels - 1
        return codes

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {
                "feature": each.position,
                "cuts": None if each.cuts is None else each.cuts.tolist(),
                "gap_is_level": each.gap_is_level,
            }
            for each in self.kept
        ]

    @classmethod
    def from_json(cls, stored: list[dict[str, Any]], features: tuple[Variable, ...]) -> Discretiser:
        kept = []
        for each in stored:
            numeric = features[each["feature"]].kind == "numeric"
            cuts = np.array(each["cuts"], dtype=float).ravel() if numeric else None
            if cuts is not None and not (cuts == np.sort(cuts)).all():
                raise ValueError("a column's cuts are out of order")
            kept.append(Discretised(each["feature"], cuts, bool(each["gap_is_level"])))
        return cls(features, kept)
