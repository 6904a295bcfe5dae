"""Gaps, words and special values that tell the class are learned from."""

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.data.table import table_from_frame

SIZE = 400
RANDOM = np.random.default_rng(0)
MARKED, AMOUNTS = RANDOM.random(SIZE) < 0.45, RANDOM.integers(100, 400, SIZE) / 10
LABELS = np.where(MARKED ^ (RANDOM.random(SIZE) < 0.08), "yes", "no")


def table(marker, usual=AMOUNTS):
    cells = np.where(MARKED, marker, usual.astype(str))
    return table_from_frame(pd.DataFrame({"x": cells, "noise": AMOUNTS[::-1], "y": LABELS}))


def accuracy(table, **settings):
    run = api.cross_validate(api.prepare(table, ["y"]), api.Settings(**settings), api.Plan(folds=3))
    return run.measures()["accuracy"]


@pytest.mark.parametrize("family", ["network", "aode", "tree", "forest"])
@pytest.mark.parametrize(
    "cells",
    [
        table(""),
        table("", np.resize(["red", "green", "blue"], SIZE)),
        table("none"),
        table("nicht gemessen"),
        table("-999"),
        table("99", np.resize([9, 12, 15, 19], SIZE)),
        table("40+"),
    ],
    ids=["gap", "gap among levels", "word", "words", "code", "price", "top"],
)
def test_what_tells_the_class_is_used(cells, family):
    assert accuracy(cells, model=family) > 0.83


@pytest.mark.parametrize("usual", [AMOUNTS, np.resize(["red", "green", "blue"], SIZE)])
def test_the_published_treatment_of_gaps_is_one_choice_away(usual):
    assert accuracy(table("", usual), missing="ignore") < 0.62


def test_gaps_that_tell_nothing_change_nothing():
    frame = pd.DataFrame({"x": np.where(np.arange(SIZE) % 7, MARKED + AMOUNTS / 30, np.nan)})
    usual, ignoring = (
        api.NetworkClassifier(missing=m, estimator="likelihood").fit(frame, LABELS)
        for m in (None, "ignore")
    )
    np.testing.assert_array_equal(usual.predict_proba(frame), ignoring.predict_proba(frame))


@pytest.mark.parametrize(("marker", "typed"), [("none", "NONE"), ("-999", "-999.0")])
def test_a_saved_model_knows_the_level_however_it_is_typed(marker, typed, tmp_path):
    dataset = api.prepare(table(marker), ["y"])
    assert (dataset.column("x").kind, dataset.column("x").levels) == ("numeric", (marker,))
    api.save_model(api.train(dataset, api.Settings()), tmp_path / "m.credal")
    new = table_from_frame(pd.DataFrame({"x": [typed, "25"], "noise": 20}))
    (forecast,) = api.load_model(tmp_path / "m.credal").predict(new).forecasts
    assert forecast.probabilities[:, 1].round().tolist() == [1, 0]
    assert forecast.notes() == ["", ""]


def test_filters_find_a_level_by_name_and_a_special_value_by_size():
    words, prices = (api.prepare(table(marker), ["y"]) for marker in ("none", "999"))
    assert (api.Condition("x", ("none",)).rows(words) == MARKED).all()
    assert not api.Condition("x", ("",)).rows(words).any()
    assert (api.Condition("x", low=50).rows(prices) == MARKED).all()


def test_gaps_may_tell_one_of_three_classes():
    labels = np.resize(["a", "b", "c"], SIZE)
    frame = pd.DataFrame({"x": np.where((labels == "c") & MARKED, np.nan, AMOUNTS)})
    model = api.NetworkClassifier().fit(frame, labels)
    assert set(model.predict(frame)[frame["x"].isna()]) == {"c"}
