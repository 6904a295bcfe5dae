import csv
import io
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import prepare
from credal_engine.data.io import workbook_writing, writing
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.writing import write_csv, write_table

TEXTS = ["=1+1", "-2.5", "007", 'é,"\n', "<r>&</r>", "12345678901234567", "@a", ""]
FRAME = pd.DataFrame(
    {"=name": pd.Categorical(TEXTS), "n%": range(-1, 7), "p": [1 / 3, 1e-12, None, *[0.5] * 5]}
)
CHUNKS = [FRAME[:3], FRAME[3:]]


def test_csv_guards_formulas_and_keeps_numbers():
    stream = io.BytesIO()
    write_csv(stream, CHUNKS)
    header, *rows = csv.reader(io.StringIO(stream.getvalue().decode()))
    assert header == ["'=name", "n%", "p"]
    assert [row[0] for row in rows] == ["'=1+1", *TEXTS[1:6], "'@a", ""]
    assert [row[1:] for row in rows[:3]] == [["-1", "0.333333333"], ["0", "1e-12"], ["1", ""]]


@pytest.mark.parametrize("suffix", [".csv", ".TSV", ".xlsx"])
def test_an_export_reads_back_to_the_same_labels(tmp_path, suffix):
    write_table(tmp_path / f"out{suffix}", CHUNKS, settings={"alpha": "0.5"})
    data = prepare(read_table(tmp_path / f"out{suffix}"), ["=name"])
    labels = [(*data.classes("=name"), "")[code] for code in data.labels("=name")]
    assert labels == [text.strip() for text in TEXTS]


def test_a_workbook_has_typed_cells_settings_and_no_formula(tmp_path):
    path = tmp_path / "out.xlsx"
    write_table(path, CHUNKS, settings={"rule": "=x"})
    with CalamineWorkbook.from_path(path) as book:
        first = [row[0] for row in book.get_sheet_by_index(0).to_python()]
        assert book.get_sheet_by_name("Settings").to_python() == [["rule", "=x"]]
    assert first == ["=name", "=1+1", -2.5, *TEXTS[2:]]
    with zipfile.ZipFile(path) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_json_lines(tmp_path):
    write_table(tmp_path / "out.jsonl", CHUNKS)
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]
    assert [row["=name"] for row in rows] == TEXTS
    assert (rows[0]["p"], rows[2]) == (0.333333333, {"=name": "007", "n%": 1, "p": None})


@pytest.mark.parametrize("suffix", writing.SUFFIXES)
def test_a_cancelled_export_leaves_the_old_file(saved, suffix):
    path, job = saved("old", f"out{suffix}"), Job()

    def chunks():
        yield FRAME
        job.cancel()
        yield FRAME

    with pytest.raises(Cancelled):
        write_table(path, chunks(), job=job)
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("out.xlsx", "at most 8 rows"), ("out.pdf", "must end in"), ("no/out.csv", "cannot be")],
)
def test_refusals(tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(workbook_writing, "EXCEL_ROWS", 8)
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, CHUNKS)
    assert not list(tmp_path.iterdir())


def test_floats_keep_nine_digits_and_are_the_same_in_every_text_format(tmp_path):
    rng = np.random.default_rng(0)
    powers = 10.0 ** np.arange(-110, 12)
    values = np.concatenate(
        [
            rng.random(20_000) * rng.choice(powers[95:], 20_000),
            (rng.integers(10**8, 10**9, 3000) + 0.5) / 1e9,
            *(rng.random(300).round(places) for places in range(1, 10)),
            *(
                powers * near
                for near in (1, 1 - 1e-16, 1 - 4e-10, 1 - 6e-10, 1 + 6e-9, 2, 2.5, -1.5)
            ),
            [0.0, -0.0, 5e-324, -1.23456789e-300, np.nan, np.inf],
        ]
    )
    for name in ("out.csv", "out.jsonl"):
        write_table(tmp_path / name, [pd.DataFrame({"x": values})])
    *texts, nan, infinite = (tmp_path / "out.csv").read_text().splitlines()[1:]
    assert nan == infinite == "" and max(map(len, texts)) == len("-1.23456789e-300")
    for text, value in zip(texts, values, strict=False):
        digits = Decimal(text).normalize()
        assert len(digits.as_tuple().digits) <= 9
        # A tie may be rounded either way.
        assert abs(digits - Decimal(value)) <= Decimal("0.5001").scaleb(digits.adjusted() - 8)
    in_json = [json.loads(line)["x"] for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert in_json == [*map(float, texts), None, None]


def test_very_long_texts_and_zero_bytes_are_written_whole(tmp_path):
    texts = ["a\0b\0", "x" * 100_000, *"ÿ" * 500]
    write_table(tmp_path / "out.csv", [pd.DataFrame({"t": texts, "n": range(502)})])
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines[1:] == [f"{text},{n}" for n, text in enumerate(texts)]
