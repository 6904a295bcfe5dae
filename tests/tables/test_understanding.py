"""What a column's cells mean. Each kind has a synthetic file, and examples in other forms."""

import numpy as np
import pandas as pd
import pytest

from credal_engine.cli.main import main
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from tests.support import FIXTURES
from tests.tables.conftest import stored

CASES = FIXTURES / "cases"
PLAIN = [f"{n}.5" for n in range(1, 31)]


def case(name, target):
    return prepare(read_table(CASES / name / "a.csv"), [target])


def said(data):
    return " ".join(data.notes)


def test_a_doubtful_mark_is_the_one_that_fits_the_training_numbers(scored):
    new = read_table(CASES / "scoring-decimal-mark/a.new.csv")
    rows = encode_rows(new, stored(case("scoring-decimal-mark", "loan").features))
    assert rows.values[0][:2].tolist() == [86_036, 65_076]
    assert rows.flags["income: read with a decimal comma, to fit the training data"].all()
    fitted = {"v: read with a decimal point, to fit the training data": [0]}
    assert scored([f"{n}250.75" for n in range(1, 30)], ["12,500", "990"], separator=";") == (
        [12_500, 990],
        fitted,
    )
    assert scored(PLAIN, ["2,125"])[0] == [2.125]
    assert scored(PLAIN, ["1.250"]) == ([1.25], {})
    wide = [f"{10**n},5" for n in range(6)] * 3
    numbers, flags = scored(wide, ["8.500", "7"])
    assert np.isnan(numbers).tolist() == [True, False]
    assert flags == {"v: may have a decimal or a thousands mark, unlike the training data": [0]}


def test_each_row_in_another_currency_is_flagged(scored):
    new = read_table(CASES / "other-currency/a.new.csv")
    flags = encode_rows(new, stored(case("other-currency", "tier").features)).flags
    assert flags["price: in ¥, where the training data had $"].all()
    assert scored([f"{n} EUR" for n in PLAIN], ["€3", "4 CHF", "5", "6 EUR", "7 kg"])[1] == {
        "v: in CHF, where the training data had €": [1],
        "v: not a number": [4],
    }


def test_spellings_of_yes_and_no_match(scored, data_with):
    data = case("true-false-versus-0-1", "renewed")
    test = read_table(CASES / "true-false-versus-0-1/a.test.csv")
    labels = encode_labels(test, *stored([data.column("renewed")]))
    assert [data.classes("renewed")[code] for code in labels[:3]] == ["TRUE", "TRUE", "FALSE"]
    assert scored(["0", "1"] * 5, ["WAHR", "falsch", "Yes", "2"]) == (
        [1, 0, 1, -1],
        {"v: unseen level": [3]},
    )
    assert scored(["F", "M"] * 5, ["0"])[0] == [-1]
    assert data_with(["TRUE", "FALSE"] * 6 + ["1", "0"] * 4).column("v").levels == ("FALSE", "TRUE")
    frame = prepare(table_from_frame(pd.DataFrame({"v": [0, 1] * 4, "y": [*"pq"] * 4})), ["y"])
    rows = encode_rows(table_from_frame(pd.DataFrame({"v": [True, False]})), frame.features)
    assert (rows.values[0].tolist(), rows.flags) == ([1, 0], {})


def test_test_classes_that_training_never_saw_are_named(saved, capsys):
    test = saved("visits,plan,renewed\n52,plus,1\n5,basic,paused\n9,plus,0\n")
    train = CASES / "true-false-versus-0-1/a.csv"
    assert main(["evaluate", str(train), "--target", "renewed", "--test", str(test)]) == 0
    assert '"paused"' in "".join(capsys.readouterr())


def test_tick_boxes(data_with, scored):
    column = case("tick-boxes", "sent_to").column("fever")
    assert (column.role, column.levels, column.missing) == ("feature", ("(blank)", "Fever"), 0)
    assert data_with(["1", "", "NA", ""]).values("v").tolist() == [0, 1, -1, 1]
    assert scored(["x", ""] * 5, ["", "X", "TRUE", "0"]) == ([0, 1, 1, 0], {})
    assert data_with(["Anvers"] * 40 + [""]).column("v").role == "ignored"
    assert data_with(["no", ""] * 5).column("v").role == "ignored"


def test_codes_for_missing(data_with, table_with, scored):
    data = case("missing-codes", "frost")
    assert data.column("temperature").levels == ("-999",)
    assert np.isnan(data.values("temperature")).sum() == 17
    assert 'temperature: "-999"' in said(data)
    assert data_with([*"12345"] * 4 + ["98", "98", "99", "99"]).column("v").missing == 4
    commas = [text.replace(".", ",") for text in PLAIN]
    assert data_with([*commas, "-9999,9"], separator=";").column("v").missing == 1
    assert np.isnan(scored([*PLAIN, "-99"], ["-99.0"])[0]).all()
    for real in (
        [*map(str, range(60, 100))] * 2,
        ["199", "499", "999"] * 3,
        ["-99", "-80", "40", "7"],
    ):
        assert data_with(real).column("v").notes == ()
    edits = {"v": ColumnEdit(missing_markers=("NA",))}
    assert prepare(table_with([*PLAIN, "-999"]), ["y"], edits).column("v").missing == 0


