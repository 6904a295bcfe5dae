"""Outcomes: how often worse-than-expected is raised on random splits, and on a changed Telco."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.common import DEFAULT, QUICK, TELCO, check, mid_size_sets
from credal_engine import file_findings, prepare, read_table, score, train

TRAINING_SHARES = (0.5,) if QUICK else (0.1, 0.3, 0.5, 0.7)
SAMPLES = {30: 10, 100: 10, 300: 10, 1000: 10, None: 1}
"""For each fit, how many files of each size are drawn from the other rows. None is all of them."""


def part(table, rows):
    return replace(table, cells=table.cells.iloc[rows], lines=None)


def alarms(predictions, settings):
    return [f for f in file_findings(predictions, settings) if f.kind == "worse-than-expected"]


def count_false_alarms(sets):
    files = []
    for name, dataset in sets.items():
        table, random = dataset.table, np.random.default_rng(1)
        for share in TRAINING_SHARES:
            old, new = np.split(random.permutation(len(table)), [int(share * len(table))])
            model = train(prepare(part(table, old), dataset.targets), DEFAULT)
            for size in (size for size, count in SAMPLES.items() for _ in range(count)):
                predictions = model.predict(part(table, random.permutation(new)[:size]))
                files.append((name, size or "all", bool(alarms(predictions, model.settings))))
            measures = score(model, part(table, new)).measures
            gap = 100 * (measures["expected_accuracy"] - measures["accuracy"])
            print(f"{name}, {len(old):,} training rows: {gap:+.1f} points too sure", flush=True)
    if files:
        frame = pd.DataFrame(files, columns=["set", "rows", "alarm"])
        print(frame.pivot_table("alarm", "set", "rows", "sum", sort=False, margins=True))
        check(f"Of {len(frame):,} files, share with an alarm", frame["alarm"].mean(), most=0.02)


def relabel_telco():
    table, random = read_table(TELCO), np.random.default_rng(1)
    old, new = (part(table, rows) for rows in np.array_split(random.permutation(len(table)), 2))
    model, churn = train(prepare(old, ["Churn"]), DEFAULT), new.cells["Churn"]
    for share in (0, 0.25, 0.5, 1):
        changed = (new.cells["Contract"] == "Two year") & (random.random(len(new)) < share)
        cells = new.cells.assign(Churn=churn.mask(changed, "Yes"))
        found = alarms(model.predict(replace(new, cells=cells)), model.settings)
        print(f"Telco, {share:.0%} of two-year customers leave:", *[f.text for f in found] or "–")


def main():
    count_false_alarms(mid_size_sets())
    if TELCO.exists():
        relabel_telco()
