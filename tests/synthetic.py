"""A small synthetic dataset with two possible targets, and quick runs on it."""

import numpy as np
import pandas as pd

from credal_engine import Plan, Settings, cross_validate, prepare
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.table import table_from_frame
from tests.builders import random_table

LABELS = ("<b>x</b>", "=1+1", "plain")


def synthetic_frame(seed=0):
    codes, labels = random_table(np.random.default_rng(seed), 120, [3, 4, 3, 2, 2], 3)
    columns = {f"x{m}": [f"v{code}" for code in codes[:, m]] for m in range(4)}
    z = [("no", "yes")[code] for code in codes[:, 4]]
    return pd.DataFrame({**columns, "z": z, "y": [LABELS[label] for label in labels]})


def synthetic_dataset(targets=("y",), seed=0, frame=None, features=()):
    table = table_from_frame(synthetic_frame(seed) if frame is None else frame)
    return prepare(table, targets, {name: ColumnEdit(role="feature") for name in features})


def synthetic_run(plan=None, targets=("y",), **given):
    settings = Settings(**{"structure": "naive", "target_count": len(targets), **given})
    return cross_validate(synthetic_dataset(targets), settings, plan or Plan(folds=3))
