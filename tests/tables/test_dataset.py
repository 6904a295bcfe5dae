"""Kinds, roles, levels and targets, and reading new data with them."""

import json
import math
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from credal_engine.core.errors import InputError
from credal_engine.core.plain import from_plain
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.columns.numbers import parse_number
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.rows import CutRule
from credal_engine.data.table import ReadOptions, table_from_frame

NAN = math.nan


@pytest.fixture
def with_column(table_of):
    """A dataset of one column of given cells, and the target y."""

    def make(cells, name="x", **edit):
        rows = "".join(f"{cell};{'ab'[row % 2]}\n" for row, cell in enumerate(cells))
        table = table_of(f"{name};y\n{rows}", separator=";", header=True)
        return prepare(table, ["y"], {name: ColumnEdit(**edit)})

    return make


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("1\xa0234,5", ",", 1234.5),
        ("−2,5E-1", ",", -0.25),
        ("3-", ".", -3),
        ("-$4", ".", -4),
        ("12%", ".", 0.12),
        *((text, ".", NAN) for text in ["14.6 9", "1_000", "inf", "1,5", "0,125", "1-2", ".", ""]),
    ],
)
def test_numbers_as_typed(text, mark, value):
    assert parse_number(text, mark) == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "role"),
    [
        ("x", [n * 37 + n * n for n in range(40)], "numeric", "feature"),
        ("x", [f"{n}.5 mm" for n in range(40)], "numeric", "feature"),
        ("x", range(1, 41), "numeric", "id"),
        ("storeId", [1, 2, 3, 4] * 10, "categorical", "feature"),
        ("PatientID", [n * n for n in range(40)], "numeric", "id"),
        ("x", [f"P{n}" for n in range(40)], "categorical", "id"),
        ("x", ["2", "3", "4", "5more"] * 10, "categorical", "feature"),
        ("x", ["007", "120"] * 10, "categorical", "feature"),
        ("x", ["0", "1"] * 10, "categorical", "feature"),
        ("x", ["31/01/2024", "01/02/2024"] * 10, "date", "feature"),
        ("Start date", [45000, 45100] * 10, "date", "feature"),
        ("x", ["k"] * 10, "categorical", "ignored"),
        ("x", [""] * 10, "categorical", "ignored"),
    ],
)
def test_kinds_and_roles(with_column, name, cells, kind, role):
    data = with_column(cells, name)
    assert (data.column(name).kind, data.column(name).role) == (kind, role)
    assert (role != "feature") == any(note.startswith(f"{name}: set aside") for note in data.notes)


def test_markers_are_counted_and_editable(with_column):
    cells = ["None", "unknown", "", "?", "NA", "NA", "#DIV/0!"]
    column = with_column(cells).column("x")
    assert column.levels == ("None", "unknown")
    assert column.missing_counts == {"": 1, "?": 1, "NA": 2, "#DIV/0!": 1}
    edited = with_column(cells, missing_markers=("unknown",)).column("x")
    assert (edited.missing, "NA" in edited.levels) == (2, True)
    sentinels = with_column(["-999", "-999.0", "2", "3.5"], missing_markers=("-999",))
    assert sentinels.values("x") == pytest.approx([NAN, NAN, 2, 3.5], nan_ok=True)
    assert (sentinels.notes, sentinels.column("x").missing) == ((), 2)


def test_a_stray_word_among_numbers_is_missing_and_located(with_column):
    data = with_column([1.5, 2.5, "lost", 4, 7, 9])
    assert data.values("x") == pytest.approx([1.5, 2.5, NAN, 4, 7, 9], nan_ok=True)
    assert data.notes == ('x: "lost" on line 4 is not a number, and counts as missing.',)


def test_stray_spellings_join_but_common_ones_do_not(with_column):
    cells = ["male"] * 9 + ["Male", "male.", "female"]
    assert with_column(cells).column("x").levels == ("female", "male")
    assert len(with_column(cells, merge_case=False).column("x").levels) == 4
    genotypes = ["AA"] * 64 + ["Aa"] * 32 + ["aa"] * 4
    assert with_column(genotypes).column("x").levels == ("AA", "Aa", "aa")


def test_levels_are_in_natural_order_whatever_the_rows(with_column):
    cells = ["b10", "1.0", "b2", "10", "1", "-1", "A", "2"]
    for order in (cells, cells[::-1]):
        levels = with_column(order, kind="categorical").column("x").levels
        assert levels == ("-1", "1", "2", "10", "A", "b2", "b10")


