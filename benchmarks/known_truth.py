"""Whether each family's intervals hold a truth that is known, because the labels are synthetic.

CREDAL_QUICK=1 takes one table and the smaller size. CREDAL_MODELS=network,tree picks families.
"""

import os
import warnings
from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from benchmarks.common import COUNTING, QUICK, SEED, check, fold_of, mid_size_sets
from credal_engine import CredalMembers, Settings
from credal_engine.models.design import Design
from credal_engine.predicting.forecast import Forecast

ALPHA, SLACK, PENALTY = 0.147, 0.005, 40
SIZES = (200,) if QUICK else (200, 1500)
TEACHER_ROWS, TEST_ROWS = 3000, 500
KEEPS = (0.25, 0.5, 0.75, 0.9, 0.95, 1)
MODELS = {
    **{name: Settings(model=name, alpha=ALPHA) for name in ("network", "aode", "tree", "forest")},
    "naive": Settings(structure="naive", alpha=ALPHA),
    "counts": COUNTING.replace(alpha=ALPHA),
    "hull": Settings(model="forest", aggregate="hull"),
    "auto": Settings(model="auto", alpha=ALPHA),
    "bnn": Settings(model="bnn", alpha=ALPHA, chains=2, draws=50),
}
LEAST_HOLD = {"network": 0.93} | dict.fromkeys(
    ("naive", "aode", "tree", "forest", "auto", "bnn"), 0.9
)
MOST_SCORE = {200: 0.68, 1500: 0.44}
"""These are the default network's."""
NEURAL_TABLE = "phoneme"
"""Sampling is slow, so the neural network gets only the narrowest table."""


def teachers():
    return {
        "boosted": HistGradientBoostingClassifier(
            max_depth=3, max_iter=60, early_stopping=False, l2_regularization=1
        ),
        "neural": MLPClassifier(
            (16,), alpha=0.1, max_iter=60, learning_rate_init=0.01, random_state=SEED
        ),
        "logistic": LogisticRegression(max_iter=200),
        "forest": RandomForestClassifier(min_samples_leaf=5, random_state=SEED),
    }


def problems(dataset):
    """For each teacher and size: training data, other rows, and their true probabilities."""
    real, random = dataset.rows_with_labels(), np.random.default_rng(SEED)
    matrix = np.clip(Design.fit(real).matrix(real), -5, 5)
    for teacher in teachers().values():
        taught = random.permutation(len(real))[:TEACHER_ROWS]
        with warnings.catch_warnings(action="ignore"):  # A teacher need not have converged.
            teacher.fit(matrix[taught], real.labels[taught])
        drawn = random.permutation(len(real))[: max(SIZES) + TEST_ROWS]
        truth = np.zeros((len(drawn), len(real.target.levels)))
        truth[:, teacher.classes_] = teacher.predict_proba(matrix[drawn])
        labels = (random.random((len(drawn), 1)) > truth.cumsum(axis=1)[:, :-1]).sum(axis=1)
        data = replace(real.take(drawn), all_labels=(labels.astype(np.int32),))
        for size in SIZES:
            yield data.take(np.arange(size)), real.take(drawn[-TEST_ROWS:]), truth[-TEST_ROWS:]


def intervals(name, data, rows):
    """Lower and upper bounds, by the label of each way to get them from one trained model."""
    settings = MODELS[name]
    forecast = Forecast.by(fold_of(data, settings), data.target, rows, settings)
    if name == "hull":
        return {f"hull {keep}": forecast.intervals(settings.replace(keep=keep)) for keep in KEEPS}
    found = {name: forecast.intervals(settings)}
    if name == "forest":
        (fold,) = forecast.folds
        members = fold.widen(fold.beliefs.members(np.arange(len(rows))))
        outside = CredalMembers(members, training_rows=len(data), alpha=ALPHA)
        found["forest as CredalMembers"] = np.moveaxis(outside.predict_interval(), -1, 0)
    return found


def scores(bounds, truth):
    """Of the interval of the truly most probable class."""
    top = np.arange(len(truth)), truth.argmax(axis=1)
    lower, upper = bounds[0][top], bounds[1][top]
    miss = np.maximum(lower - truth[top], 0) + np.maximum(truth[top] - upper, 0)
    width = (upper - lower).mean()
    return {"hold": (miss <= SLACK).mean(), "width": width, "score": width + PENALTY * miss.mean()}


def main():
    names, records = os.environ.get("CREDAL_MODELS", ",".join(MODELS)).split(","), []
    for table, dataset in mid_size_sets().items():
        samples = table == NEURAL_TABLE and find_spec("numpyro")
        for data, rows, truth in problems(dataset):
            for name in (name for name in names if name != "bnn" or samples):
                for label, bounds in intervals(name, data, rows).items():
                    records.append({"model": label, "rows": len(data), **scores(bounds, truth)})
        print(f"{table} is done", flush=True)
    if not records:
        return
    means = pd.DataFrame(records).pivot_table(index="model", columns="rows", sort=False)
    print(means.to_string(float_format="{:.3f}".format))
    for name, size in product(LEAST_HOLD, SIZES):
        if name in means.index:
            check(f"{name}, {size} rows: holds", means["hold", size][name], least=LEAST_HOLD[name])
        if name == "network" and name in means.index:
            check(f"{name}, {size} rows: score", means["score", size][name], most=MOST_SCORE[size])
