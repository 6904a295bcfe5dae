"""Learning how much each factor counts (after Zaidi, Cerquides, Carman and Webb 2013)."""

import math

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import vector_kernel
from credal_engine.data.rows import Rows
from credal_engine.data.splitters import checking_splits
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.graphs.coded import CodedData

MOST_WEIGHT = 2.0
LEAST_CLASS_WEIGHT = 0.001
"""Above 0, so that a row with no known value still has a likelihood to cut."""
_LIKENESS = 2.0
"""How strongly the weights are drawn to their mean."""
_DEVIATIONS = 2.0
_MOST_ROWS, _MOST_FACTORS = 10_000, 1 << 23
_DIGITS = 4


def weighted(blanket: Blanket, data: CodedData, source: Rows, job: Job = UNWATCHED) -> Blanket:
    """The same tables, with weights learned from the rows that they count: `source`, coded."""
    weights = np.r_[1.0, screened(blanket)]
    free = Blanket(blanket.tables, data.levels, weights)
    if source.groups is None and source.order is None:
        unseen = _left_out(free, data, job)
    else:
        unseen = _held_out(free, data, source, job)
    weights[weights > 0] = _fit(*unseen, job)
    return Blanket(blanket.tables, data.levels, weights.round(_DIGITS))


def checked_weights(stored: Array, tables: int) -> Floats:
    weights = stored.astype(np.float64)
    in_range = (weights == 0) | ((weights >= 10.0**-_DIGITS / 2) & (weights <= MOST_WEIGHT))
    if weights.shape != (tables,) or not in_range.all() or weights[0] == 0:
        raise ValueError("its feature weights do not fit its tables")
    return weights


def screened(blanket: Blanket) -> Bools:
    """The children that are linked to another feature, or tell more of the class than chance.

    A column of many random levels would act as one more class prior, and be given weight for it.
    """
    linked = set(blanket.prior.columns)
    linked.update(c for table in blanket.children if table.columns[1:] for c in table.columns)
    passed = [
        table.columns[-1] in linked or beats_chance(table.lookup(np.arange(int(levels))[:, None]))
        for table, levels in zip(blanket.children, blanket.levels, strict=True)
    ]
    return np.array(passed, dtype=bool)


def beats_chance(table: Array) -> bool:
    """Whether a table of counts is further from independence than its shuffles mostly are."""
    statistic, mean, variance = shuffled_chi_square(table)
    return statistic > mean + _DEVIATIONS * math.sqrt(variance) + 1e-6


def shuffled_chi_square(table: Array) -> tuple[float, float, float]:
    """Pearson's χ², and its exact mean and variance over all shuffles (Haldane 1940)."""
    table = table[table.any(axis=1)][:, table.any(axis=0)].astype(float)
    size, margins = table.sum(), (table.sum(axis=1), table.sum(axis=0))
    if size < 4:
        return 0.0, 0.0, 0.0
    statistic = size * ((table**2 / np.outer(*margins)).sum() - 1)
    free = np.array([(len(each) - 1) * (size - len(each)) / (size - 1) for each in margins])
    uneven = np.array([(size * (1 / each).sum() - len(each) ** 2) / (size - 2) for each in margins])
    variance = 2 * size / (size - 3) * (free - uneven).prod() + size**2 / (size - 1) * uneven.prod()
    mean = (table.shape[0] - 1) * (table.shape[1] - 1) * size / (size - 1)
    return statistic, mean, max(variance, 0.0)


def _left_out(blanket: Blanket, data: CodedData, job: Job) -> tuple[Floats, Floats]:
    """Sampled rows × classes × factors, and how many cases each row stands for.

    Each is a log factor less that of the row's own class, from the counts without the row.
    """
    tables = (blanket.prior, *blanket.children)
    cases = np.ones(data.codes.shape[1]) if data.weights is None else data.weights
    rows = _sample(np.flatnonzero(cases), blanket)
    known = data.codes[:, rows] != MISSING
    # A table counts only the rows that are complete on its columns.
    counted = np.array([known[list(table.columns)].all(axis=0) for table in tables]).T
    own_counts = counted * np.minimum(cases[rows], 1)[:, None]
    return _factors(blanket, data, rows, own_counts, job), cases[rows]


