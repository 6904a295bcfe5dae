"""Synthetic tables for the checks."""

import numpy as np
import pandas as pd

from tests.support import FIXTURES

CASES = FIXTURES / "cases"


def tidy(size=300, seed=0):
    """Two measurements and a category, which say much about the class, but not all."""
    random = np.random.default_rng(seed)
    mass, length = random.normal(5000, 600, size), random.gamma(4, 2, size)
    score = (mass - 5000) / 600 + (length - 8) / 4 + random.normal(0, 0.6, size)
    return pd.DataFrame(
        {
            "mass": mass.round(1),
            "length": length.round(2),
            "site": random.choice(["north", "south", "east"], size),
            "grade": np.where(score > 0, "high", "low"),
        }
    )


def saved(frame, name="a.csv", **options):
    frame.to_csv(name, index=False, **options)
    return name


def by_kind(outcome):
    return {finding["kind"]: finding for finding in outcome.json["findings"]}
