import numpy as np
import pandas as pd
import pytest

from credal_engine import InputError, dataset_findings
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.conditions import Selector, parse_conditions
from credal_engine.data.encoding import encode_rows
from credal_engine.data.table import table_from_frame
from tests.text.bookings import bookings, dataset_of, reviews

RANDOM = np.random.default_rng(0)
DAYS = pd.date_range("2023-01-05", periods=120, freq="79h")
FIRST = ["Ana", "Bo", "Carl", "Dara", "Emil", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kit", "Lev"]
NAMES = [f"{a} van {b}sen" for a in FIRST for b in FIRST][:120]
CHANNELS = ["Email", "App", "Shop", "Phone", "Web chat"]


def column_of(name, cells):
    frame = pd.DataFrame({name: [*map(str, cells)], "y": RANDOM.choice(["a", "b"], 120)})
    return dataset_of(frame).column(name)


def ticked(separator):
    return [separator.join(RANDOM.choice(CHANNELS, 1 + n % 3, replace=False)) for n in range(120)]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "role"),
    [
        ("x", DAYS.strftime("%d.%m.%Y %H:%M"), "date", "feature"),
        ("x", DAYS.strftime("%A, %B %d, %Y"), "date", "feature"),
        ("x", DAYS.strftime("%Y年%m月%d日"), "date", "feature"),
        ("order date", DAYS.strftime("%Y%m%d"), "date", "feature"),
        ("Sales to date", RANDOM.integers(30_000, 50_000, 120), "numeric", "feature"),
        ("x", DAYS.strftime("INV-%Y-%m-%d"), "categorical", "id"),
        ("x", [f"1.{n % 9}.{n % 7}" for n in range(120)], "categorical", "ignored"),
        ("x", reviews(120)["review"], "text", "feature"),
        ("x", ticked(", "), "tags", "feature"),
        ("x", ticked(";"), "tags", "feature"),
        (
            "x",
            [f"{FIRST[n % 12]}ton, {FIRST[n % 4]}land" for n in range(120)],
            "categorical",
            "feature",
        ),
        ("guest", NAMES, "categorical", "id"),
        ("Customer Name", [name.lower() for name in NAMES[:20]] * 6, "categorical", "id"),
        ("Assigned to", NAMES[:20] * 6, "categorical", "id"),
        ("x", [f"{name}@mail.example" for name in FIRST] * 10, "categorical", "id"),
        ("x", [f"{name} Lee <{name}@mail.example>" for name in FIRST] * 10, "categorical", "id"),
        ("x", [f"+44 7700 9001{n:02}" for n in range(12)] * 10, "categorical", "id"),
        ("x", [f"(202) 555-01{n:02}" for n in range(12)] * 10, "categorical", "id"),
        ("Mobile", [7700900100 + 37 * n for n in range(12)] * 10, "numeric", "id"),
        ("Mobile minutes", RANDOM.integers(900, size=120), "numeric", "feature"),
        ("visits", [*"--12345-"] * 15, "numeric", "feature"),
        ("owed", [n if n % 10 == 0 else "–" for n in range(120)], "numeric", "feature"),
        ("from_area_id", RANDOM.integers(100, 130, 120), "categorical", "feature"),
        ("to_city_id", [100 + 7 * (n % 45) for n in range(120)], "categorical", "feature"),
        ("customer_id", RANDOM.integers(100, 130, 120), "categorical", "id"),
    ],
)
def test_kinds_and_roles(name, cells, kind, role):
    column = column_of(name, cells)
    assert (column.kind, column.role) == (kind, role)


@pytest.mark.parametrize("name", ["ingredient", "Zutat"])
def test_a_predictor_of_many_levels_is_no_subject(name):
    levels = [f"{a}{b}" for a in ["Aa", "Be", "Ci", "Do", "Eu", "Fa", "Go", "Hu"] for b in "mnrst"]
    frame = pd.DataFrame({name: levels * 10, "grams": RANDOM.normal(size=400), "y": [*"ab"] * 200})
    dataset = dataset_of(frame)
    assert dataset.column(name).role == "feature" and dataset.groups is None


def test_a_new_file_keeps_the_order_of_day_and_month_unless_it_shows_another():
    column = column_of("x", DAYS.strftime("%d/%m/%Y"))

    def read(*cells):
        rows = encode_rows(table_from_frame(pd.DataFrame({"x": cells})), [column])
        return pd.to_datetime(rows.values[0], unit="s").strftime("%b %d").tolist(), rows.flags

    assert read("03/04/2024", "2024-05-06", "45292") == (["Apr 03", "May 06", "Jan 01"], {})
    assert read("03/04/2024", "03/25/2024") == (["Mar 04", "Mar 25"], {})
    assert read("03/04/2024", "soon")[1]["x: not a date"].tolist() == [False, True]


def test_a_date_that_orders_the_test_is_still_a_feature():
    dataset = dataset_of(bookings(), booked=ColumnEdit(role="order"))
    assert [each.name for each in dataset.features] == ["booked", "arrival"]
    assert dataset.order is not None


def test_a_quoted_class_and_a_date_from_afterwards_are_leaks():
    frame = bookings().assign(review=reviews(300)["review"])
    known = (frame["outcome"] == "cancelled") & (RANDOM.random(300) < 0.7)
    frame = frame.assign(
        note=frame["review"] + " status: " + frame["outcome"].str.upper(),
        refunded=frame["arrival"].where(known),
        outcome2=frame.pop("outcome"),
    )
    leaks = [each.columns for each in dataset_findings(dataset_of(frame)) if each.kind == "leak"]
    assert leaks == [("note",), ("refunded",)]


def test_conditions_take_dates_and_words_and_read_what_they_print():
    frame = bookings().assign(review=reviews(300)["review"])
    frame["booked"] += pd.Timedelta(hours=9)
    table, day = table_from_frame(frame), frame["booked"].dt.normalize()
    some = f"{day[0]:%Y-%m-%d}"
    for text, wanted in {
        f"booked <= {some}": day <= some,
        f"booked > {some}": day > some,
        f"booked is {some}": day == some,
        "booked is 2023-03-01 to 2023-06-30": day.between("2023-03-01", "2023-06-30"),
        "review contains RUDE": frame["review"].str.contains("rude"),
    }.items():
        ((condition, _),) = parse_conditions(text, table)
        assert Selector(table).rows([condition]).tolist() == wanted.tolist()
        assert parse_conditions(str(condition), table) == [(condition, True)]
    with pytest.raises(InputError, match="holds dates"):
        parse_conditions("booked > 2023", table)[0][0].rows(table)


def test_a_class_quoted_now_and_then_or_a_date_that_some_classes_lack_is_a_leak():
    random, classes = np.random.default_rng(0), np.array(["refund", "swap", "denied"])
    labels, plain = random.integers(3, size=300), reviews(300)["review"]
    days = pd.Series(random.choice(DAYS.strftime("%Y-%m-%d"), 300))
    often = random.random(300) < 0.35
    frame = pd.DataFrame(
        {
            "quoting": plain + np.where(often, " " + classes.astype(object)[labels], ""),
            "refunded": days.where(often & (labels == 0)),
            "shipped": days.where(labels < 2),
            "ended": days.where(labels == 1, "9999-12-31"),
            "innocent": plain,
            "sparse": days.where(often),
            "y": classes[labels],
        }
    )
    leaks = {each.columns[0] for each in dataset_findings(dataset_of(frame)) if each.kind == "leak"}
    assert leaks == {"quoting", "refunded", "shipped", "ended"}
