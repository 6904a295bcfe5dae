"""Files of format 2 open whole, and predict what they did when they were saved."""

import json

import pytest

import credal_engine as api
from tests.released.test_stored_files import DATA, assert_predicts, assert_same_export
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_2"
MODELS = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_the_same_and_again_once_saved_anew(name, tmp_path):
    path = FOLDER / f"{name}.credal"
    api.save_model(api.load_model(path), tmp_path / "anew.credal")
    for model in map(api.load_model, (path, tmp_path / "anew.credal")):
        assert_predicts(model, DATA / MODELS[name]["predicts"], path.with_suffix(".csv"), tmp_path)


def test_a_project_keeps_its_roles_runs_files_and_decisions(tmp_path):
    first = api.load_project(FOLDER / "desk.credalproj")
    api.save_project(first, tmp_path / "anew.credalproj", embed_data=True)
    for project in (first, api.load_project(tmp_path / "anew.credalproj")):
        (run,) = project.runs
        assert (project.notes, run.name, run.pinned) == ((), "First", True)
        roles = {name: edit.role for name, edit in project.dataset.edits.items()}
        assert roles == {"branch": "group", "cases": "weight"}
        assert [len(table) for table in project.files] == [30]
        notes = [{row: each.note(row) for row in each.verdicts} for each in project.reviews]
        assert notes == [{3: "row 3"}, {1: "row 1", 2: "row 2"}]
        assert run.predictor.training_rows == 122
        assert run.dataset.independent_rows and not project.dataset.independent_rows
        api.export_predictions(run.predictions, run.settings, tmp_path / "found.csv")
        assert_same_export(tmp_path / "found.csv", FOLDER / "desk.csv")
