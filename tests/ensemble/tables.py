"""Synthetic tables for the ensembles."""

import numpy as np

from credal_engine.core.job import UNWATCHED
from credal_engine.data.rows import Rows, Variable
from tests import builders
from tests.builders import categorical


def numbers(*columns):
    variables = tuple(Variable(f"x{m}", "numeric") for m in range(len(columns)))
    return Rows(variables, tuple(np.array(each, dtype=float) for each in columns), len(columns[0]))


def mixed(seed, size):
    """Three classes; a telling number, a telling level and a useless number, all with gaps."""
    random = np.random.default_rng(seed)
    labels = np.arange(size) % 3
    level = np.where(random.random(size) < 0.7, labels, random.integers(-1, 4, size))
    telling, useless = random.normal([labels, np.zeros(size)], 0.4)
    telling[random.random(size) < 0.1] = useless[random.random(size) < 0.1] = np.nan
    variables = (Variable("size", "numeric"), categorical("kind", 4), Variable("noise", "numeric"))
    return Rows(variables, (telling, level.astype(np.int16), useless), size), labels


def fitted(rows, labels, settings, job=UNWATCHED):
    return builders.fitted(rows, labels, categorical("y", labels.max() + 1), settings, job).model
