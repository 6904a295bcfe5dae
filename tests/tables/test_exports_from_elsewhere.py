"""Files as other programs save them. Each kind has a synthetic file, and other examples."""

import bz2
import codecs
import gzip
import lzma

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.io import delimited, writing
from credal_engine.data.io.reading import read_chunks, read_table
from credal_engine.data.io.writing import write_table
from credal_engine.models.graphs.files import _parse
from tests.support import FIXTURES

CASES = FIXTURES / "cases"
SALES = "".join(f"{'ab'[n % 2]};{n * n};{n},5\n" for n in range(1, 11))


def test_a_guessed_encoding_shows_a_word_as_it_was_read(table_of):
    table = read_table(CASES / "cp1252-garbled/a.csv")
    assert f'"{table.cells["order"][0]}"' in table.notes[0]
    polish = table_of(
        ("miasto,y\n" + "Łódź,tak\nGdańsk,nie\nBiałystok,może\n" * 9).encode("cp1250")
    )
    assert 'cp1250 text, which gives "Łódź"' in polish.notes[0]


def test_three_header_rows():
    data = prepare(read_table(CASES / "extra-header-rows/a.csv"), ["Q3"])
    assert (len(data), data.classes("Q3")) == (80, ("No", "Yes"))


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Q1,Q2,Q3\nWelche Farbe?,Welches Tier?,Sind Sie zufrieden?", ("Q1", "Q2", "Q3")),
        ("Colour,Pets,\nResponse,Cat,Dog", ("Colour", "Pets: Cat", "Pets: Dog")),
        ("a,b,c\n#colour,#pet +first,#pet +second", ("a", "b", "c")),
        ("a,b,c\ndiscrete,discrete,discrete\n,,class", ("a", "b", "c")),
    ],
)
def test_other_header_rows(table_of, top, names):
    table = table_of(f"{top}\n" + "red,Cat,Dog\nblue,,Dog\ngreen,Cat,\n" * 4)
    assert (table.names, len(table)) == (names, 12)


def test_answers_are_not_taken_for_header_rows(table_of):
    assert len(table_of("kind,form\n" + "Response,text\nQuestion,number\n" * 4)) == 8


def test_total_and_average():
    data = prepare(read_table(CASES / "summary-rows/a.csv"), ["size"])
    assert (len(data), data.classes("size")) == (80, ("large", "small"))


@pytest.mark.parametrize(
    ("end", "kept"),
    [
        ("Mittelwert;38,5;6\nMax;100;10,5\nSumme;385;60\nStand: Mai;;\n", 0),
        ("Moyenne;38,5;\n", 0),
        ("Kokku;385;60\n", 0),
        (";385;60\n", 0),
        ("Average;20;3,5\n", 1),
        ("Max;16;4,5\n", 1),
    ],
)
def test_summary_rows_in_any_language(table_of, end, kept):
    assert len(table_of(f"g;n;x\n{SALES}{end}")) == 10 + kept


def test_subtotals(table_of):
    rows = (
        "N,1\nN,2\nN Total,3\nS,4\nS,5\nS,1\nS Total,10\nE,2\nE,2\nE Total,4\nW,7\nW,1\nW Total,8\n"
    )
    assert len(table_of(f"region,n\n{rows}W,3\nW,3\nGrand Total,31\n")) == 11


def test_summaries_below_many_blocks(saved, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 500)
    for rows in range(200, 290, 9):
        path = saved("g,n\n" + "a,1\nb,3\n" * rows + f"Average,2\nTotal,{4 * rows}\n")
        assert sum(map(len, read_chunks(path, chunk_rows=70))) == 2 * rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((CASES / "markup-as-xls/a.xls").read_bytes(), "really a web page"),
        ('<?xml version="1.0"?>\n<Workbook>\n</Workbook>'.encode("utf-16"), "really an XML"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "an R data file"),
        (b"%PDF-1.7\n", "a PDF"),
        ((CASES / "other-formats/a.sav").read_bytes()[:300], "not a readable SPSS"),
    ],
    ids=range(5),
)
def test_a_file_is_named_for_what_it_is(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content, "a.xls"))


def test_the_sheet_with_the_data_is_read(tmp_path):
    assert read_table(CASES / "wrong-sheet/a.xlsx").reading.sheet == "Data"
    data = pd.DataFrame({name: range(90) for name in "abcdef"})
    key = pd.DataFrame({"champ": [*"abcdef"], "type": "nombre", "sens": "un compte"})
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, frame in (("Légende", key), ("2023", data), ("2024", data.add_prefix("x"))):
            frame.to_excel(book, sheet_name=name, index=False)
    table = read_table(tmp_path / "a.xlsx")
    assert table.reading.sheet == "2023"
    assert read_table(tmp_path / "a.xlsx", expected=["xa", "xb"]).reading.sheet == "2024"
    with pytest.raises(InputError, match='another sheet: "Légende", "2024"'):
        prepare(table, ["xa"])


