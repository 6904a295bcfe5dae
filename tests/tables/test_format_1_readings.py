"""Links and columns as format 1 stored them, of synthetic files that are read otherwise today."""

import json

import numpy as np
import pytest

from credal_engine.core.job import UNWATCHED
from credal_engine.storage.stored_tables import Link, fingerprint
from credal_engine.tables.columns.column import Column
from credal_engine.tables.encoding import encode_labels, encode_rows
from credal_engine.tables.io.reading import read_table
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_1_readings"
LINKS = json.loads((FOLDER / "links.json").read_text())


@pytest.mark.parametrize("name", LINKS)
def test_a_linked_file_is_still_unchanged(name):
    link = Link.from_json(LINKS[name])
    assert "cp1252" in name or fingerprint(read_table(FOLDER / name)) != link.sha256
    assert fingerprint(link.unchanged(FOLDER / name, UNWATCHED)) == link.sha256


def test_stored_columns_read_new_data_as_they_did():
    stored = json.loads((FOLDER / "columns.json").read_text())
    *features, target = columns = [Column.from_json(each) for each in stored["columns"]]
    assert [each.to_json() for each in columns] == stored["columns"]
    table = read_table(FOLDER / "new.csv")
    rows = encode_rows(table, features)
    np.testing.assert_array_equal(rows.values, np.array(stored["values"], dtype=float))
    flags = {note: np.flatnonzero(flagged).tolist() for note, flagged in rows.flags.items()}
    assert flags == stored["flags"]
    assert encode_labels(table, target).tolist() == stored["labels"]
