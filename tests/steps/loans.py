"""Synthetic loans over two months, with a table of their branches."""

import numpy as np
import pandas as pd

from credal_engine import Append, Derive, Join, KeepRows, RenameLevel, read_table, with_steps


def loans(size=240, start=0):
    rng = np.random.default_rng(start)
    debt, income = rng.uniform(100, 900, size).round(2), rng.uniform(500, 2000, size).round(2)
    risky = debt / income + rng.normal(0, 0.1, size) > 0.45
    return pd.DataFrame(
        {
            "loan_id": [f"L{n:05}" for n in range(start, start + size)],
            "branch": rng.choice(["b1", "b2", "b3", "b4", "b5"], size),
            "debt": debt,
            "income": np.where(rng.random(size) < 0.05, np.nan, income),
            "age": rng.integers(16, 70, size),
            "status": np.where(risky, rng.choice(["late", "lost"], size), "paid"),
        }
    )


BRANCHES = pd.DataFrame(
    {"branch": ["b4", "b1", "b2", "b3", "b9"], "region": ["west", "east", "east", "west", "far"]}
)
FLAGS = [
    *("--append", "feb.csv", "--join", "branches.csv", "--on", "branch"),
    *("--derive", "load=[debt]/[income]", "--rename-level", "status", "lost", "late"),
    *("--keep-rows", "age >= 18", "--target", "status"),
]


def write_files(folder):
    frames = {"jan": loans(), "feb": loans(120, 1000), "mar": loans(90, 2000), "branches": BRANCHES}
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)


def shaped(folder):
    steps = [
        KeepRows("age >= 18"),
        RenameLevel("status", "lost", "late"),
        Derive("load", "[debt]/[income]"),
        Join(read_table(folder / "branches.csv"), "branch"),
        Append(read_table(folder / "feb.csv")),
    ]
    return with_steps(read_table(folder / "jan.csv"), steps)
