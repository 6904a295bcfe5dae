"""Finding the best question for the rows of one node."""

import math
from typing import NamedTuple

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.kernels import kernel
from credal_engine.models.families.tree.criteria import (
    Criterion,
    impurity,
    impurity_from,
    remainder,
    split_information,
    term,
    term_sum,
    total,
)

TIE = 1e-10
"""Smaller differences of gain or of weight are rounding."""
STOP, PLACED = range(2)
"""The cells through which a running kernel is stopped, and tells the rows now in leaves."""


class Sample(NamedTuple):
    """A node's rows. `labels` index `counts`, which holds only the classes that occur."""

    rows: Ints
    weights: Floats
    labels: Ints
    counts: Floats


@kernel
def _divisor(sizes: Floats, gaps: float, criterion: Criterion) -> float:
    """As in C4.5, the gaps count as one more answer."""
    if not criterion.is_ratio:
        return 1.0
    answers, used = np.empty(len(sizes) + 1), 0
    for branch in range(len(answers)):
        answers[used] = sizes[branch] if branch < len(sizes) else gaps
        used += answers[used] > 0
    return split_information(answers[:used], criterion)


@kernel
def level_split(
    column: Floats, levels: int, sample: Sample, criterion: Criterion, min_leaf: float
) -> tuple[float, float, float]:
    """The gain (-inf if the question may not be asked), its divisor, and NaN for a threshold."""
    rows, weights, labels, counts = sample
    table, sizes, gaps = np.zeros((levels + 1, len(counts))), np.zeros(levels), 0.0
    for i in range(len(rows)):
        value = column[rows[i]]
        if math.isnan(value):
            gaps += weights[i]
        else:
            table[int(value), labels[i]] += weights[i]
            sizes[int(value)] += weights[i]
    large = 0
    for level in range(levels):
        large += sizes[level] >= min_leaf - TIE
    if large < 2:
        return -math.inf, 1.0, math.nan
    known, weighted, worst = total(sizes), 0.0, 0.0
    for level in range(levels):
        if sizes[level] > 0:
            child = impurity(table[level], criterion)
            weighted, worst = weighted + sizes[level] * child, max(worst, child)
            for c in range(len(counts)):
                table[levels, c] += table[level, c]
    gain = impurity(table[levels], criterion) - remainder(weighted, worst, known, criterion)
    return gain * known / (known + gaps), _divisor(sizes, gaps, criterion), math.nan


@kernel
def _running_impurities(
    order: Ints, sample: Sample, wanted: Floats, criterion: Criterion, signals: Floats
) -> tuple[Floats, Floats]:
    """The size of each leading stretch of `order`, and its impurity where `wanted` is not 0."""
    weights, labels = sample.weights, sample.labels
    counts, rises = np.zeros(len(sample.counts)), np.zeros(len(sample.counts))
    sizes, impurities = np.zeros(len(order)), np.empty(len(order))
    size, terms, empty = 0.0, term_sum(counts, criterion), term(0.0, criterion)
    for i in range(len(order)):
        if signals[STOP]:
            break
        c, weight = labels[order[i]], weights[order[i]]
        counts[c] += weight
        rise = term(counts[c], criterion) - empty
        size, terms = size + weight, terms + rise - rises[c]
        sizes[i], rises[c] = size, rise
        if wanted[i]:
            impurities[i] = impurity_from(counts, size, terms, criterion)
    return sizes, impurities


@kernel
def number_split(
    column: Floats,
    order: Ints,
    sample: Sample,
    criterion: Criterion,
    min_leaf: float,
    signals: Floats,
) -> tuple[float, float, float]:
    """As `level_split`, at the best threshold. `order` sorts the rows that have a value."""
    rows, last = sample.rows, len(order) - 1
    if last < 1:
        return -math.inf, 1.0, math.nan
    steps, backwards, steps_back = np.ones(last + 1), np.empty_like(order), np.ones(last + 1)
    backwards[0] = order[last]
    for i in range(last):
        steps[i] = steps_back[last - 1 - i] = column[rows[order[i]]] < column[rows[order[i + 1]]]
        backwards[last - i] = order[i]
    low_sizes, lows = _running_impurities(order, sample, steps, criterion, signals)
    high_sizes, highs = _running_impurities(backwards, sample, steps_back, criterion, signals)
    known, least, cut = low_sizes[last], math.inf, -1
    for i in range(last):
        j = last - 1 - i
        if steps[i] and min(low_sizes[i], high_sizes[j]) >= min_leaf - TIE:
            weighted = low_sizes[i] * lows[i] + high_sizes[j] * highs[j]
            rest = remainder(weighted, max(lows[i], highs[j]), known, criterion)
            if rest < least - TIE:
                least, cut = rest, i
    if cut < 0:
        return -math.inf, 1.0, math.nan
    below, above = column[rows[order[cut]]], column[rows[order[cut + 1]]]
    middle = below / 2 + above / 2
    gaps = max(total(sample.counts) - known, 0.0) if len(order) < len(rows) else 0.0
    sizes = np.empty(2)
    sizes[0], sizes[1] = low_sizes[cut], known - low_sizes[cut]
    gain = (lows[last] - least) * known / (known + gaps)
    return gain, _divisor(sizes, gaps, criterion), middle if below <= middle < above else below


@kernel
def best_question(gains: Floats, divisors: Floats) -> int:
    """The first of the best, or -1. As in C4.5, a gain below the mean positive one cannot win."""
    useful, mean = 0, 0.0
    for gain in gains:
        if gain > TIE:
            useful += 1
            mean += (gain - mean) / useful
    best, score = -1, 0.0
    for feature in range(len(gains)):
        ratio = gains[feature] / divisors[feature]
        if gains[feature] > max(TIE, mean - TIE) and (best < 0 or ratio > score + TIE):
            best, score = feature, ratio
    return best
