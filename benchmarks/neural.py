"""Accuracy, sampler diagnostics and interval widths of the Bayesian neural network."""

import time

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from credal_engine.estimators.classifiers import NeuralClassifier
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings

PRIORS = [choice.value for choice in CATALOG["weight_prior"].choices]
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def accuracy_figures(features, labels, prior):
    """The diagnostics are the worst of the folds."""
    started = time.process_time()
    model = NeuralClassifier(weight_prior=prior)
    run = cross_validate(model, features, labels, cv=FOLDS, return_estimator=True)
    seconds = (time.process_time() - started) / FOLDS.get_n_splits()
    checks = [fitted.diagnostics_ for fitted in run["estimator"]]
    baseline = make_pipeline(StandardScaler(), LogisticRegression())
    return {
        "accuracy": run["test_score"].mean(),
        "logistic": cross_validate(baseline, features, labels, cv=FOLDS)["test_score"].mean(),
        "R-hat": max(each.r_hat for each in checks),
        "effective size": min(each.effective_size for each in checks),
        "divergences": max(each.divergences for each in checks),
        "CPU s per fit": seconds,
    }


def moon_widths(**settings):
    """The mean interval width on new half-moon points, and on rings around them."""
    model = NeuralClassifier(aggregate="hull", **settings)
    model.fit(*make_moons(190, noise=0.15, random_state=0))
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    places = {
        "near": make_moons(200, noise=0.15, random_state=1)[0],
        **{f"radius {radius}": (0.5, 0.25) + radius * ring for radius in (3, 6)},
    }
    return {name: np.diff(model.predict_interval(at)).mean() for name, at in places.items()}


def _print(title, rows):
    frame = pd.DataFrame(list(rows.values()), index=list(rows))
    print(title, frame.to_string(float_format="{:.3f}".format), sep="\n", flush=True)


def main():
    if refusal := Settings().refusal("model", "bnn"):
        print(f"Skipped: {refusal}")
        return
    sets = {"iris": load_iris(return_X_y=True), "wine": load_wine(return_X_y=True)}
    _print(
        "5-fold cross-validation, beside logistic regression (aim: accuracy of 0.93)",
        {
            f"{name}, {prior}": accuracy_figures(*data, prior)
            for name, data in sets.items()
            for prior in PRIORS
        },
    )
    _print(
        "Mean width of the hull's intervals on synthetic half-moons",
        {prior: moon_widths(weight_prior=prior) for prior in PRIORS},
    )