def test_the_last_column_that_can_be_a_class_is_the_default_target(table_of):
    rows = "".join(f"{n % 3},{'ab'[n % 2]},{n * 1.37},same\n" for n in range(30))
    data = prepare(table_of("x,y,price,site\n" + rows))
    assert data.targets == ("y",)
    assert "y: taken as the target" in data.notes[-1]
    for targets, cause in [(["PRICE"], "continuous"), (["site"], "one class"), ([], "choose")]:
        with pytest.raises(InputError, match=cause):
            data.with_targets(targets).require_trainable()
    with pytest.raises(InputError, match="no usable feature"):
        data.with_targets(["x", "y"]).edited("price", ColumnEdit(role="id")).require_trainable()
    with pytest.raises(InputError, match='no column is called "z"'):
        data.with_targets(["z"])
    with pytest.raises(InputError, match='"y" cannot be both'):
        prepare(data.table, ["y"], {"Y": ColumnEdit(role="ignored")})


def test_too_many_classes_are_refused(with_column):
    data = with_column([f"c{n % 1001}" for n in range(3000)])
    assert "1,001 classes" in data.target_problem("x")


def test_edits_reuse_the_other_columns(table_of):
    data = prepare(table_of("x,z,y\n1,5,a\n2,6,b\n3,5,\n"))
    edited = data.edited("x", ColumnEdit(kind="categorical"))
    assert edited.column("x").levels == ("1", "2", "3")
    assert edited.values("z") is data.values("z")
    both = edited.edited("z", ColumnEdit(role="target"))
    assert (both.targets, both.labels("y").tolist()) == (("y", "z"), [0, 1, -1])
    assert both.with_targets(["y"]).column("z") == data.column("z")


def test_new_data_is_read_with_stored_columns(table_of):
    data = prepare(table_of("Body_Size,Town,code,y\n1.5,Oslo,007,a\n2,Rome,120,b\n3,Oslo,007,a\n"))
    stored = [Column.from_json(json.loads(json.dumps(each.to_json()))) for each in data.columns]
    assert tuple(stored) == data.columns
    new = table_of("Y;town;code;body size\nb;ROME;7;2,5\nc;Bern;120;big\n;;;1\n")
    rows = encode_rows(new, stored[:3])
    assert rows.values[0] == pytest.approx([2.5, NAN, 1], nan_ok=True)
    assert [column.tolist() for column in rows.values[1:]] == [[1, -1, -1], [0, 1, -1]]
    assert {note: concerned.tolist() for note, concerned in rows.flags.items()} == {
        "Body_Size: not a number": [False, True, False],
        "Town: unseen level": [False, True, False],
    }
    assert encode_labels(new, stored[3]).tolist() == [1, 2, -1]
    with pytest.raises(InputError, match='"Body_Size", "code"'):
        encode_rows(table_of("town,y\nOslo,a\n"), stored[:3])


def test_another_unit_in_new_data_is_flagged(with_column, table_of):
    features = with_column([f"{n} kg" for n in range(2, 80, 2)]).features
    rows = encode_rows(table_of("x;z\n3 kg;a\n4;a\n5 lb;a\n", expected=["x"]), features)
    assert rows.values[0] == pytest.approx([3, 4, NAN], nan_ok=True)
    assert list(rows.flags) == ["x: not a number"]


def test_settings_survive_json_and_identifiers_are_not_stored(with_column):
    edit = ColumnEdit("numeric", "feature", ("-1",), False, CutRule("typed", 3, (1.0, 2.5)))
    for value in (edit, ColumnEdit(), ReadOptions("utf-8", ";", ",", False, 2, "Data")):
        assert from_plain(type(value), json.loads(json.dumps(asdict(value)))) == value
    names = with_column([f"Secret{n}" for n in range(20)]).column("x")
    assert "Secret" not in json.dumps(names.to_json())


def test_a_frame_keeps_its_dtypes():
    frame = pd.DataFrame(
        {
            0: [0.1, NAN, 1 / 3],
            "whole": pd.array([0, 1, None], dtype="Int64"),
            "grade": pd.Categorical(["hi", None, "lo"], categories=["lo", "mid", "hi"]),
            "mixed": [True, "True", None],
            "y": [2.0, 1.0, NAN],
        },
        index=[7, 7, 3],
    )
    data = prepare(table_from_frame(frame), ["y"])
    np.testing.assert_array_equal(data.values("0"), [0.1, NAN, 1 / 3])
    np.testing.assert_array_equal(data.values("whole"), [0, 1, NAN])
    assert data.column("grade").levels == ("lo", "mid", "hi")
    assert data.values("grade").tolist() == [2, -1, 0]
    assert data.values("mixed").tolist() == [0, 0, -1]
    assert (data.classes("y"), data.labels("y").tolist()) == (("1", "2"), [1, 0, -1])
    assert [column.missing for column in data.columns] == [1] * 5
