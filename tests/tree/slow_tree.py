"""A tree written straight from the definitions, to compare the kernels with."""

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import digamma


def entropy(counts):
    shares = counts[counts > 0] / counts.sum()
    return -(shares @ np.log2(shares))


def upper_entropy(counts, s):
    level = brentq(lambda x: np.maximum(x - counts, 0).sum() - s, 0, counts.max() + 2 * s)
    return entropy(np.maximum(counts, level))


def impurity(counts, settings):
    if settings["split"] == "gini":
        return 1 - ((counts / counts.sum()) ** 2).sum()
    if settings["split"] == "dirichlet":
        a = counts + settings["split_prior"]
        return digamma(a.sum() + 1) - a @ digamma(a + 1) / a.sum()
    if settings["split"] in ("entropy", "gain-ratio"):
        return entropy(counts)
    return upper_entropy(counts, settings["split_s"])


def gain_and_divisor(table, gaps, settings):
    sizes = table.sum(axis=1)
    children = np.array([impurity(counts, settings) for counts in table])
    weights = sizes.copy()
    if settings["split"] in ("ciig", "credal-c45"):
        weights[children.argmax()] += settings["split_s"]
    gain = impurity(table.sum(axis=0), settings) - np.average(children, weights=weights)
    is_ratio = settings["split"] in ("gain-ratio", "credal-c45")
    divisor = impurity(np.r_[sizes, gaps] if gaps else sizes, settings) if is_ratio else 1
    return gain * sizes.sum() / (sizes.sum() + gaps), divisor


def first_best(options, key):
    return next(each for each in options if key(each) >= max(map(key, options)) - 1e-10)


def questions(variable, column, weighted, settings):
    """`weighted` is rows × classes, with each row's weight under its class."""
    known = ~np.isnan(column) if variable.kind == "numeric" else column >= 0
    values = np.unique(column[known & weighted.any(axis=1)])
    if variable.kind == "numeric":
        ways = [[column <= cut, column > cut] for cut in (values[1:] + values[:-1]) / 2]
    else:
        ways = [[column == value for value in values]]
    for branches in ways:
        table = np.array([weighted[branch].sum(axis=0) for branch in branches])
        if sum(counts.sum() >= settings["min_leaf"] - 1e-10 for counts in table) >= 2:
            shares = table.sum(axis=1) / table.sum()
            parts = [branch + ~known * part for branch, part in zip(branches, shares, strict=True)]
            yield (*gain_and_divisor(table, weighted[~known].sum(), settings), variable.name, parts)


def grow(rows, weighted, settings, depth=0):
    """The nodes, each a question and counts, from the top down; and their pessimistic errors."""
    counts, options = weighted.sum(axis=0), []
    as_leaf = counts.sum() * stats.beta.ppf(0.75, counts.sum() - counts.max() + 1, counts.max())
    if depth < settings["max_depth"] and np.count_nonzero(counts) > 1:
        for variable, column in zip(rows.variables, rows.values, strict=True):
            found = [q for q in questions(variable, column, weighted, settings) if q[0] > 1e-10]
            options += [first_best(found, lambda q: q[0])] if found else []
    if not options:
        return [(None, counts)], as_leaf
    mean = np.mean([q[0] for q in options])
    options = sorted((q for q in options if q[0] >= mean - 1e-10), key=lambda q: q[2])
    _, _, name, parts = first_best(options, lambda q: q[0] / q[1])
    below = [grow(rows, weighted * part[:, None], settings, depth + 1) for part in parts]
    errors = sum(errors for _, errors in below)
    if settings["pruning"] == "c45" and as_leaf <= errors + 0.1:
        return [(None, counts)], as_leaf
    return [(name, counts), *(node for nodes, _ in below for node in nodes)], errors
