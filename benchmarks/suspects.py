"""Suspect labels against cleanlab's label issues, with 5% of the labels flipped at random."""

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues

from benchmarks.common import DEFAULT, SEED, check, mid_size_sets, print_with_mean
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.explaining.suspects import suspect_labels
from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.training.plan import Plan

FLIPPED = 0.05


def with_flips(dataset):
    """Each flipped label becomes one of the other classes, chosen evenly."""
    (target,), random = dataset.targets, np.random.default_rng(SEED)
    labels, classes = dataset.labels(target), np.array(dataset.classes(target))
    flipped = random.permutation(len(labels)) < round(FLIPPED * len(labels))
    others = (labels + random.integers(1, len(classes), len(labels))) % len(classes)
    cells = dataset.table.cells.assign(**{target: classes[np.where(flipped, others, labels)]})
    return prepare(table_from_frame(cells), [target], independent_rows=True), flipped


def shares_flipped(dataset):
    """Of each list's first rows. A list that is too short counts as having missed the rest."""
    noisy, flipped = with_flips(dataset)
    predictions = cross_validate(noisy, DEFAULT, Plan(folds=3)).predictions
    (forecast,) = predictions.forecasts
    given = forecast.truth.astype(int), forecast.probabilities
    lists = {
        "ours": suspect_labels(predictions),
        "cleanlab": find_label_issues(*given, return_indices_ranked_by="self_confidence", n_jobs=1),
        "margin": find_label_issues(*given, return_indices_ranked_by="normalized_margin", n_jobs=1),
    }
    sizes = {"100": 100, "5%": flipped.sum()}
    return {
        f"{name} {first}": flipped[rows[:size]].sum() / size
        for first, size in sizes.items()
        for name, rows in lists.items()
    }


def main():
    if figures := {name: shares_flipped(each) for name, each in mid_size_sets().items()}:
        print_with_mean(figures)
        means = pd.DataFrame(figures).mean(axis=1)
        for first in ("100", "5%"):
            best = max(means[f"cleanlab {first}"], means[f"margin {first}"])
            check(f"Flipped among the first {first}", means[f"ours {first}"], least=best)
