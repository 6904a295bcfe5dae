"""What random texts and dates cost on the small sets, and the memory for 100,000 paragraphs."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import DEFAULT, SEED, benchmark_sets, check, print_with_mean
from benchmarks.files import COMMAND, measure
from credal_engine import Plan, cross_validate, prepare


def random_texts(rows, length, random, labels=0):
    """Made-up words with Zipf's frequencies. A label shifts one word in fifty."""
    letters = random.choice([*"aaeeiioubcdfghklmnprst"], (30_000, 9))
    words = np.array(["".join(each[: 2 + k % 8]) for k, each in enumerate(letters)], dtype=object)
    codes = (len(words) ** random.random((rows, length))).astype(int) - 1
    codes = (codes + (random.random(codes.shape) < 0.02) * np.c_[labels] * 5_000) % len(words)
    return [" ".join(words[each]) for each in codes]


def with_random_text_and_dates(dataset):
    random, table = np.random.default_rng(SEED), dataset.table
    seconds = random.integers(1.6e9, 1.7e9, (2, len(table)))
    first, second = (pd.to_datetime(each, unit="s").astype(str) for each in seconds)
    added = {"remark": random_texts(len(table), 12, random), "opened": first, "closed": second}
    cells = table.cells.assign(**{name: pd.Categorical(each) for name, each in added.items()})
    noisy = prepare(replace(table, cells=cells), dataset.targets, independent_rows=True)
    assert [each.kind for each in noisy.features[-3:]] == ["text", "date", "date"]
    return noisy


def noise():
    def u65(dataset):
        return cross_validate(dataset, DEFAULT, Plan(seed=SEED)).measures()["u65"]

    sets = benchmark_sets().items()
    rows = {name: {"u65": u65(d), "noisy": u65(with_random_text_and_dates(d))} for name, d in sets}
    if rows:
        print_with_mean(rows)
        mean = pd.DataFrame(rows).mean(axis=1)
        check("A random text and two random dates cost", mean["u65"] - mean["noisy"], most=0.01)


def memory():
    random = np.random.default_rng(0)
    labels = random.integers(5, size=100_000)
    with tempfile.TemporaryDirectory() as folder:
        table, model, out = (Path(folder) / name for name in ("a.csv", "a.credal", "b.csv"))
        texts = random_texts(len(labels), 90, random, labels)
        pd.DataFrame({"text": texts, "y": labels}).to_csv(table, index=False)
        for command in (("train", table, "-o", model), ("predict", model, table, "-o", out)):
            _, seconds, megabytes = measure(COMMAND, *command)
            check(f"{command[0]}: {seconds:.0f} s of processor time; MB", megabytes, most=2000)


def main():
    noise()
    memory()
