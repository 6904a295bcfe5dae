import csv
import os
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from credal_engine import Loss, Plan, Settings, cross_validate, prepare, run_findings
from credal_engine.analysis.findings import better_model, trial_process
from credal_engine.analysis.findings.better_model import Trial, try_better_model
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.data.table import table_from_frame
from tests.findings import trials
from tests.findings.tables import CASES, by_kind, saved, tidy


def run_of(frame, plan=None, **settings):
    return cross_validate(prepare(table_from_frame(frame), ["grade"]), Settings(**settings), plan)


def found(frame, **settings):
    return {each.kind: each for each in run_findings(run_of(frame, **settings))}


def test_the_commonest_class_is_all_that_the_model_knows(credal):
    outcome = credal("evaluate", CASES / "no-baseline/a.csv", "--target", "bought", "--json")
    (finding,) = outcome.json["findings"]
    assert finding["kind"] == "no-better-than-baseline" and outcome.json["baseline_accuracy"] == 0.9
    assert 'always answering "no"' in outcome.err and "90%" in finding["text"]


def test_noise_in_three_even_classes_is_no_better_either():
    frame = tidy().assign(grade=np.random.default_rng(1).choice(list("abc"), 300))
    assert "no-better-than-baseline" in found(frame, model="tree")
    assert found(tidy()) == {}


def no_shows(seed, signal):
    random = np.random.default_rng(seed)
    x = random.normal(size=(1500, 3))
    absent = random.logistic(size=1500) < signal * x[:, 0] - 2.6
    return pd.DataFrame(x, columns=[*"abc"]).assign(grade=np.where(absent, "absent", "came"))


def test_informative_probabilities_are_not_condemned_though_the_guess_never_changes():
    run = run_of(no_shows(0, 0.8), Plan(3))
    (finding,), measures = run_findings(run), run.measures()
    assert measures["accuracy"] < measures["baseline_accuracy"] + 0.002
    assert (finding.kind, finding.severity) == ("only-probabilities-help", "advice")
    assert f"AUC {measures['auc']:.2f}" in finding.text and "--loss" in finding.text
    costly = run.with_settings(run.settings.replace(loss=Loss.of([[0, 1], [10, 0]])))
    assert finding.kind not in [each.kind for each in run_findings(costly)]


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_that_nothing_tells_of_is_condemned(seed):
    (finding,) = run_findings(run_of(no_shows(seed, 0), Plan(3)))
    assert finding.kind == "no-better-than-baseline"


def rare(share):
    random = np.random.default_rng(2)
    labels = random.choice(["a", "b", "rare"], 900, p=[(1 - share) / 2] * 2 + [share])
    return pd.DataFrame({"x": (labels == "a") * 3 + random.normal(size=900), "grade": labels})


def test_a_class_that_is_never_predicted():
    assert '"rare"' in found(rare(0.05))["never-predicted"].text


def test_a_class_that_is_missed_and_costs_that_are_judged_by_cost():
    random = np.random.default_rng(3)
    ill = random.random(2000) < 0.15
    frame = pd.DataFrame({"x": 1.5 * ill + random.normal(size=2000), "grade": ill})
    run = run_of(frame)
    (finding,) = run_findings(run)
    missed = 1 - run.measures()["classes"]["True"]["coverage"]
    assert finding.kind == "missed-class" and f"in {missed:.0%} of its rows" in finding.text
    mended = cross_validate(*finding.remedy.apply(run.dataset, run.settings), Plan(2))
    assert min(each["coverage"] for each in mended.measures()["classes"].values()) > 0.8
    assert "missed-class" not in [each.kind for each in run_findings(mended)]
    (budgeted,) = run_findings(run_of(frame, Plan(2), review_share=0.01))
    assert (budgeted.kind, budgeted.remedy) == ("missed-class", None)
    costly = run.with_settings(run.settings.replace(loss=Loss.of([[0, 8], [1, 0]])))
    assert costly.measures()["accuracy"] < costly.measures()["baseline_accuracy"]
    assert "no-better-than-baseline" not in [each.kind for each in run_findings(costly)]


