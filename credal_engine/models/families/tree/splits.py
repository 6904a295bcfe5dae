"""Finding the best question for the rows of one node, by one of seven criteria.

Each impurity is a function of a node's size and of a sum with one term for each class, so a scan
along a number updates one term for each row. Counts may leave out classes that have no rows.
"""

import math
from typing import NamedTuple

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.kernels import kernel

SHANNON, GINI, EXPECTED, UPPER = range(4)
"""The impurities: entropy, Gini, posterior expected entropy and the IDM's largest entropy."""

# The impurity; whether the feature's own IDM set gives the weights; whether it is a ratio.
_CRITERIA = {
    "entropy": (SHANNON, False, False),
    "gain-ratio": (SHANNON, False, True),
    "gini": (GINI, False, False),
    "dirichlet": (EXPECTED, False, False),
    "iig": (UPPER, False, False),
    "ciig": (UPPER, True, False),
    "credal-c45": (UPPER, True, True),
}
TIE = 1e-10
"""Smaller differences of gain or of weight are rounding."""
STOP, PLACED = range(2)
"""The cells through which a running kernel is stopped, and tells the rows now in leaves."""


class Criterion(NamedTuple):
    impurity: int
    is_ratio: bool
    s: float
    unseen_weight: float
    """What the most impure child weighs beyond its own rows."""
    prior: float
    classes: int


def criterion_named(name: str, classes: int, s: float, prior: float) -> Criterion:
    kind, imprecise_weights, is_ratio = _CRITERIA[name]
    return Criterion(kind, is_ratio, float(s), float(s * imprecise_weights), float(prior), classes)


@kernel
def _digamma(x: float) -> float:
    shift = 0.0
    while x < 12:
        shift -= 1 / x
        x += 1
    f = 1 / (x * x)
    series = f * (1 / 12 - f * (1 / 120 - f * (1 / 252 - f * (1 / 240 - f / 132))))
    return shift + math.log(x) - 0.5 / x - series


@kernel
def _n_log_n(n: float) -> float:
    return n * math.log2(n) if n > 0 and n != 1 else 0.0


@kernel
def term(count: float, criterion: Criterion) -> float:
    if criterion.impurity == GINI:
        return count * count
    if criterion.impurity == EXPECTED:
        return (count + criterion.prior) * _digamma(count + criterion.prior + 1)
    return _n_log_n(count)


@kernel
def term_sum(counts: Floats, criterion: Criterion) -> float:
    terms = (criterion.classes - len(counts)) * term(0.0, criterion)
    for c in range(len(counts)):
        terms += term(counts[c], criterion)
    return terms


@kernel
def _water_level(counts: Floats, absent: int, s: float) -> float:
    """The height to which the mass s lifts the smallest counts: Newton's method from above."""
    level = s / absent if absent else math.inf
    for c in range(len(counts)):
        level = min(level, counts[c] + s)
    while True:
        under, mass = absent, s
        for c in range(len(counts)):
            if counts[c] <= level:
                under += 1
                mass += counts[c]
        if mass / under >= level:
            return level
        level = mass / under


@kernel
def impurity_from(counts: Floats, size: float, terms: float, criterion: Criterion) -> float:
    """Entropies are in bits, but the expected one is in nats."""
    if criterion.impurity == GINI:
        return 1 - terms / (size * size)
    if criterion.impurity == EXPECTED:
        size += criterion.classes * criterion.prior
        return _digamma(size + 1) - terms / size
    if criterion.impurity == UPPER:
        under = criterion.classes - len(counts)
        level = _water_level(counts, under, criterion.s)
        for c in range(len(counts)):
            if counts[c] < level:
                under += 1
                terms -= _n_log_n(counts[c])
        terms += under * _n_log_n(level)
        size += criterion.s
    return math.log2(size) - terms / size


@kernel
def total(counts: Floats) -> float:
    size = 0.0
    for c in range(len(counts)):
        size += counts[c]
    return size


@kernel
def impurity(counts: Floats, criterion: Criterion) -> float:
    return impurity_from(counts, total(counts), term_sum(counts, criterion), criterion)


@kernel
def remainder(weighted: float, worst: float, size: float, criterion: Criterion) -> float:
    """The children's mean impurity, from the sum of size × impurity and the largest impurity."""
    return (weighted + criterion.unseen_weight * worst) / (size + criterion.unseen_weight)


@kernel
def split_information(sizes: Floats, criterion: Criterion) -> float:
    """The divisor of a ratio: the impurity of the question's own answers."""
    return impurity(sizes, Criterion(criterion.impurity, False, criterion.s, 0.0, 0.0, len(sizes)))


class TreeRows(NamedTuple):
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
    column: Floats, levels: int, sample: TreeRows, criterion: Criterion, min_leaf: float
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
    order: Ints, sample: TreeRows, wanted: Floats, criterion: Criterion, signals: Floats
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
    sample: TreeRows,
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
