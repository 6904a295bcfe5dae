from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from credal_engine import NetworkClassifier
from credal_engine.predicting.measures.names import GUESS_MEASURES, MEASURES
from tests.support import SAMPLES, shared

PENGUINS = (SAMPLES / "penguins.csv", "--target", "species")
TINY = "x,z,y\n" + "a,p,u\nb,q,v\na,q,u\nb,p,v\n" * 3


def write(text, name="table.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_describe(credal):
    facts = credal("describe", *PENGUINS, "--ignore", "YEAR", "--json").json
    assert (facts["rows"], facts["target"]) == (344, "species")
    assert facts["classes"] == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}
    columns = {column.pop("name"): column for column in facts["columns"]}
    assert columns["sex"] == {"kind": "categorical", "role": "feature", "missing": 11}
    assert columns["year"]["role"] == "ignored"
    assert "taken as the target" in credal("describe", write(TINY)).err


def test_train_and_predict_agree_with_the_python_api(credal):
    credal("train", *PENGUINS, "-o", "m.credal")
    export = credal("predict", "m.credal", PENGUINS[0], "--alpha", "0,05").frame
    frame = pd.read_csv(PENGUINS[0])
    model = NetworkClassifier(alpha=0.05).fit(frame.iloc[:, 1:], frame["species"])
    assert list(export)[:12] == [*frame, "prediction", "set_size", "best_guess", "notes"]
    sets, bounds = model.predict_set(frame), model.predict_interval(frame)
    assert export["prediction"].tolist() == ["|".join(model.classes_[row]) for row in sets]
    assert export["set_size"].tolist() == sets.sum(axis=1).tolist()
    assert export["best_guess"].tolist() == model.predict(frame).tolist()
    for name, expected in {
        "in_set": sets,
        "probability": model.predict_proba(frame),
        "lower": bounds[..., 0],
        "upper": bounds[..., 1],
        "plausibility": model.predict_plausibility(frame),
    }.items():
        np.testing.assert_allclose(export.filter(like=f"{name}:"), expected, rtol=1e-7)


def test_evaluate_reports_the_measures_of_its_own_export(credal):
    measures = credal("evaluate", *PENGUINS, "--json", "-o", "out.csv").json
    export = pd.read_csv("out.csv")
    assert list(measures) == [*MEASURES, *GUESS_MEASURES, "classes", "intervals", "findings"]
    assert measures["determinacy"] == pytest.approx((export["set_size"] == 1).mean())
    assert measures["accuracy"] == pytest.approx((export["best_guess"] == export["species"]).mean())


def test_titanic(credal):
    train, test = (shared(f"data/wild/titanic_{part}.csv") for part in ("train", "test"))
    credal("train", train, "--target", "Survived", "-o", "m.credal")
    export = credal("predict", "m.credal", test).frame
    assert len(export) == 418
    assert set(export["prediction"]) == {"0", "1", "0|1"}


def test_a_structure_file_is_used(credal):
    credal("structure", *PENGUINS, "--structure", "tan", "-o", "arcs.csv")
    predictions = []
    for structure in ("tan", "arcs.csv", "naive"):
        credal("train", *PENGUINS, "--structure", structure, "-o", "m.credal")
        predictions.append(credal("predict", "m.credal", PENGUINS[0]).out)
    assert predictions[0] == predictions[1] != predictions[2]
    assert "optimistic" in credal("evaluate", *PENGUINS, "--structure", "arcs.csv").err


def test_a_loss_file_changes_the_answer_without_training(credal):
    credal("train", write(TINY), "-o", "m.credal")
    loss = write(",v,u\nu,1000,0\nv,0,1\n", "loss.csv")
    assert set(
        credal("predict", "m.credal", "table.csv", "--rule", "bayes").frame["prediction"]
    ) == {"u", "v"}
    costly = credal("predict", "m.credal", "table.csv", "--rule", "bayes", "--loss", loss)
    assert set(costly.frame["prediction"]) == {"v"}


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("x,y\na,u\nb,u\n", ["--target", "y"], "one class"),
        ("x,y\n", [], "no rows"),
        ("x,y\nk,u\nk,v\nk,u\n", [], "no usable feature"),
        (TINY, ["--target", "w"], '"w"'),
        (TINY, ["--target", "y", "--ignore", "y"], "both"),
        (TINY, ["--alpha", "2"], "alpha must be"),
        (TINY, ["--folds", "1"], "folds"),
        (TINY, ["--estimator", "ncc", "--structure", "tan"], "naive"),
        (TINY, ["--estimator", "best"], "invalid choice"),
        (TINY, ["--structure", "tann"], "neither a file"),
        (TINY, ["--cut", "x", "width:1"], "--cut"),
        (TINY, ["-o", "absent/out.csv"], "cannot be written"),
        (TINY, ["-o", "table.csv"], "also an input"),
    ],
)
def test_bad_input_gets_one_plain_line(credal, text, flags, cause):
    assert cause in credal("evaluate", write(text), *flags).refusal


@pytest.mark.parametrize(
    ("text", "rows", "note"),
    [
        (TINY + "a,p,w\n", 13, "class with one row"),
        ("x,y\na,u\nb,v\n", 2, "fold of its own"),
        (TINY.replace("\n", ",\n").replace("y,", "y,empty"), 12, "empty"),
        (TINY.replace("z", "x"), 12, "another column has this name"),
        (TINY + "a,p,\n", 12, "missing in 1 row"),
    ],
)
@pytest.mark.parametrize("model", ["network", "aode"])
def test_awkward_tables_work_with_a_note(credal, text, rows, note, model):
    outcome = credal("evaluate", write(text), "--model", model, "--json", "-o", "out.csv")
    assert outcome.json["rows"] == rows
    assert note in outcome.err
    assert len(pd.read_csv("out.csv")) == text.count("\n") - 1


def test_unlabelled_rows_are_predicted_and_marked(credal):
    credal("evaluate", write(TINY + "a,p,\n"), "-o", "out.csv")
    last = pd.read_csv("out.csv").iloc[-1]
    assert (last["prediction"], last["notes"]) == ("u", "no label: predicted by the full model")


def test_five_hundred_features(credal):
    random = np.random.default_rng(0)
    labels = np.arange(120) % 2
    values = random.random((120, 500)) < 0.3 + 0.4 * labels[:, None]
    frame = pd.DataFrame(np.where(values, "t", "f")).add_prefix("x").assign(y=labels)
    frame.to_csv("wide.csv", index=False)
    assert credal("evaluate", "wide.csv", "--folds", "3", "--json").json["accuracy"] == 1


def test_new_rows_are_matched_by_name_and_unseen_levels_are_flagged(credal):
    credal("train", write(TINY), "-o", "m.credal")
    export = credal("predict", "m.credal", write("Z,notes,X\np,hi,b\nq,,new\n", "new.csv")).frame
    assert export["prediction"].tolist() == ["v", "u|v"]
    assert export["notes"].tolist() == ["", "x: unseen level"]
    assert export["notes (input)"].tolist() == ["hi", ""]
    assert '"x"' in credal("predict", "m.credal", write("z,w\np,1\n", "new.csv")).refusal


def test_a_flag_with_no_effect_is_named(credal):
    assert "--trees has no effect" in credal("evaluate", write(TINY), "--trees", "2").err
