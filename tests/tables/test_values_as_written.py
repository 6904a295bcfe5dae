"""Values as people write them: each kind in its synthetic file, and in other forms."""

import json

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.analysis.explaining.cases import typed_value, value_text
from credal_engine.data.columns.column import Column
from credal_engine.data.dataset import prepare, with_known_columns
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from credal_engine.output.storage.migrations import _column
from tests.support import FIXTURES
from tests.tables.conftest import stored

CASES = FIXTURES / "cases"
SOME = range(11, 31)
AGES = [*map(str, range(18, 90))] * 2


def case(name, target):
    return prepare(read_table(CASES / name / "a.csv"), [target])


@pytest.mark.parametrize(
    ("name", "target", "first"),
    [
        ("thousands-point", "Apotheke", [1689, 101]),
        ("dash-for-zero", "reminded", [2280.39, 2185.63, 0]),
        ("top-coded", "home_care", [82, 90.9]),
        ("debit-credit-marks", "flagged", [3967.15, -797.72]),
        ("scaled-numbers", "sponsored", [1.6e6, 1700]),
    ],
)
def test_the_examples_numbers(name, target, first):
    data = case(name, target)
    column = data.column("Einwohner") if name == "thousands-point" else data.columns[0]
    assert (column.role, column.missing) == ("feature", 0)
    assert data.values(column.name)[: len(first)] == pytest.approx(first)
    assert "set the decimal mark" not in " ".join(data.notes)
    again = with_known_columns(data.table, stored(data.columns), [target], {}, False, True, None)
    np.testing.assert_array_equal(again.values(column.name), data.values(column.name))


@pytest.mark.parametrize(
    ("name", "target", "new"),
    [
        ("typographic-levels", "member", "a.new.csv"),
        ("thousands-point", "Apotheke", "a.new.csv"),
        ("clock-times", "waited", "a.new.xlsx"),
    ],
)
def test_the_examples_new_files(name, target, new):
    model = api.train(case(name, target), api.Settings(estimator="likelihood"))
    (forecast,) = model.predict(read_table(CASES / name / new)).forecasts
    guesses = np.array(forecast.classes)[forecast.probabilities.argmax(axis=1)]
    assert np.mean(guesses == (CASES / name / "a.truth.txt").read_text().split()) > 0.85
    assert not any(forecast.notes())


@pytest.mark.parametrize(
    ("forms", "factors"),
    [
        (["{}0", "{},5 Tsd.", "{},5 Mio. €"], [10, 1e3, 1e6]),
        (["{}0", "{},5 mil", "{},5 M"], [10, 1e3, 1e6]),
        (["{}0 rb", "{},5 jt", "{},5 M"], [1e4, 1e6, 1e9]),
        (["{}00", "{}.5万"], [100, 1e4]),
        (["${}0000", "${}.5M"], [1e4, 1e6]),
        (["{}00000", "₹{}.5 Cr"], [1e5, 1e7]),
        (["{}.5 kg", "{}0 g", "{} kg"], [1, 0.01, 1]),
        (["{} kW", "{}0 kW", "{}.5 MW"], [1, 10, 1e3]),
        (["{}0 ML", "{}1 ML", "{}.5 L"], [10, None, 1e3]),
        (["{} months", "{}.5 months", "{} years"], [1, 1, 12]),
        (["{},50 S", "{},50 H"], [-1, 1]),
        (["-{}.50 DR", "{}.50 CR"], [-1, 1]),
        (["{},50-", "{},50+"], [-1, 1]),
        (["Dr. {}.50", "{}.50"], [-1, 1]),
        (["{}.50", "£{}.50CR"], [1, -1]),
        (["R$ {},50 D", "R$ {},50 C"], [-1, 1]),
    ],
)
def test_words_that_multiply(data_with, scored, forms, factors):
    cells = [form.format(n) for form in forms for n in SOME]
    values = data_with(cells, separator=";").values("v")
    for form, factor, found in zip(forms, factors, values.reshape(len(forms), -1), strict=True):
        half = 0.5 * (".5" in form or ",5" in form)
        assert factor is None or found == pytest.approx((np.array(SOME) + half) * factor)
    assert scored(cells, cells[-1:], separator=";") == ([values[-1]], {})