def test_statistics_and_compressed_files_hold_one_table(saved):
    folder = CASES / "other-formats"
    text = gzip.decompress((folder / "a.csv.gz").read_bytes())
    paths = [
        folder / "a.sav",
        folder / "a.parquet",
        saved(bz2.compress(text), "b"),
        saved(lzma.compress(text), "x"),
    ]
    for path in paths:
        assert (
            read_table(path).cells.to_numpy().tolist()
            == read_table(folder / "a.csv.gz").cells.to_numpy().tolist()
        )


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels(tmp_path, version):
    frame = pd.DataFrame(
        {"x": pd.array([0.1, None, 2.5], "float32"), "scale": [1, 2, 5], "y": [2, 1, 3]}
    )
    labels = {"scale": {1: "never", 5: "always"}, "y": {1: "low", 2: "high", 3: "high"}}
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=version, value_labels=labels)
    table = read_table(tmp_path / "a.dta")
    assert table.cells.to_numpy().tolist() == [
        ["0.1", "1", "high (2)"],
        ["", "2", "low"],
        ["2.5", "5", "high (3)"],
    ]
    assert prepare(table).classes("y") == ("low", "high (2)", "high (3)")
    assert '"scale"' in table.notes[0]


def test_spss_declared_gaps(tmp_path):
    frame = pd.DataFrame({"age": [30.0, 97.0, 41.0], "y": [1.0, 2.0, 9.0]})
    labels, gaps = {"y": {1: "sí", 2: "no", 9: "NS"}}, {"age": [97], "y": [9]}
    pyreadstat.write_sav(
        frame, tmp_path / "a.zsav", compress=True, variable_value_labels=labels, missing_ranges=gaps
    )
    assert read_table(tmp_path / "a.zsav").cells.to_numpy().tolist() == [
        ["30", "sí"],
        ["", "no"],
        ["41", ""],
    ]


def test_an_old_workbook():
    table = read_table(CASES / "other-formats/old.xls")
    assert table.cells.iloc[0].to_dict() == {"day": "2024-01-01", "weight": "1.5", "état": "perdu"}


def test_formats_of_zeros(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        sheet.write_row(1, 1, ["zip", "long", "price"])
        for column, code in enumerate(["00000", r"00000\-0000", "0.00"], 1):
            sheet.write_column(2, column, [501, 123456, 7], book.add_format({"num_format": code}))
    assert read_table(tmp_path / "a.xlsx").cells.to_numpy().tolist()[:2] == [
        ["00501", "00000-0501", "501"],
        ["123456", "00012-3456", "123456"],
    ]


def test_codes_stay_apart_in_an_exported_workbook(tmp_path):
    columns = {
        "clause": pd.Categorical(["1.10", "1.1"]),
        "price": pd.Categorical(["1.10", "2.25"]),
        "prediction": ["1.10", "1.10"],
    }
    write_table(tmp_path / "a.xlsx", [pd.DataFrame(columns)])
    assert read_table(tmp_path / "a.xlsx").cells.to_numpy().tolist() == [
        ["1.10", "1.1", "1.10"],
        ["1.1", "2.25", "1.10"],
    ]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv.gz"])
def test_a_late_accent_gets_the_byte_order_mark(tmp_path, monkeypatch, name):
    monkeypatch.setattr(writing, "_MOVED_BYTES", 64)
    texts = [*map(str, range(300)), "é", "z", "ü"]
    write_table(
        tmp_path / name,
        [pd.DataFrame({"t": each}) for each in (texts[:300], texts[300:302], texts[302:])],
    )
    content = (gzip.decompress if name.endswith(".gz") else bytes)((tmp_path / name).read_bytes())
    assert content == codecs.BOM_UTF8 + "\n".join(["t", *texts, ""]).encode()


def test_arff_escapes(table_of):
    table = table_of("@relation r\n@attribute t string\n@data\n" + r"'a\u001Eb\101\477\\101\f'")
    assert table.cells["t"][0] == "a\x1ebA'7\\101\f"


def test_an_r_export_with_a_stray_comma_is_refused_at_its_line(table_of):
    rows = [f'"{n}",{n * 3},"a"' for n in range(1, 9)]
    rows[5] = '"6",1,5,"b"'
    with pytest.raises(InputError, match="line 7: has 4 cells where the table has 3"):
        table_of("\n".join(['"x","y"', *rows]))


def test_bif_properties_are_any_text(tmp_path):
    text = (
        "network n { property url = http://example.org/a; }\n"
        'variable a {\n property note = {/* 5" ;\n type discrete [ 2 ] { property, y }; }\n'
        "variable property { type discrete [ 2 ] { x, y }; } // property b;\n"
        "probability ( property | a ) { }\n"
    )
    (tmp_path / "a.bif").write_text(text)
    assert _parse(tmp_path / "a.bif", text.encode()) == (["a", "property"], [("a", "property")])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xmlbif_with_a_byte_order_mark_named_bif(tmp_path, encoding):
    text = '<?xml version="1.0"?><BIF><NETWORK><VARIABLE><NAME>é</NAME></VARIABLE></NETWORK></BIF>'
    assert _parse(tmp_path / "a.bif", text.encode(encoding)) == (["é"], [])
