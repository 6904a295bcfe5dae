"""The default model at its limits: the wait for first figures, for Cancel, and for the end."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

from benchmarks.common import DEFAULT
from credal_engine import Plan, cross_validate, prepare
from credal_engine.core.job import Job
from credal_engine.data.table import table_from_frame

SHAPES = ((20_000, 10, 1000), (1000, 9_999, 2), (1_000_000, 20, 2))
"""Rows, columns and classes."""


def synthetic(rows, columns, classes):
    random = np.random.default_rng(0)
    labels, cells = random.integers(classes, size=rows), random.normal(size=(rows, columns))
    cells[:, :5] += np.log(classes) * random.normal(size=(classes, 5))[labels]
    frame = pd.DataFrame(cells.round(3)).add_prefix("x").assign(y=[f"c{c}" for c in labels])
    return prepare(table_from_frame(frame), ["y"])


def measure(shape):
    cross_validate(synthetic(100, 5, 2), DEFAULT)
    dataset, shown, looked = synthetic(*shape), [], []
    Job.check, start = lambda _: looked.append(time.monotonic()), time.monotonic()
    run = cross_validate(
        dataset, DEFAULT, Plan(folds=3), Job(), watch=lambda _: shown.append(time.monotonic())
    )
    end, peak = time.monotonic(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    unheeded = np.diff(sorted([start, *looked, end])).max()
    print(
        "{:,} rows × {:,} columns, {:,} classes:".format(*shape),
        f"first figures {min(shown, default=end) - start:.1f} s, three folds and the model",
        f"{end - start:.0f} s, Cancel within {unheeded:.1f} s, {peak:.1f} GB,",
        f"accuracy {run.measures()['accuracy']:.3f}",
        flush=True,
    )


def main():
    for shape in SHAPES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(measure, shape).result()