@pytest.mark.parametrize(
    "forms",
    [("{}", "{}B"), ("{}A", "{}B", "{}C"), ("{}M", "{}F"), ("{}", "{} months"), ("K {}", "M {}")],
)
def test_words_that_do_not(data_with, forms):
    column = data_with([form.format(n) for form in forms for n in SOME]).column("v")
    assert column.kind == "categorical"


def test_a_new_file_has_the_scale_of_training(scored):
    counts = [form.format(n) for form in ("{}0", "{}K") for n in SOME]
    assert scored(counts, ["1.5B", "7", "3 kg"])[0][:2] == [1.5e9, 7]
    weights = [form.format(n) for form in ("{} kg", "{}.5 kg", "{}0 g") for n in SOME]
    numbers, flags = scored(weights, ["2 lb", "7"])
    assert numbers[0] == pytest.approx(0.907, abs=1e-3)
    assert flags == {"v: no unit, where training had several": [1]}
    assert scored(AGES, ["21K"])[1] == {"v: not a number": [0]}


@pytest.mark.parametrize("zero", ["- €", "CHF –.–", " R$ -   ", "-   zł"])
def test_a_dash_beside_a_currency_is_zero(data_with, zero):
    assert data_with([*AGES, zero]).values("v")[-1] == 0


@pytest.mark.parametrize(
    ("phrase", "number"),
    [("90 or older", 90.9), ("über 89", 89.89), ("90歳以上", 90.9), ("moins de 18 ans", 9)],
)
def test_an_end_of_the_scale_in_words(data_with, scored, phrase, number):
    cells = [*AGES, *[phrase] * 5]
    assert data_with(cells).values("v")[-1] == pytest.approx(number)
    assert scored(cells, [phrase.upper(), "40"]) == (pytest.approx([number, 40]), {})


@pytest.mark.parametrize("phrase", ["99 refused", "about 40", "50 to 95"])
def test_other_phrases_are_levels(data_with, phrase):
    assert data_with([*AGES, *[phrase] * 5]).column("v").levels == (phrase,)


def test_thousands_marks(data_with, scored):
    counts = ["379", "1,613", "850", "12,040", "7"] * 2
    assert data_with(counts, separator=";").values("v")[:2].tolist() == [379, 1613]
    for decimals in (["1.613", "2.040", "0", "999"], ["1.613", "379", "850", "1200"]):
        assert data_with(decimals * 2).values("v")[0] == 1.613
    assert scored([str(4**n) for n in range(9)], ["1.613", "2.500"])[0] == [1613, 2500]


def test_times_in_either_form(data_with, scored):
    def times(form):
        return [form.format(hour, 2 * hour) for hour in range(24)]

    assert scored(times("{}:{:02}"), ["14:30:00", "01:10:00"]) == ([870, 70], {})
    assert scored(times("{:02}:{:02}:17"), ["14:30", "2:30 PM", "14h30"]) == ([52_200] * 3, {})
    assert scored(times("0:{:02}:{:02}"), ["7:17"]) == ([437], {})
    assert "in hours or in minutes" in next(iter(scored(times("{}:{:02}"), ["01:10:00"])[1]))
    assert data_with(["6:00", *times("{}:{:02}:00")]).values("v")[0] == 21_600
    assert data_with(["1:02:33", *times("{}:{:02}")]).values("v")[:3].tolist() == [3753, 0, 62]
    assert len(data_with(["6:00", "06:00:00", "6:07:00"] * 4).column("v").levels) == 2
    assert scored(["8:00", "2:30 PM"] * 4, ["14:30:00", "08:00:00"]) == ([0, 1], {})


def test_a_column_of_an_earlier_release_reads_as_it_did(table_with):
    def read(cells, unit="", **notation):
        facts = json.loads(json.dumps(Column("v", "numeric", "feature", unit=unit).to_json()))
        facts["notation"] = notation
        _column(facts)
        return encode_rows(table_with(cells), [Column.from_json(facts)]).values[0].tolist()

    assert read(["1.613", "379", "850"], sizes=[1, 990]) == [1.613, 379, 850]
    assert read(["6:00", "6:07:00"], clocks=["0:00", "0:00:00"]) == [360, 22_020]
    assert read(["$3", "€4"], currencies=["$", "€"]) == [3, 4]
    assert read(["21.3K", "1.2M"], "K") == pytest.approx([21.3, np.nan], nan_ok=True)


