import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import credal_engine
from credal_engine import (
    Plan,
    Settings,
    cross_validate,
    load_model,
    prepare,
    save_model,
    score,
    train,
)
from credal_engine.analysis.evaluation.comparison import compare, compare_across_tables, run_names
from credal_engine.data.io.reading import read_table
from credal_engine.data.shaping import with_outcomes, with_steps
from credal_engine.data.steps import Append, Derive, RenameLevel
from credal_engine.data.table import table_from_frame
from credal_engine.output.reproducing import as_command, as_python
from tests.review.churn import churn_frame, written
from tests.support import shared

COUNTING = Settings(estimator="likelihood")
OLD, NEW = churn_frame(1500), churn_frame(900, seed=1, first=2000)
CHANGED = NEW.assign(churn=NEW["churn"].mask(NEW["contract"] == "Two years", "Yes"))


def alarms(findings):
    return [each for each in findings if each.kind == "worse-than-expected"]


@pytest.fixture(scope="module")
def run():
    return cross_validate(prepare(table_from_frame(OLD)), COUNTING, Plan(folds=3))


@pytest.fixture
def files(run, credal):
    save_model(run, "old.credal")
    written(NEW.drop(columns="churn"), "month.csv")
    written(CHANGED, "changed.csv")
    written(NEW[["churn", "customer_id"]].sample(500, random_state=0), "outcomes.csv")


def test_score_measures_the_rows_that_have_outcomes(files, credal):
    facts = credal(
        "score", "old.credal", "month.csv", "--outcomes", "outcomes.csv", "--json", "--strict"
    ).json
    rows = credal("predict", "old.credal", "month.csv").frame
    known = rows.merge(pd.read_csv("outcomes.csv"), on="customer_id")
    sure = known.filter(like="probability").max(axis=1)
    assert facts["rows"] == 500 and facts["findings"] == []
    assert facts["accuracy"] == pytest.approx((known["best_guess"] == known["churn"]).mean())
    assert facts["expected_accuracy"] == pytest.approx(sure.mean(), abs=1e-4)
    assert (
        facts.keys()
        >= credal(
            "evaluate", "changed.csv", "--folds", 2, "--estimator", "likelihood", "--json"
        ).json.keys()
    )


def test_expected_accuracy_needs_no_labels(files, credal):
    facts, predicted = (
        credal(*c, "old.credal", "month.csv") for c in (["score", "--json"], ["predict"])
    )
    expected = predicted.frame.filter(like="probability").max(axis=1).mean()
    assert (facts.json["rows"], facts.json["accuracy"]) == (0, None)
    assert facts.json["expected_accuracy"] == pytest.approx(expected, abs=1e-4)
    assert f"expected accuracy {expected:.1%}" in predicted.err


def test_a_shortfall_names_its_segment_and_stops_a_strict_job(files, credal, monkeypatch):
    scored = credal("score", "old.credal", "changed.csv", "--json", "--strict")
    (finding,) = json.loads(scored.out)["findings"]
    assert (scored.status, finding["kind"], finding["severity"]) == (
        3,
        "worse-than-expected",
        "serious",
    )
    assert "worst where contract is Two years:" in finding["text"]
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 200)
    streamed = credal("predict", "old.credal", "changed.csv", "--strict", "-o", "out.csv")
    assert streamed.status == 3 and finding["text"] in streamed.err
    assert len(pd.read_csv("out.csv")) == 900
    assert credal("predict", "old.credal", "changed.csv").status == 0


def test_a_gap_that_the_test_showed_already_is_no_alarm():
    # Counting takes copies of a column for fresh evidence, and so is far too sure.
    old, new = (
        table_from_frame(each.assign(**{f"copy {k}": each["contract"] for k in range(8)}))
        for each in (OLD, NEW)
    )
    naive = COUNTING.replace(structure="naive", feature_weights="equal")
    tested = cross_validate(prepare(old, ["churn"]), naive, Plan(folds=3)).predictor
    assert not alarms(score(tested, new).findings)
    assert alarms(score(replace(tested, record=None), new).findings)


def test_telco_raises_the_alarm_only_once_its_two_year_customers_leave():
    frame = pd.read_csv(shared("data/wild/Telco-Customer-Churn.csv"), dtype=str)
    model, new = train(prepare(table_from_frame(frame[:3000])), Settings()), frame[3000:]
    assert not alarms(score(model, table_from_frame(new)).findings)
    new = new.assign(Churn=new["Churn"].mask(new["Contract"] == "Two year", "Yes"))
    (alarm,) = alarms(score(model, table_from_frame(new)).findings)
    assert alarm.columns == ("Churn", "Contract") and "Contract is Two year" in alarm.text


def test_two_models_are_compared_on_the_same_rows(files, credal):
    save_model(train(prepare(table_from_frame(CHANGED[:600])), COUNTING), "new.credal")
    written(CHANGED[600:], "later.csv")
    facts = credal("score", "new.credal", "later.csv", "--against", "old.credal", "--json").json
    old = credal("score", "old.credal", "later.csv", "--json").json["accuracy"]
    difference = facts["against"]["differences"]["accuracy"]
    assert facts["against"]["measures"]["accuracy"] == pytest.approx(old)
    assert difference["estimate"] == pytest.approx(facts["accuracy"] - old)
    assert difference["verdict"] == "higher"
    save_model(train(prepare(table_from_frame(OLD), ["support"]), COUNTING), "other.credal")
    assert (
        "different targets"
        in credal("score", "old.credal", "later.csv", "--against", "other.credal").err
    )


