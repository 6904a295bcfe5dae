"""The JSON keys and export columns that programs read. They may grow, but not change."""

import json
from pathlib import Path

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from tests.support import FIXTURES

RELEASED = json.loads((FIXTURES / "surface.json").read_text(encoding="utf-8"))
DATA = FIXTURES / "format_1" / "data"


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {p for key, each in value.items() for p in key_paths(each, f"{path}/{key}")}
    if isinstance(value, list):
        return {path, *(p for each in value for p in key_paths(each, f"{path}[]"))}
    return {path}


def run(credal, line):
    """A word that names a fixture stands for it."""
    files = {path.name: path for path in (*DATA.iterdir(), *DATA.parent.glob("models/*.credal"))}
    outcome = credal(*(files.get(word, word) for word in line.split()))
    assert outcome.status == 0, outcome.err
    return outcome


@pytest.mark.parametrize("line", RELEASED["json"])
def test_json_keeps_its_keys(line, credal):
    assert set(RELEASED["json"][line]) - key_paths(run(credal, line).json) == set()


def columns(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[0]
    if path.suffix == ".jsonl":
        return list(json.loads(path.read_text(encoding="utf-8").splitlines()[0]))
    return list(pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("line", RELEASED["columns"])
def test_an_export_keeps_its_columns_in_order(line, credal):
    # A workbook starts with the answer, unless it is asked for every column as they come.
    run(credal, line + " --columns all" * line.endswith(".xlsx"))
    released = RELEASED["columns"][line]
    assert [name for name in columns(Path(line.split()[-1])) if name in released] == released
