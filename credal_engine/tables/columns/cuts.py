"""Cutting numbers into ranges. A value equal to a cut belongs to the range below it."""

import math
from itertools import pairwise

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.tables.rows import CutRule


def cut_points(values: Floats, labels: Ints, rule: CutRule) -> Floats:
    """Ascending cuts. Gaps are left out, and MDL leaves out unlabelled rows too."""
    if rule.method == "typed":
        return np.unique(np.array(rule.points, dtype=float))
    usable = np.isfinite(values)
    if rule.method == "mdl":
        usable &= labels != MISSING
    values = values[usable]
    if len(values) == 0 or values.min() == values.max():
        return np.empty(0)
    if rule.method == "width":
        share = np.arange(1, rule.bins) / rule.bins
        return np.unique(values.min() * (1 - share) + values.max() * share)
    order = np.argsort(values)
    values = values[order]
    if rule.method == "mdl":
        starts = np.sort(_mdl_starts(values, labels[usable][order].astype(np.int32)))
    else:
        starts = _equal_frequency_starts(values, rule.bins)
    below, above = values[starts - 1], values[starts]
    # The midpoint of neighbouring floats can round up to the higher one.
    return np.minimum(below / 2 + above / 2, np.nextafter(above, -np.inf))


def apply_cuts(values: Floats, cuts: Floats) -> Ints:
    return np.where(np.isnan(values), MISSING, np.searchsorted(cuts, values)).astype(np.int32)


def range_names(cuts: Floats) -> tuple[str, ...]:
    if len(cuts) == 0:
        return ("any",)
    digits = next((n for n in range(6, 17) if len({f"{c:.{n}g}" for c in cuts}) == len(cuts)), 17)
    texts = [f"{cut:.{digits}g}" for cut in cuts]
    return (f"≤ {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"> {texts[-1]}")


def _equal_frequency_starts(values: Floats, bins: int) -> Ints:
    """Where each range after the first starts: at the change of value nearest to its share."""
    changes = np.flatnonzero(np.diff(values)) + 1
    wanted = np.arange(1, bins) * len(values) / bins
    return np.unique([changes[np.abs(changes - position).argmin()] for position in wanted])


@kernel
def _entropy(counts: Ints, x_log_x: Floats) -> float:
    entropy: float = (x_log_x[counts.sum()] - x_log_x[counts].sum()) / counts.sum()
    return entropy


@kernel
def _tally(labels: Ints, classes: int) -> Ints:
    counts = np.zeros(classes, np.int64)
    for label in labels:
        counts[label] += 1
    return counts


@kernel
def _best_split(values: Floats, labels: Ints, right: Ints, x_log_x: Floats) -> int:
    """The first position of least weighted entropy, or 0. Uses up `right`."""
    left = np.zeros_like(right)
    size = len(values)
    class_terms = x_log_x[right].sum()
    best, least = 0, np.inf
    for position in range(1, size):
        c = labels[position - 1]
        class_terms += x_log_x[left[c] + 1] - x_log_x[left[c]]
        class_terms += x_log_x[right[c] - 1] - x_log_x[right[c]]
        left[c] += 1
        right[c] -= 1
        if values[position - 1] < values[position]:
            spread = x_log_x[position] + x_log_x[size - position] - class_terms
            if spread < least - 1e-10 * size:
                best, least = position, spread
    return best


@kernel
def _mdl_starts(values: Floats, labels: Ints) -> Ints:
    """Fayyad and Irani's rule on sorted values, in nats."""
    classes = int(labels.max()) + 1
    x_log_x = np.zeros(len(values) + 1)
    for count in range(2, len(x_log_x)):
        x_log_x[count] = count * math.log(count)
    starts = []
    pending = [(0, len(values))]
    while pending:
        start, end = pending.pop()
        whole = _tally(labels[start:end], classes)
        size, split = (
            end - start,
            _best_split(values[start:end], labels[start:end], whole.copy(), x_log_x),
        )
        if split == 0:
            continue
        left = _tally(labels[start : start + split], classes)
        present = np.count_nonzero(whole)
        gain = _entropy(whole, x_log_x)
        # log(3^k − 2), written so that it does not overflow with hundreds of classes.
        price = math.log(size - 1) + present * math.log(3) + math.log1p(-2 * 3.0**-present)
        price -= present * gain
        for side in (left, whole - left):
            gain -= side.sum() / size * _entropy(side, x_log_x)
            price += np.count_nonzero(side) * _entropy(side, x_log_x)
        if gain > max(price / size, 1e-12):
            starts.append(start + split)
            pending.append((start, start + split))
            pending.append((start + split, end))
    return np.array(starts, dtype=np.int64)
