"""Files saved by the first release open whole, and predict what they did then."""

import json
import re
import shutil
from dataclasses import asdict
from functools import partial

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.families.network.beliefs import UNSEEN_LEVEL
from credal_engine.families.network.gaps.sums import NO_TABLES
from tests.released.synthetic_readings import write_readings
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_1"
DATA = FOLDER / "data"
MODELS = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))
PROJECTS = json.loads((FOLDER / "projects.json").read_text(encoding="utf-8"))
COMPUTED = r"(^|:)(probability|lower|upper|plausibility):"


def assert_same_export(path, expected_path, corrected=()):
    """Columns may be added. Computed numbers agree closely, and all else to the letter.

    The `corrected` rows are left out.
    """
    found, expected = (pd.read_csv(p, dtype=str, na_filter=False) for p in (path, expected_path))
    assert [name for name in found if name in expected] == list(expected)
    notes = list(found.filter(regex="(^|:)notes$"))
    # Stored models only flag the gaps that their graph should sum out; new ones correct them.
    for flag in (NO_TABLES, UNSEEN_LEVEL):
        found[notes] = found[notes].replace(
            f"; {re.escape(flag)}|{re.escape(flag)}(; )?", "", regex=True
        )
    found, expected = found.drop(list(corrected)), expected.drop(list(corrected))
    assert len(found)
    for name, computed in zip(expected, expected.columns.str.findall(COMPUTED), strict=True):
        if computed:
            numbers = (pd.to_numeric(frame[name]) for frame in (found, expected))
            np.testing.assert_allclose(*numbers, atol=1e-6, err_msg=name)
        else:
            assert found[name].tolist() == expected[name].tolist(), name


def same_but_for_gaps(name):
    """A check that leaves out the rows whose gaps the stored model says it cannot sum out."""
    model = api.load_model(FOLDER / "models" / f"{name}.credal")
    notes = model.predict(api.read_table(DATA / MODELS[name]["predicts"])).forecasts[0].notes()
    return partial(assert_same_export, corrected=np.flatnonzero([NO_TABLES in n for n in notes]))


def assert_narrower(path, expected_path):
    """Linked targets that are trained anew have the same probabilities, and tighter bounds."""
    found, expected = pd.read_csv(path), pd.read_csv(expected_path)
    for kind, sign in (("probability", 1), ("probability", -1), ("lower", 1), ("upper", -1)):
        names = list(expected.filter(like=f":{kind}:"))
        assert names and (sign * (found[names] - expected[names])).min(axis=None) > -1e-6


def assert_predicts(model, table_name, expected_path, folder, check=assert_same_export):
    predictions = model.predict(api.read_table(DATA / table_name))
    api.export_predictions(predictions, model.settings, folder / "found.csv")
    check(folder / "found.csv", expected_path)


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
    outcome = credal("predict", path, DATA / case["predicts"], *flags, "-o", "found.csv")
    assert outcome.status == 0, outcome.err
    assert_same_export("found.csv", path.with_suffix(".other.csv"))


@pytest.mark.parametrize("name", [name for name, case in MODELS.items() if case["repeatable"]])
def test_the_same_flags_train_the_same_model(name, credal, tmp_path):
    case = MODELS[name]
    shutil.copytree(FOLDER / "graphs", tmp_path, dirs_exist_ok=True)
    shutil.copy(DATA / "costs.csv", tmp_path)
    flags = [*case["flags"].split(), "--feature-weights", "equal"]
    if "--loss" in flags:
        flags += ["--credal-set", "intervals"]
    outcome = credal("train", DATA / case["trained_on"], *flags, "-o", "m.credal")
    assert outcome.status == 0, outcome.err
    expected = FOLDER / "models" / f"{name}.csv"
    model = api.load_model("m.credal")
    check = assert_narrower if "--target-graph" in case["flags"] else same_but_for_gaps(name)
    assert_predicts(model, case["predicts"], expected, tmp_path, check)


@pytest.mark.parametrize("suffix", ["csv", "bif", "xmlbif"])
def test_a_graph_file_gives_the_same_network(suffix, credal, tmp_path):
    graph = FOLDER / "graphs" / f"drawn.{suffix}"
    outcome = credal("train", DATA / "clinic.csv", "--structure", graph, "-o", "m.credal")
    assert outcome.status == 0, outcome.err
    expected = FOLDER / "models" / "network_drawn.csv"
    model = api.load_model("m.credal")
    assert_predicts(model, "clinic_new.csv", expected, tmp_path, same_but_for_gaps("network_drawn"))


@pytest.mark.parametrize("name", PROJECTS)
def test_a_project_opens_whole_and_again_once_saved_anew(name, tmp_path):
    facts, expected = PROJECTS[name], FOLDER / "projects" / name
    path = shutil.copy(expected.with_suffix(".credalproj"), tmp_path)
    if name == "linked_large":
        write_readings(tmp_path / "large.csv", rows=5000, columns=28)
    elif not facts["embedded"]:
        shutil.copy(DATA / facts["table"], tmp_path)
    first = api.load_project(path)
    api.save_project(first, tmp_path / "anew.credalproj", embed_data=facts["embedded"])
    for project in (first, api.load_project(tmp_path / "anew.credalproj")):
        assert project.notes == ()
        assert_holds(facts_of(project), facts)
        for k, run in enumerate(project.runs):
            api.export_predictions(run.predictions, run.settings, tmp_path / "found.csv")
            assert_same_export(tmp_path / "found.csv", expected.with_suffix(f".run{k}.csv"))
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
