"""The conditional network beside LightGBM's and EBM's defaults, on the mid-size sets.

Copies of rows are dropped first. EBM takes a quarter of an hour.
CREDAL_CACHE names a folder that keeps its answers for the next run,
and CREDAL_PEERS=LightGBM leaves it out.
"""

import os
import warnings

import joblib
import numpy as np
import pandas as pd

from benchmarks.common import DEFAULT, SEED, check, fold_of, mid_size_sets, print_with_mean
from credal_engine import Plan
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.decisions import calibration_error, log_loss

HOLDOUT = 0.4
PEERS = os.environ.get("CREDAL_PEERS", "LightGBM,EBM").split(",")


def as_frame(rows):
    """Levels are categories, which both peers take as they are."""
    return pd.DataFrame(
        {
            f"x{m}": pd.Categorical.from_codes(values, range(len(each.levels)))
            if each.kind == "categorical"
            else values
            for m, (each, values) in enumerate(zip(rows.variables, rows.values, strict=True))
        }
    )


def lightgbm():
    from lightgbm import LGBMClassifier

    return LGBMClassifier(verbose=-1, n_jobs=1)


def ebm():
    from interpret.glassbox import ExplainableBoostingClassifier

    return ExplainableBoostingClassifier(n_jobs=1)


def peer_probabilities(name, known, labels, new, classes):
    model = {"LightGBM": lightgbm, "EBM": ebm}[name]().fit(known, labels)
    probabilities = np.zeros((len(new), classes))
    probabilities[:, model.classes_] = model.predict_proba(new)
    return probabilities


def divided(dataset):
    """A copy of a test row among the training rows would reward a model for memorising."""
    data = dataset.rows_with_labels()
    data = data.take(np.flatnonzero(~as_frame(data).duplicated()))
    (split,) = Plan(holdout=HOLDOUT, seed=SEED).divide(data, 0)
    return data.take(split.train), data.take(split.test)


def peers(train, test):
    remembered = joblib.Memory(os.environ.get("CREDAL_CACHE"), verbose=0).cache(peer_probabilities)
    task = as_frame(train), train.labels, as_frame(test), len(train.target.levels)
    with warnings.catch_warnings(action="ignore"):  # EBM warns of what it cannot draw.
        return {name: remembered(name, *task) for name in PEERS}


def figures(dataset):
    train, test = divided(dataset)
    fold = fold_of(train, DEFAULT)
    ours = Forecast.by(fold, train.target, test, DEFAULT).probabilities
    found = {"calibration": calibration_error(ours, test.labels)}
    for name, probabilities in {"ours": ours, **peers(train, test)}.items():
        found[f"accuracy {name}"] = np.mean(probabilities.argmax(axis=1) == test.labels)
        found[f"log loss {name}"] = log_loss(probabilities, test.labels)
    return dict(sorted(found.items()))


def main():
    rows = {name: figures(dataset) for name, dataset in mid_size_sets().items()}
    if not rows:
        return
    print_with_mean(rows)
    mean = pd.DataFrame(rows).mean(axis=1)
    for peer in PEERS:
        check(f"Beside {peer}: accuracy", mean["accuracy ours"], least=mean[f"accuracy {peer}"])
        check(f"Beside {peer}: log loss", mean["log loss ours"], most=mean[f"log loss {peer}"])
    check("Calibration error", mean["calibration"], most=0.02)