def _held_out(blanket: Blanket, data: CodedData, source: Rows, job: Job) -> tuple[Floats, Floats]:
    """As `_left_out`, from counts that lack the row's whole group and all that is not earlier."""
    splits = checking_splits(source, _MOST_ROWS, np.random.default_rng(0))
    sample = _sample(np.concatenate([split.test for split in splits]), blanket)
    factors = np.empty((len(sample), blanket.classes, 1 + len(blanket.children)))
    for split in splits:
        job.check()
        others, own = data.take(split.train), np.isin(sample, split.test)
        tables = [CountTable.count(others, t.columns) for t in (blanket.prior, *blanket.children)]
        nothing = np.zeros((own.sum(), len(tables)))
        factors[own] = _factors(Blanket(tables, data.levels), data, sample[own], nothing, job)
    return factors, np.ones(len(sample)) if data.weights is None else data.weights[sample]


def _sample(rows: Ints, blanket: Blanket) -> Ints:
    most = min(_MOST_ROWS, 1 + _MOST_FACTORS // (blanket.classes * (1 + len(blanket.children))))
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _factors(blanket: Blanket, data: CodedData, rows: Ints, own_counts: Floats, job: Job) -> Floats:
    """`own_counts` is rows × tables: what to take off the counts of each row's own class."""
    factors = np.empty((len(rows), blanket.classes, own_counts.shape[1]))
    for start in range(0, len(rows), blanket.chunk_rows):
        job.check()
        chunk = slice(start, start + blanket.chunk_rows)
        counts, logs = blanket.counts(data.codes, rows[chunk], "perks"), factors[chunk]
        own = np.arange(len(logs)), data.codes[-1, rows[chunk]]
        counts.n[own] -= own_counts[chunk, 0]
        counts.hit[own] -= own_counts[chunk, 1:]
        counts.total[own] -= own_counts[chunk, 1:]
        logs[:, :, 0] = counts.n
        np.divide(counts.hit, counts.total, out=logs[:, :, 1:])
        np.log(logs, out=logs)
        logs -= logs[own][:, None]
    return factors


def _fit(factors: Floats, cases: Floats, job: Job) -> Floats:
    size = factors.shape[2]
    # In units in which the loss curves about equally every way, the search takes few steps.
    spread = np.einsum("r,rm->m", cases, np.einsum("rcm,rcm->rm", factors, factors))
    units = np.sqrt(2 * _LIKENESS + 0.1 * spread / factors.shape[1])

    def objective(scaled: Floats) -> tuple[float, Floats]:
        job.check()
        weights = scaled / units
        mean = weights.mean()
        gradient = 2 * _LIKENESS * (weights - mean) + (mean - 1) / size
        penalty = _LIKENESS * ((weights - mean) ** 2).sum() + 0.5 * (mean - 1) ** 2
        return penalty + _log_loss(factors, cases, weights, gradient), gradient / units

    least = np.r_[LEAST_CLASS_WEIGHT, np.zeros(size - 1)]
    found = scipy.optimize.minimize(
        objective,
        units * min(0.8, 5 / math.sqrt(size)),
        jac=True,
        method="L-BFGS-B",
        bounds=scipy.optimize.Bounds(least * units, MOST_WEIGHT * units),
        options={"gtol": 3e-3, "ftol": 1e-12, "maxiter": 200, "maxcor": 20},
    )
    weights: Floats = found.x / units
    return weights


@vector_kernel
def _log_loss(factors: Floats, cases: Floats, weights: Floats, gradient: Floats) -> float:
    """Also adds its gradient to the one given."""
    rows, classes, size = factors.shape
    scores, loss = np.empty(classes), 0.0
    for row in range(rows):
        top = whole = 0.0
        for c in range(classes):
            score = 0.0
            for m in range(size):
                score += weights[m] * factors[row, c, m]
            scores[c], top = score, max(top, score)
        for c in range(classes):
            scores[c] = math.exp(scores[c] - top) if scores[c] > top - 30 else 0.0
            whole += scores[c]
        loss += cases[row] * (top + math.log(whole))
        for c in range(classes):
            if scores[c] > 0:
                share = cases[row] * scores[c] / whole
                for m in range(size):
                    gradient[m] += share * factors[row, c, m]
    return loss
