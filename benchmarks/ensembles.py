"""Forests and the automatic model beside their peers: u65 on the same folds, and speed."""

import os
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.baselines import fold_measures, mapie_measures
from benchmarks.common import benchmark_sets, print_with_mean
from credal_engine import Plan, Settings, cross_validate
from credal_engine.decisions.bayes_set import best_sets, utility_worths
from credal_engine.decisions.loss import zero_one
from credal_engine.models.classifier import Classifier
from credal_engine.prediction.forecast import Assignment, Forecast
from credal_engine.tables.rows import Rows, Variable

MEAN, HULL = Settings(model="forest"), Settings(model="forest", aggregate="hull", keep=0.5)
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


def synthetic(size):
    """20 features of four levels that lean towards one of five classes."""
    random = np.random.default_rng(0)
    labels = random.integers(5, size=size)
    leanings = random.dirichlet(np.full(4, 2), (20, 5)).cumsum(axis=2)
    codes = (random.random((20, size, 1)) > leanings[:, labels]).sum(axis=2).astype(np.int16)
    variables = tuple(Variable(f"x{m}", "categorical", tuple("abcd")) for m in range(20))
    return Rows(variables, tuple(codes), size), labels, Variable("y", "categorical", tuple("ABCDE"))


def cpu_seconds(work):
    """The least of three runs, over all threads."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def speed():
    rows, labels, target = synthetic(1000)
    theirs = cpu_seconds(lambda: RandomForestClassifier().fit(np.transpose(rows.values), labels))
    ours = cpu_seconds(lambda: Classifier.fit(rows, labels, target, Settings(model="auto")))
    print(f"Training auto on 1,000 × 20: {ours / theirs:.1f}× scikit-learn's forest (target 20×)")

    rows, labels, target = synthetic(100_000)
    few, matrix = np.arange(10_000), np.transpose(rows.values).astype(np.float32, order="C")
    forest = RandomForestClassifier(min_samples_leaf=HULL["leaf_rows"]).fit(
        matrix[few], labels[few]
    )
    classifier = Classifier.fit(rows.take(few), labels[few], target, HULL)
    everything = [Assignment(classifier, np.arange(len(rows)))]
    theirs = cpu_seconds(lambda: forest.predict_proba(matrix))
    ours = cpu_seconds(lambda: Forecast(target, rows, None, everything, HULL).decide(HULL))
    print(f"Hull maximality on 100,000 × 20: {ours / theirs:.1f}× predict_proba (target 3×)")


def main():
    speed()
    plan = Plan(seed=int(os.environ.get("CREDAL_SEED", "0")))
    print_with_mean({name: quality(dataset, plan) for name, dataset in benchmark_sets().items()})
