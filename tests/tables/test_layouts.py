"""Tables laid out for people to read. Each kind has a synthetic file, and other examples."""

import csv
import io
import random

import pandas as pd
import pytest
import xlsxwriter

from credal_engine.core.errors import InputError
from credal_engine.data.io import delimited
from credal_engine.data.io.reading import read_chunks, read_table
from tests.support import FIXTURES

CASES = FIXTURES / "cases"
NAMES = ["ville", "poids", "âge", "état"]
ROWS = [
    [("Nice", "Lyon", "Pau")[n % 3], f"{n * 7 % 23}.5", str(20 + n * 5 % 31), "ab"[n % 5 < 2]]
    for n in range(60)
]


def text_of(rows, separator=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator="\n", **options).writerows(rows)
    return stream.getvalue()


@pytest.fixture(params=["csv", "small blocks", "padded csv", "xlsx"])
def laid_out(request, saved, tmp_path, monkeypatch):
    """Reads some rows from each form of file, and checks that streaming gives the same."""

    def read(rows, expected=()):
        width, path = max(map(len, rows)), tmp_path / "a.xlsx"
        if request.param == "xlsx":
            with xlsxwriter.Workbook(path) as book:
                sheet = book.add_worksheet()
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)
        elif request.param == "padded csv":
            path = saved(text_of([[*row, *[""] * (width - len(row))] for row in rows], ";"))
        else:
            path = saved(text_of(rows))
        if request.param == "small blocks":
            monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", len(rows) * 2)
        table = read_table(path, expected=expected)
        chunks = list(read_chunks(path, expected=expected, chunk_rows=25))
        assert [row for each in chunks for row in cells_of(each)] == cells_of(table)
        assert chunks[-1].notes == table.notes
        assert cells_of(read_table(path, table.reading, expected=expected)) == cells_of(table)
        return table

    return read


def cells_of(table):
    return table.cells.to_numpy().tolist()


@pytest.mark.parametrize(
    ("file", "rows", "names"),
    [
        ("swallowed-rows/a.tsv", 80, "ticket remark wait_min escalated"),
        ("second-table/a.xlsx", 60, "strength batch_size colour grade"),
        ("second-table/a.beside.xlsx", 60, "strength batch_size colour grade"),
        ("details-taken-for-header/a.csv", 60, "method amount day purpose"),
        ("tab-padded/a.csv", 60, "time category amount order_no paid_by"),
        ("numbers-as-names/a.csv", 60, "450 550 650 750 fruit"),
        ("all-in-one-column/a.csv", 60, "tenure plan calls left"),
        ("parquet-delta-text/a.parquet", 60, "spend tier"),
        ("generated-workbook/a.xlsx", 60, "speed lane stopped"),
        ("generated-workbook/a.stamps.xlsx", 60, "speed lane stopped"),
    ],
)
def test_the_examples(file, rows, names):
    table = read_table(CASES / file)
    assert (len(table), table.names) == (rows, tuple(names.split()))
    assert table.cells.iloc[:, -1].nunique() == 2


SUMMARY = [["état", "nombre"], ["a", "36"], ["b", "24"]]
TABLE = [NAMES, *ROWS]
CLUTTER = {
    "narrow below": [*TABLE, [], *SUMMARY],
    "titled below": [*TABLE, [], [], ["Résumé"], [], *SUMMARY, [], ["Fin"]],
    "wide below": [*TABLE, [], [*"uvwxyz"], [*"123456"], [*"654321"]],
    "years below": [*TABLE, [], ["", "2023", "2024", "2025"], *[["3", "x", "y", "4"]] * 2],
    "bare below": [*TABLE, [], ["36", "soit a"], ["24", "soit b"]],
    "total and table": [*TABLE, ["Total", "", str(sum(int(r[2]) for r in ROWS)), ""], [], *SUMMARY],
    "above": [*SUMMARY, [], *TABLE],
    "details": [["Compte", "Du", "Au", "Devise"], ["FR76", "1/1/24", "3/3/24", "EUR"], [], *TABLE],
    "one line of details": [["Compte", "Courant", "Devise", "EUR"], [], ["Détail"], *TABLE],
    "right": [[*row, "", *(SUMMARY[at] if at < 3 else ["", ""])] for at, row in enumerate(TABLE)],
    "left and lower": [
        [*(SUMMARY[at - 4] if 4 <= at < 7 else ["", ""]), "", *row] for at, row in enumerate(TABLE)
    ],
}


@pytest.mark.parametrize("form", CLUTTER)
def test_other_tables_are_left_out(laid_out, form):
    table = laid_out(CLUTTER[form])
    assert (list(table.names), cells_of(table)) == (NAMES, ROWS)
    assert any("another table" in note or "above the table" in note for note in table.notes)


