"""Files saved in format 1 open whole, with their probabilities, and decide by today's rules."""

import json
import re
import shutil
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from tests.released.synthetic_readings import write_readings
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_1"
DATA = FOLDER / "data"
MODELS = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))
PROJECTS = json.loads((FOLDER / "projects.json").read_text(encoding="utf-8"))
COMPUTED = r"(^|:)(probability|lower|upper|plausibility):|^evidence$"
DOUBTFUL = "unseen level|not a number|far outside training"


def assert_same_export(path, expected_path, same_rules=True):
    """Every row has its old cells and probabilities. Columns may be added.

    A row with no doubtful cell has its old answer too or, unless the rules are the same, one that
    is no wider.
    """
    found, expected = (pd.read_csv(p, dtype=str, na_filter=False) for p in (path, expected_path))
    assert [name for name in found if name in expected] == list(expected)
    notes = found.filter(regex="(^|:)notes$")
    plain = ~notes.apply(lambda column: column.str.contains(DOUBTFUL)).any(axis=1)
    assert plain.mean() > 0.7
    for name in expected.columns.difference(notes.columns):
        rows = plain | ("probability:" in name)
        new, old = found[name][rows], expected[name][rows]
        if not same_rules and re.search("(^|:)(in_set|upper):", name):
            assert (pd.to_numeric(new) <= pd.to_numeric(old) + 1e-6).all(), name
        elif not same_rules and re.search("(^|:)(lower:|prediction$|set_size$|best_guess$)", name):
            continue
        elif re.search(COMPUTED, name):
            np.testing.assert_allclose(*map(pd.to_numeric, (new, old)), atol=1e-6, err_msg=name)
        else:
            assert new.tolist() == old.tolist(), name


def has_same_rules(settings):
    """Today's are sharper under a loss, for E-admissibility and for linked targets."""
    linked = settings["target_count"] > 1 and settings["target_graph"] != "independent"
    return not (linked or settings["loss"] or settings["rule"] == "e-admissibility")


def assert_predicts(model, table_name, expected_path, folder):
    predictions = model.predict(api.read_table(DATA / table_name))
    api.export_predictions(predictions, model.settings, folder / "found.csv")
    assert_same_export(folder / "found.csv", expected_path, has_same_rules(model.settings))


def assert_holds(found, expected):
    """Every expected key is there with its value; there may be more."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, abs=1e-6)
    else:
        assert json.loads(json.dumps(found)) == expected


def plain(settings):
    return {k: v.to_json() if isinstance(v, api.Dag | api.Loss) else v for k, v in settings.items()}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_the_same_and_again_once_saved_anew(name, tmp_path):
    case, path = MODELS[name], FOLDER / "models" / f"{name}.credal"
    api.save_model(api.load_model(path), tmp_path / "anew.credal")
    for model in map(api.load_model, (path, tmp_path / "anew.credal")):
        assert_holds(plain(model.settings), case["settings"])
        assert_predicts(model, case["predicts"], path.with_suffix(".csv"), tmp_path)


@pytest.mark.parametrize("name", [name for name, case in MODELS.items() if case["other_flags"]])
def test_a_model_takes_flags_that_need_no_training(name, credal):
    case, path = MODELS[name], FOLDER / "models" / f"{name}.credal"
    flags = case["other_flags"].split()
    if name == "aode":
        flags += ["--rule", "bayes"]  # Its --utility was idle, and now selects a rule.
    outcome = credal("predict", path, DATA / case["predicts"], *flags, "-o", "found.csv")
    assert outcome.status == 0, outcome.err
    same_rules = has_same_rules(api.load_model(path).settings) and not {
        "--loss",
        "e-admissibility",
    } & {*flags}
    assert_same_export("found.csv", path.with_suffix(".other.csv"), same_rules)


@pytest.mark.parametrize("suffix", ["csv", "bif", "xmlbif"])
def test_a_graph_file_gives_the_same_network(suffix, credal, tmp_path):
    graph = FOLDER / "graphs" / f"drawn.{suffix}"
    outcome = credal("train", DATA / "clinic.csv", "--structure", graph, "-o", "m.credal")
    assert outcome.status == 0, outcome.err
    stored = api.load_model(FOLDER / "models" / "network_drawn.credal")
    assert api.load_model("m.credal").graph == stored.graph


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_opens_whole_and_again_once_saved_anew(name, tmp_path):
    facts, expected = PROJECTS[name], FOLDER / "projects" / name
    path = shutil.copy(expected.with_suffix(".credalproj"), tmp_path)
    if name == "linked_large":
        write_readings(tmp_path / "large.csv", rows=5000, columns=28)
    elif not facts["embedded"]:
        shutil.copy(DATA / facts["table"], tmp_path)
    if facts["settings"]["loss"]:
        for run in facts["runs"].values():
            run["measures"] = {"accuracy": run["measures"]["accuracy"]}
    first = api.load_project(path)
    api.save_project(first, tmp_path / "anew.credalproj", embed_data=facts["embedded"])
    for project in (first, api.load_project(tmp_path / "anew.credalproj")):
        assert project.notes == ()
        assert_holds(facts_of(project), facts)
        for k, run in enumerate(project.runs):
            api.export_predictions(run.predictions, run.settings, tmp_path / "found.csv")
            stored = expected.with_suffix(f".run{k}.csv")
            assert_same_export(tmp_path / "found.csv", stored, has_same_rules(run.settings))
        if facts["has_model"]:
            assert_predicts(project.model, "clinic_new.csv", f"{expected}.model.csv", tmp_path)


def test_a_project_finds_its_data_in_another_folder():
    project = api.load_project(FOLDER / "projects" / "linked.credalproj")
    assert (project.notes, len(project.runs)) == ((), 1)


def facts_of(project):
    def plan(plan):
        names = ("folds", "repeats", "seed", "holdout", "label_noise", "feature_noise")
        return {"test": plan.test and plan.test.name, **{k: getattr(plan, k) for k in names}}

    return {
        "table": project.dataset.table.name,
        "rows": len(project.dataset.table),
        "targets": project.dataset.targets,
        "edits": {name: asdict(edit) for name, edit in project.dataset.edits.items()},
        "embedded": project.embedded,
        "current": project.current,
        "view": project.view,
        "has_model": project.model is not None,
        "settings": plain(project.settings),
        "plan": plan(project.plan),
        "run_count": len(project.runs),
        "runs": {
            str(k): {"plan": plan(run.plan), "measures": run.measures()}
            for k, run in enumerate(project.runs)
        },
    }
