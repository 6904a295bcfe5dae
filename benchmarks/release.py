"""The default network's speed beside the first release's, each in a process of its own.

Set CREDAL_RELEASE to a checkout of commit 91ce8b1. Peak memory is read as Linux gives it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import best_seconds, report, synthetic_frame, write_levels
from credal_engine import NetworkClassifier, Settings, cross_validate, prepare, read_table


def train():
    with tempfile.TemporaryDirectory() as folder:
        write_levels(Path(folder) / "data.csv", 100_000)
        dataset = prepare(read_table(Path(folder) / "data.csv"), ["y"])
    return best_seconds(lambda: cross_validate(dataset, Settings()), 3)


def fitted(*shape):
    X, y = synthetic_frame(*shape)
    X = X.astype("category")
    return NetworkClassifier().fit(X, y), X


def intervals():
    model, X = fitted(100_000, 20, 5)
    return best_seconds(lambda: model.predict_interval(X[:30_000]), 2)


def thousand_classes():
    """Seconds for a row's plausibilities, set and intervals."""
    model, X = fitted(20_000, 20, 1000)
    asks = (model.predict_plausibility, model.predict_set, model.predict_interval)
    rows = X[: 200 if hasattr(model, "feature_weights_") else 1]
    return best_seconds(lambda: [ask(rows) for ask in asks], 1) / len(rows)


def wide():
    fitted(200, 20, 5)
    X, y = synthetic_frame(200, int(os.environ.get("CREDAL_COLUMNS", "10000")), 5)
    X, start = X.astype("category"), time.perf_counter()
    NetworkClassifier().fit(X, y).predict_set(X)
    return time.perf_counter() - start


WORK = {
    "train": ("Train, 100,000 rows", train, 2),
    "intervals": ("intervals, 5 classes", intervals, None),
    "classes": ("a row of 1,000 classes", thousand_classes, 0.01),
    "wide": ("10,000 columns × 200 rows", wide, 0.2),
}


def measured(checkout, name):
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-P", __file__, name]
    return json.loads(subprocess.check_output(command, env=environment))


def main():
    if not (release := os.environ.get("CREDAL_RELEASE")):
        print("Skipped: set CREDAL_RELEASE to a checkout of the first release.")
        return
    for name, (label, _, target) in WORK.items():
        ours, theirs = (measured(each, name) for each in (Path(__file__).parents[1], release))
        report(label, ours["seconds"], theirs["seconds"], "the release", target)
        print(f"  peak memory {ours['megabytes']:,} MB; the release's {theirs['megabytes']:,} MB")


if __name__ == "__main__":
    import resource

    seconds = WORK[sys.argv[1]][1]()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"seconds": seconds, "megabytes": peak}))
