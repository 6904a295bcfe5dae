"""Growing a tree from the root down, and cutting it back by C4.5's error-based pruning."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Bools, Floats, Ints
from credal_engine.core.job import Job, watched
from credal_engine.core.kernels import kernel
from credal_engine.data.rows import Rows
from credal_engine.models.families.tree.family import GrowingOptions
from credal_engine.models.families.tree.nodes import (
    LEAF,
    Nodes,
    branch_of,
    level_counts,
    value_matrix,
)
from credal_engine.models.families.tree.splits import (
    PLACED,
    STOP,
    TIE,
    Criterion,
    TreeRows,
    best_question,
    criterion_named,
    level_split,
    number_split,
    total,
)

_CONFIDENCE = 0.25
_LEAST_SAVING = 0.1
"""The errors that a question must save in order to stay."""


class Branching(NamedTuple):
    """`by_name` lists the features in the order that breaks ties."""

    values: Floats
    labels: Ints
    levels: Ints
    by_name: Ints
    criterion: Criterion
    max_depth: int
    min_leaf: float


class Members(NamedTuple):
    """A node's rows. Each number has a line of `orders` that sorts them, with the gaps last."""

    rows: Ints
    weights: Floats
    orders: Ints


def grow(data: Rows, options: GrowingOptions, job: Job) -> Nodes:
    task = _task(data, options)
    size, numbers = len(task.labels), task.by_name[task.levels[task.by_name] < 0]
    weights, cases = data.row_weights, data.cases
    root = Members(np.arange(size), weights, np.empty((len(numbers), size), dtype=np.int32))
    for line, feature in enumerate(numbers):
        job.check()
        root.orders[line] = np.argsort(task.values[feature], kind="stable")
    signals = np.zeros(2)
    growth = partial(_grow, task, root, signals)
    try:
        return Nodes(*watched(growth, job, lambda: min(signals[PLACED] / cases, 1)))
    finally:
        signals[STOP] = 1


def _task(data: Rows, options: GrowingOptions) -> Branching:
    rows, classes = data, len(data.target.levels)
    names = [variable.name for variable in rows.variables]
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__), dtype=np.int64)
    return Branching(
        value_matrix(rows, slice(None), len(rows), by_name),
        data.labels.astype(np.int32),
        level_counts(rows.variables),
        by_name,
        criterion_named(options.split, classes, options.split_s, options.split_prior),
        options.max_depth,
        float(options.min_leaf),
    )


@kernel
def _sample(task: Branching, members: Members, places: Ints) -> tuple[TreeRows, Ints]:
    """With the classes that occur. `places` is -1 for every class, before and after."""
    rows, weights = members.rows, members.weights
    labels, most = np.empty(len(rows), dtype=np.int64), min(len(rows), len(places))
    classes, counts, found = np.empty(most, dtype=np.int64), np.zeros(most), 0
    for i in range(len(rows)):
        label = task.labels[rows[i]]
        if places[label] < 0:
            places[label], classes[found] = found, label
            found += 1
        labels[i] = places[label]
        counts[labels[i]] += weights[i]
    for c in range(found):
        places[classes[c]] = -1
    return TreeRows(rows, weights, labels, counts[:found]), classes[:found]


@kernel
def _question(
    task: Branching, sample: TreeRows, orders: Ints, signals: Floats
) -> tuple[int, float]:
    """The feature and threshold to ask about."""
    count, line = len(task.by_name), 0
    gains, divisors, thresholds = np.empty(count), np.empty(count), np.empty(count)
    for place in range(count):
        if signals[STOP]:
            return LEAF, math.nan
        column, levels = task.values[task.by_name[place]], task.levels[task.by_name[place]]
        if levels >= 0:
            found = level_split(column, levels, sample, task.criterion, task.min_leaf)
        else:
            known = len(sample.rows)
            while known and math.isnan(column[sample.rows[orders[line, known - 1]]]):
                known -= 1
            found = number_split(
                column, orders[line, :known], sample, task.criterion, task.min_leaf, signals
            )
            line += 1
        gains[place], divisors[place], thresholds[place] = found
    best = best_question(gains, divisors)
    return (LEAF, math.nan) if best < 0 else (task.by_name[best], thresholds[best])


