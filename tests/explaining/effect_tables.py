"""A synthetic table whose effects are known."""

import numpy as np
import pandas as pd

from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame


def known(size=900):
    """The log odds of "yes" rise by 1.5 for each unit of x, and u and v act only together."""
    random = np.random.default_rng(0)
    x, shop = random.normal(size=size), random.choice([*"abc"], size, p=[0.6, 0.3, 0.1])
    u, v = random.integers(2, size=(2, size))
    dose = np.where(random.random(size) < 0.3, np.nan, random.random(size))
    log_odds = 1.5 * x + (shop == "c") + 3 * (u == v) - 1.5 + 2 * np.isnan(dose)
    label = np.where(random.logistic(size=size) < log_odds, "yes", "no")
    words = {"u": np.array(["<i>", "j"])[u], "v": np.array(["k", "l"])[v]}
    return pd.DataFrame({"x": x, "shop": shop, "dose": dose, **words, "y": label})


def known_dataset(edits=None):
    return prepare(table_from_frame(known()), ["y"], edits)
