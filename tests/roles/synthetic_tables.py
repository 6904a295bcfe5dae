"""Synthetic tables with repeated subjects, a drift in time, or weights."""

import numpy as np
import pandas as pd

from credal_engine import ColumnEdit, prepare
from credal_engine.data.table import table_from_frame


def dataset_of(frame, targets=("y",), **roles):
    """With just these roles, and none found by default."""
    edits = {name: ColumnEdit(role=role) for role, name in roles.items()}
    return prepare(table_from_frame(frame), list(targets), edits, independent_rows=True)


def subjects(count=200, visits=5, seed=0):
    """Each subject has a class and measurements of its own, which say nothing of each other."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(count, 5)).round(3), columns=list("abcde"))
    frame["subject"] = [f"P{n}" for n in range(count)]
    frame["y"] = random.permutation(np.arange(count) % 2).astype(str)
    return frame.loc[random.permutation(frame.index.repeat(visits))].reset_index(drop=True)


def drifting(spells=150, length=6, seed=0):
    """The readings wander, and the class is drawn anew for each spell. Rows are shuffled."""
    random = np.random.default_rng(seed)
    walk = random.normal(size=(spells, 3)).cumsum(axis=0).repeat(length, axis=0)
    frame = pd.DataFrame(walk + random.normal(0, 0.02, walk.shape), columns=list("abc"))
    frame["day"] = pd.date_range("2020-01-01", periods=len(frame)).strftime("%Y-%m-%d")
    frame["y"] = random.choice(["up", "down"], spells).repeat(length)
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def weighted(size=120, seed=0):
    """Numbers and levels with gaps, and whole weights from 0 to 4 that lean with the class."""
    random = np.random.default_rng(seed)
    y = random.integers(3, size=size)
    x = y + random.normal(size=size)
    frame = pd.DataFrame(
        {
            "x": x.round(1),
            "near": (x + random.normal(size=size)).round(1),
            "shade": np.array(list("pqr"))[(y + (random.random(size) < 0.4)) % 3],
            "sign": np.where(x + random.normal(0, 0.5, size) > 1, "high", "low"),
        }
    ).mask(random.random((size, 4)) < 0.05)
    return frame.assign(w=random.integers(0, 3 + y), y=np.array(list("abc"))[y])


def copies(frame):
    return frame.loc[frame.index.repeat(frame["w"])].drop(columns="w").reset_index(drop=True)
