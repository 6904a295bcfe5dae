"""Counting a column's values by class. This runs on a worker."""

from itertools import pairwise

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.tables.cuts import cut_points
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.rows import CutRule
from credal_gui.plots.histogram import Distribution

MOST_BARS = 10
MOST_CLASSES = 8
_MOST_BINS = 40


def distribution_of(dataset: Dataset, name: str, default_rule: CutRule) -> Distribution | None:
    """None for a column with no values."""
    column, values = dataset.column(name), dataset.values(name)
    filled = ~np.isnan(values) if column.kind == "numeric" else values != MISSING
    if not filled.any():
        return None
    target = next((each for each in dataset.targets if not dataset.target_problem(each)), None)
    labels = dataset.labels(target) if target else np.full(len(values), MISSING)
    values, labels = values[filled], labels[filled]
    groups, members = _groups(labels, dataset.classes(target) if target else ())
    edges, cuts = None, np.empty(0)
    if column.kind == "numeric":
        edges = _edges(values)
        places = np.searchsorted(edges[1:-1], values)
        bars = tuple(f"{low:.6g} to {high:.6g}" for low, high in pairwise(edges))
        if column.role == "feature":
            cuts = cut_points(values, labels, column.cuts or default_rule)
    else:
        kept, places = _commonest(values, len(column.levels), MOST_BARS)
        bars = tuple(column.levels[level] for level in kept)
        if rest := len(column.levels) - len(kept):
            bars += (f"{rest:,} others",)
    counts = np.bincount(places * len(groups) + members, minlength=len(bars) * len(groups))
    return Distribution(bars, groups, counts.reshape(len(bars), -1), edges, tuple(cuts.tolist()))


def _commonest(codes: Ints, size: int, most: int) -> tuple[list[int], Ints]:
    """The codes to show, and each row's place among them: one past the last for any other."""
    kept = np.arange(size)
    if size > most:
        counts = np.bincount(codes[codes != MISSING], minlength=size)
        kept = np.argsort(-counts, kind="stable")[: most - 1]
    places = np.full(size + 1, len(kept))
    places[kept] = np.arange(len(kept))
    return kept.tolist(), places[codes]


def _groups(
    labels: Ints, classes: tuple[str, ...]
) -> tuple[tuple[tuple[str, int | None], ...], Ints]:
    kept, members = _commonest(labels, len(classes), MOST_CLASSES)
    groups = tuple((classes[position], position) for position in kept)
    rest = [f"{len(classes) - len(kept):,} others"] if len(kept) < len(classes) else []
    if (labels == MISSING).any():
        rest.append("no class" if classes else "rows")
    return ((*groups, (" or ".join(rest), None)) if rest else groups), members


def _edges(values: Floats) -> Floats:
    """Whole numbers get bins of a whole width, which would otherwise hold unequal shares."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * abs(high):
        margin = max(0.5, 1e-6 * abs(high))
        return np.array([low - margin, high + margin])
    bins = int(np.clip(np.sqrt(len(values)) * 1.5, 8, _MOST_BINS))
    if high - low < 1e6 and (values == np.round(values)).all():
        width = np.ceil((high - low + 1) / bins)
        return low - 0.5 + width * np.arange((high - low) // width + 2)
    return np.linspace(low, high, bins + 1)
