"""What files declare of their cells, dates in exports, and columns that are known by place."""

import datetime as dt
import random
import uuid
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter

from credal_engine import Settings, train
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io import decoding
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.statistics import _as_times
from credal_engine.data.io.writing import write_table
from credal_engine.data.table import ReadOptions
from credal_engine.models.graphs.bif import parse_bif
from tests.support import FIXTURES

CASES = FIXTURES / "cases"


def columns_of(path, **options):
    return read_table(path, ReadOptions(**options)).cells.astype(str).to_dict("list")


def scored(credal, case, target):
    (data,), (new,) = (
        [each for each in (CASES / case).glob(f"{stem}.*") if each.stem == stem]
        for stem in ("a", "a.new")
    )
    credal("train", data, "--target", target, "-o", "m.credal")
    outcome = credal("predict", "m.credal", new)
    truth = (CASES / case / "a.truth.txt").read_text().split()
    decided = outcome.frame["set_size"] == 1
    return outcome, decided.sum(), (decided & (outcome.frame["prediction"] != truth)).sum()


@pytest.mark.parametrize(
    ("case", "target", "fewest_decided", "most_wrong"),
    [
        ("two-row-header", "advice", 40, 3),
        ("arff-row-weights", "floods", 12, 0),
    ],
)
def test_the_examples_are_scored_rightly(credal, case, target, fewest_decided, most_wrong):
    _, decided, wrong = scored(credal, case, target)
    assert decided >= fewest_decided and wrong <= most_wrong


def test_only_the_examples_odd_code_is_lost():
    old, new = (read_table(CASES / "partly-labelled" / name) for name in ("a.sav", "a.new.sav"))
    rows = encode_rows(new, prepare(old, ["subscribes"]).features)
    assert {note: each.sum() for note, each in rows.flags.items()} == {"region: unseen level": 1}


def test_the_examples_formulas_are_gaps(credal):
    outcome, _, _ = scored(credal, "uncalculated-formulas", "check")
    assert set(outcome.frame["line_total"]) == {""}
    assert "Formulas were never calculated" in outcome.err


def test_only_columns_without_any_result_lose_their_formulas(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["n", "doble", "resto", "cero"])
        for row in (2, 3):
            sheet.write_row(row, 1, [row, "=B3*2", None, 0])
            sheet.write_formula(row, 3, "=MOD(B3,2)", None, row % 2)
    assert columns_of(tmp_path / "a.xlsx") == {
        "n": ["2", "3"],
        "doble": ["", ""],
        "resto": ["0", "1"],
        "cero": ["0", "0"],
    }


def test_a_workbook_whose_parts_are_elsewhere_keeps_its_formats(tmp_path):
    with (
        zipfile.ZipFile(FIXTURES / "format_1_readings/zeros.xlsx") as old,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name).replace(b'Target="xl/', b'Target="/xl/')
            new.writestr(name.replace("xl/", "Report/"), content.replace(b"/xl/", b"/Report/"))
    assert columns_of(tmp_path / "a.xlsx") == columns_of(FIXTURES / "format_1_readings/zeros.xlsx")


TIMES = {
    "day": ["2024-02-29", "", "1999-12-31"],
    "moment": ["2024-02-29 13:05:09", "2024-03-01", "2024-03-01 00:00:00.250000"],
    "clock": ["09:05:00", "26:00:01", "123:59:59"],
    "other": ["2024-02-30", "2024-01-01", "1899-01-01"],
}


def test_dates_and_times_stay_such_in_a_workbook(tmp_path):
    write_table(tmp_path / "a.xlsx", [pd.DataFrame(TIMES, dtype="category")])
    assert columns_of(tmp_path / "a.xlsx") == TIMES
    cells = pd.read_excel(tmp_path / "a.xlsx", engine="calamine", dtype=object).iloc[0].tolist()
    moment = dt.datetime(2024, 2, 29, 13, 5, 9)
    assert cells == [dt.datetime(2024, 2, 29), moment, dt.time(9, 5), "2024-02-30"]


def test_dates_stay_such_in_parquet_if_all_chunks_agree(tmp_path):
    zoned = ["", "2024-03-01 10:00:00+0100", "2024-03-01 10:00:00Z"]
    frame = pd.DataFrame(TIMES | {"zoned": zoned, "blank": [""] * 3}, dtype="category")
    frame["prediction"] = np.array(["2024-01-01"] * 3, dtype=object)
    write_table(tmp_path / "a.parquet", [frame[1:2], frame[:1], frame[2:]])
    written = pq.read_table(tmp_path / "a.parquet")
    kinds = ["date32[day]", "timestamp[us]", "string", "string", "timestamp[us, tz=UTC]"]
    assert list(map(str, written.schema.types)) == [*kinds, "string", "string"]
    assert written["zoned"][0].as_py() == dt.datetime(2024, 3, 1, 9, tzinfo=dt.UTC)
    assert sorted(columns_of(tmp_path / "a.parquet")["moment"]) == sorted(TIMES["moment"])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_the_examples_dates_come_back_as_dates(credal, suffix):
    data = CASES / "dates-exported-as-text/a.xlsx"
    credal("train", data, "--target", "paid", "-o", "m.credal")
    credal("predict", "m.credal", data, "-o", "between.parquet")
    credal("predict", "m.credal", "between.parquet", "-o", name := f"out.{suffix}")
    out = pd.read_excel(name, engine="calamine") if suffix == "xlsx" else pd.read_parquet(name)
    assert isinstance(out["opened"][0], dt.date)
    assert pd.Timestamp(out["opened"][0]) == pd.Timestamp("2024-12-20")