def test_typography_does_not_count(data_with, scored):
    levels = ["5-9 ans", "l'été", '12" pipe', ">=10"]
    numbers, flags = scored(levels * 3, [*levels, "5 – 9 ans", "l´été", "12″ pipe", "≥ 10"])
    assert (numbers[:4], flags) == (numbers[4:], {})
    assert len(data_with(["1-2", "1–2", "3+", "3-"] * 5).column("v").levels) == 3


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        ("Отказ ОТКАЗ ok OK", 2),
        ("Sí SÍ no NO", 2),
        ("McKay MCKAY Lee", 2),
        ("AABB AaBb aabb", 3),
        ("CcDee ccDee CCDee", 3),
        ("a A b B", 4),
    ],
)
def test_common_spellings_of_a_class(table_with, cells, count):
    assert len(prepare(table_with(cells.split() * 6), ["v"]).classes("v")) == count


def test_the_examples_classes():
    assert len(case("class-spelled-two-ways", "decision").classes("decision")) == 2
    deals = case("placeholder-class", "deal")
    assert (deals.classes("deal"), deals.column("deal").missing) == (("lost", "won"), 45)
    assert case("tick-box-target", "cancelled").classes("cancelled") == ("(blank)", "Yes")


@pytest.mark.parametrize(
    ("cells", "classes", "levels"),
    [("ja nein — .", 2, 3), ("0 1 --", 2, 3), ("+ - 0", 3, 3), ("x -", 2, 2), ("NN VB . ,", 4, 4)],
)
def test_placeholders(table_with, data_with, cells, classes, levels):
    cells = cells.split() * 6
    assert len(prepare(table_with(cells), ["v"]).classes("v")) == classes
    assert len(data_with(cells).column("v").levels) == levels


def test_a_tick_box_as_the_target(table_with):
    frame = table_from_frame(pd.DataFrame({"v": ["✓", None] * 5, "y": range(10)}))
    (target,) = stored([prepare(frame, ["v"]).column("v")])
    ticked, blank = table_with(["", "x", ""]), table_with(["", ""])
    assert [target.levels[code] for code in encode_labels(ticked, target)[:2]] == ["(blank)", "✓"]
    assert encode_labels(blank, target).tolist() == [-1, -1]
    assert encode_labels(blank, target, ticked).tolist() == [0, 0]


def test_codes_with_and_without_a_zero(data_with, scored):
    cells = ["012", "12", "7", "120"] * 4
    assert len(data_with(cells).column("v").levels) == 4
    numbers, flags = scored(cells, ["012", "12", "007", "0012"])
    assert (len(set(numbers)), flags) == (4, {"v: unseen level": [3]})


@pytest.mark.parametrize("settings", [{}, {"model": "tree"}], ids=str)
def test_each_currency_has_its_own_scale(settings, tmp_path):
    worth = np.random.default_rng(0).uniform(10, 100, 400).round()
    prices = [f"¥{150 * n:.0f}" if k % 5 < 2 else f"${n:.0f}" for k, n in enumerate(worth)]
    frame = pd.DataFrame({"price": prices, "y": np.where(worth > 55, "dear", "cheap")})
    model = api.train(prepare(table_from_frame(frame), ["y"]), api.Settings(**settings))
    api.save_model(model, tmp_path / "m.credal")
    new = table_from_frame(pd.DataFrame({"price": ["$20", "$90", "¥3000", "13500 JPY", "€90"]}))
    (forecast,) = api.load_model(tmp_path / "m.credal").predict(new).forecasts
    assert forecast.probabilities[:4, 1].round().tolist() == [0, 1, 0, 1]
    assert [bool(note) for note in forecast.notes()] == [False] * 4 + [True]
    (variable,), (values,) = forecast.rows.variables, forecast.rows.values
    assert value_text(variable, values[2]) == "3000 ¥"
    assert value_text(variable, typed_value(variable, "JPY 12.5")) == "12.5 ¥"
