"""Counting a column's values by class. This runs on a worker."""

import math
from itertools import pairwise

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.data.columns.cuts import cut_points
from credal_engine.data.columns.moments import moment_text
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import CutRule, Variable
from credal_engine.data.words import typical_words
from credal_gui.plots.bar_chart import Distribution
from credal_gui.widgets.theme import Ink, class_color

MOST_BARS = 10
MOST_CLASSES = 8
_MOST_BINS = 40


def distribution_of(dataset: Dataset, name: str, rule: CutRule | None) -> Distribution | None:
    """Count a column's values by class, or give None if it has none. No rule means no cuts."""
    column, values = dataset.column(name), dataset.values(name)
    filled = ~np.isnan(values) if column.variable.kind == "numeric" else values != MISSING
    if not filled.any():
        return None
    target = next((each for each in dataset.targets if not dataset.target_problem(each)), None)
    labels = dataset.labels(target) if target else np.full(len(values), MISSING)
    values, labels = values[filled], labels[filled]
    groups, members = _groups(labels, dataset.classes(target) if target else ())
    edges, cuts = None, np.empty(0)
    if column.variable.is_worded:
        return _words(column.variable, values, groups, members)
    if column.kind == "date":
        edges, bars = _periods(values)
        places = np.searchsorted(edges[1:-1], values, "right")
    elif column.kind == "numeric":
        edges = _edges(values)
        places = np.searchsorted(edges[1:-1], values)
        bars = tuple(f"{low:.6g} to {high:.6g}" for low, high in pairwise(edges))
        if rule and column.role == "feature":
            weights = None if dataset.weights is None else dataset.weights[filled]
            cuts = cut_points(values, labels, rule, weights)
    else:
        size = len(column.levels)
        kept = _by_frequency(values, size)[: MOST_BARS - 1] if size > MOST_BARS else [*range(size)]
        places = _places(values, size, kept)
        bars = tuple(column.levels[level] for level in kept)
        if rest := size - len(kept):
            bars += (f"{rest:,} others",)
    counts = np.bincount(places * len(groups) + members, minlength=len(bars) * len(groups))
    return Distribution(
        bars,
        groups,
        counts.reshape(len(bars), -1),
        edges,
        tuple(cuts.tolist()),
        column.kind == "date",
    )


def _words(
    variable: Variable, codes: Ints, groups: tuple[tuple[str, Ink], ...], members: Ints
) -> Distribution | None:
    """Count the rows with each typical word, and put the words of one class together."""
    words, rows = typical_words(variable, codes, members, MOST_BARS)
    counts = {w: np.bincount(members[rows][own], minlength=len(groups)) for w, own in words.items()}
    sizes = np.bincount(members[rows], minlength=len(groups)).clip(1)
    bars = tuple(sorted(counts, key=lambda word: np.argmax(counts[word] / sizes)))
    return Distribution(bars, groups, np.array([counts[word] for word in bars])) if bars else None


def _periods(seconds: Floats) -> tuple[Floats, tuple[str, ...]]:
    """Choose whole hours, days, weeks, months or years. Give their edges, and their first days."""
    ends = np.array([seconds.min(), seconds.max()]).astype("datetime64[s]")
    for unit in ("h", "D", "W", "M", "Y"):
        first, last = ends.astype(f"datetime64[{unit}]")
        if (count := int((last - first).astype(int)) + 1) <= 1.5 * _MOST_BINS:
            break
    step = math.ceil(count / (1.5 * _MOST_BINS))
    starts = np.arange(first, last + step + 1, step)
    edges = starts.astype("datetime64[s]").astype(float)
    return edges, tuple(map(moment_text, edges[:-1]) if unit == "h" else map(str, starts[:-1]))


def _by_frequency(codes: Ints, size: int) -> list[int]:
    counts = np.bincount(codes[codes != MISSING], minlength=size)
    order: list[int] = np.argsort(-counts, kind="stable").tolist()
    return order


def _places(codes: Ints, size: int, kept: list[int]) -> Ints:
    """Give each code's place among those kept, or one past the last for any other or a gap."""
    places = np.full(size + 1, len(kept))
    places[kept] = np.arange(len(kept))
    return places[codes]


def _groups(labels: Ints, classes: tuple[str, ...]) -> tuple[tuple[tuple[str, Ink], ...], Ints]:
    kept = list(range(len(classes)))
    if len(classes) > MOST_CLASSES:
        # Colours repeat among many classes, and the legend must tell its entries apart.
        by_color: dict[str, int] = {}
        for position in _by_frequency(labels, len(classes)):
            by_color.setdefault(class_color(position).name(), position)
        kept = list(by_color.values())[: MOST_CLASSES - 1]
    members = _places(labels, len(classes), kept)
    groups = tuple((classes[position], position) for position in kept)
    rest = [f"{len(classes) - len(kept):,} others"] if len(kept) < len(classes) else []
    if (labels == MISSING).any():
        rest.append("no class" if classes else "rows")
    return ((*groups, (" or ".join(rest), "faint")) if rest else groups), members


def _edges(values: Floats) -> Floats:
    """Choose bins. Whole numbers get a whole width, or the bins would hold unequal shares."""
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-12 * abs(high):
        margin = max(0.5, 1e-6 * abs(high))
        return np.array([low - margin, high + margin])
    bins = int(np.clip(np.sqrt(len(values)) * 1.5, 8, _MOST_BINS))
    if high - low < 1e6 and (values == np.round(values)).all():
        width = math.ceil((high - low + 1) / bins)
        return np.arange(low - 0.5, high + width, width, dtype=float)
    return np.linspace(low, high, bins + 1)
