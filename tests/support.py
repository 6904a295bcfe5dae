"""Paths and reference data that tests share."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "sample_data"
FIXTURES = ROOT / "tests" / "fixtures"


def shared(relative):
    """A file of the outside data folder. Skips the test where that folder is absent."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs the outside data file {relative}")
    return path


def reference(name):
    return json.loads(shared(f"reference/{name}.json").read_text(encoding="utf-8"))


def drawn_at_random(estimator):
    """scikit-learn's one check that a model which draws at random cannot pass."""
    reason = "weighted and repeated rows get different random draws, so they agree only roughly"
    return {"check_sample_weight_equivalence_on_dense_data": reason}