@pytest.mark.parametrize(
    "more",
    [
        [["Metz", "1.5", "30", "c"], ["Dax", "2.5", "31", "d"]],
        [["Metz", "absent", "absent", ""], *ROWS[:3]],
        [["Metz", "absent", "inconnu", "a"], *ROWS[:3]],
        [["Nice", "en cours", "30", ""]] * 3,
    ],
)
def test_rows_after_a_gap_stay(laid_out, more):
    assert cells_of(laid_out([NAMES, [], *ROWS, [], *more])) == ROWS + more


def test_columns_after_a_spacer_stay(laid_out):
    more = [["avis", "par"], *[["bon", "Ana"], ["mal", "Ana"]] * 5, *[["", ""]] * 50]
    table = laid_out([[*row, "", *extra] for row, extra in zip(TABLE, more, strict=True)])
    assert list(table.names) == [*NAMES, "avis", "par"]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        (
            ["Nr,Links,,Rechts,,", ",Druck,Dicke,Druck,Dicke,Rat"],
            "Nr|Links: Druck|Rechts: Dicke|Rat",
        ),
        (["Titel", "", ",A,A,B,B,", "Nr,2023,2024,2023,2024,Rat"], "Nr|A: 2023|B: 2024|Rat"),
        (["Nr,Auge,,Ohr,,Rat", ",Druck,Dicke,Ton,Wachs,"], "Nr|Druck|Wachs|Rat"),
    ],
)
def test_a_header_of_two_rows(laid_out, top, names):
    rows = [[str(n), *(str(n * k % 17) for k in (3, 5, 7, 11)), "ab"[n % 2]] for n in range(1, 30)]
    table = laid_out([*(line.split(",") for line in top), *rows])
    assert "|".join(table.names[at] for at in (0, 1, 4, 5)) == names
    assert cells_of(table) == rows
    assert laid_out([*(line.split(",") for line in top), *rows], table.names).names == table.names


def test_a_header_of_three_rows(saved):
    levels = pd.MultiIndex.from_product([["L", "R"], ["früh", "spät"], ["min", "max"]])
    frame = pd.DataFrame([range(n, n + 24, 3) for n in range(9)], columns=levels)
    table = read_table(saved(frame.to_csv(index=False)))
    assert (len(table), table.names) == (9, tuple(map(": ".join, levels)))


@pytest.mark.parametrize(
    "names",
    [["4000", "3996.5", "3990"], ["2023", "2024"], ["5", "10", "15"], ["0.25", "0.5", "1", "2"]],
)
def test_numbers_as_names(table_of, names):
    rng = random.Random(1)
    rows = [[*(f"{rng.uniform(0, 20):.2f}" for _ in names), rng.choice("xy")] for _ in range(40)]
    assert table_of(text_of([[*names, "Sorte"], *rows])).names == (*names, "Sorte")
    assert len(table_of(text_of(rows))) == 40


@pytest.mark.parametrize("separator", ",;|\t")
def test_lines_saved_as_one_cell(laid_out, separator):
    rows = [[f'{row[0]}{separator} "sud"', *row[1:]] for row in ROWS]
    lines = [[line] for line in text_of([NAMES, *rows], separator).splitlines()]
    table = laid_out(lines)
    assert (list(table.names), cells_of(table)) == (NAMES, rows)


def test_a_few_lines_saved_as_one_cell(table_of):
    lines = text_of(TABLE).splitlines()
    lines[9] = f'"{lines[9]}"'
    assert cells_of(table_of("\n".join(lines))) == ROWS


@pytest.mark.parametrize("cell", ["Rue Haute, 12, Pau", "1,5"])
def test_one_column_with_commas_stays_whole(laid_out, cell):
    assert cells_of(laid_out([["adresse"], *[[cell]] * 9], ["adresse"])) == [[cell]] * 9


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("separator", ",;\t")
def test_stray_quotes_are_text(table_of, monkeypatch, separator, closed):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 200)
    rows = [[*row] for row in ROWS * 6]
    rows[3][0], rows[5][0], rows[300][0] = '"Nice', 'Pau 5"', '"Lyon'
    rows[-1][3] = 'b 2"' if closed else "b"
    text = "".join(separator.join(row) + "\n" for row in [NAMES, *rows])
    assert cells_of(table_of(text)) == rows


def test_a_stray_quote_far_from_the_next(table_of):
    assert len(table_of('n\tt\n1\t"a\n' + f"2\t{'b' * 200}\n" * 1_500 + '3\tc"\n')) == 1_502


