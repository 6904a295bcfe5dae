"""A stated prevalence on tables that really have it, and a stated order of the classes."""

import numpy as np
import pandas as pd

from benchmarks.common import DATA, QUICK, check, print_with_mean
from credal_engine import Plan, Settings, cross_validate, prepare, read_table, train
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.measures.decisions import calibration_error

SHARE, TRAINING_ROWS = 0.05, 1000
TWO_CLASSES = ("phoneme", "adult", "spambase", "kr-vs-kp")
GRADED = {
    "mid/winequality-white": [*"3456789"],
    "business/diamond_cut": ["Fair", "Good", "Very Good", "Premium", "Ideal"],
}
MODELS = ("network",) if QUICK else ("network", "tree", "forest")


def rare_class_error(probabilities, is_rare, weights):
    """The mean gap, over ten groups of equal weight, between the rare class's chance and share."""
    order = np.argsort(probabilities, kind="stable")
    groups = (10 * (weights[order].cumsum() - weights[order] / 2) / weights.sum()).astype(int)
    gaps = np.bincount(groups, (weights * (probabilities - is_rare))[order])
    return np.abs(gaps).sum() / weights.sum()


def shifted(name, model):
    """Train on equal numbers of each class, and test on the rest, weighted to the rare share."""
    frame = pd.read_csv(DATA.parent / "mid" / f"{name}.csv", na_values="?")
    target = frame.columns[-1]
    frame[target] = frame[target].astype(str)
    rare, some = frame[target].value_counts().idxmin(), frame.groupby(target)
    some = some.sample(TRAINING_ROWS // 2, random_state=0)
    tables = [table_from_frame(each) for each in (some, frame.drop(some.index))]
    predictor = train(prepare(tables[0], [target], independent_rows=True), Settings(model=model))
    figures = {}
    for words, prevalence in (("unstated", None), ("stated", {rare: SHARE})):
        own = predictor.with_settings(predictor.settings.replace(prevalence=prevalence))
        (forecast,) = own.predict(tables[1]).forecasts
        place = forecast.classes.index(rare)
        is_rare = forecast.truth == place
        weights = np.where(is_rare, SHARE / is_rare.mean(), (1 - SHARE) / (1 - is_rare.mean()))
        chances = forecast.probabilities
        figures[f"likeliest, {words}"] = calibration_error(chances, forecast.truth, weights)
        figures[f"rare, {words}"] = rare_class_error(chances[:, place], is_rare, weights)
    return figures


def graded(name, order, model):
    table = read_table(DATA.parent / f"{name}.csv")
    dataset, figures = prepare(table, [table.names[-1]], independent_rows=True), {}
    for words, own in (("no order", dataset), ("order", dataset.with_class_order(order))):
        run = cross_validate(own, Settings(model=model), Plan(folds=3))
        (decision,) = run.predictions.decide(run.settings)
        grades = np.array([*map(order.index, decision.target.levels)])
        off = np.abs(grades[decision.best_guess] - grades[decision.truth])
        skips = 0
        for alpha in (0.5, 0.05):
            (decision,) = run.predictions.decide(run.settings.replace(alpha=alpha))
            steps = np.diff(decision.sets[:, np.argsort(grades)].astype(int), prepend=0)
            skips += np.count_nonzero((steps == 1).sum(axis=1) > 1)
        figures |= {f"off, {words}": off.mean(), f"right, {words}": (off == 0).mean()}
        figures[f"skips, {words}"] = skips
    return figures


def main():
    if not all((DATA.parent / f"{name}.csv").is_file() for name in GRADED):
        print("Skipped: the sets belong in folders `mid` and `business` beside CREDAL_UCI.")
        return
    for model in MODELS:
        print(f"\n{model}: calibration errors")
        print_with_mean(errors := {name: shifted(name, model) for name in TWO_CLASSES})
        check("The worst error", max(e["likeliest, stated"] for e in errors.values()), most=0.02)
        print_with_mean(runs := {name: graded(name, each, model) for name, each in GRADED.items()})
        rise = max(each["off, order"] - each["off, no order"] for each in runs.values())
        check("The most that the order adds to the mean distance", rise, most=0)
        check("Sets that skip a grade", sum(e["skips, order"] for e in runs.values()), most=0)
