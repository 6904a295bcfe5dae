"""The engine's speed, as ratios to other tools, with warm kernels."""

import time

import numpy as np
import pandas as pd
import pyagrum
from sklearn.naive_bayes import CategoricalNB

from benchmarks.common import DATA, best_seconds, synthetic_frame
from credal_engine import Dag, NetworkClassifier
from credal_engine.graphs.coded import CodedData
from credal_engine.graphs.scores import Scorer


def report(work, ours, theirs, baseline, target=None):
    line = f"{work:<28}{ours * 1e3:9.1f} ms {ours / theirs:7.2f}× {baseline}"
    verdict = "met" if target and ours <= target * theirs else "MISSED"
    print(
        f"{line} ({theirs * 1e3:.1f} ms)",
        f"target {target}×: {verdict}" if target else "",
        flush=True,
    )


def against_naive_bayes(X, y, new, targets=(None,) * 4):
    """Both sides get the same DataFrame of integer codes, ours as categories."""
    ours, new_ours = (frame.astype(X.astype("category").dtypes.to_dict()) for frame in (X, new))
    bayes = CategoricalNB(min_categories=pd.concat([X, new]).max().to_numpy() + 1)
    fit = best_seconds(lambda: bayes.fit(X, y))
    predict = best_seconds(lambda: bayes.predict_proba(new))
    model = NetworkClassifier(structure="naive")
    report(
        "fit a naive network",
        best_seconds(lambda: model.fit(ours, y)),
        fit,
        "CategoricalNB.fit",
        targets[0],
    )
    for estimator, target in zip(("idm", "ncc", "likelihood"), targets[1:], strict=True):
        model.set_params(estimator=estimator)
        ask = model.predict_plausibility if estimator == "likelihood" else model.predict_set
        work = "likelihood plausibilities" if estimator == "likelihood" else f"{estimator} sets"
        report(work, best_seconds(lambda ask=ask: ask(new_ours)), predict, "predict_proba", target)


def against_pyagrum(X, y):
    table = X.assign(y=y)
    data = CodedData(tuple(table), tuple(table.nunique()), table.to_numpy().T.astype("i4", "C"))
    scorer = Scorer(data, "bic", 1.0)
    categories = X.astype("category")

    def their_tan():
        from pyagrum.skbn import BNClassifier

        classifier = BNClassifier(learningMethod="TAN", prior="Smoothing")
        classifier.fit(X, y)
        return classifier.bn

    def their_search():
        learner = pyagrum.BNLearner(table)
        learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setMaxIndegree(3)
        return learner.learnDAG(), learner.nameFromId

    for structure, theirs, target in (("tan", their_tan, 0.2), ("search", their_search, 1)):
        start = time.perf_counter()
        learned = theirs()
        seconds = time.perf_counter() - start
        graph, name = (
            learned
            if structure == "search"
            else (learned, lambda n, b=learned: b.variable(n).name())
        )
        model = NetworkClassifier(structure=structure)
        report(
            structure,
            best_seconds(lambda m=model: m.fit(categories, y)),
            seconds,
            "pyAgrum",
            target,
        )
        other = Dag(((name(a), name(b)) for a, b in graph.arcs()), table)
        print(
            f"  BIC: ours {scorer.total(model.graph_):,.1f}, pyAgrum's {scorer.total(other):,.1f}"
        )


def growth():
    """Seconds and peak array memory of a default fit and prediction, against the base size."""
    import tracemalloc

    base = None
    for rows, features, classes in (
        (20_000, 20, 5),
        (200_000, 20, 5),
        (20_000, 200, 5),
        (20_000, 20, 50),
    ):
        X, y = synthetic_frame(rows, features, classes)
        X, model = X.astype("category"), NetworkClassifier()
        fit = best_seconds(lambda X=X, y=y, model=model: model.fit(X, y), 2)
        predict = best_seconds(lambda X=X, model=model: model.predict_set(X), 2)
        tracemalloc.start()
        model.fit(X, y).predict_set(X)
        figures = np.array([fit, predict, tracemalloc.get_traced_memory()[1]])
        tracemalloc.stop()
        base = figures if base is None else base
        print(
            f"{rows:>7,} × {features:>3} × {classes:>2}:",
            "fit {:.1f}×, predict {:.1f}×, memory {:.1f}×".format(*figures / base),
        )


def main():
    X, y = synthetic_frame()
    print("100,000 rows, 20 four-level features, 5 classes")
    against_naive_bayes(X, y, X, (1, 1.5, 4, 5))
    against_pyagrum(X, y)
    print("\n200 training rows, 100,000 to classify")
    against_naive_bayes(X[:200], y[:200], X)
    for name in ("letter", "soybean") if DATA.is_dir() else ():
        frame = pd.read_csv(DATA / f"{name}.csv", dtype=str).fillna("?")
        codes = frame.apply(lambda column: pd.factorize(column)[0])
        print(f"\n{name}: {len(codes):,} rows, {codes.iloc[:, -1].nunique()} classes")
        against_naive_bayes(codes.iloc[:, :-1], codes.iloc[:, -1], codes.iloc[:, :-1])
    print("\nGrowth with rows × features × classes")
    growth()