def test_evidence_that_is_counted_many_times_makes_probabilities_too_sure():
    frame, random = tidy(600), np.random.default_rng(4)
    for copy in range(8):
        frame[f"mass {copy}"] = frame["mass"] + random.normal(0, 5, 600)
    finding = found(frame, structure="naive", estimator="likelihood")["probabilities-off"]
    assert "too sure" in finding.text and finding.remedy.flags == ("--model", "auto")
    assert "probabilities-off" not in found(frame, structure="naive")


def test_test_classes_that_the_model_never_saw_are_named(credal):
    test = tidy(50, 1)
    test.loc[[3, 7], "grade"] = ["médium", "top"]
    outcome = credal("evaluate", saved(tidy()), "--test", saved(test, "t.csv"), "--json")
    finding = by_kind(outcome)["unseen-class"]
    assert finding["rows"] == [4, 8] and '"médium", "top"' in finding["text"]


def test_a_comparison_and_a_report_carry_findings_with_names_as_text(credal):
    path = saved(tidy(100).assign(**{"<b>x y": lambda each: each["grade"]}))
    both = credal("compare", path, "--target", "grade", "--run=", "--run=--s 2", "--json")
    assert list(by_kind(both)) == ["leak"] and both.err.count("gives away") == 1
    assert "--ignore '<b>x y'" in both.err
    assert [run["findings"] for run in both.json["runs"]] == [both.json["findings"]] * 2
    credal("report", path, "--target", "grade", "--folds", 2, "-o", "r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert '"&lt;b&gt;x y" gives away' in page and "<b>" not in page


@pytest.mark.parametrize("labels", [["a", "b", "a|b"], ['"a', 'b"', "|"]])
def test_a_label_with_a_bar_can_be_read_back(credal, labels):
    frame = tidy(60).assign(grade=np.resize(labels, 60), site=np.resize(labels, 60))
    frame.loc[:9, "site"] = None
    credal("train", saved(frame), "--keep-bars", "grade", "-o", "m.credal")
    export = credal("predict", "m.credal", "a.csv").frame
    assert set(export["set_size"]) == {1, 3}
    for cells, (_, row) in zip(
        csv.reader(export["prediction"], delimiter="|"), export.iterrows(), strict=True
    ):
        assert set(cells) == {label for label in labels if row[f"in_set:{label}"]}


def checkerboard(size):
    x, y = np.random.default_rng(5).uniform(-1, 1, (2, size))
    return pd.DataFrame({"x": x, "y": y, "grade": x * y > 0})


def test_a_better_model_is_offered_with_the_figures_of_the_same_rows(credal):
    flags = ("--holdout", 0.4, "--try-better-model", "--json", "--estimator", "likelihood")
    outcome = credal("evaluate", saved(checkerboard(200)), *flags)
    offer = by_kind(outcome)["better-model"]
    assert "same 80 test rows" in offer["text"] and offer["remedy"]["flags"] == ["--model", "auto"]
    assert f"against {outcome.json['accuracy']:.1%}" in offer["text"]


def test_no_offer_where_nothing_can_be_gained():
    frame = tidy(120).assign(grade=lambda each: each["site"] == "north")
    assert try_better_model(run_of(frame, Plan(holdout=0.5))) is None


def test_a_trial_is_bounded(monkeypatch):
    monkeypatch.setattr(better_model, "_MOST_TRAINING_ROWS", 300)
    monkeypatch.setattr(better_model, "_ROWS_TRAINED_IN_ALL", 600)
    trial = Trial.of(run_of(checkerboard(2000)))
    assert trial.is_sample and [len(each[0]) for each in trial.rounds] == [300, 300]


def test_a_trial_runs_in_spare_time_and_ends_when_cancelled():
    process, niceness = trial_process.verdict_in_spare_time(trials.Echo(), Job())
    assert process != os.getpid() and niceness == 19
    job = Job()
    (timer := threading.Timer(0.2, job.cancel)).start()
    with pytest.raises(Cancelled):
        trial_process.verdict_in_spare_time(trials.Endless(), job)
    timer.join()
