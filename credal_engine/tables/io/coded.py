"""One column of cells as typed, held compactly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from credal_engine.core.arrays import Array, Bools, Ints
from credal_engine.tables.io import digits

_SLICE = 50_000


def compact(codes: Ints, count: int) -> Ints:
    """Codes from -1 to `count` in the smallest type that holds them."""
    return codes.astype(np.min_scalar_type(-count - 1), copy=False)


@dataclass(frozen=True, eq=False)
class Coded:
    """The cells are `texts[codes]`, unless the column is packed: see `digits` for `integers`."""

    codes: Ints
    texts: Array
    integers: Array | None = None

    @classmethod
    def of(cls, cells: Array) -> Coded:
        codes, texts = pd.factorize(cells)
        return cls(compact(codes, len(texts)), texts)

    @classmethod
    def of_bytes(cls, cells: Array) -> Coded | None:
        """A packed column, or None if a cell is too long."""
        if (parts := digits.split(cells)) is None:
            return None
        codes, layouts, integers = parts
        return cls(compact(codes, len(layouts)), layouts, integers)

    @classmethod
    def joined(cls, parts: Sequence[Coded]) -> Coded:
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(np.concatenate([part.texts for part in parts]))
        renumberings = np.split(merged.codes, np.cumsum([len(part.texts) for part in parts[:-1]]))
        codes = [new[part.codes] for new, part in zip(renumberings, parts, strict=True)]
        if all(part.integers is None for part in parts):
            return cls(np.concatenate(codes), merged.texts)
        integers = [
            np.zeros(len(part.codes), np.uint64) if part.integers is None else part.integers
            for part in parts
        ]
        return cls(np.concatenate(codes), merged.texts, np.concatenate(integers))

    def take(self, rows: Bools | Ints | slice) -> Coded:
        """Some rows, without the texts that only the others use."""
        kept, used = pd.factorize(self.codes[rows])
        integers = None if self.integers is None else self.integers[rows].copy()
        return Coded(compact(kept, len(used)), self.texts[used], integers)

    def cell(self, row: int) -> str:
        text: str = self.texts[self.codes[row]]
        return text if self.integers is None else digits.spell_one(text, int(self.integers[row]))

    def cells(self) -> Array:
        cells: Array = self.texts[self.codes]
        if self.integers is not None:
            packed = np.flatnonzero(self.integers)
            for start in range(0, len(packed), _SLICE):
                rows = packed[start : start + _SLICE]
                codes, used = pd.factorize(self.codes[rows])
                layouts = digits.byte_grid([text.encode() for text in self.texts[used]])
                grid = digits.spell(codes, layouts, self.integers[rows])
                spelled = grid.view(f"S{grid.shape[1]}").ravel().tolist()
                cells[rows] = np.array([*map(bytes.decode, spelled)], dtype=object)
        return cells

    def packed(self) -> Coded:
        """The same cells, packed if they can be."""
        if self.integers is not None or "\0" in "".join(self.texts):
            return self
        distinct = np.array([text.encode() for text in self.texts], f"S{digits.CELL_BYTES}")
        return Coded.of_bytes(distinct[self.codes]) or self

    def unpacked(self) -> Coded:
        return self if self.integers is None else Coded.of(self.cells())

    def worth_packing(self) -> bool:
        """Whether the cells are mostly plain numbers, and many of them differ."""
        if self.integers is not None:
            return 2 * len(self.texts) < len(self.codes)
        some = self.texts[:: len(self.texts) // 20 + 1]
        many = len(self.texts) > min(max(len(self.codes) // 2, 50), 2_000)
        return many and sum(map(digits.is_plain, some)) >= 0.8 * len(some)
