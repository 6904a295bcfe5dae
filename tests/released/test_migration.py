"""The migration goes by what a file holds, and old columns read new data by today's rules."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.data.columns.column import Column
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.table import table_from_frame
from credal_engine.output.storage import migrations
from tests.support import FIXTURES

OLD = FIXTURES / "format_1"
NEW_ROWS = pd.read_csv(OLD / "data/clinic_new.csv")


def rewritten(path, change, folder):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(folder / path.name, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, change(content.decode()) if name == "manifest.json" else content)
    return folder / path.name


def probabilities(path, frame=NEW_ROWS):
    return api.load_model(path).predict(table_from_frame(frame)).forecasts[0].probabilities


@pytest.mark.parametrize("name", ["network_likelihood", "forest_mean", "auto"])
def test_a_file_of_format_2_may_hold_the_first_formats_parts(name, tmp_path):
    def resaved(text):
        manifest = json.loads(text) | {"version": 2, "weighs_parents": False, "summaries": None}
        manifest["classifiers"][0]["model"]["as_format_1"] = True
        return json.dumps(manifest)

    path = OLD / "models" / f"{name}.credal"
    assert (probabilities(rewritten(path, resaved, tmp_path)) == probabilities(path)).all()


@pytest.mark.parametrize("stored", ["'007", '=\\"007\\"'])
@pytest.mark.parametrize("typed", ["'007", "007"])
def test_a_level_that_was_stored_in_its_wrapping_is_still_found(stored, typed, tmp_path):
    path = OLD / "models/network_likelihood.credal"
    wrapped = rewritten(path, lambda text: text.replace('"pale"', f'"{stored}"'), tmp_path)
    found = probabilities(wrapped, NEW_ROWS.assign(leaves=typed))
    assert (found == probabilities(path, NEW_ROWS.assign(leaves="pale"))).all()


def test_stored_columns_read_what_they_once_could_not():
    folder = FIXTURES / "format_1_readings"
    stored = json.loads((folder / "columns.json").read_text())["columns"]
    for facts in stored:
        migrations._column(facts)
    *features, target = map(Column.from_json, stored)
    table = api.read_table(folder / "new.csv")
    amount, _, ok, _ = encode_rows(table, features).values
    np.testing.assert_array_equal(amount, [4219, 500, 2.5, 120, np.nan, 8036, -999])
    assert ok.tolist() == [1, 0, 1, 1, 0, 1, 1]
    assert encode_labels(table, target).tolist() == [1, 0, 1, 0, 1, 1, 1]