def test_a_cell_of_several_lines_with_commas_stays_whole(table_of):
    rows = [*[["1", "fine", "a"]] * 9, ["2", "Well, no\nand, well, yes\nbut, no", "b"]]
    assert cells_of(table_of(text_of([["n", "text", "y"], *rows]))) == rows


@pytest.mark.parametrize("pad", ['"\t{}"', "\t{}", "{}\t"])
def test_tabs_that_pad(table_of, pad):
    lines = [";".join([pad.format(10**15 + n), *row]) for n, row in enumerate(ROWS)]
    table = table_of("\n".join([";".join([pad.format("n"), *NAMES]), *lines]))
    assert (list(table.names), len(table)) == (["n", *NAMES], 60)


def test_the_example_is_filled_down():
    table = read_table(CASES / "blank-means-same/a.csv")
    assert table.cells["carrier"].value_counts().tolist() == [20] * 6
    assert table.notes == ("carrier: a blank cell is read as the label above it.",)


def test_nested_labels_are_filled_down(laid_out):
    full, shown = [], []
    for year, sizes in (("2022", (3, 9)), ("2023", (7, 1, 4)), ("2024", (5, 6)), ("2025", (8,))):
        for at, (zone, size) in enumerate(zip("北南西", sizes, strict=False)):
            for n in range(size):
                rest = [str(len(full) * 7 % 11), "" if n else "x"]
                full.append([year, zone, *rest])
                shown.append(["" if n or at else year, "" if n else zone, *rest])
    assert cells_of(laid_out([["年", "区", "数", "印"], *shown])) == full


def test_even_groups_are_filled_down_in_any_column(laid_out):
    rows = [[*row[1:], f"Lot {9 - at // 12}" * (at % 12 == 0)] for at, row in enumerate(ROWS)]
    assert laid_out([[*NAMES[1:], "lot"], *rows]).cells["lot"].value_counts().tolist() == [12] * 5


@pytest.mark.parametrize("seed", range(15))
def test_real_gaps_and_ticks_are_not_filled(table_of, seed):
    rng = random.Random(seed)
    share = rng.choice([0.15, 0.3, 0.45])
    makers = [
        lambda n: "x",
        lambda n: rng.choice(["rot", "blau", "grün"]),
        lambda n: str(rng.randrange(18, 90)),
        lambda n: f"{n / 7:.2f}",
        lambda n: f"Kunde {rng.randrange(10**6)}",
    ]
    rng.shuffle(makers)
    rows = [
        [*(make(n) if not n or rng.random() < share else "" for make in makers), "ab"[n % 2]]
        for n in range(150)
    ]
    assert cells_of(table_of(text_of([[*"cdefgh"], *rows]))) == rows


SUMS = [["g", "n", "x"], *([f"p{n % 7}", str(n % 13 + 1), "1.5"] for n in range(300))]
TOTAL = sum(int(row[1]) for row in SUMS[1:])


@pytest.mark.parametrize(
    ("end", "kept"),
    [
        ([["Max", "5", ""]], 1),
        ([["Max", "13", ""]], 0),
        ([["Kokku", str(TOTAL), "450"]], 0),
        ([["Kokku", str(TOTAL + 5), "450"]], 1),
        ([["Mittelwert", f"{TOTAL / 300:.1f}", ""], ["Anzahl", "300", "300"]], 0),
        ([["Total", str(TOTAL), "450"], *SUMS[1:], ["Total", str(TOTAL), "450"]], 300),
    ],
)
def test_sums_are_checked_in_a_file_of_any_size(laid_out, end, kept):
    assert len(laid_out([*SUMS, *end])) == 300 + kept


def test_any_number_of_subtotals(table_of, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 1_000)
    table = table_of("g,n\n" + "a,1\nb,2\nc,4\nSumme,7\n" * 600)
    assert set(table.cells["g"]) == {"a", "b", "c"}


def test_what_a_late_row_shows_holds_for_the_early_ones(laid_out):
    late = laid_out([["x", "y", ""], *[["1,250", "a", ""]] * 250, ["2,5", "b", "note"]])
    assert (late.names, len(late)) == (("x", "y", "#3"), 251)
    assert late.reading.decimal == "," or late.format == "xlsx"
    rows = [["a", "a"], *[["b", "a"]] * 40, ["x", "y"], *[["b", "b"]] * 40, ["x", "a"], ["b", "y"]]
    assert cells_of(laid_out([["x", "y"], *rows], ["x", "y"])) == rows


def test_a_long_line_after_a_gap_is_still_refused(table_of):
    with pytest.raises(InputError, match="line 63: has 5 cells"):
        table_of(text_of([*TABLE, [], [*ROWS[0], "z"], *ROWS]))
