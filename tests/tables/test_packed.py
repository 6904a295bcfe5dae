"""Packed columns against the plain path, and their arithmetic against Python's own."""

import csv
import io
import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from credal_engine.core.job import UNWATCHED
from credal_engine.storage.stored_tables import fingerprint, restore_table, store_table
from credal_engine.tables.columns.column import ColumnEdit
from credal_engine.tables.dataset import prepare
from credal_engine.tables.encoding import encode_rows
from credal_engine.tables.io import delimited
from credal_engine.tables.io.coded import Coded
from credal_engine.tables.io.digits import plain_numbers
from credal_engine.tables.io.packed import PackedCells
from credal_engine.tables.io.reading import read_chunks, read_table
from credal_engine.tables.io.writing import write_table

STYLES = ("{!r}", "{:.6f}", "{:.18e}", "{:+.3E}", "{:09.2f}", "{:.0f}", "{:.21f}", "{:.4f} ")
ODD = (
    *("", "NA", "?", "-", ".", "-0.0", "0", "-999", "-999.00", "1e999", "1e-320", "inf", "é5"),
    *("see 2 notes", "12%", "(3.5)", "1,234.5", "1.2.3", "=1+1", "-1+2", "1_0", "٣", ".5", "5."),
)


def packed(texts):
    column = Coded.of(np.array(texts, dtype=object)).packed()
    assert column.integers is not None
    return column


def test_any_short_text_comes_back_as_typed():
    rng = random.Random(0)
    letters = "0123456789" * 4 + "000.,-+eE %\n"
    texts = ["".join(rng.choices(letters, k=rng.randrange(32))) for _ in range(5000)]
    texts += [*ODD, "9" * 19, "9" * 18 + "0", "1" + "0" * 19, str(2**64), str(2**64 + 5)]
    column = packed(texts)
    assert column.cells().tolist() == [column.cell(row) for row in range(len(texts))] == texts


@pytest.mark.parametrize("style", [*STYLES[:6], "tie"])
@pytest.mark.parametrize("powers", [(-3, 6), (-200, 200)])
def test_numbers_match_float_to_the_last_bit(style, powers):
    rng = np.random.default_rng(1)
    values = rng.normal(size=10_000) * 10.0 ** rng.integers(*powers, size=10_000)
    if style == "tie":
        pairs = zip(values.tolist(), np.nextafter(values, np.inf).tolist(), strict=True)
        texts = [f"{(Decimal(low) + Decimal(high)) / 2:.18e}" for low, high in pairs]
        texts += [str(2**53 + 1), str(2**53 + 3), "1e23"]
    else:
        texts = [text for text in map(style.format, values.tolist()) if len(text) < 32]
    column = packed(texts)
    found = plain_numbers(column.codes, column.texts, column.integers, ".")
    sure = ~np.isnan(found)
    assert sure.mean() > 0.9
    assert found[sure].tobytes() == np.array([*map(float, texts)])[sure].tobytes()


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


@pytest.mark.parametrize("seed", range(12))
def test_packing_changes_no_result(saved, monkeypatch, tmp_path, seed):
    text, rows = messy_file(seed)
    path = saved(text)
    plain = read_table(path)
    monkeypatch.setattr(delimited, "_FEWEST_BYTES_PACKED", 0)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 20_000)
    monkeypatch.setattr(delimited, "_FEWEST_LINES_FOR_PANDAS", 5 if seed % 3 else 500)
    table = read_table(path)
    assert sum(isinstance(cells.array, PackedCells) for _, cells in table.cells.items()) >= 4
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
    arrays = {}
    facts = store_table(table, tmp_path / "project", "", arrays, UNWATCHED)
    restored = restore_table(facts, tmp_path / "project", "", arrays)
    assert restored.cells.equals(table.cells)
    assert fingerprint(restored) == fingerprint(plain)
