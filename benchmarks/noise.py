"""Accuracy of pruned trees when the training folds' labels and features are noisy."""

import pandas as pd

from benchmarks.common import benchmark_sets, print_with_mean
from credal_engine import Plan, Settings, cross_validate
from credal_engine.models.settings.catalog import CATALOG

NOISE = (0.0, 0.1, 0.2)
REPEATS = 5
# Mean accuracy in per cent over 60 other sets, so only the differences compare.
PUBLISHED = {
    "entropy": (78.96, 77.49, 74.76),
    "gain-ratio": (78.97, 77.66, 75.14),
    "iig": (79.56, 78.65, 76.72),
    "ciig": (79.63, 78.66, 76.74),
}


def accuracies(dataset, noise):
    plan = Plan(repeats=REPEATS, label_noise=noise, feature_noise=noise)
    runs = {
        split.value: cross_validate(dataset, Settings(model="tree", split=split.value), plan)
        for split in CATALOG["split"].choices
    }
    return {split: 100 * run.measures()["accuracy"] for split, run in runs.items()}


def main():
    if not (sets := benchmark_sets()):
        return
    means = {}
    for noise in NOISE:
        rows = {name: accuracies(dataset, noise) for name, dataset in sets.items()}
        print(f"\n{noise:.0%} noise, {REPEATS} × 10 folds")
        print_with_mean(rows)
        means[f"{noise:.0%}"] = pd.DataFrame(rows).mean(axis=1)
    ours = pd.DataFrame(means)
    published = pd.DataFrame(PUBLISHED, index=ours.columns).T.add_prefix("published ")
    print("\n" + ours.join(published).to_string(float_format="{:.2f}".format, na_rep=""))
    lead = ours.loc["ciig", "20%"] - ours.loc["entropy", "20%"]
    print(f"At 20% noise, ciig − entropy = {lead:+.2f} points (target: +1 or more)")
