"""Learned feature weights beside equal ones, for the counting network by 10 folds."""

import numpy as np
import pandas as pd

from benchmarks.common import TELCO, benchmark_sets, mid_size_sets, print_with_mean, uci
from credal_engine import Settings, cross_validate, prepare
from credal_engine.data.table import table_from_frame


def figures(dataset, names):
    found = {}
    for weights in ("learned", "equal"):
        run = cross_validate(dataset, Settings(feature_weights=weights))
        measures = run.measures()
        found |= {f"{name} {weights}": measures[name] for name in names}
    return found


def with_random_columns(dataset):
    """Ten more features, of 2 to 30 levels."""
    random, rows = np.random.default_rng(0), dataset.rows()
    (target,) = dataset.targets
    variables = (*rows.variables, dataset.column(target).variable)
    columns = {
        each.name: pd.Categorical.from_codes(values, each.levels) if each.levels else values
        for each, values in zip(variables, (*rows.values, dataset.labels(target)), strict=True)
    }
    for levels in np.linspace(2, 30, 10).astype(int):
        columns[f"random {levels}"] = [
            f"v{code}" for code in random.integers(levels, size=len(rows))
        ]
    return prepare(table_from_frame(pd.DataFrame(columns)), [target])


def main():
    rows = {}
    for name, dataset in benchmark_sets().items():
        noisy = figures(with_random_columns(dataset), ["u65"])
        rows[name] = figures(dataset, ["u65", "log_loss"]) | {
            f"noisy {k}": v for k, v in noisy.items()
        }
    print("Small sets. Targets: learned u65 at least 0.838, and at most 0.02 less when noisy.")
    print_with_mean(rows)
    names = ["u65", "accuracy", "calibration_error"]
    print("Mid-size sets. Target: a mean calibration error of at most 0.025.")
    print_with_mean({name: figures(dataset, names) for name, dataset in mid_size_sets().items()})
    if TELCO.exists():
        print("Telco. Target: a calibration error of at most 0.03.")
        found = figures(uci(TELCO.stem, TELCO.parent), names)
        print(", ".join(f"{name} {value:.3f}" for name, value in found.items()))
