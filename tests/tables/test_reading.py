"""Text files as people save them."""

import csv
import io
import random
import unicodedata
from dataclasses import asdict

import pandas as pd
import pytest

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import prepare
from credal_engine.data.io import delimited, reading
from credal_engine.data.io.reading import read_chunks, read_table

HEADER = "size,town,count,kind\n"
BODY = "1.5,Besançon,3,a\n2.25,Oslo,14,b\n-3,Oslo,15,a\n1200.5,Besançon,9,b\n"
CLEAN = HEADER + BODY
SEMICOLONS = CLEAN.replace(",", ";")
TWINS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "accountant's minus": CLEAN.replace("-3", "(3)"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Survey, 2024\n\n" + CLEAN,
    "padded title": "Survey,,,\n,,,\n" + CLEAN,
    "group names": "Site,,Result,\n" + CLEAN,
    "units": HEADER + "cm,,n,\n" + BODY,
    "totals": CLEAN + "Total,,41,\n",
    "empty rows": CLEAN.replace("b\n", "b\n\n,,,\n  \n"),
    "spare separators": CLEAN.replace("\n", ",,\n"),
    "padding": CLEAN.replace(",", " , "),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "second header": CLEAN.replace("-3", "Part two,,,\n" + HEADER + "-3"),
    "index": "," + "".join(f"{n or ''},{x}\n" for n, x in enumerate(CLEAN.split())).lstrip(","),
    "row names": HEADER + "".join(f"r{n},{x}\n" for n, x in enumerate(BODY.split())),
}


@pytest.mark.parametrize("form", TWINS)
def test_an_ordinary_file_equals_its_clean_twin(table_of, form):
    data = prepare(table_of(TWINS[form]))
    assert [column.name for column in data.features] == ["size", "town", "count"]
    assert data.values("size").tolist() == [1.5, 2.25, -3, 1200.5]
    assert data.column("town").levels == ("Besançon", "Oslo")
    assert data.labels(*data.targets).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("form", TWINS)
def test_the_resolved_reading_reads_the_same(table_of, form):
    table = table_of(TWINS[form])
    assert table_of(TWINS[form], **asdict(table.reading)).cells.equals(table.cells)


@pytest.mark.parametrize(
    ("form", "note"),
    [
        ("title", "Survey"),
        ("units", "units"),
        ("totals", "totals: line 6"),
        ("second header", "lines 4, 5"),
    ],
)
def test_what_is_left_out_is_noted(table_of, form, note):
    assert note in " ".join(table_of(TWINS[form]).notes)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ("#1", "#2", "#3", "#4"), 4),
        ("x,o,yes\no,o,no\nx,x,yes\no,x,no\n", ("#1", "#2", "#3"), 4),
        ("1,2,3,a\n4,1,2,b\n2,2,1,a\n", ("#1", "#2", "#3", "#4"), 3),
        ("0,1,2\n5.5,6,1\n7,2.5,0\n", ("0", "1", "2"), 2),
        ("2019,2021,2023,y\n5,2,1,a\n7,2,3,a\n", ("2019", "2021", "2023", "y"), 2),
        ("a,a,A,a (2)\n1,2,3,4\n", ("a", "a (3)", "A", "a (2)"), 1),
        ("town\nOslo\nNew York\nOslo\n", ("town",), 3),
        ("a,b,y\n" + "a,b,p\nb,a,q\n" * 3, ("a", "b", "y"), 6),
        ("age,sex\nunknown,\n1,m\n3,f\n5,m\n", ("age", "sex"), 4),
        ('n,t\n1,"two\nlines" \n2,x\n', ("n", "t"), 2),
        ("a,b,c\n1,,\n,,2\n3,,\n", ("a", "b", "c"), 3),
        ("a,b,c\n1,2,x\n3,4\n", ("a", "b", "c"), 2),
        ("a,b,y\nx,?,u\nlow,high,v\n3,4,u\n5,6,v\n7,8,u\n", ("a", "b", "y"), 5),
    ],
)
def test_names_and_rows(table_of, text, names, rows):
    table = table_of(text)
    assert (table.names, len(table)) == (names, rows)


def test_expected_names_settle_a_doubtful_header(table_of):
    assert table_of("Run,7\nA,b\nA,b2\n", expected=["a", "b"]).names == ("A", "b")
    assert table_of("red,big,\n", expected=["#1", "#2", "#3"]).cells.shape == (1, 3)
    assert table_of("x\n1,5\n2,5\n", expected=["x"], separator=";").reading.decimal == ","


