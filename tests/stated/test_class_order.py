"""Classes that are grades."""

import itertools
import shlex

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.cli.main import main
from credal_engine.credal.loss import distances
from credal_engine.credal.rules import best_sets, utility_worths
from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.output.reproducing import as_command, as_python
from credal_engine.predicting.training.plan import Plan

GRADES = ["none", "mild", "moderate", "severe"]


def patients(size=160, seed=0, ends=False):
    """With `ends`, the middle grades are rare everywhere, so that sets would like to skip them."""
    random = np.random.default_rng(seed)
    x = random.normal(size=size)
    cuts = [-0.1, 0, 0.1] if ends else [-1, 0, 1]
    grade = np.digitize(x + random.normal(0, 0.8, size), cuts)
    site = np.where(random.random(size) < 0.9, grade > 1, grade <= 1)
    return pd.DataFrame(
        {"x": x.round(3), "site": np.where(site, "a", "b"), "grade": np.array(GRADES)[grade]}
    )


def graded(frame, order=GRADES):
    return api.prepare(table_from_frame(frame), ["grade"]).with_class_order(order)


def skips(sets):
    return any("10" in (text := "".join(map(str, row)).strip("0")) and text for row in sets * 1)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"estimator": "likelihood"},
        {"estimator": "idm"},
        {"model": "aode"},
        {"model": "tree"},
        {"model": "forest", "trees": 10, "aggregate": "hull"},
    ],
    ids=str,
)
def test_no_set_skips_a_grade_under_any_rule_cost_or_doubtful_cell(given):
    model = api.train(graded(patients(ends=True)), api.Settings(**given))
    new = patients(24, 1)
    new.loc[::2, "site"], new.loc[::3, "x"] = "unseen", 1e4
    (forecast,) = model.predict(table_from_frame(new)).forecasts
    for rule, loss in itertools.product(CATALOG["rule"].choices, (None, 1 - np.eye(4))):
        sets = forecast.decide(model.settings.replace(rule=rule.value, loss=loss)).sets
        assert not skips(sets) and sets.any(axis=1).all()


def test_sets_are_nested_and_hold_the_grades_between_those_of_the_plain_sets():
    frame, settings = patients(ends=True), api.Settings(loss=1 - np.eye(4))
    new = table_from_frame(patients(60, 1))
    (forecast,) = api.train(graded(frame), settings).predict(new).forecasts
    fold, earlier, skipped = forecast.folds[0], False, False
    for alpha in (1, 0.5, 0.1, 1e-3, 1e-12):
        own = settings.replace(alpha=alpha)
        sets = forecast.decide(own).sets
        plain = fold.credal_sets(np.arange(60), own).maximal(1 - np.eye(4))
        first, last = plain.argmax(axis=1), 3 - plain[:, ::-1].argmax(axis=1)
        assert (sets == ((first[:, None] <= np.arange(4)) & (np.arange(4) <= last[:, None]))).all()
        assert (sets >= earlier).all()
        earlier, skipped = sets, skipped or skips(plain)
    assert skipped


@pytest.mark.parametrize("given", [{}, {"model": "tree", "estimator": "idm"}], ids=str)
def test_covering_each_class_skips_no_grade(given):
    settings = api.Settings(coverage=0.7, coverage_by="class", **given)
    run = api.cross_validate(graded(patients(ends=True)), settings, api.Plan(3))
    assert not skips(run.predictions.decide(run.settings)[0].sets)


def test_the_best_guess_is_the_median_and_the_measures_count_grades():
    frame = patients()
    run = api.cross_validate(graded(frame), api.Settings(), api.Plan(3))
    (forecast,), (decision,) = run.predictions.forecasts, run.predictions.decide(run.settings)
    assert forecast.classes == tuple(GRADES)
    assert (decision.best_guess == (forecast.probabilities.cumsum(axis=1) < 0.5).sum(axis=1)).all()
    off, measures = (frame["grade"].map(GRADES.index) - decision.best_guess).abs(), run.measures()
    assert measures["mean_distance"] == pytest.approx(off.mean()) == measures["cost"]
    assert measures["within_one"] == pytest.approx((off <= 1).mean())


