"""The α-cut's sets beside the best precise sets and CatBoost's, and on rows far from all others.

CREDAL_QUICK=1 takes a few sets. CREDAL_FOLDS=N tests only the first N of the five folds of each
mid-size set.
"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import QUICK, SEED, benchmark_sets, fold_of, mid_size_sets, print_with_mean
from credal_engine import Plan, Settings
from credal_engine.credal.loss import zero_one
from credal_engine.credal.rules import best_sets, utility_worths
from credal_engine.predicting.forecast import Forecast

FOLDS, TOO_LARGE = 5, 50
FAMILIES = ("auto", "forest", "aode", "tree")


def u65(sets, labels):
    """For each row."""
    discounted = sets[np.arange(len(labels)), labels] / sets.sum(axis=1)
    return 1.6 * discounted - 0.6 * discounted**2


def catboost_sets(train, test):
    """Its defaults, with levels as categorical features, and the sets of best expected u65."""
    from catboost import CatBoostClassifier

    levels = [m for m, each in enumerate(train.variables) if each.kind == "categorical"]
    known, new = (pd.DataFrame(dict(enumerate(each.values))) for each in (train, test))
    threads = int(os.environ.get("OMP_NUM_THREADS", "-1"))
    model = CatBoostClassifier(verbose=False, allow_writing_files=False, thread_count=threads)
    model.fit(known, train.labels, cat_features=levels)
    count = len(train.target.levels)
    probabilities = np.zeros((len(test), count))
    probabilities[:, model.classes_] = model.predict_proba(new)
    return best_sets(probabilities, zero_one(count), utility_worths(0.65, count))


def too_large(rows):
    """Every number times 50, in the rows that this changes."""
    numeric = [each.kind == "numeric" for each in rows.variables]
    columns = list(zip(rows.values, numeric, strict=True))
    changed = np.any([np.abs(values) * is_number > 0 for values, is_number in columns], axis=0)
    scaled = tuple(values * TOO_LARGE if is_number else values for values, is_number in columns)
    return replace(rows, values=scaled).take(np.flatnonzero(changed))


def fold_figures(train, test, with_catboost):
    """Each figure's value for each row."""
    for name in FAMILIES:
        cut = Settings(model=name, alpha=0.5, estimator="likelihood")
        fold = fold_of(train, cut)
        forecast = Forecast.by(fold, train.target, test, cut)
        yield f"{name} cut", u65(forecast.decide(cut).sets, test.labels)
        if name == "auto":
            best = forecast.decide(cut.replace(rule="bayes-set"))
            yield "auto bayes-set", u65(best.sets, test.labels)
        if len(far := too_large(test)):
            decision = Forecast.by(fold, train.target, far, cut).decide(cut)
            yield f"{name} far", decision.sizes == 1
    if with_catboost:
        yield "CatBoost", u65(catboost_sets(train, test), test.labels)


def figures(dataset, folds, with_catboost):
    data, pooled = dataset.rows_with_labels(), {}
    for split in Plan(folds=FOLDS, seed=SEED).divide(data, 0)[:folds]:
        for name, values in fold_figures(*map(data.take, (split.train, split.test)), with_catboost):
            pooled.setdefault(name, []).extend(values)
    return {name: np.mean(values) for name, values in pooled.items()}


def report(sets, folds, with_catboost):
    rows = {name: figures(dataset, folds, with_catboost) for name, dataset in sets.items()}
    if not rows:
        return
    print_with_mean(rows)
    mean = pd.DataFrame(rows).mean(axis=1)
    behind = mean["auto bayes-set"] - mean["auto cut"]
    checks = {
        f"auto's cut is {behind:.4f} behind its bayes-set; target 0.003": behind <= 0.003,
        f"it decides {mean['auto far']:.1%} of far rows; target 10%": mean["auto far"] < 0.1,
    }
    if with_catboost:
        lead = mean["auto cut"] - mean["CatBoost"]
        checks[f"it is {lead:.4f} ahead of CatBoost; target 0"] = lead > 0
    for text, met in checks.items():
        print(f"{text}: {'met' if met else 'MISSED'}", flush=True)


def main():
    print("u65 at α = 0.5, and the share of far rows that are decided")
    small = {name: each for name, each in benchmark_sets().items() if not QUICK or name == "iris"}
    report(small, FOLDS, with_catboost=False)
    report(mid_size_sets(), int(os.environ.get("CREDAL_FOLDS", 1 if QUICK else FOLDS)), True)
