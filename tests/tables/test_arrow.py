"""Arrow's parser and numbers against the standard library's."""

import csv
import io
import random
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from credal_engine.core.errors import InputError
from credal_engine.data.cells import strings_of, text_column
from credal_engine.data.columns import contents
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.columns.numbers import plain_numbers
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io import delimited
from credal_engine.data.io.reading import read_chunks, read_table
from credal_engine.data.io.writing import write_table
from credal_engine.data.table import ReadOptions

STYLES = ("{!r}", "{:.6f}", "{:.18e}", "{:+.3E}", "{:09.2f}", "{:.0f}", "{:.21f}", "{:.4f} ")
ODD = (
    *("", "NA", "?", "-", ".", "-0.0", "0", "-999", "-999.00", "1e999", "1e-320", "inf", "é5"),
    *("see 2 notes", "12%", "(3.5)", "1,234.5", "1.2.3", "=1+1", "-1+2", "1_0", "٣", ".5", "5."),
)


def test_any_lines_are_split_as_the_csv_module_splits_them(saved, monkeypatch):
    rng = random.Random(0)
    cells = ["a", "1", "", " b", "c ", '"d,e"', '" f"', ' "g"', '"h""i"', 'j"k', '"l"m', '"', "\0"]
    paths = []
    for case in range(250):
        rows = [",".join(rng.choices(cells, k=rng.choice([2] * 9 + [1, 3]))) for _ in range(2)]
        paths.append(saved("x,y\n" + "\n".join(rows) + rng.choice(["", "\n"]), f"{case}.csv"))

    def outcome(path):
        try:
            table = read_table(path, ReadOptions("utf-8", ",", header=True, skip_rows=0))
        except InputError as error:
            return str(error)
        return table.cells.to_numpy().tolist(), table.lines.tolist(), table.notes

    by_arrow = [*map(outcome, paths)]
    monkeypatch.setattr(delimited.Reader, "_regular_columns", lambda *_: None)
    assert by_arrow == [*map(outcome, paths)]


@pytest.mark.parametrize("style", [*STYLES, "tie"])
def test_numbers_match_float_to_the_last_bit(style):
    rng = np.random.default_rng(1)
    values = rng.normal(size=3_000) * 10.0 ** rng.integers(-200, 200, size=3_000)
    if style == "tie":
        pairs = zip(values.tolist(), np.nextafter(values, np.inf).tolist(), strict=True)
        texts = [f"{(Decimal(low) + Decimal(high)) / 2:.18e}" for low, high in pairs]
    else:
        texts = [*map(style.format, values.tolist())]
    found = plain_numbers(pa.chunked_array([texts]), ".")
    assert found.tobytes() == np.array([*map(float, texts)]).tobytes()


def messy_file(seed):
    rng = random.Random(seed)
    mark, separator = rng.choice([".,", ",;", ",,", ".\t"])
    styles = rng.sample(STYLES, 4)

    def cell(style):
        if rng.random() < 0.04:
            return rng.choice(ODD) if rng.random() < 0.98 else "a long remark " * 3
        return style.format(rng.gauss(0, 900)).replace(".", mark)

    header = ["n", "2019", "b", "c", "d", "code", "y"]
    rows = [
        [str(row), *map(cell, styles), f"{rng.randrange(9999):04}", rng.choice("pq")]
        for row in range(1500)
    ]
    extras = [header, [""] * 7, *rows[700:], ["Total", "1", "", "", "", "", ""]]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([header, *rows[:700], *extras])
    return stream.getvalue(), rows


@pytest.mark.parametrize("seed", range(6))
def test_strings_give_the_same_results_as_categories(saved, monkeypatch, tmp_path, seed):
    text, rows = messy_file(seed)
    path = saved(text)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 20_000)
    monkeypatch.setattr(contents, "_LARGE_TABLE_BYTES", seed % 2 * 10**9)
    table = read_table(path)
    coded = {name: text_column(*pd.factorize(table.cells[name].to_numpy())) for name in table.names}
    plain = replace(table, cells=pd.DataFrame(coded))
    assert sum(strings_of(cells) is not None for _, cells in table.cells.items()) >= 4
    assert table.cells.to_numpy().tolist() == rows
    assert table.cells.iloc[[9, 3]].iloc[1, 2] == rows[3][2]
    chunks = [chunk.cells for chunk in read_chunks(path, chunk_rows=400)]
    assert pd.concat(chunks).to_numpy().tolist() == rows

    edits = {"b": ColumnEdit(missing_markers=("-999", "-")), "c": ColumnEdit(kind="categorical")}
    ours, theirs = prepare(table, edits=edits), prepare(plain, edits=edits)
    assert (ours.columns, ours.notes) == (theirs.columns, theirs.notes)
    for name in table.names:
        assert ours.values(name).tobytes() == theirs.values(name).tobytes()
        assert ours.target_problem(name) == theirs.target_problem(name)
    np.testing.assert_equal(*(encode_rows(each, ours.features).flags for each in (table, plain)))

    for suffix in (".csv", ".jsonl"):
        for name, each in (("ours", table), ("theirs", plain)):
            write_table(tmp_path / f"{name}{suffix}", [each.cells])
        assert (tmp_path / f"ours{suffix}").read_bytes() == (
            tmp_path / f"theirs{suffix}"
        ).read_bytes()