def test_the_best_set_is_the_best_run():
    probabilities = np.random.default_rng(0).dirichlet(np.full(14, 0.3), 20)
    loss, worths = distances(14), utility_worths(0.95, 14)
    runs = [range(a, b + 1) for a in range(14) for b in range(a, 14)]
    for row, found in zip(probabilities, best_sets(probabilities, loss, worths, True), strict=True):
        earned = [worths[len(r) - 1] * row @ (loss.max(0) - loss[r].min(0)) for r in runs]
        assert np.flatnonzero(found).tolist() == list(runs[np.argmax(earned)])


def test_a_grade_with_no_row_counts_and_a_class_left_out_is_refused():
    frame = patients().query("grade != 'mild'")
    dataset = graded(frame, [each.upper() if each != "mild" else each for each in GRADES])
    assert dataset.classes("grade") == tuple(GRADES)
    assert any('no row has "mild"' in note for note in dataset.notes)
    assert api.cross_validate(dataset, api.Settings(model="tree"), api.Plan(2)).measures()["rows"]
    with pytest.raises(api.InputError, match='leaves out "severe"'):
        api.train(graded(frame, ["none", "moderate", "sever"]), api.Settings())
    for order in (["none"], ["none", "none", "mild"], "none,mild"):
        with pytest.raises(api.InputError, match="different names"):
            graded(frame, order)


def test_the_order_is_in_the_saved_model_the_report_and_the_copied_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    order = ["none", "mild, or so", "moderate", "severe"]
    patients().replace("mild", order[1]).to_csv("p.csv", index=False)
    dataset = api.prepare(api.read_table("p.csv"), ["grade"]).with_class_order(order)
    run = api.cross_validate(dataset, api.Settings(model="tree", alpha=0.1), api.Plan(2))
    api.save_model(run.predictor, "m.credal")
    assert api.load_model("m.credal").variables == run.predictor.variables
    api.write_report(run, "r.html")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    api.export_predictions(run.predictions, run.settings, "own.csv")
    first = pd.read_csv("own.csv").query("set_size > 1")["prediction"].iloc[0].split("|")
    assert set(first) <= set(order)
    assert f"{first[0]} to {first[-1]}" in report and "from lowest to highest" in report
    words = shlex.split(as_command(dataset, run.settings, run.plan))
    assert main(words[words.index("evaluate") :]) == 0
    assert pd.read_csv("predictions.csv").equals(pd.read_csv("own.csv"))
    (tmp_path / "predictions.csv").unlink()
    exec(as_python(dataset, run.settings, run.plan), {})
    assert pd.read_csv("predictions.csv").equals(pd.read_csv("own.csv"))


def test_the_classes_answer_in_scikit_learns_order():
    frame = patients()
    X, y = frame[["x", "site"]], frame["grade"]
    fitted = api.TreeClassifier(class_order=GRADES).fit(X, y)
    assert list(fitted.classes_) == sorted(GRADES)
    model = api.train(graded(frame), api.Settings(model="tree"))
    (forecast,) = model.predict(table_from_frame(X)).forecasts
    decision, places = forecast.decide(model.settings), [GRADES.index(c) for c in sorted(GRADES)]
    assert np.allclose(fitted.predict_proba(X), forecast.probabilities[:, places])
    assert (fitted.predict_set(X) == decision.sets[:, places]).all()
    assert (fitted.predict(X) == np.array(GRADES)[decision.best_guess]).all()
    assert list(fitted.fit(X[y != "mild"], y[y != "mild"]).classes_) == sorted(GRADES)
    with pytest.raises(api.InputError, match="fitted again"):
        fitted.set_params(class_order=None).predict(X)
    members = api.CredalMembers(
        [[[0.4, 0.35, 0.25]]], ["hi", "lo", "mid"], class_order=["lo", "mid", "hi"]
    )
    assert members.predict() == ["mid"] and np.allclose(members.predict_proba(), [0.4, 0.35, 0.25])


def test_a_models_record_has_the_accuracy_that_its_test_shows_under_grades_and_costs():
    dataset = prepare(table_from_frame(patients()), ["grade"]).with_class_order(GRADES)
    run = cross_validate(dataset, Settings(), Plan(folds=2))
    costly = run.with_settings(run.settings.replace(loss=(1 - np.eye(4)) * [9, 1, 1, 1]))
    for each in (run, costly):
        shown = each.measures()["accuracy"]
        assert each.predictor.record.measures["accuracy"] == pytest.approx(shown)
