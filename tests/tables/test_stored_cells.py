"""Cells in project files. The fixture is synthetic, and was saved in format 1."""

import csv
from pathlib import Path

import pytest

from credal_engine import load_project, read_table, save_project
from credal_engine.core.job import UNWATCHED
from credal_engine.output.storage.archive import Folder
from credal_engine.output.storage.stored_tables import fingerprint, restore_table, store_table

FOLDER = Path(__file__).parents[1] / "fixtures" / "packed_digits"
FORMAT_1_HASH = "bfeebf3a62daebcc3f7bd7b5f1e8a16d70b0f3d7601cc015c6f713664146470f"


def typed_rows():
    with (FOLDER / "packed.csv").open(encoding="utf-8", newline="") as stream:
        return list(csv.reader(stream))[1:]


def test_packed_digits_come_back_as_typed_and_can_be_saved_again(tmp_path):
    project = load_project(FOLDER / "packed.credalproj")
    assert project.dataset.table.cells.to_numpy().tolist() == typed_rows()
    save_project(project, tmp_path / "again.credalproj", embed_data=True)
    again = load_project(tmp_path / "again.credalproj").dataset.table
    assert again.cells.equals(read_table(FOLDER / "packed.csv").cells)
    assert fingerprint(again) == FORMAT_1_HASH


def test_a_linked_file_has_the_hash_that_format_1_stored():
    assert fingerprint(read_table(FOLDER / "packed.csv")) == FORMAT_1_HASH


def test_strings_that_point_outside_their_bytes_are_damage(tmp_path):
    arrays = {}
    facts = store_table(read_table(FOLDER / "packed.csv"), tmp_path, Folder(arrays), UNWATCHED)
    arrays["0/offsets"][5] = 10**9
    with pytest.raises(ValueError, match="ffset"):
        restore_table(facts, tmp_path, Folder(arrays))
