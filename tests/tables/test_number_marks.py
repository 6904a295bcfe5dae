"""Decimal marks and percent signs: the same numbers in a chunk, a whole file or a workbook."""

import numpy as np
import pytest
import xlsxwriter

from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io import delimited
from credal_engine.data.io.reading import read_chunks, read_table
from credal_engine.data.table import ReadOptions

FEATURES = [Column("x", "numeric", "feature"), Column("town", "categorical", "feature", ("Ås",))]


def lines(cells):
    return "x;town\n" + "".join(f"{cell};{'ab'[row % 2]}\n" for row, cell in enumerate(cells))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 3_000)


@pytest.mark.parametrize(
    ("early", "late", "numbers", "note"),
    [
        ("{}", "12,5;a\n", [12.5], ""),
        ("{}", "1,234;a\n", [1.234], "taken to have a decimal mark"),
        ("{}", "2,5;a\n1.200;a\n", [2.5, 1200], ""),
        ("{}.25", "12,5;a\n3,5;a\n1.125;a\n", [12.5, 3.5, 1.125], ""),
        ("{},25", "12.5;a\n1,125;a\n", [12.5, 1.125], ""),
        ("{}", "7;Ås\n", [7], ""),
        ("{}", "x;town\n7;a\n\nTotal;\n", [7], "repeat of the header"),
        ("{}", "7\n", [7], "Too few cells"),
    ],
)
def test_a_late_surprise_is_read_alike_in_chunks(small_blocks, saved, early, late, numbers, note):
    path = saved(lines(map(early.format, range(3_000))) + late)
    whole, chunks = read_table(path), list(read_chunks(path, chunk_rows=500))
    streamed = [encode_rows(chunk, FEATURES).values for chunk in chunks]
    for place, values in enumerate(encode_rows(whole, FEATURES).values):
        np.testing.assert_array_equal(np.concatenate([each[place] for each in streamed]), values)
    assert encode_rows(whole, FEATURES).values[0][3_000:][: len(numbers)].tolist() == numbers
    assert chunks[-1].notes == whole.notes
    assert note in " ".join(whole.notes)


def test_a_late_accent_is_detected_or_else_located(saved):
    path = saved((lines(range(30_000)) + "1;Besançon\n2;a\n").encode("cp1252"))
    *_, last = read_chunks(path)
    assert "if accents look wrong" in last.notes[0]
    assert read_table(path, ReadOptions("cp1252")).notes == ()
    with pytest.raises(InputError, match="line 30002: is not utf-8 text; choose another encoding"):
        read_table(path, ReadOptions("utf-8"))


def test_one_decimal_comma_does_not_turn_points_into_thousands(table_of):
    data = prepare(table_of("x\tw\ty\n1.234\t0.5\ta\n2.125\t1.5\tb\n3,5\t2.5\ta\n"))
    assert data.values("x").tolist() == [1.234, 2.125, 3.5]
    assert 'both decimal marks, as in "3,5"' in data.notes[0]
    assert '"1.234" are taken to have a decimal mark' in data.notes[1]


@pytest.mark.parametrize(
    ("lengths", "masses", "decimal", "expected", "note"),
    [
        (["39,1", 40], ["3.750", "950"], None, [3750, 950], ""),
        (["39,1", 40.5], ["3.750", "950"], None, [3.75, 950], "taken to have a decimal mark"),
        ([39.1, 40], ["3,750", "950"], None, [3750, 950], "taken to have a thousands mark"),
        ([39.1, 40], [3.751, "1.950"], ",", [3.751, 1950], ""),
    ],
)
def test_a_workbook_with_numbers_as_text(tmp_path, lengths, masses, decimal, expected, note):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["length", *lengths])
        sheet.write_column("B1", ["mass", *masses])
    table = read_table(tmp_path / "book.xlsx", ReadOptions(decimal=decimal))
    data = prepare(table, [])
    assert (data.values("length")[0], data.values("mass").tolist()) == (39.1, expected)
    assert note in table.notes[0] if note else not table.notes


@pytest.mark.parametrize(
    ("trained", "numbers", "flags"),
    [
        (["55", "70", "20"], [61, 61, 0.5], {"x: read without its % sign": [True, False, False]}),
        (["55", "70%", "20"], [61, 61, 0.5], {}),
        (["0.55", "0.7", "0.2"], [0.61, 61, 0.5], {}),
        (["55%", "7%"], [0.61, np.nan, 0.5], {"x: no % sign, so over 100%": [False, True, False]}),
    ],
)
def test_a_percent_sign_follows_the_scale_of_the_training_data(table_of, trained, numbers, flags):
    column = Column.from_json(prepare(table_of(lines(trained))).column("x").to_json())
    rows = encode_rows(table_of(lines(["61%", "61", "0.5"])), [column])
    np.testing.assert_array_equal(rows.values[0], numbers)
    assert {note: concerned.tolist() for note, concerned in rows.flags.items()} == flags
