"""Workbooks and ARFF, and any bytes at all."""

import datetime
import random
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import ReadOptions
from tests.damage import seeded

ARFF = """% A comment
@RELATION 'a test'
@attribute 'the size' REAL
@attribute region {NA, 'far, away',
   EU}
@attribute kind {z,y,x} % in this order
@data
"""


@pytest.fixture
def workbook(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write("A1", "Results")
        sheet = book.add_worksheet("Data")
        sheet.write("B2", "A title")
        sheet.write_row("B4", ["site", "size", "code", "day", "done"])
        sheet.merge_range("B5:B6", "north", book.add_format())
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        for row, size in [(4, 0.1 + 0.2), (5, 2.0)]:
            sheet.write_row(row, 2, [size, "007", None, row == 4])
            sheet.write_datetime(row, 4, datetime.datetime(2024, 1, row), day)
    return path


def test_a_workbook_is_read_as_it_is_shown(workbook):
    table = read_table(workbook)
    assert (table.sheets, table.reading.sheet) == (("Cover", "Data"), "Data")
    assert table.names == ("site", "size", "code", "day", "done")
    assert table.cells.to_numpy().tolist() == [
        ["north", "0.3", "007", "2024-01-04", "TRUE"],
        ["north", "2", "007", "2024-01-05", "FALSE"],
    ]
    assert table.place(0) == "row 5"
    assert read_table(workbook, table.reading).cells.equals(table.cells)
    with pytest.raises(InputError, match='no sheet is called "Other"'):
        read_table(workbook, ReadOptions(sheet="Other"))


def test_small_workbooks_that_would_fill_the_memory_are_refused(workbook, tmp_path):
    with zipfile.ZipFile(workbook, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet3.xml", b" " * 25_000_000)
    with pytest.raises(InputError, match="expands to 25 MB"):
        read_table(workbook)
    with xlsxwriter.Workbook(tmp_path / "corners.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("CV600000", 2)
    with pytest.raises(InputError, match="600,000 rows and 100 columns"):
        read_table(tmp_path / "corners.xlsx")


def test_dense_and_sparse_arff_agree_and_keep_declared_levels(table_of):
    dense = "1.5,NA,x\n0, 'far, away', z\n?,EU,z\n"
    sparse = "{0 1.5, 2 x}\n{1 'far, away'}\n{0 ?, 1 EU}, {2}\n"
    for rows in (dense, sparse):
        data = prepare(table_of(ARFF + rows))
        assert data.values("the size") == pytest.approx([1.5, 0, float("nan")], nan_ok=True)
        assert data.column("region").levels == ("NA", "far, away", "EU")
        assert data.values("region").tolist() == [0, 1, 2]
        assert data.class_counts("kind") == {"z": 2, "x": 1}
        assert data.labels("kind").tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "1,NA\n", "line 8: has 2 values"),
        (ARFF + "{7 x}\n", "line 8: there is no column"),
        (ARFF.replace("@data", ""), "no @data"),
        (ARFF.replace("REAL", "relational"), "line 3: attributes of type"),
    ],
    ids=["short", "sparse", "no data", "relational"],
)
def test_bad_arff_is_named(table_of, text, message):
    with pytest.raises(InputError, match=message):
        table_of(text)


def check_result_or_message(path):
    try:
        data = prepare(read_table(path))
    except InputError as error:
        assert path.name in str(error)
        assert "\n" not in str(error)
        return
    assert all(len(data.values(name)) == len(data) > 0 for name in data.table.names)
    assert len(encode_rows(data.table, data.features)) == len(data)


PIECES = [*",,;\t \n\n\n\r\"'{}%?.-01ab\0é²\ufeff", "1e999", "sep=", "Total", "NA", "@data", "\\"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@seeded(300)
@given(st.binary() | TEXT | TEXT.map(ARFF.__add__) | TEXT.map("@relation r\n@attribute ".__add__))
def test_any_bytes_give_a_table_or_a_message(saved, content):
    check_result_or_message(saved(content))


def test_a_damaged_workbook_gives_a_table_or_a_message(workbook, saved, tmp_path):
    rng = random.Random(0)

    def damaged(content):
        start = rng.randrange(len(content))
        return content[:start] + bytes([rng.choice(b'9A<"\xff')]) + content[start + 1 :]

    with zipfile.ZipFile(workbook) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for _ in range(40):
        check_result_or_message(saved(damaged(workbook.read_bytes()), "outer.xlsx"))
        with zipfile.ZipFile(tmp_path / "inner.xlsx", "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, damaged(content) if "sheet2" in name else content)
        check_result_or_message(tmp_path / "inner.xlsx")