def test_a_row_of_levels_that_spells_the_header_is_kept(table_of):
    assert len(table_of("a,b\na,a\na,b\nb,b\n", header=True)) == 3


def test_aligned_text_may_have_gaps_and_spaces(table_of):
    lines = ["town       size  kind", "-------  ------  ----", "New York    1.5  a"]
    table = table_of("\n".join([*lines, "Oslo             b", "Rome         12  a"]))
    assert table.cells.to_numpy().tolist() == [
        ["New York", "1.5", "a"],
        ["Oslo", "", "b"],
        ["Rome", "12", "a"],
    ]


def test_an_ambiguous_number_is_noted_and_can_be_overridden(table_of):
    text = "x;y\n1,234;a\n2,500;b\n"
    guessed = prepare(table_of(text))
    assert guessed.values("x").tolist() == [1.234, 2.5]
    assert "1,234" in guessed.notes[0]
    assert prepare(table_of(text, decimal=".")).values("x").tolist() == [1234, 2500]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("\n \n", {}, "is empty"),
        ('{"a": 1, "b": 2}\n', {}, "looks like JSON"),
        (HEADER, {}, "header but no rows"),
        (CLEAN.encode("utf-16-be"), {"encoding": "utf-16-le"}, "no rows when read as utf-16-le"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a text table"),
        (CLEAN + "1,Oslo,2,a,b\n", {}, "line 6: has 5 cells"),
        (CLEAN + '1,"Oslo,2,a\n', {}, "line 6: a quote"),
        (CLEAN + '1,"Oslo,2\n1,"Rome",2,a\n', {}, "line 6: a quote"),
        (CLEAN, {"encoding": "ascii"}, "line 2: is not ascii text"),
        (CLEAN, {"encoding": "klingon"}, "no encoding called"),
        (CLEAN, {"skip_rows": 9}, "after skipping 9 rows"),
        (CLEAN, {"separator": "ab"}, "one character"),
        ("a," * 10_000 + "a\n", {}, "10,001 columns"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_is_named(table_of, content, options, message):
    with pytest.raises(InputError, match=message):
        table_of(content, **options)


def test_folders_absent_files_and_huge_files_are_refused(tmp_path, saved, monkeypatch):
    monkeypatch.setattr(reading, "MAX_FILE_BYTES", 10)
    for path, cause in [(tmp_path, "folder"), (tmp_path / "x", "no such"), (saved(CLEAN), "limit")]:
        with pytest.raises(InputError, match=cause):
            read_table(path)
    assert sum(map(len, read_chunks(saved(CLEAN)))) == 4


@pytest.mark.parametrize("seed", range(4))
def test_blocks_and_chunks_keep_every_cell_as_typed(saved, monkeypatch, seed):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 300)
    rng = random.Random(seed)
    texts, weights = ["007", "1.50", "NA", "", "a,b", '5" é', "x\ny", "True"], [30] * 6 + [1, 30]
    rows = [[str(row), *rng.choices(texts, weights, k=3)] for row in range(700)]
    stream = io.StringIO()
    csv.writer(stream).writerows([["n", "a", "b", "c"], *rows])
    path = saved(stream.getvalue())
    assert read_table(path).cells.to_numpy().tolist() == rows
    chunks = [chunk.cells for chunk in read_chunks(path, chunk_rows=64)]
    assert {len(chunk) for chunk in chunks[:-1]} == {64}
    assert pd.concat(chunks).to_numpy().tolist() == rows


def test_ragged_lines_deep_in_a_file_are_found(table_of):
    long = CLEAN + BODY * 500
    assert "line 2006" in table_of(long + "1,Oslo\n" + BODY).notes[0]
    with pytest.raises(InputError, match="line 2007: has 6 cells"):
        table_of(long + "1,Oslo\n1,Oslo,2,a,b,c\n" + BODY)


def test_reading_reports_progress_and_stops_when_cancelled(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 20_000)
    path, shares = saved(CLEAN + BODY * 3000), []
    read_table(path, job=Job(lambda share, _: shares.append(share)))
    assert shares == sorted(shares)
    assert len(set(shares)) > 5
    job = Job(lambda share, _: job.cancel() if share > 0.3 else None)
    with pytest.raises(Cancelled):
        read_table(path, job=job)
