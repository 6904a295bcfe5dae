"""A cell that cannot be taken at its word gets every answer that a usual value would."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.data.table import table_from_frame

PLANS = ("basic", "plus", "top")


def customers(size, seed):
    random = np.random.default_rng(seed)
    plan, spend = random.integers(3, size=size), random.lognormal(8, 0.7, size).round(2)
    score = 2.5 * (plan - 1) + 3 * (np.log(spend) - 8) + random.logistic(size=size)
    return pd.DataFrame(
        {
            "plan": np.array(PLANS)[plan],
            "spend": spend,
            "year": random.integers(2019, 2022, size),
            "app": random.choice(["on", "off"], size),
            "tier": np.array(["low", "mid", "high"])[np.digitize(score, [-2, 2])],
        }
    )


@cache
def trained(**settings):
    return api.train(
        api.prepare(table_from_frame(customers(600, 0)), ["tier"]), api.Settings(**settings)
    )


def answers(model, frame):
    (forecast,) = model.predict(table_from_frame(frame)).forecasts
    return forecast, forecast.decide(model.settings)


def wrongly_decided(model, frame):
    forecast, decision = answers(model, frame)
    return int(((decision.sizes == 1) & ~decision.covers(forecast.truth)).sum())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"estimator": "idm"},
        {"rule": "e-admissibility"},
        {"rule": "bayes"},
        {"model": "forest", "trees": 20},
        {"model": "forest", "trees": 20, "keep": 0.5},
        {"model": "tree"},
    ],
    ids=str,
)
def test_the_answer_is_the_union_over_the_usual_values(settings):
    model, new = trained(**settings), customers(40, 1)
    forecast, decision = answers(model, new.assign(plan="Premium", app="n/k"))
    tries = list(product(PLANS, ("off", "on")))
    each = [answers(model, new.assign(plan=plan, app=app)) for plan, app in tries]
    assert (decision.sets == np.any([d.sets for _, d in each], axis=0)).all()
    bounds = np.array([f.intervals(model.settings) for f, _ in each])
    wanted = bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)
    np.testing.assert_allclose(forecast.intervals(model.settings), wanted, atol=1e-6)
    usual = customers(600, 0)
    shares = [(usual["plan"] == p).mean() * (usual["app"] == a).mean() for p, a in tries]
    mean = np.tensordot(shares, [f.probabilities for f, _ in each], 1)
    np.testing.assert_allclose(forecast.probabilities, mean, atol=1e-6)
    if forecast.plausibility is not None:
        greatest = np.max([f.plausibility for f, _ in each], axis=0)
        np.testing.assert_allclose(forecast.plausibility, greatest, atol=1e-6)


@pytest.mark.parametrize("model", ["network", "forest"])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda new: new.assign(plan=new["plan"].replace("top", "Top tier")),
        lambda new: new.assign(plan=None),
        lambda new: new.assign(spend=np.nan),
        lambda new: new.assign(spend=new["spend"].where(new.index % 4 > 0)),
        lambda new: new.assign(spend=new["spend"].where(new.index % 4 > 0, -999)),
        lambda new: new.assign(spend=new["spend"].astype(str).where(new.index % 4 > 0, "ask")),
        lambda new: new.assign(spend=new["spend"] * 1000),
    ],
    ids=["renamed", "no level", "no number", "new gaps", "code", "word", "units"],
)
def test_spoiled_cells_add_no_wrong_decisions(model, spoil):
    model, new = trained(model=model), customers(300, 1)
    assert wrongly_decided(model, spoil(new)) <= wrongly_decided(model, new) + 2


@pytest.mark.parametrize("currency", ["¥{:.0f}", "{:.2f} €"])
def test_another_currency_is_not_taken_at_its_word(currency):
    old, new = customers(600, 0), customers(300, 1)
    old["spend"] = old["spend"].map("${:.2f}".format)
    model = api.train(api.prepare(table_from_frame(old), ["tier"]), api.Settings())
    own = wrongly_decided(model, new.assign(spend=new["spend"].map("${:.2f}".format)))
    assert (
        wrongly_decided(model, new.assign(spend=(new["spend"] * 1.8).map(currency.format))) <= own
    )


@pytest.mark.parametrize("change", [{"year": 2031}, {"app": "tablet"}])
@pytest.mark.parametrize("model", ["network", "tree"])
def test_a_column_that_does_not_matter_costs_next_to_nothing(model, change):
    model, new = trained(model=model, alpha=0.5 if model == "network" else 0.9), customers(300, 1)
    usual, doubted = (answers(model, each)[1].sizes == 1 for each in (new, new.assign(**change)))
    assert doubted.mean() > usual.mean() - 0.1 > 0.6


def test_a_limit_tries_only_the_values_that_it_allows():
    model, row = trained(), customers(1, 1).assign(plan="plus")
    low, high, unknown = (answers(model, row.assign(spend=s)) for s in ("<700", ">12000", "ask"))
    assert low[1].sets[0].tolist() == [False, True, False] and not high[1].sets[0, 1]
    assert unknown[1].sizes[0] == 3


def test_too_many_combinations_keep_every_class():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(200, 5)), columns=list("abcde"))
    model = api.NetworkClassifier().fit(X, X["a"] * 5 + X.sum(axis=1) > 0)
    with pytest.warns(UserWarning, match="no values"):
        new = X.assign(a=3.0, b=np.nan, c=np.nan, d=np.nan, e=np.nan)[:1]
        assert model.predict_interval(new).tolist() == [[[0, 1], [0, 1]]]


@pytest.mark.parametrize("flags", [("--review-rows", 5), ("--review-share", 0.01)])
def test_a_budget_never_decides_such_a_row(flags, credal):
    api.save_model(trained(), "m.credal")
    new = customers(200, 1)
    new.loc[:59, "plan"] = "Premium"
    new.to_csv("new.csv", index=False)
    outcome = credal("predict", "m.credal", "new.csv", *flags)
    swayed = answers(trained(), new)[0].swayed
    assert swayed.sum() > 30 and ((outcome.frame["set_size"] > 1) == swayed).all()
    assert f"is exceeded by {swayed.sum() - (5 if flags[1] == 5 else 2)}:" in outcome.err


@pytest.mark.parametrize("odd_share", [0.1, 0.5])
@pytest.mark.parametrize("odd", [lambda spend: spend * 1000, lambda spend: spend * np.nan])
def test_answers_depend_neither_on_the_order_nor_on_the_chunks(odd, odd_share, credal, monkeypatch):
    api.save_model(trained(), "m.credal")
    new, first = customers(5000, 1), int(5000 * odd_share)
    clean = answers(trained(), new)[1]
    new.loc[: first - 1, "spend"] = odd(new["spend"][:first])
    new.to_csv("new.csv", index=False)
    new[::-1].to_csv("reversed.csv", index=False)
    whole = credal("predict", "m.credal", "new.csv").frame
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 400)
    backwards = credal("predict", "m.credal", "reversed.csv").frame[::-1].reset_index(drop=True)
    for frame in (credal("predict", "m.credal", "new.csv").frame, backwards):
        pd.testing.assert_frame_equal(frame, whole)
    if odd_share == 0.1:
        assert (whole["set_size"][first:] == clean.sizes[first:]).all()
