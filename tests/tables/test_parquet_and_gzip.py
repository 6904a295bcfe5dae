import datetime
import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from credal_engine.cli.main import main
from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.io import signatures
from credal_engine.data.io.reading import read_chunks, read_table
from credal_engine.data.io.writing import write_table
from tests.support import SAMPLES

DATA = SAMPLES / "plant_clinic.csv"


def test_a_compressed_file_is_read_like_the_plain_one(saved):
    content = "Export\n\nville;prix\n" + "Besançon;1,5\nOrléans;2,25\n" * 20
    plain = read_table(saved(content.encode("cp1252")))
    table = read_table(saved(gzip.compress(content.encode("cp1252")), "data.csv.gz"))
    assert table.cells.equals(plain.cells)
    assert (table.notes, table.reading) == (plain.notes, plain.reading)


def test_parquet_values_become_text(tmp_path):
    columns = {
        "n": [1, None, 2**60 + 1],
        "x": [0.1 + 0.2, np.nan, -2.0],
        "code": ["007", None, "é"],
        "grade": pa.array(["3", "1", "20"]).dictionary_encode(),
        "ok": [True, False, None],
        "day": [datetime.date(2024, 2, day) for day in (1, 2, 3)],
        "hash": [b"\xff\x00", None, b"\xfe"],
        "tags": [["a"], [], None],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert table.cells.to_numpy().tolist() == [
        ["1", "0.30000000000000004", "007", "3", "true", "2024-02-01", "ff00"],
        ["", "nan", "", "1", "false", "2024-02-02", ""],
        [str(2**60 + 1), "-2", "é", "20", "", "2024-02-03", "fe"],
    ]
    assert table.notes == ('Left out "tags", whose cells are not single values.',)
    assert prepare(table).column("grade").kind == "categorical"
    assert [len(each) for each in read_chunks(tmp_path / "a.parquet", chunk_rows=2)] == [2, 1]


def test_every_format_gives_the_same_predictions(tmp_path, saved):
    pd.read_csv(DATA).to_parquet(tmp_path / "in.parquet")
    saved(gzip.compress(DATA.read_bytes()), "in.csv.gz")
    model = str(tmp_path / "m.credal")
    assert main(["train", str(tmp_path / "in.parquet"), "-o", model]) == 0
    runs = {"a.csv": DATA, "b.csv.gz": "in.parquet", "c.parquet": "in.csv.gz"}
    for output, source in runs.items():
        assert main(["predict", model, str(tmp_path / source), "-o", str(tmp_path / output)]) == 0
    plain, compressed = (pd.read_csv(tmp_path / name) for name in ("a.csv", "b.csv.gz"))
    pd.testing.assert_frame_equal(plain, compressed)
    typed = pd.read_parquet(tmp_path / "c.parquet")
    assert typed["prediction"].tolist() == plain["prediction"].tolist()
    np.testing.assert_allclose(typed.filter(like="lower:"), plain.filter(like="lower:"), rtol=1e-8)
    assert "Target" in json.loads(pq.read_schema(tmp_path / "c.parquet").metadata[b"settings"])


def test_parquet_keeps_cells_as_typed_whatever_a_chunk_holds(tmp_path):
    varied = pd.array(["1.50", "=1"], pd.ArrowDtype(pa.string()))
    chunks = [pd.DataFrame({"a": cells}) for cells in (pd.Categorical(["007", None]), varied)]
    write_table(tmp_path / "a.parquet", chunks)
    assert pq.read_table(tmp_path / "a.parquet")["a"].to_pylist() == ["007", None, "1.50", "=1"]


@pytest.mark.parametrize("kind", ["gzip", "many rows", "one long text"])
def test_a_file_that_expands_too_far_is_refused(saved, monkeypatch, kind):
    monkeypatch.setattr(signatures, "HARMLESS_BYTES", 100_000)
    path = saved(gzip.compress(b"x,y\n" + b"1,a\n" * 2_000_000))
    if kind != "gzip":
        rows, text = (2_000_000, "a") if kind == "many rows" else (20_000, "a" * 10_000)
        column = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [text])
        pq.write_table(pa.table({"x": column}), path, store_schema=False)
    for read in (read_table, lambda path: list(read_chunks(path))):
        with pytest.raises(InputError, match="expands to over 200 times its size"):
            read(path)


def test_files_that_are_cut_short_are_named(saved, tmp_path):
    with pytest.raises(InputError, match="damaged or cut short"):
        read_table(saved(gzip.compress(DATA.read_bytes())[:-500]))
    pd.read_csv(DATA).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="not a readable Parquet file"):
        read_table(saved((tmp_path / "a.parquet").read_bytes()[:-500]))
