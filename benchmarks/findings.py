"""Findings: each one raised on 24 sets, false alarms on random splits, and the time they take.

With CREDAL_TRY_BETTER=1 the automatic model is tried on each set too, which takes minutes.
"""

import os
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import DATA, benchmark_sets, write_levels
from credal_engine import (
    Plan,
    Settings,
    cross_validate,
    dataset_findings,
    file_findings,
    prepare,
    read_table,
    run_findings,
    train,
    try_better_model,
)
from credal_engine.predicting.screening import FAR
from credal_engine.predicting.training_summary import summarise

SPLITS = 20


def all_sets():
    sets = {name: each.with_independent_rows(False) for name, each in benchmark_sets().items()}
    for path in sorted((DATA.parent / "mid").glob("*.csv")):
        table = read_table(path)
        sets[path.stem] = prepare(table, [table.names[-1]])
    return sets


def list_findings(sets):
    for name, dataset in sets.items():
        run = cross_validate(dataset, Settings())
        offer = try_better_model(run) if os.environ.get("CREDAL_TRY_BETTER") else None
        print(name, *dataset.ties.notes(dataset.groups), flush=True)
        for each in (*run_findings(run), *([offer] if offer else [])):
            print(f"  {each.severity} {each.kind}: {each.text}")


def count_false_alarms(sets):
    """Each split trains on a random share of the rows, from 30% to 90%, and predicts the rest."""
    alarms, far_rows, rows = Counter(), 0, 0
    for dataset in sets.values():
        table, random = dataset.table, np.random.default_rng(0)
        for share in np.linspace(0.3, 0.9, SPLITS):
            parts = np.split(random.permutation(len(table)), [int(share * len(table))])
            old, new = (replace(table, cells=table.cells.iloc[p], lines=None) for p in parts)
            model = train(prepare(old, dataset.targets), Settings(structure="naive"))
            predictions = model.predict(new)
            alarms.update({each.kind for each in file_findings(predictions, model.settings)})
            far = [rows for note, rows in predictions.rows.flags.items() if FAR in note]
            far_rows += int(np.any(far, axis=0).sum())
            rows += len(new)
    if splits := SPLITS * len(sets):
        print(f"Of {splits} random splits, drift is found in {alarms['drift']}.")
        print(f"All kinds: {dict(alarms)}; {far_rows} of {rows:,} rows have a value far outside.")


def write_numbers(path, rows):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=rows)
    numbers = (random.normal(size=(rows, 20)) + 0.3 * labels[:, None]).round(3)
    pd.DataFrame(numbers).add_prefix("x").assign(y=labels).to_csv(path, index=False)


def processor_seconds(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def time_findings(name, write, with_folds=False):
    """Processor time, since the checks use one core and the rest may use several."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        # The first pass loads the kernels.
        for rows in (5_000, 1_000_000):
            write(path, rows)
            dataset, opening = processor_seconds(lambda: prepare(read_table(path), ["y"]))
            _, training = processor_seconds(train, dataset, Settings())
    _, summary = processor_seconds(summarise, dataset.features, dataset.rows())
    _, search = processor_seconds(dataset.tied)
    print(f"{name}: of opening's {opening:.2f} s, the search for ties takes {search:.2f} s")
    added = summary + processor_seconds(dataset_findings, dataset)[1]
    base = opening + training - summary
    print(f"{name}: open and train {base:.2f} s, findings {added:.2f} s: +{added / base:.0%}")
    if with_folds:
        run, folds = processor_seconds(cross_validate, dataset, Settings(), Plan(folds=10))
        added, base = added + processor_seconds(run_findings, run)[1], opening + folds - summary
        print(f"  with 10 folds {base:.2f} s, findings {added:.2f} s: +{added / base:.0%}")


def main():
    sets = all_sets()
    list_findings(sets)
    count_false_alarms(sets)
    time_findings("1,000,000 × 20 levels", write_levels, with_folds=True)
    time_findings("1,000,000 × 20 numbers", write_numbers)
