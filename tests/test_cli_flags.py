"""Flags do what they say or get a note, and bad ones fail before the long work."""

from pathlib import Path

import pandas as pd
import pytest

from tests.support import SAMPLES

CLINIC = SAMPLES / "plant_clinic.csv"
FOREST = ["--model", "forest", "--trees", "9", "--leaf-rows", "5"]


@pytest.fixture
def no_training(monkeypatch):
    def fit(*arguments):
        pytest.fail("training started")

    monkeypatch.setattr("credal_engine.models.model.Model.trained", fit)


@pytest.mark.parametrize(
    ("common", "first", "later"),
    [
        ([], ["--estimator", "mle"], ["--estimator", "likelihood", "--alpha", "0.01"]),
        (FOREST, [], ["--aggregate", "hull", "--keep", "1"]),
        (FOREST, ["--aggregate", "hull"], ["--aggregate", "mean"]),
    ],
)
def test_an_estimator_chosen_at_predict_brings_its_own_rule(credal, common, first, later):
    credal("train", CLINIC, *common, *first, "-o", "first.credal")
    credal("train", CLINIC, *common, *later, "-o", "later.credal")
    switched = credal("predict", "first.credal", CLINIC, *later).frame
    pd.testing.assert_frame_equal(switched, credal("predict", "later.credal", CLINIC).frame)
    assert switched["set_size"].max() > 1


def test_a_rule_of_the_users_own_outlasts_a_change_of_estimator(credal):
    credal("train", CLINIC, "--rule", "maximin", "--estimator=likelihood", "-o", "m.credal")
    kept = credal("predict", "m.credal", CLINIC, "--estimator", "idm")
    typed = credal("predict", "m.credal", CLINIC, "--estimator", "idm", "--rule", "maximin")
    assert kept.out == typed.out
    assert kept.frame["set_size"].median() == 1


@pytest.mark.parametrize(
    ("flags", "note"),
    [
        ("--coverage 0.8 --alpha 0.3", "--alpha has no effect, since training chooses"),
        ("--rule bayes --alpha 0.3", "--alpha changes only the intervals"),
        ("--rule maximin --hand-over aode", "--hand-over only breaks ties"),
        ("--model tree --cut humidity_percent width:3", "--cut has no effect"),
        ("--holdout 0.3", "--folds has no effect"),
        ("--abstain-cost 0.1", "--abstain-cost has no effect"),
        ("--model tree --rule bayes --s 2", None),
        ("--alpha 0.3 --cut humidity_percent width:3 --hand-over aode", None),
    ],
)
def test_only_idle_flags_get_a_note(credal, flags, note):
    outcome = credal("evaluate", CLINIC, "--folds", "2", "--json", *flags.split())
    assert outcome.json["rows"]
    notes = [line for line in outcome.err.splitlines() if line.startswith("note: --")]
    assert [note in line for line in notes] == ([True] if note else [])


def test_an_idle_flag_leaves_the_chosen_caution_alone(credal):
    credal("train", CLINIC, "--coverage", "0.9", "-o", "m.credal")
    assert "no longer apply" not in credal("predict", "m.credal", CLINIC, "--keep", "0.3").err
    assert "no longer apply" in credal("predict", "m.credal", CLINIC, "--alpha", "0.3").err
    assert "alpha must be" in credal("predict", "m.credal", CLINIC, "--alpha", "3").refusal


@pytest.mark.parametrize(
    ("command", "flags", "cause"),
    [
        ("train", "-o absent/m.credal", "cannot be written"),
        ("evaluate", "-o absent/out.csv", "cannot be written"),
        ("report", "-o absent/out.html", "cannot be written"),
        ("structure", "-o absent/arcs.csv", "cannot be written"),
        ("train", "-o arcs.csv", "not a table"),
        ("evaluate", "--structure arcs.csv -o arcs.csv", "also an input"),
        ("evaluate", "--structure arcs.csv -o absent/../arcs.csv", "also an input"),
        ("evaluate", "--test unlabelled.csv", "has no labels"),
        ("evaluate", "--test arcs.csv", "lacks the columns"),
    ],
)
def test_refusals_come_before_training(credal, no_training, command, flags, cause):
    files = {
        "arcs.csv": "from,to\ndiagnosis,humidity_percent\n",
        "unlabelled.csv": (SAMPLES / "plant_clinic_new.csv").read_text(encoding="utf-8"),
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    assert cause in credal(command, CLINIC, *flags.split()).refusal
    assert {path.name: path.read_text(encoding="utf-8") for path in Path().iterdir()} == files


def test_notes_on_reading_the_test_file_are_passed_on(credal):
    text = CLINIC.read_text(encoding="utf-8")
    Path("test.csv").write_text("Visits in May\n\n" + text, encoding="utf-8")
    outcome = credal("evaluate", CLINIC, "--test", "test.csv", "--json")
    assert outcome.json["rows"] == 200
    assert "note: test.csv: " in outcome.err


@pytest.mark.parametrize(("first", "warned"), [("mean", True), ("hull", False)])
def test_a_hull_over_pure_leaves_gets_a_note(credal, first, warned):
    credal("train", CLINIC, *FOREST[:4], "--aggregate", first, "-o", "m.credal")
    outcome = credal("predict", "m.credal", CLINIC, "--aggregate", "hull")
    assert ("Train the forest as a hull" in outcome.err) == warned


def test_the_seed_of_a_calibration_hold_out_counts_and_is_saved(credal):
    from credal_engine import load_model

    flags = (SAMPLES / "plant_clinic.csv", "--coverage", 0.9, "-o", "m.credal")
    alphas = set()
    for seed in (1, 2):
        outcome = credal("train", *flags, "--calibrate-on", "holdout", "--model-seed", seed)
        assert "no effect" not in outcome.err
        assert load_model("m.credal").settings["model_seed"] == seed
        alphas.add(load_model("m.credal").settings["alpha"])
    assert len(alphas) == 2
    assert "--model-seed has no effect" in credal("train", *flags, "--model-seed", 1).err
