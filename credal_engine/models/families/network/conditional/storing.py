"""A trained network as plain data, and back again with checks."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Ints
from credal_engine.data.rows import Variable
from credal_engine.models.families.network.conditional.basis import Basis, Product
from credal_engine.models.families.network.conditional.columns import (
    COMMON_LEVELS,
    DETAILED_WIDTH,
    FARTHEST,
    Feature,
    Levels,
    Number,
)
from credal_engine.models.families.network.conditional.posterior import Covariance, Fit
from credal_engine.models.families.network.conditional.remainder import Remainder
from credal_engine.models.families.network.conditional.rising import (
    MOST_RULES,
    RisingLevels,
    RisingNumber,
)
from credal_engine.models.families.network.conditional.sums import Sums
from credal_engine.models.stored import Stored

_LARGEST = 1e6
"""No fitted number comes near this, and the sums of such numbers stay finite."""


def stored_sums(sums: Sums) -> Stored:
    arrays: dict[str, Array] = {}

    def put(name: str, part: Any) -> dict[str, Any]:
        """Keep a dataclass's arrays, and return its plain numbers."""
        values = {field.name: getattr(part, field.name) for field in fields(part)}
        arrays.update({f"{name}.{k}": v for k, v in values.items() if isinstance(v, np.ndarray)})
        return {key: value for key, value in values.items() if isinstance(value, int | float)}

    basis = sums.full.basis
    for name, posterior in {"named": sums.named, "full": sums.full}.items():
        put(name, posterior)
        put(name, posterior.covariance)
    if basis.remainder:
        put("remainder", basis.remainder)
    facts = put("sums", sums) | {
        "columns": [put(f"column{place}", each) for place, each in enumerate(basis.columns)],
        "arcs": [put(f"arc{place}", each) for place, each in enumerate(basis.arcs)],
        "named_arcs": len(sums.named.basis.arcs),
    }
    return Stored(facts, arrays)


class PartReader:
    """It takes the parts of a stored network, and raises `ValueError` on any that do not fit."""

    def __init__(self, stored: Stored, features: tuple[Variable, ...], classes: int) -> None:
        self._facts, self._arrays = stored.facts, stored.arrays
        self._features, self._classes = features, classes

    def sums(self) -> Sums:
        facts = self._facts
        columns = tuple(self._column(f"column{k}", each) for k, each in enumerate(facts["columns"]))
        arcs = tuple(self._arc(f"arc{k}", each, columns) for k, each in enumerate(facts["arcs"]))
        _require(len({column.feature for column in columns}) == len(columns), "the columns")
        _require(facts["named_arcs"] in range(len(arcs) + 1) and facts["cases"] > 0, "the sizes")
        remainder = None
        if "remainder.sources" in self._arrays:
            sources = self._indices("remainder.sources", Basis(columns).width)
            scales = self.numbers("remainder.scales", len(sources)).astype(np.float32)
            centres = self.numbers("remainder.centres", len(sources), -1).astype(np.float32)
            _require(0 < centres.shape[1] < len(self._arrays["full.axes"]), "the centres")
            remainder = Remainder(sources, scales, centres)
        named = self._posterior("named", Basis(columns, arcs[: facts["named_arcs"]]))
        full = self._posterior("full", Basis(columns, arcs, remainder))
        return Sums(named, full, bool(facts["is_given"]), float(facts["cases"]))

    def numbers(
        self, name: str, *shape: int, least: float = -_LARGEST, most: float = _LARGEST
    ) -> Array:
        """Take an array of this shape, in which −1 stands for any length."""
        array = self._arrays[name]
        fits = array.ndim == len(shape) and all(
            n in (-1, m) for n, m in zip(shape, array.shape, strict=True)
        )
        _require(
            fits and bool(((array >= np.float64(least)) & (array <= np.float64(most))).all()), name
        )
        return array if array.dtype == np.float32 else array.astype(np.float64)

    def _indices(self, name: str, count: int) -> Ints:
        indices = self.numbers(name, -1, least=0, most=count - 1).astype(np.intp)
        _require(len(np.unique(indices)) == len(indices), name)
        return indices

    def _rising(self, name: str) -> Array:
        most = np.finfo(np.float64).max
        values = self.numbers(name, -1, least=-most, most=most).astype(np.float64)
        _require(bool((values[:-1] <= values[1:]).all()), name)
        return values

    def _column(self, name: str, facts: Mapping[str, Any]) -> Feature:
        _require(
            facts["feature"] in range(len(self._features)) and 0 <= facts["gap_share"] <= 1, name
        )
        feature, means = int(facts["feature"]), self.numbers(f"{name}.means", -1).astype(np.float32)
        own, variable = (feature, float(facts["gap_share"]), means), self._features[feature]
        _require(len(means) > 0 or facts["gap_share"] > 0, name)
        pairs = self._arrays.get(f"{name}.pairs")  # Only training reads them.
        if "centre" in facts:
            centre, scale = float(facts["centre"]), float(facts["scale"])
            knots = self._rising(f"{name}.knots")
            places = self.numbers(f"{name}.places", len(knots), least=0, most=1)
            in_range = abs(centre) <= 4 * FARTHEST and 0 < scale <= 4 * FARTHEST
            sized = len(knots) > 0 and len(means) <= DETAILED_WIDTH
            _require(variable.kind == "numeric" and in_range and sized, name)
            sizes = int(facts["plain"]), len(means), variable.period
            number = *own, centre, scale, knots, places, *sizes
            return Number(*number) if pairs is None else RisingNumber(*number, pairs=pairs)
        cuts = self._rising(f"{name}.cuts") if variable.kind == "numeric" else None
        count = len(variable.levels) if cuts is None else len(cuts) + 1
        common, rare = (self._indices(f"{name}.{part}", count) for part in ("common", "rare"))
        most = COMMON_LEVELS if pairs is None else MOST_RULES + 1
        _require(len(means) <= len(common) <= most and facts["count"] == count, name)
        levels = *own, count, common, rare, cuts
        return Levels(*levels) if pairs is None else RisingLevels(*levels, pairs=pairs)

    def _arc(self, name: str, facts: Mapping[str, Any], columns: tuple[Feature, ...]) -> Product:
        first, second = int(facts["first"]), int(facts["second"])
        _require(0 <= first < second < len(columns), name)
        means = self.numbers(f"{name}.means", columns[first].leading, columns[second].leading)
        _require(means.size > 0, name)
        return Product(first, second, means.astype(np.float32))

    def _posterior(self, name: str, basis: Basis) -> Fit:
        width, size = basis.width, len(basis.blocks)
        covariance = Covariance(
            self.numbers(f"{name}.axes", width, width).astype(np.float32),
            self.numbers(f"{name}.rare", size - width, least=0),
            self.numbers(f"{name}.spectrum", size, least=0, most=1e30),
            self.numbers(f"{name}.shares", self._classes, least=0),
        )
        coefficients = self.numbers(f"{name}.coefficients", self._classes, size).astype(np.float64)
        return Fit(basis, coefficients, self.numbers(f"{name}.priors", size, least=0), covariance)


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(f"a part of the network does not fit: {part}")