def test_parquet_types(tmp_path):
    code = uuid.UUID(int=2**100 + 5)
    columns = {
        "wait": pa.array([93_784_000, None, -1_500], pa.duration("ms")),
        "at": pa.array([0, 86_399, None], pa.timestamp("s", "Z")),
        "clock": pa.array([dt.time(7, 5), None, dt.time(0)]),
        "key": pa.array([code.bytes, None, code.bytes], pa.uuid()),
        "raw": pa.array([b"ab", b"abc", None]),
    }
    encodings = {"raw": "DELTA_LENGTH_BYTE_ARRAY"}
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table(columns), path, use_dictionary=False, column_encoding=encodings)
    assert columns_of(path) == {
        "wait": ["26:03:04", "", "-00:00:01.500000"],
        "at": ["1970-01-01 00:00:00Z", "1970-01-01 23:59:59Z", ""],
        "clock": ["07:05:00", "", "00:00:00"],
        "key": [str(code), "", str(code)],
        "raw": ["ab", "abc", ""],
    }


def test_a_pandas_frame_in_parquet(tmp_path):
    index = pd.MultiIndex.from_product([["n", "s"], [*"abc"], [1, 2]], names=["zone", None, None])
    months = pd.period_range("2023-11", periods=11, freq="M").insert(1, pd.NaT)
    columns = {"month": months, "shop": pd.Categorical([10, 20, 35] * 4), "y": [*"pq"] * 6}
    pd.DataFrame(columns, index=index).to_parquet(tmp_path / "a.parquet")
    data = prepare(read_table(tmp_path / "a.parquet"))
    assert data.table.names == ("zone", "index", "index (2)", "month", "shop", "y")
    assert (data.targets, data.column("shop").kind) == (("y",), "categorical")
    assert data.table.cells["month"][:3].tolist() == ["2023-11-01", "", "2023-12-01"]


def test_spss_times_and_measures(tmp_path):
    march = (dt.date(2024, 3, 1) - dt.date(1582, 10, 14)).days * 86_400.0
    shown = {"t": "TIME10", "m": "MOYR8", "at": "DATETIME20"}
    frame = pd.DataFrame({"t": [93_784.0, None], "m": march, "at": march + 61, "zone": [4, 9]})
    frame = pd.concat([frame.assign(n=[3, 8], x=[0.5, 1.5])] * 2)
    measures = {"zone": "nominal", "x": "nominal", "n": "scale"}
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_format=shown, variable_measure=measures)
    data = prepare(read_table(path), [])
    assert data.table.cells.iloc[0, :3].tolist() == [
        "26:03:04",
        "2024-03-01",
        "2024-03-01 00:01:01",
    ]
    assert data.table.cells["t"][1] == ""
    assert [data.column(name).kind for name in measures] == ["categorical", "numeric", "numeric"]


def test_stata_periods_against_pandas(tmp_path):
    days = pd.to_datetime(["2024-07-01", "1957-01-01", None])
    frame = pd.DataFrame(dict.fromkeys(["td", "tc", "tm", "tq", "th", "tw"], days))
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={n: n for n in frame})
    theirs = pd.read_stata(tmp_path / "a.dta").apply(lambda each: each.dt.strftime("%Y-%m-%d"))
    assert columns_of(tmp_path / "a.dta") == theirs.fillna("").to_dict("list")


@pytest.mark.parametrize(
    ("shown", "number", "text"),
    [
        ("MONYY7", 366, "1961-01-01"),
        ("YYQ6.", -1, "1959-12-31"),
        ("DATETIME20.3", 86_401, "1960-01-02 00:00:01"),
        ("TIME8", 90_000, "25:00:00"),
        ("TOD8", 1461 * 86_400 + 60, "1964-01-01 00:01:00"),
        ("BEST12", 366, 366),
    ],
)
def test_sas_formats(shown, number, text):
    assert _as_times(pa.array([number, None]), "sas", shown).to_pylist() == [text, None]


def test_a_statistics_file_is_read_in_the_encoding_asked_for(tmp_path):
    word = "Łódź".encode("cp1250").decode("latin-1")
    pd.DataFrame({"town": [word]}).to_stata(tmp_path / "a.dta", write_index=False, version=114)
    assert columns_of(tmp_path / "a.dta", encoding="cp1250") == {"town": ["Łódź"]}
    with pytest.raises(InputError, match="another encoding"):
        columns_of(tmp_path / "a.dta", encoding="klingon")


