"""Forests and the automatic model beside their peers: u65 on the same folds."""

import os

from sklearn.ensemble import RandomForestClassifier

from benchmarks.baselines import fold_measures, mapie_measures
from benchmarks.common import benchmark_sets, print_with_mean
from credal_engine import Plan, Settings, cross_validate
from credal_engine.credal.loss import zero_one
from credal_engine.credal.rules import best_sets, utility_worths

MEAN = Settings(model="forest", aggregate="mean")
HULL = Settings(model="forest", aggregate="hull", keep=0.5)
KEEPS = (0.1, 0.25, 0.5, 0.75)


def forest_with_best_sets(train, labels, test):
    forest = RandomForestClassifier(random_state=0).fit(train, labels)
    count, probabilities = len(forest.classes_), forest.predict_proba(test)
    sets = best_sets(probabilities, zero_one(count), utility_worths(0.65, count))
    return forest.classes_, sets, forest.classes_[probabilities.argmax(axis=1)]


def quality(dataset, plan):
    forest, hull = (cross_validate(dataset, settings, plan) for settings in (MEAN, HULL))
    runs = {
        "auto": cross_validate(dataset, Settings(model="auto"), plan),
        "mean": forest,
        "votes": forest.with_settings(MEAN.replace(aggregate="votes")),
        **{f"hull {keep}": hull.with_settings(HULL.replace(keep=keep)) for keep in KEEPS},
    }
    return {
        **{name: run.measures()["u65"] for name, run in runs.items()},
        "scikit-learn": fold_measures(dataset, plan, forest_with_best_sets)["u65"],
        "MAPIE 0.9": mapie_measures(dataset, plan, 0.9)["u65"],
    }


def main():
    plan = Plan(seed=int(os.environ.get("CREDAL_SEED", "0")))
    print_with_mean({name: quality(dataset, plan) for name, dataset in benchmark_sets().items()})