def test_runs_of_two_months_are_compared_on_rows_that_neither_had_seen(run):
    both = pd.concat([OLD, CHANGED]).sample(frac=1, random_state=0)
    later = cross_validate(prepare(table_from_frame(both)), COUNTING, Plan(folds=3))
    comparison, is_new = compare_across_tables([run, later], later), both["customer_id"] >= "C02000"
    (decision,) = later.predictions.decide(later.settings)
    assert "the same 900 rows" in comparison.method
    assert [each["accuracy"] for each in comparison.values] == pytest.approx(
        [
            score(run.predictor, table_from_frame(CHANGED)).measures["accuracy"],
            (decision.best_guess == decision.truth)[is_new].mean(),
        ]
    )
    with pytest.raises(credal_engine.InputError, match="no labelled row that is new"):
        compare_across_tables([run, later], run)


def test_a_date_divides_the_file_into_periods(run):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(900) % 120, "D")
    dated = NEW.assign(born="1980-05-17", seen=days.strftime("%d/%m/%Y"))
    dated["churn"] = dated["churn"].mask(days.month == 4, "")
    card = score(run.predictor, table_from_frame(dated[:400]))
    assert card.dated_by == "seen"
    assert [each.name for each in card.periods] == ["2024-01", "2024-02", "2024-03", "2024-04"]
    february = score(run.predictor, table_from_frame(NEW[:400][days[:400].month == 2])).measures
    second, last = card.periods[1], card.periods[-1]
    assert (second.accuracy, second.expected_accuracy, *second.interval) == pytest.approx(
        (february["accuracy"], february["expected_accuracy"], *february["intervals"]["accuracy"])
    )
    assert (last.rows, last.accuracy) == (0, None) and last.expected_accuracy > 0.5


def test_a_saved_model_tells_its_test_figures(run, files, credal):
    measures = run.measures()
    assert load_model("old.credal").record.measures["determinacy"] == measures["determinacy"]
    told = credal("predict", "old.credal", "month.csv").err
    assert (
        f"Tested on 1,500 rows (3 folds, seed 0): best-guess accuracy {measures['accuracy']:.1%} ("
        in told
    )
    save_model(run.predictor, "bare.credal")
    assert load_model("bare.credal").record.measures == {
        "accuracy": pytest.approx(measures["accuracy"])
    }


def test_a_model_notices_its_own_training_file(files, credal):
    credal("train", "changed.csv", "--estimator", "likelihood", "-o", "new.credal")
    told = credal("score", "old.credal", "changed.csv", "--against", "new.credal").err
    assert "The other model seems to have been trained on changed.csv" in told
    month = ("month.csv", "--outcomes", "outcomes.csv")
    credal(
        "train", "changed.csv", "--append", *month, "--estimator", "likelihood", "-o", "n.credal"
    )
    told = credal("score", "n.credal", *month, "--against", "old.credal").err
    assert "The model seems to have been trained on month.csv" in told and "other" not in told


def test_runs_that_differ_in_a_derived_column_share_their_folds(run):
    table = with_steps(run.dataset.table, [Derive("paid", "[tenure]*[charges]")])
    other = cross_validate(prepare(table, ["churn"]), COUNTING, Plan(folds=3))
    assert "over 3 splits" in compare([run, other]).method
    assert "Derive paid" in run_names([run, other])[1]


def test_an_old_run_meets_the_new_rows_without_the_new_runs_renaming(run):
    steps = [Append(table_from_frame(NEW)), RenameLevel("contract", "One year", "Two years")]
    later = cross_validate(prepare(with_steps(run.dataset.table, steps)), COUNTING, Plan(folds=3))
    comparison = compare_across_tables([run, later], later)
    old = score(run.predictor, table_from_frame(NEW)).measures
    assert comparison.values[0]["u65"] == pytest.approx(old["u65"])


def test_a_model_in_a_tables_place_names_the_right_command(files, credal):
    assert "credal score MODEL FILE" in credal("evaluate", "old.credal").refusal
    assert "the model comes first" in credal("score", "month.csv", "old.credal").refusal


def test_a_month_is_appended_with_its_outcomes_and_the_command_is_copied(files, credal):
    first, month = read_table(written(OLD, Path("first.csv"))), read_table("month.csv")
    month = with_outcomes(month, read_table("outcomes.csv"), ["churn"])
    dataset = prepare(with_steps(first, [Append(month)]), ["churn"])
    command = shlex.split(as_command(dataset, COUNTING, Plan(folds=2), shell="posix"))
    assert credal(*command[command.index("evaluate") :], "--json").json["rows"] == 2000
    exec(as_python(dataset, COUNTING, Plan(folds=2)), names := {})
    assert names["run"].predictor.training_rows == 2000
    assert "must follow" in credal("evaluate", "month.csv", "--outcomes", "outcomes.csv").refusal


def test_a_nearly_perfect_model_may_fall_short_by_less():
    def table(size, wrong, seed):
        sign, flipped = np.random.default_rng(seed).random((2, size)) < [[0.5], [wrong]]
        return table_from_frame(pd.DataFrame({"sign": sign, "fault": sign ^ flipped}))

    model = train(prepare(table(8000, 0.01, 0), independent_rows=True), COUNTING)
    assert not alarms(score(model, table(8000, 0.01, 1)).findings)
    (alarm,) = alarms(score(model, table(8000, 0.03, 1)).findings)
    assert "97% of 8,000 rows are right, not 99%" in alarm.text


def test_a_shortfall_names_a_level_that_training_never_had(run):
    other = {"Yes": "No", "No": "Yes"}
    new = pd.concat([NEW[:600], NEW[600:].assign(region="Isles", churn=NEW["churn"].map(other))])
    (alarm,) = alarms(score(run.predictor, table_from_frame(new)).findings)
    assert "region is Isles" in alarm.text
