import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from credal_engine import (
    NetworkClassifier,
    Settings,
    file_findings,
    load_model,
    prepare,
    save_model,
    train,
)
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.core.errors import InputError
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.training_summary import ColumnSummary
from tests.findings.tables import CASES, saved, tidy
from tests.support import FIXTURES


def trained(frame, targets=("grade",), **settings):
    return train(prepare(table_from_frame(frame), targets), Settings(**settings))


@pytest.fixture(scope="module")
def model():
    return trained(tidy())


def found(model, frame):
    predictions = model.predict(table_from_frame(frame))
    return {each.kind: each for each in file_findings(predictions, model.settings)}


def scored(credal, case, target, *flags):
    credal("train", CASES / case / "a.csv", "--target", target, "-o", "m.credal")
    return credal("predict", "m.credal", CASES / case / "a.new.csv", *flags)


def test_grams_for_kilograms_rule_nothing_out_unless_asked(credal):
    outcome = scored(credal, "far-outside-training-range", "service")
    assert '"weight" seems to be in other units' in outcome.err and "1,000 times" in outcome.err
    assert set(outcome.frame["set_size"]) == {3}
    assert outcome.frame["notes"].str.contains("weight: unlike training").all()
    trusted = scored(credal, "far-outside-training-range", "service", "--far-values", "use")
    assert set(trusted.frame["prediction"]) == {"freight"} and "cannot be trusted" in trusted.err
    assert trusted.frame["notes"].equals(outcome.frame["notes"])


def test_a_row_number_shifts_columns_without_names(credal):
    outcome = scored(credal, "headerless-shift", "#4")
    assert 'values like those of "#1" are in "#2"' in outcome.err
    assert outcome.frame["notes"].str.contains("shifted").all()
    assert set(outcome.frame["set_size"]) == {3}


def test_an_empty_column(credal):
    outcome = scored(credal, "empty-column-to-score", "admitted")
    assert 'uses "score", but it has no values' in outcome.err
    assert set(outcome.frame["notes"]) == {"score: no values"}


@pytest.mark.parametrize(
    ("change", "kind", "columns"),
    [
        (lambda f: f.assign(mass=f["mass"] / 1000), "other-units", ("mass",)),
        (lambda f: f.assign(length=f["length"] * 10), "other-units", ("length",)),
        (
            lambda f: f.assign(mass=f["mass"].mask(f.index == 5, -9999)),
            "far-outside-training",
            ("mass",),
        ),
        (
            lambda f: f.assign(mass=f["mass"].mask(f.index == 5, 5.1)),
            "far-outside-training",
            ("mass",),
        ),
        (lambda f: f.assign(site="n/a"), "empty-column", ("site",)),
        (
            lambda f: f.assign(mass=f["length"], length=f["mass"]),
            "shifted-columns",
            ("mass", "length"),
        ),
        (
            lambda f: f.shift(axis=1).assign(mass=f.index),
            "shifted-columns",
            ("mass", "length", "site"),
        ),
        (lambda f: f.assign(mass=f["mass"] + 500, grade=""), "drift", ("mass",)),
        (lambda f: f.assign(site="east"), "drift", ("site",)),
        (
            lambda f: f.assign(site=f["site"].mask(f.index == 2, "west")),
            "unreadable-cells",
            ("site",),
        ),
    ],
)
def test_each_fault_gives_one_finding(model, change, kind, columns):
    findings = found(model, change(tidy(200, 1)))
    assert {kind: each.columns for kind, each in findings.items()} == {kind: columns}


def test_a_column_that_the_model_does_not_use_may_hold_anything():
    model = trained(
        tidy().assign(spare=np.random.default_rng(9).normal(size=300)),
        structure="naive",
        estimator="likelihood",
    )
    assert found(model, tidy(50, 1).assign(spare=1e9)) == {}


def test_rows_like_the_training_rows_rarely_raise_anything(model):
    assert sum(bool(found(model, tidy(5 * seed, seed))) for seed in range(1, 61)) <= 2


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"estimator": "ncc"},
        {"rule": "e-admissibility"},
        {"model": "tree", "s": 1},
        {"model": "aode", "prior": "perks"},
    ],
    ids=str,
)
def test_a_far_value_is_never_surer_and_leaves_other_rows_alone(settings):
    model = trained(tidy(), **settings)
    new = pd.DataFrame({"mass": [1e7, tidy()["mass"].max()], "length": 20.0, "site": "east"})
    predictions = model.predict(table_from_frame(new))
    (forecast,) = predictions.forecasts
    assert forecast.decide(model.settings).sizes.tolist() == [2, 1]
    assert forecast.decide(model.settings, np.array([1, 0])).sizes.tolist() == [1, 2]
    lower, upper = forecast.intervals(model.settings)
    assert (upper - lower)[0].min() > (upper - lower)[1].max()
    assert '"mass" at its word' in Explanation(forecast, 0, model.settings).sentence()
    trusting = model.settings.replace(far_values="use")
    assert predictions.reestimated(trusting).decide(trusting)[0].sizes[0] == 1