@kernel
def _answers(
    task: Branching, members: Members, feature: int, threshold: float
) -> tuple[Ints, Floats]:
    """Each row's branch, and each branch's weight of rows with a value."""
    answers = np.empty(len(members.rows), dtype=np.int64)
    sizes = np.zeros(max(task.levels[feature], 2))
    for i in range(len(answers)):
        answers[i] = branch_of(task.values[feature, members.rows[i]], threshold)
        if answers[i] != MISSING:
            sizes[answers[i]] += members.weights[i]
    return answers, sizes


@kernel
def _follow(members: Members, answers: Ints, branch: int, share: float) -> Members:
    """The rows that give this answer, and a share of each row that gives none."""
    places, count = np.empty(len(answers), dtype=np.int32), 0
    for i in range(len(answers)):
        follows = answers[i] == branch or answers[i] == MISSING
        places[i] = count if follows else -1
        count += follows
    rows, weights = np.empty(count, dtype=np.int64), np.empty(count)
    for i in range(len(answers)):
        if places[i] >= 0:
            rows[places[i]] = members.rows[i]
            weights[places[i]] = members.weights[i] * (share if answers[i] == MISSING else 1.0)
    orders = np.empty((len(members.orders), count), dtype=np.int32)
    for line in range(len(orders)):
        filled = 0
        for i in members.orders[line]:
            if places[i] >= 0:
                orders[line, filled] = places[i]
                filled += 1
    return Members(rows, weights, orders)


@kernel
def _grow(
    task: Branching, root: Members, signals: Floats
) -> tuple[Ints, Ints, Ints, Floats, Ints, Ints, Floats]:
    """Depth first. A child's rows are gathered only on its turn, since gaps go to every child."""
    # Slicing a list to nothing tells the compiler the type of its items.
    parents, branches, features, thresholds = [0][:0], [0][:0], [0][:0], [0.0][:0]
    starts, count_classes, count_values = [0], [0][:0], [0.0][:0]
    places = np.full(task.criterion.classes, -1)
    waiting = [(-1, 0, 0, 1.0, root, np.full(len(root.rows), 0))]
    while waiting and not signals[STOP]:
        parent, depth, branch, share, above, answers = waiting.pop()
        members = _follow(above, answers, branch, share)
        sample, classes = _sample(task, members, places)
        size, feature, threshold = total(sample.counts), LEAF, math.nan
        if len(classes) > 1 and depth < task.max_depth and size >= 2 * task.min_leaf - TIE:
            feature, threshold = _question(task, sample, members.orders, signals)
        if feature == LEAF:
            signals[PLACED] += size
        else:
            answers, sizes = _answers(task, members, feature, threshold)
            known = total(sizes)
            for answer in range(len(sizes) - 1, -1, -1):
                if sizes[answer] > 0:
                    share = sizes[answer] / known
                    waiting.append((len(parents), depth + 1, answer, share, members, answers))
        parents.append(parent)
        branches.append(branch)
        features.append(feature)
        thresholds.append(threshold)
        for c in range(len(classes)):
            count_classes.append(classes[c])
            count_values.append(sample.counts[c])
        starts.append(len(count_values))
    return (
        np.array(parents),
        np.array(branches),
        np.array(features),
        np.array(thresholds),
        np.array(starts),
        np.array(count_classes),
        np.array(count_values),
    )


def pessimistic_errors(size: Floats, right: Floats) -> Floats:
    """The size times the upper confidence limit of a binomial error rate."""
    # Most nodes are small and alike, and the quantile is slow.
    pairs, places = np.unique(size + 1j * right, return_inverse=True)
    rates = scipy.special.betaincinv(pairs.real - pairs.imag + 1, pairs.imag, 1 - _CONFIDENCE)
    errors: Floats = size * rates[places]
    return errors


def prune(nodes: Nodes) -> Nodes:
    right = np.maximum.reduceat(nodes.count_value, nodes.count_start[:-1])
    asks, kept = nodes.feature != LEAF, np.ones(len(nodes), dtype=bool)
    _mark(nodes.parent, pessimistic_errors(nodes.size, right), asks, kept)
    return nodes.cut_back(kept, asks)


@kernel
def _mark(parent: Ints, as_leaf: Floats, asks: Bools, kept: Bools) -> None:
    below = np.zeros(len(parent))
    for node in range(len(parent) - 1, -1, -1):
        asks[node] = asks[node] and below[node] + _LEAST_SAVING < as_leaf[node]
        if node:
            below[parent[node]] += below[node] if asks[node] else as_leaf[node]
    for node in range(1, len(parent)):
        kept[node] = kept[parent[node]] and asks[parent[node]]
