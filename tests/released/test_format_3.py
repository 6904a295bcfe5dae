"""Files of format 3 open whole, and predict what they did when they were saved."""

import json

import pytest

import credal_engine as api
from tests.released.test_stored_files import assert_same_export
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_3"
MODELS = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_the_same(name, tmp_path):
    model = api.load_model(FOLDER / f"{name}.credal")
    predictions = model.predict(api.read_table(FIXTURES / MODELS[name]["predicts"]))
    api.export_predictions(predictions, model.settings, tmp_path / "found.csv")
    assert_same_export(tmp_path / "found.csv", FOLDER / f"{name}.csv")


def test_a_project_with_text_and_dates_keeps_its_run(tmp_path):
    (run,) = api.load_project(FOLDER / "hotel.credalproj").runs
    api.export_predictions(run.predictions, run.settings, tmp_path / "found.csv")
    assert_same_export(tmp_path / "found.csv", FOLDER / "hotel_tested.csv")
