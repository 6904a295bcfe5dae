"""The seven split criteria.

Each impurity is a function of a node's size and of a sum with one term for each class, so a scan
along a number updates one term for each row. Counts may leave out classes that have no rows.
"""

import math
from typing import NamedTuple

from credal_engine.core.arrays import Floats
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
