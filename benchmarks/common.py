"""The benchmark sets, and printing."""

import os
from pathlib import Path

import pandas as pd

from credal_engine import prepare, read_table

DATA = Path(os.environ.get("CREDAL_UCI", Path(__file__).resolve().parents[2] / "shared/data/uci"))
SETS = [
    *("audiology", "breast-cancer", "car", "contact-lenses", "credit-g", "diabetes", "glass"),
    *("heart-c", "iris", "lymph", "soybean", "tic-tac-toe", "vehicle", "vote", "wine", "zoo"),
]


def uci(name):
    table = read_table(DATA / f"{name}.csv")
    return prepare(table, [table.names[-1]])


def benchmark_sets():
    """The 16 sets by name; none, with a message, where their folder is absent."""
    if not DATA.is_dir():
        print("Skipped: set CREDAL_UCI to a folder with the UCI sets as CSV files, class last.")
        return {}
    return {name: uci(name) for name in SETS}


def print_with_mean(rows):
    """`rows` maps each set's name to its figures."""
    if rows:
        frame = pd.DataFrame(rows, dtype=float).T
        frame.loc["mean"] = frame.mean()
        print(frame.to_string(float_format="{:.3f}".format), flush=True)
