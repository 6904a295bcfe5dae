"""Synthetic tables with a known truth, and short ways to fit and ask the conditional network."""

from dataclasses import replace

import numpy as np

from credal_engine.core.job import UNWATCHED
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.families.network.conditional.model import (
    ConditionalNetwork,
)
from tests.builders import categorical


def rows_with(columns, like=None):
    """Floats are numbers, and integers are levels. With `like`, it has that table's variables."""
    values = tuple(
        each if each.dtype.kind == "f" else each.astype(np.int32)
        for each in map(np.asarray, columns.values())
    )
    variables = tuple(
        Variable(name, "numeric") if each.dtype.kind == "f" else categorical(name, each.max() + 1)
        for name, each in zip(columns, values, strict=True)
    )
    return Rows(like.variables if like else variables, values, len(values[0]))


def table(columns, labels, weights=None):
    labels = np.asarray(labels, np.int32)
    target = categorical("y", labels.max() + 1)
    return replace(rows_with(columns), targets=(target,), all_labels=(labels,), weights=weights)


def drawn(random, log_odds):
    return (random.logistic(size=len(log_odds)) < log_odds).astype(int)


def mixed(size=400, classes=3, seed=0):
    """Numbers, levels, many levels and gaps, of which a and b interact."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, size))
    kind, shop = random.integers(4, size=size), random.integers(60, size=size)
    signal = np.c_[3 * a * b, 2 * c, kind - 1.5, shop % 2][:, :classes]
    labels = (signal + random.gumbel(size=signal.shape)).argmax(axis=1)
    b[random.random(size) < 0.1] = np.nan
    kind[random.random(size) < 0.1] = -1
    return table({"a": a, "b": b, "c": c, "kind": kind, "shop": shop}, labels)


def trained(data, job=UNWATCHED, graph=None, marks_gaps=True):
    return ConditionalNetwork.on_graph(data, graph, marks_gaps, job)


def asked(model, rows):
    return model.beliefs(rows, None, UNWATCHED)


def answers(model, rows):
    """Each row's probabilities, and its evidence last."""
    beliefs = asked(model, rows)
    return np.c_[beliefs.probabilities, beliefs.evidence]


def intervals(model, rows, alpha=0.147):
    return asked(model, rows).credal_sets(np.arange(len(rows)), alpha).intervals()


def term_errors(model, case, pair):
    """Each named term's standard error is the reach of its bar at α = exp(−½)."""
    groups = [[place] for place, term in enumerate(model.terms) if term.kind != "remainder"]
    lines = model.contributions(case, pair, groups, None, np.exp(-0.5)).lines
    return np.array([np.ptp(line.bounds) / 2 for line in lines])


def arcs(model):
    return {term.features for term in model.terms if term.kind == "arc"}


def term_scores(model, rows):
    """Give rows × terms × classes. The softmax of their sum is the row's probabilities."""
    return np.stack([*model._sums.terms(rows, np.arange(len(rows)))], axis=1).T
