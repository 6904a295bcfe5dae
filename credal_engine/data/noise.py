"""Noise for training rows, to see how well a model withstands bad data."""

from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Array, Bools, Ints
from credal_engine.data.rows import Rows


def noisy(
    data: Rows, feature_share: float, label_share: float, random: np.random.Generator
) -> Rows:
    rows = noisy_rows(data, feature_share, random)
    labels = tuple(
        noisy_codes(each, len(target.levels), label_share, random)
        for each, target in zip(data.all_labels, data.targets, strict=True)
    )
    return replace(rows, all_labels=labels)


def _pick(observed: Bools, share: float, random: np.random.Generator) -> Ints:
    candidates = np.flatnonzero(observed)
    return random.choice(candidates, round(share * len(candidates)), replace=False)


def noisy_codes(codes: Ints, levels: int, share: float, random: np.random.Generator) -> Ints:
    """A share of the codes each become another level, chosen evenly."""
    if share == 0 or levels < 2:
        return codes
    picked = _pick(codes >= 0, share, random)
    changed = codes.copy()
    changed[picked] = (codes[picked] + random.integers(1, levels, len(picked))) % levels
    return changed


def noisy_rows(rows: Rows, share: float, random: np.random.Generator) -> Rows:
    """In each column, a share of the values change: numbers to a draw from their own range."""
    if share == 0:
        return rows
    columns: list[Array] = []
    for variable, values in zip(rows.variables, rows.values, strict=True):
        if variable.kind == "categorical":
            columns.append(noisy_codes(values, len(variable.levels), share, random))
            continue
        changed = values.copy()
        if len(picked := _pick(~np.isnan(values), share, random)):
            changed[picked] = random.uniform(np.nanmin(values), np.nanmax(values), len(picked))
        columns.append(changed)
    return replace(rows, values=tuple(columns))