def test_na_among_codes(data_with, table_of, scored):
    assert "NA" in case("na-is-a-level", "route").column("country").levels
    assert scored(["EMEA", "APAC", "NA"] * 4, ["NA"]) == ([2], {})
    assert data_with(["YES", "NO", "NA"] * 4).column("v").missing == 4
    assert "NA" in data_with(["NO", "SI", "DE", "NA"] * 4).column("v").levels
    assert scored(["ZA", "BW", ""] * 4, ["NA", ""])[1] == {"v: unseen level": [0]}
    from_r = prepare(table_of("land,age,y\n" + "ZA,NA,p\nBW,31,q\nNA,40,p\n" * 3))
    assert from_r.column("land").levels == ("BW", "NA", "ZA")
    assert from_r.with_targets(["land"]).column("land").missing == 3
    assert "may be a code" in said(from_r.with_targets(["land"]))


def test_codes_that_differ_only_in_zeros(data_with, table_with, scored):
    assert set(case("codes-read-as-numbers", "clause").classes("clause")) == {
        "4.1",
        "4.10",
        "4.2",
        "4.20",
    }
    values, flags = scored(["3.1", "3.10", "3.9"] * 4, ["3.10", "3.1", "3.90"])
    assert (len(set(values)), flags) == (3, {})
    sloppy = prepare(table_with(["0.5"] * 20 + ["0.50", "1.5", "1.5"]), ["v"])
    assert sloppy.classes("v") == ("0.5", "1.5")
    assert "are the same number" in said(sloppy)
    assert data_with(["1.5", "1.50", "2.05"] * 4).column("v").kind == "numeric"


def test_numbers_kept_as_text(data_with):
    assert case("apostrophe", "status").values("balance")[:2].tolist() == [1298.74, 3876.4]
    assert data_with(["'1.234,5", "’7,25", '="3,5"'], separator=";").values("v").tolist() == [
        1234.5,
        7.25,
        3.5,
    ]
    assert data_with(["'007", "012", "'90s"] * 4).column("v").levels == ("007", "012", "'90s")


def test_postal_codes(data_with):
    assert case("zip-as-quantity", "delivery").column("zip").kind == "categorical"
    assert (
        data_with(["8001", "3011", "1204"] * 4, name="Kunden_PLZ").column("Kunden_PLZ").kind
        == "categorical"
    )
    assert "may hold codes" in said(data_with(["75011", "13002", "69003", "33801"] * 6))
    assert data_with(["25000", "32000", "41000", "55500"] * 6).notes == ()
    assert data_with([*"1234"] * 6, name="cp").column("cp").kind == "numeric"


def test_results_beyond_a_limit(data_with):
    data = case("below-limit", "grade")
    assert np.sum(data.values("lead") == 0.25) == 37
    assert "limit of measurement (37 rows)" in said(data)
    cells = [*PLAIN, "> 200", "≤1", "<LOD", "<-20"]
    assert data_with(cells).values("v")[30:].tolist() == [202, 1, 0, -20.2]
    assert data_with(["1", "2", "3", ">3"] * 9).column("v").levels == ("1", "2", "3", ">3")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1 234,50 zł", "17,20 zł"], [1234.5, 17.2]),
        (["CHF 1'250.–", "CHF 80.50"], [1250, 80.5]),
        (["₹1,23,456", "-₹40"], [123_456, -40]),
        (["Rp 1.250", "Rp 750"], [1250, 750]),
        (["kr. 99,-", "(kr. 5,50)"], [99, -5.5]),
        (["US$3.50", "4.25 USD"], [3.5, 4.25]),
    ],
)
def test_amounts_in_any_currency(data_with, cells, numbers):
    assert data_with(cells * 2).values("v").tolist() == numbers * 2


def test_amounts_but_not_codes(data_with):
    assert case("amounts-set-aside", "risco").values("valor")[0] == 4911.84
    assert data_with([f"CAD{n:03}" for n in range(30)]).column("v").role == "id"
    assert "mixes the currencies" in said(data_with(["$3", "€4", "$5"]))


def test_lengths_of_time(data_with, scored):
    assert case("durations", "resolved").values("call_length")[:2].tolist() == [437, 2366]
    worded = [
        "1h 20m",
        "45m",
        "PT2M3S",
        "1 day, 0:00:05",
        "2 Std. 5 Min.",
        *(f"{n}s" for n in range(9)),
    ]
    assert data_with(worded).values("v")[:5].tolist() == [4800, 2700, 123, 86_405, 7500]
    numbers, flags = scored([f"{n}:30" for n in range(20)], ["2:05", "0:02:05", "3"])
    assert numbers[:2] == [125, 125]
    assert flags == {"v: not written like the training data's 0:00": [2]}
    assert data_with(["08:00", "12:00"] * 9).column("v").kind == "categorical"
    assert data_with([f"{n} m" for n in PLAIN]).values("v")[0] == 1.5


@pytest.mark.parametrize(
    ("header", "target"),
    [
        ("Survived,Pclass,Embarked", "Survived"),
        ("plan,IsFraud,region", "IsFraud"),
        ("Class,colour,size", "Class"),
        ("seat,class,meal", "meal"),
        ("default,result,y", "y"),
    ],
)
def test_the_default_target_is_named_like_an_outcome(table_of, header, target):
    assert prepare(table_of(f"{header}\n" + "a,c,e\nb,d,f\n" * 4)).targets == (target,)


def test_inf_in_a_target(table_with):
    frame = table_from_frame(pd.DataFrame({"v": [0, 1, np.inf] * 3, "y": range(9)}))
    for table in (table_with(["0", "1", "-Inf"] * 3), frame):
        data = prepare(table, ["v"])
        assert data.class_counts("v") == {"0": 3, "1": 3}
        assert "counts as missing" in said(data)
    assert prepare(table_with(["sup", "inf"] * 3), ["v"]).classes("v") == ("inf", "sup")
    assert "failed calculation" in said(prepare(table_with(["a", "b"] * 15 + ["inf"]), ["v"]))