@pytest.mark.parametrize(
    ("trained", "new", "values"),
    [
        ([1, 2, 3] * 9 + [7], [3, 1], ["Ost", "Nord"]),
        ([1, 2, 3] * 9, [3, 8, 9], ["Ost", None, None]),
        ([*range(1, 9)] * 3, [3, 1], [3, 1]),
    ],
    ids=["odd code in training", "mostly odd codes in new data", "a scale"],
)
def test_labels_match_whichever_file_has_odd_codes(tmp_path, trained, new, values):
    tables = []
    for codes in (trained, new):
        labels = {"q": {1: "Nord", 2: "Süd", 3: "Ost"}}
        frame = pd.DataFrame({"q": codes})
        pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels)
        tables.append(read_table(tmp_path / "a.dta"))
    column = prepare(tables[0], []).column("q")
    (found,) = encode_rows(tables[1], [column]).values
    assert [(*column.levels, None)[x] if column.levels else x for x in found] == values


ARFF = "@relation r\n@attribute weight real\n@attribute y {1.1,1.10,2}\n@data\n"


def test_arff_weights_and_classes(table_of):
    table = table_of(ARFF + "70,1.1\n{0 80, 1 1.10}, {2.5}\n60,2,{4} % four\n")
    data = prepare(table)
    assert (data.weights.tolist(), [each.name for each in data.features]) == (
        [1, 2.5, 4],
        ["weight"],
    )
    assert data.class_counts("y") == {"1.1": 1, "1.10": 1, "2": 1}
    assert prepare(table, edits={"weight (2)": ColumnEdit(role="ignored")}).weights is None
    assert table_of(ARFF + "{0 80, 1 2}\n").names == ("weight", "y")


@pytest.mark.parametrize(
    ("form", "cell", "text"),
    [
        ("", "2024-03-04T05:06:07", "2024-03-04 05:06:07"),
        ('"MM/dd/yyyy"', "03/04/2024", "2024-03-04"),
        ("\"d.M.yy 'um' h:mm a\"", "'3.4.24 um 1:05 PM'", "2024-04-03 13:05:00"),
        ("yyyyMMdd", "20240304", "2024-03-04"),
        ("HHmm", "0930", "09:30:00"),
        ("MM-dd", "03-04", "03-04"),
        ("yyyy-ww", "2024-09", "2024-09"),
        ("yyyyMMdd", "?", "?"),
    ],
)
def test_arff_dates(table_of, form, cell, text):
    assert table_of(f"@relation r\n@attribute d date {form}\n@data\n{cell}\n").cells["d"][0] == text


def test_bif_has_any_text_between_its_blocks():
    text = (
        'A network of two, 5" wide\nnetwork n {}\nThe first variable is the cause:\n'
        "variable a { type discrete [ 2 ] { x, y }; } the next variable: variable b\n{ }\n"
        "Each probability (of b) is a guess {really}, in this network\nprobability(b | a) { } end"
    )
    assert parse_bif(text) == (["a", "b"], [("a", "b")])


@pytest.mark.parametrize(
    ("header", "words", "encoding"),
    [
        ("age,city,bought", "Madrid Sevilla Sí No", "cp1252"),
        ("età,città,esito", "Roma Forlì Sì No", "cp1252"),
        ("amžius,miestas,pirko", "Šiauliai Panevėžys Klaipėda vyrų", "cp1257"),
    ],
)
def test_small_files_keep_their_accents(table_of, monkeypatch, header, words, encoding):
    monkeypatch.setattr(decoding.locale, "getencoding", lambda: encoding)
    words = words.split()
    rows = [f"{20 + n},{words[n % 2]},{words[2 + n // 2 % 2]}" for n in range(30)]
    table = table_of("\n".join([header, *rows]).encode(encoding))
    assert set(table.cells.iloc[:, 1:].to_numpy().flat) == set(words)


@pytest.mark.parametrize(
    ("trained", "new", "refused"),
    [
        ("y a b c", "a b c", False),
        ("id y a b c", "id a b c", False),
        ("a y b c note", "a b c note", False),
        ("a y b c note", "a y b c", False),
        ("a b c y", "a b c", False),
        ("a b c y", "a c y", True),
        ("id a b c y", "a b c y", True),
    ],
)
@pytest.mark.parametrize("classes", [("low", "high"), ("0", "1")])
def test_a_file_without_header_that_lacks_a_column(table_of, trained, new, refused, classes):
    rng, rows = random.Random(0), []
    for n in range(60):
        a, b, c = (round(rng.uniform(2, 9), 2) for _ in range(3))
        rows.append({"id": n + 1, "a": a, "b": b, "c": c, "y": classes[b > 5], "note": "ok"})

    def table(names):
        lines = (",".join(str(row[name]) for name in names.split()) for row in rows)
        return table_of("\n".join(lines), header=False)

    model = train(prepare(table(trained), [f"#{trained.split().index('y') + 1}"]), Settings())
    if refused:
        with pytest.raises(InputError, match="add the column that is missing"):
            model.predict(table(new))
    else:
        whole, short = (model.predict(table(each)).forecasts[0] for each in (trained, new))
        np.testing.assert_array_equal(short.probabilities, whole.probabilities)
