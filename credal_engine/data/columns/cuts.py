"""Cutting numbers into ranges. A value equal to a cut belongs to the range below it."""

import math
from itertools import pairwise

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats, Ints, amounts
from credal_engine.core.kernels import inline_kernel, kernel
from credal_engine.data.columns.moments import calendar_text
from credal_engine.data.rows import Calendar, CutRule


def cut_points(
    values: Floats, labels: Ints, rule: CutRule, weights: Floats | None = None
) -> Floats:
    """Ascending cuts. Gaps are left out, and MDL leaves out unlabelled rows too."""
    if rule.method == "typed":
        return np.unique(np.array(rule.points, dtype=float))
    usable = np.isfinite(values)
    if rule.method == "mdl":
        usable &= labels != MISSING
    if weights is not None:
        usable &= weights > 0
    values = values[usable]
    if len(values) == 0 or values.min() == values.max():
        return np.empty(0)
    if rule.method == "width":
        share = np.arange(1, rule.bins) / rule.bins
        return np.unique(values.min() * (1 - share) + values.max() * share)
    order = np.argsort(values)
    values, weights = values[order], None if weights is None else weights[usable][order]
    if rule.method == "mdl":
        classes = labels[usable][order].astype(np.int32)
        starts = np.sort(_mdl_starts(values, classes, amounts(weights)))
    else:
        starts = _equal_frequency_starts(values, rule.bins, weights)
    below, above = values[starts - 1], values[starts]
    # The midpoint of neighbouring floats can round up to the higher one.
    return np.minimum(below / 2 + above / 2, np.nextafter(above, -np.inf))


def apply_cuts(values: Floats, cuts: Floats) -> Ints:
    return np.where(np.isnan(values), MISSING, np.searchsorted(cuts, values)).astype(np.int32)


def range_names(cuts: Floats, calendar: Calendar = "") -> tuple[str, ...]:
    if len(cuts) == 0:
        return ("any",)
    digits = next((n for n in range(6, 17) if len({f"{c:.{n}g}" for c in cuts}) == len(cuts)), 17)
    texts = [calendar_text(cut, calendar) if calendar else f"{cut:.{digits}g}" for cut in cuts]
    return (f"≤ {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"> {texts[-1]}")


def _equal_frequency_starts(values: Floats, bins: int, weights: Floats | None) -> Ints:
    """Where each range after the first starts: at the change of value nearest to its share."""
    changes = np.flatnonzero(np.diff(values)) + 1
    before = changes if weights is None else weights.cumsum()[changes - 1]
    wanted = np.arange(1, bins) * (len(values) if weights is None else weights.sum()) / bins
    return np.unique([changes[np.abs(before - position).argmin()] for position in wanted])


@inline_kernel
def _x_log_x(count: float | int, table: Floats) -> float:
    """Counts of rows are looked up, and sums of weights worked out. The compiler picks by type."""
    if isinstance(count, float):
        return count * math.log(count) if count > 0 else 0.0
    return float(table[count])


@kernel
def _class_terms(counts: Array, table: Floats) -> float:
    terms = 0.0
    for count in counts:
        terms += _x_log_x(count, table)
    return terms


@kernel
def _entropy(counts: Array, table: Floats) -> float:
    entropy: float = (_x_log_x(counts.sum(), table) - _class_terms(counts, table)) / counts.sum()
    return entropy


@kernel
def _tally(labels: Ints, weights: Array, classes: int) -> Array:
    counts = np.zeros(classes, weights.dtype)
    for row in range(len(labels)):
        counts[labels[row]] += weights[row] if len(weights) else 1
    return counts


@kernel
def _best_split(values: Floats, labels: Ints, weights: Array, right: Array, table: Floats) -> int:
    """The first position of least weighted entropy, or 0. Uses up `right`."""
    left = np.zeros_like(right)
    size, passed = right.sum(), 0
    class_terms = _class_terms(right, table)
    best, least = 0, np.inf
    for position in range(1, len(values)):
        c, amount = labels[position - 1], weights[position - 1] if len(weights) else 1
        class_terms += _x_log_x(left[c] + amount, table) - _x_log_x(left[c], table)
        class_terms += _x_log_x(right[c] - amount, table) - _x_log_x(right[c], table)
        left[c] += amount
        right[c] -= amount
        passed += amount
        if values[position - 1] < values[position]:
            spread = _x_log_x(passed, table) + _x_log_x(size - passed, table) - class_terms
            if spread < least - 1e-10 * size:
                best, least = position, spread
    return best


@kernel
def _mdl_starts(values: Floats, labels: Ints, weights: Array) -> Ints:
    """Fayyad and Irani's rule on sorted values, in nats. `weights` is as `amounts` gives it."""
    classes = int(labels.max()) + 1
    table = np.zeros(0 if len(weights) else len(values) + 1)
    for count in range(2, len(table)):
        table[count] = count * math.log(count)
    starts = []
    pending = [(0, len(values))]
    while pending:
        start, end = pending.pop()
        own_labels, own_weights = labels[start:end], weights[start:end]
        whole = _tally(own_labels, own_weights, classes)
        split = _best_split(values[start:end], own_labels, own_weights, whole.copy(), table)
        if split == 0:
            continue
        left = _tally(own_labels[:split], own_weights[:split], classes)
        # A difference of fractions would leave traces of classes that are absent.
        right = (
            _tally(own_labels[split:], own_weights[split:], classes)
            if len(weights)
            else whole - left
        )
        size, present = whole.sum(), np.count_nonzero(whole)
        gain = _entropy(whole, table)
        # log(3^k − 2), written so that it does not overflow with hundreds of classes.
        price = math.log(max(size - 1, 1)) + present * math.log(3) + math.log1p(-2 * 3.0**-present)
        price -= present * gain
        for side in (left, right):
            gain -= side.sum() / size * _entropy(side, table)
            price += np.count_nonzero(side) * _entropy(side, table)
        if gain > max(price / size, 1e-12):
            starts.append(start + split)
            pending.append((start, start + split))
            pending.append((start + split, end))
    return np.array(starts, dtype=np.int64)
