"""The benchmark sets, and printing."""

import os
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

from credal_engine import prepare, read_table
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import folds_for
from credal_engine.predicting.training.fitting import fit_models

DATA = Path(os.environ.get("CREDAL_UCI", Path(__file__).resolve().parents[2] / "shared/data/uci"))
TELCO = DATA.parent / "wild" / "Telco-Customer-Churn.csv"
SETS = [
    *("audiology", "breast-cancer", "car", "contact-lenses", "credit-g", "diabetes", "glass"),
    *("heart-c", "iris", "lymph", "soybean", "tic-tac-toe", "vehicle", "vote", "wine", "zoo"),
]
MID_SIZE = [
    *("phoneme", "adult", "kr-vs-kp", "optdigits", "sick", "spambase", "waveform5000"),
    "winequality-white",
]
DEFAULT, COUNTING = Settings(), Settings(estimator="likelihood")
QUICK = bool(os.environ.get("CREDAL_QUICK"))
SEED = int(os.environ.get("CREDAL_SEED", "1"))
"""Of the α-cut's benchmarks. Its constants were chosen on the problems of seed 0."""


def uci(name, folder=DATA):
    """With independent rows, so that other libraries can be tested on the same folds."""
    table = read_table(folder / f"{name}.csv")
    return prepare(table, [table.names[-1]], independent_rows=True)


def benchmark_sets():
    """The 16 sets by name; none, with a message, where their folder is absent."""
    if not DATA.is_dir():
        print("Skipped: set CREDAL_UCI to a folder with the UCI sets as CSV files, class last.")
        return {}
    return {name: uci(name) for name in SETS}


def mid_size_sets():
    """The 8 sets of 3,000 to 12,000 rows, from the folder `mid` beside the UCI sets."""
    if not (folder := DATA.parent / "mid").is_dir():
        print("Skipped: the mid-size sets belong in a folder `mid` beside CREDAL_UCI.")
        return {}
    return {name: uci(name, folder) for name in MID_SIZE[: 1 if QUICK else None]}


def print_with_mean(rows):
    """`rows` maps each set's name to its figures."""
    if rows:
        frame = pd.DataFrame(rows, dtype=float).T
        frame.loc["mean"] = frame.mean()
        print(frame.to_string(float_format="{:.3f}".format), flush=True)


def synthetic_frame(rows=100_000, features=20, classes=5):
    """Four-level codes. Each feature leans on the class, and every other on its neighbour too."""
    random = np.random.default_rng(0)
    labels = random.integers(classes, size=rows)
    columns = {}
    for m in range(features):
        leaning = random.dirichlet(np.full(4, 4.0), classes).cumsum(axis=1)
        codes = (random.random((rows, 1)) > leaning[labels, :3]).sum(axis=1)
        if m % 2:
            codes = np.where(random.random(rows) < 0.3, columns[f"x{m - 1}"], codes)
        columns[f"x{m}"] = codes
    return pd.DataFrame(columns), pd.Series(labels, name="y")


def write_levels(path, rows):
    """The synthetic frame as a CSV of words. Past a million, the rows repeat."""
    features, labels = synthetic_frame(min(rows, 1_000_000))
    words = features.apply(pd.Categorical.from_codes, categories=["low", "mid", "high", "top"])
    text = words.assign(y=labels).to_csv(index=False, lineterminator="\n")
    header, body = text.encode().split(b"\n", 1)
    with path.open("wb") as stream:
        stream.writelines([header + b"\n", *[body] * (rows // len(labels))])


def best_seconds(work, repeats=5):
    """The least wall time of several calls, after one that warms the kernels."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats))


def report(work, ours, theirs, baseline, target=None):
    """`ours` and `theirs` are seconds, and `target` the largest ratio wanted."""
    line = f"{work:30}{ours * 1e3:9.1f} ms {ours / theirs:7.2f}× {baseline} ({theirs * 1e3:.1f} ms)"
    if target:
        line += f"; target {target}×: {'met' if ours <= target * theirs else 'MISSED'}"
    print(line, flush=True)


def fold_of(data, settings):
    """The model of these rows, for `Forecast.by`."""
    models, chosen = fit_models(data, settings)
    return folds_for(data.targets, models, np.arange(0), chosen)[0]


def check(figure, value, least=-np.inf, most=np.inf):
    """Print a figure with its target, which is a `least` or a `most`."""
    target = f"at least {least:.4g}" if most == np.inf else f"at most {most:.4g}"
    verdict = "met" if least <= value <= most else "MISSED"
    print(f"{figure} {value:.4f}; target {target}: {verdict}", flush=True)
