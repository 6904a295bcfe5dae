"""The conditional network on the small sets by 10 folds, alone and with ten random columns."""

import pandas as pd

from benchmarks.common import COUNTING, DEFAULT, SEED, benchmark_sets, check, print_with_mean
from benchmarks.weights import with_random_columns
from credal_engine import Plan, cross_validate


def figures(dataset):
    tasks = {
        "": (dataset, DEFAULT),
        " noisy": (with_random_columns(dataset), DEFAULT),
        " counting": (dataset, COUNTING),
    }
    found = {}
    for label, task in tasks.items():
        measures = cross_validate(*task, Plan(seed=SEED)).measures()
        found |= {name + label: measures[name] for name in ("accuracy", "u65")}
    return found


def main():
    rows = {name: figures(dataset) for name, dataset in benchmark_sets().items()}
    if rows:
        print_with_mean(rows)
        mean = pd.DataFrame(rows).mean(axis=1)
        check("Accuracy", mean["accuracy"], least=0.865)
        check("u65 at α = 0.5", mean["u65"], least=0.855)
        check("Ten random columns cost", mean["u65"] - mean["u65 noisy"], most=0.02)
