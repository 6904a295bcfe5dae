"""The engine's speed, as ratios to other tools, with warm kernels."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pyagrum
from pyagrum.skbn import createBNClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import DATA, best_seconds, report, synthetic_frame
from credal_engine import AutoClassifier, Dag, ForestClassifier, NetworkClassifier, TreeClassifier
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.scores import Scorer


def seconds(work, *arguments, repeats=5):
    return best_seconds(partial(work, *arguments), repeats)


def against_naive_bayes(X, y, new, targets=(None,) * 4):
    """Both sides get the same DataFrame of integer codes, ours as categories."""
    ours, new_ours = (frame.astype(X.astype("category").dtypes.to_dict()) for frame in (X, new))
    bayes = CategoricalNB(min_categories=pd.concat([X, new]).max().to_numpy() + 1)
    fit, predict = seconds(bayes.fit, X, y), seconds(bayes.predict_proba, new)
    model = NetworkClassifier(structure="naive", estimator="likelihood")
    report("fit a naive network", seconds(model.fit, ours, y), fit, "CategoricalNB.fit", targets[0])
    for estimator, target in zip(("idm", "ncc"), targets[1:3], strict=True):
        model.set_params(estimator=estimator)
        report(
            f"{estimator} sets",
            seconds(model.predict_set, new_ours),
            predict,
            "predict_proba",
            target,
        )
    for structure in ("naive", "augmented"):
        model = NetworkClassifier(structure=structure, feature_weights="learned").fit(ours, y)
        taken = seconds(model.predict_plausibility, new_ours)
        report(f"plausibilities, {structure}", taken, predict, "predict_proba", targets[3])


def against_pyagrum(X, y):
    """pyAgrum's TAN drops weak arcs, so it stands beside both our tree and our forest."""
    table = X.assign(y=y)
    data = CodedData(tuple(table), tuple(table.nunique()), table.to_numpy().T.astype("i4", "C"))

    def their_tan():
        classifier = createBNClassifier(learningMethod="TAN", prior="Smoothing")
        classifier.fit(X, y)
        network = classifier.model()
        return [[network.variable(node).name() for node in arc] for arc in network.arcs()]

    def their_search():
        learner = pyagrum.BNLearner(table)
        learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setMaxIndegree(3)
        return [map(learner.nameFromId, arc) for arc in learner.learnDAG().arcs()]

    for structure, theirs, score, target in (
        ("tan", their_tan, "likelihood", 0.2),
        ("augmented", their_tan, "bic", 0.2),
        ("search", their_search, "bic", 1),
    ):
        model, scorer = (
            NetworkClassifier(structure=structure, estimator="likelihood"),
            Scorer(data, score),
        )
        ours = seconds(model.fit, X.astype("category"), y)
        report(structure, ours, seconds(theirs, repeats=2), "pyAgrum", target)
        own, other = (
            sum(scorer.gain(node, graph.parents(node)) for node in graph.nodes)
            for graph in (model.graph_, Dag(map(tuple, theirs()), table))
        )
        print(f"  {score} above that of no arcs: ours {own:,.1f}, pyAgrum's {other:,.1f}")


def against_trees(X, y):
    categories = X.astype("category")
    numbers = X + np.random.default_rng(0).normal(0, 0.5, X.shape)
    for kind, ours, theirs in (("levels", categories, X), ("numbers", numbers, numbers)):
        baseline = seconds(DecisionTreeClassifier(criterion="entropy").fit, theirs, y, repeats=2)
        fit = seconds(TreeClassifier().fit, ours, y, repeats=2)
        report(f"fit a credal tree, {kind}", fit, baseline, "an entropy tree", 2)

    few = slice(10_000)
    hull = ForestClassifier(aggregate="hull", leaf_rows=5).fit(categories[few], y[few])
    forest = RandomForestClassifier(min_samples_leaf=5).fit(X[few], y[few])
    baseline = seconds(forest.predict_proba, X, repeats=3)
    ours = seconds(hull.predict_set, categories, repeats=3)
    report("hull maximality", ours, baseline, "the forest's predict_proba", 3)

    few = slice(1000)
    baseline = seconds(RandomForestClassifier().fit, X[few], y[few], repeats=3)
    ours = seconds(AutoClassifier().fit, categories[few], y[few], repeats=3)
    report("fit auto on 1,000 rows", ours, baseline, "a forest's fit", 20)


def growth():
    """Seconds and peak array memory of a counting network, against the base size."""
    base = None
    for shape in ((20_000, 20, 5), (200_000, 20, 5), (20_000, 200, 5), (20_000, 20, 50)):
        X, y = synthetic_frame(*shape)
        X, model = X.astype("category"), NetworkClassifier(estimator="likelihood")
        times = [seconds(model.fit, X, y, repeats=2)]
        times += [seconds(ask, X, repeats=3) for ask in (model.predict_set, model.predict_interval)]
        tracemalloc.start()
        model.fit(X, y).predict_set(X)
        figures = np.array([*times, tracemalloc.get_traced_memory()[1]])
        tracemalloc.stop()
        base = figures if base is None else base
        print(
            "{:>7,} × {:>3} × {:>2}:".format(*shape),
            "fit {:.1f}×, sets {:.1f}×, intervals {:.1f}×, memory {:.1f}×".format(*figures / base),
        )


def main():
    X, y = synthetic_frame()
    print("100,000 rows, 20 four-level features, 5 classes")
    against_naive_bayes(X, y, X, (1, 1.5, 4, 2))
    against_pyagrum(X, y)
    against_trees(X, y)
    print("\n200 training rows, 100,000 to classify")
    against_naive_bayes(X[:200], y[:200], X)
    for name in ("letter", "soybean") if DATA.is_dir() else ():
        frame = pd.read_csv(DATA / f"{name}.csv", dtype=str).fillna("?")
        codes = frame.apply(lambda column: pd.factorize(column)[0])
        print(f"\n{name}: {len(codes):,} rows, {codes.iloc[:, -1].nunique()} classes")
        targets = (None, None, None, 5 if name == "letter" else None)
        against_naive_bayes(codes.iloc[:, :-1], codes.iloc[:, -1], codes.iloc[:, :-1], targets)
    print("\nGrowth with rows × features × classes. Target for ten times the classes: 12×")
    growth()