def test_several_targets_abstain_on_a_far_value():
    frame = tidy().assign(heavy=lambda each: each["mass"] > 5000)
    model = trained(frame, ("grade", "heavy"), abstain="cost")
    new = pd.DataFrame({"mass": [1e7, 6200], "length": 20.0, "site": "east"})
    decisions = model.predict(table_from_frame(new)).decide(model.settings)
    assert [each.sizes.tolist() for each in decisions] == [[2, 1], [2, 1]]


def test_an_estimator_warns_of_a_far_value():
    frame = tidy()
    estimator = NetworkClassifier().fit(frame.drop(columns="grade"), frame["grade"])
    with pytest.warns(UserWarning, match="mass: far outside training"):
        assert estimator.predict_set(frame[:1].assign(mass=1e7)).all()


def test_a_streamed_file_gives_what_the_whole_does(credal, monkeypatch, model):
    new = tidy(2401, 1).assign(site=None, length=lambda each: each["length"] + 3)
    new.loc[[900, 2400], "mass"] = 1e7
    new.loc[[10, 2000], "grade"] = ["top", "void"]
    save_model(model, "m.credal")
    whole = credal("predict", "m.credal", saved(new))
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 800)
    streamed = credal("predict", "m.credal", "a.csv")
    assert (streamed.out, streamed.err) == (whole.out, whole.err)
    for words in ("in 2 rows, first on line 902", '"top", "void"', "no values", "drifted"):
        assert words in whole.err
    assert whole.frame["notes"][10] == "grade: a class not in training; site: no values"


def test_the_distance_of_numbers_is_kolmogorovs_to_a_twentieth():
    random = np.random.default_rng(0)
    for shift in (0, 0.3, 2):
        old, new = random.normal(size=900), random.normal(shift, size=400)
        distance = ColumnSummary.of(
            Rows((Variable("x", "numeric"),), (old,), 900), 0, np.arange(900)
        ).distance(new)
        assert -1e-9 <= ks_2samp(old, new).statistic - distance <= 0.06


def test_the_summary_is_saved_and_checked(model, tmp_path):
    save_model(model, path := tmp_path / "m.credal")
    assert load_model(path).summaries == model.summaries
    manifest = json.loads(zipfile.ZipFile(path).read("manifest.json"))
    assert manifest["version"] == 3
    save_model(replace(model, summaries=(replace(model.summaries[0], marks=(1.0,)),) * 3), path)
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_a_model_with_no_summary_doubts_only_what_it_cannot_read():
    model = load_model(FIXTURES / "format_1/models/network_drawn.credal")
    new = pd.read_csv(FIXTURES / "format_1/data/clinic_new.csv").assign(humidity_percent=1e6)
    assert list(found(model, new)) == ["unreadable-cells"]
    assert model.predict(table_from_frame(new)).forecasts[0].notes()[0] == ""


def test_many_wild_values_are_no_other_unit_and_spare_the_usual_rows(model):
    new = tidy(100, 1)
    new.loc[:47, "length"] = 40_000 + new["length"]
    new.loc[48:49, "length"] = 20
    findings = found(model, new)
    assert "other-units" not in findings
    assert findings["far-outside-training"].rows == tuple(range(48))


@pytest.mark.parametrize("factor", [1.609, 1 / 1.609])
def test_miles_for_kilometres_are_noticed_but_not_other_kinds_of_row(factor):
    def trips(size, seed):
        random = np.random.default_rng(seed)
        far, load = random.lognormal(3, 0.6, size).round(), random.normal(50, 5, size).round()
        return pd.DataFrame({"far": far, "load": load, "grade": far > 20})

    model, new = trained(trips(500, 0)), trips(200, 1).drop(columns="grade")
    assert not found(model, new)
    new["far"] = (new["far"] * factor).round(1)
    assert found(model, new)["other-units"].columns == ("far",)
    assert list(found(model, new.assign(load=new["load"] + 5))) == ["drift"]


def test_a_renamed_level_is_not_taken_for_a_rare_one():
    def shops(size, seed):
        random = np.random.default_rng(seed)
        codes = np.where(random.random(size) < 0.03, random.integers(25, 999, size), -1)
        codes = np.where(codes < 0, random.integers(25, size=size) % 22, codes)
        return pd.DataFrame({"town": [f"town {code}" for code in codes], "grade": codes < 11})

    model = trained(shops(1000, 0))
    assert not any(found(model, shops(20 * seed, seed)) for seed in range(1, 15))
    new = shops(400, 1).replace({"town 1": "Newtown"})
    (forecast,) = model.predict(table_from_frame(new)).forecasts
    sizes = forecast.decide(model.settings).sizes
    assert set(sizes[new["town"] == "Newtown"]) == {2} and set(sizes[new["town"] == "town 2"]) == {
        1
    }
    assert "far more than in training" in found(model, new)["unreadable-cells"].text
