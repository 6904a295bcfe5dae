import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    Append,
    ColumnEdit,
    Condition,
    CutClasses,
    CutRule,
    Derive,
    InputError,
    Join,
    KeepRows,
    RenameLevel,
    prepare,
    read_table,
    with_steps,
)
from credal_engine.data.table import table_from_frame
from tests.steps.loans import BRANCHES, loans, shaped


@pytest.fixture(params=["frame", "file"])
def table_of(request, tmp_path):
    def make(frame, **how):
        if request.param == "frame" and not how:
            return table_from_frame(frame)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        frame.to_csv(path, index=False, **how)
        return read_table(path)

    return make


def assert_same(table, frame):
    assert table.names == tuple(frame.columns)
    for name, expected in frame.items():
        if expected.dtype.kind in "iuf":
            values = prepare(table, [], {name: ColumnEdit("numeric", "feature")}).values(name)
            np.testing.assert_allclose(values, expected.to_numpy(float), rtol=1e-12)
        else:
            assert table.cells[name].tolist() == expected.fillna("").tolist()


def test_all_the_steps_in_their_own_order(folder):
    frame = pd.concat([loans(), loans(120, 1000)]).merge(BRANCHES, how="left")
    frame = frame.assign(load=frame.debt / frame.income).replace({"status": {"lost": "late"}})
    table = shaped(folder)
    assert_same(table, frame[frame.age >= 18])
    assert f"branches.csv has no match for {frame.region.isna().sum()} rows" in str(table.notes)
    assert_same(table.as_read, loans())
    last = int(np.flatnonzero(loans(120, 1000).age >= 18)[-1])
    assert table.place(len(table) - 1) == f"line {last + 2} of feb.csv"


@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}])
def test_appending_matches_names_and_decimal_marks(table_of, how):
    first, more = loans().round({"debt": 0}), loans(60, 500).drop(columns="age")
    first["income"], more["income"] = (each["income"].div(1000).round(3) for each in (first, more))
    given = more.iloc[:, ::-1].rename(columns=str.upper).assign(extra=1)
    table = with_steps(table_of(first), [Append(table_of(given, **how))])
    assert_same(table, pd.concat([first, more]))
    assert 'lacks "age"' in str(table.notes) and 'Left out "extra"' in str(table.notes)


def test_joining_on_two_keys_with_other_names(table_of):
    left = loans().assign(band=lambda f: f.age // 20)
    right = left[["branch", "band"]].drop_duplicates()[2:].astype({"band": float})
    right = right.assign(rate=np.arange(len(right)) / 8, debt=1.5).rename(columns={"band": "k"})
    table = with_steps(
        table_of(left), [Join(table_of(right, sep=";", decimal=","), "branch;band=k")]
    )
    merged = left.merge(
        right, "left", left_on=["branch", "band"], right_on=["branch", "k"], suffixes=("", " (2)")
    )
    assert_same(table, merged.drop(columns="k"))


def test_appended_rows_keep_the_joined_columns_that_they_bring(table_of):
    more = loans(30, 500).assign(branch="b7", region="north")
    table = with_steps(table_of(loans()), [Join(table_of(BRANCHES)), Append(table_of(more))])
    assert_same(table, pd.concat([loans().merge(BRANCHES, how="left"), more]))


FORMULAS = {
    "= 1 + [debt] * 2 - age / 4 ^ 2": lambda f: 1 + f.debt * 2 - f.age / 16,
    "-[Age]^2 - (debt - income) - 2^-1": lambda f: -(f.age**2) - (f.debt - f.income) - 0.5,
    "debt / (age - 30)": lambda f: (f.debt / (f.age - 30)).replace(np.inf, np.nan),
    "SQRT(ABS(age - 40)) + LN(debt) + exp(age/50)": lambda f: (
        (f.age - 40).abs() ** 0.5 + np.log(f.debt) + np.exp(f.age / 50)
    ),
    "MAX(debt; income; 700) + MIN(age, 30)": lambda f: (
        f[["debt", "income"]].max(axis=1).clip(700) + f.age.clip(upper=30)
    ),
    "SUM(debt, income) + AVERAGE(debt, income)": lambda f: (
        f[["debt", "income"]].sum(axis=1) + f[["debt", "income"]].mean(axis=1)
    ),
    "MOD(20 - age, 7) + INT(-debt) + ROUND(age / 2)": lambda f: (
        (20 - f.age) % 7 + np.floor(-f.debt) + (f.age + 1) // 2
    ),
    'IF(ISBLANK(income), 0, income) * (branch = "B1")': lambda f: (
        f.income.fillna(0) * (f.branch == "b1")
    ),
    'IF(AND(age >= 30, NOT(status <> "paid")), "good", RIGHT(loan_id, 2))': lambda f: f.loan_id.str[
        -2:
    ].mask((f.age >= 30) & (f.status == "paid"), "good"),
    'IF(income = "", "", LEN(LEFT(loan_id, 3)))': lambda f: f.income * 0 + 3,
    "income > 900": lambda f: (
        (f.income > 900).map({True: "TRUE", False: "FALSE"}).where(f.income.notna())
    ),
}


@pytest.mark.parametrize("formula", FORMULAS)
def test_formulas(table_of, formula):
    frame = loans(80)
    table = with_steps(table_of(frame), [Derive("new", formula)])
    assert_same(table, frame.assign(new=FORMULAS[formula](frame)))


def test_a_formula_heeds_the_missing_markers():
    frame, edits = loans(), {"AGE": ColumnEdit(missing_markers=("30",))}
    table = with_steps(table_from_frame(frame), [Derive("new", "age + 1")], edits)
    assert_same(table, frame.assign(new=frame.age.where(frame.age != 30) + 1))


def test_a_code_for_missing_is_not_calculated_with(table_of):
    frame = loans().assign(age=lambda f: f.age.mask(f.index < 20, -999))
    table = with_steps(table_of(frame), [Derive("new", "age * 2")])
    np.testing.assert_array_equal(table.cells["new"], frame.age.where(frame.age > 0) * 2)


def test_dates_count_in_days(table_of):
    billed = pd.Timestamp("2024-01-01") + pd.to_timedelta(loans().age * 3, "D")
    paid = billed + pd.to_timedelta(loans().debt // 20, "D")
    frame = pd.DataFrame({"billed": billed.dt.strftime("%d/%m/%Y"), "paid": paid.astype(str)})
    steps = [
        Derive("wait", '(paid - billed) * (paid > "2024-05-01")'),
        KeepRows("billed < 2024-06-01"),
    ]
    frame["wait"] = (paid - billed).dt.days * (paid > "2024-05-01")
    assert_same(with_steps(table_of(frame.iloc[:, :2]), steps), frame[billed < "2024-06-01"])


CONDITIONS = {
    "age>=30 and [branch] = b1|B2": "age >= 30 and branch in ('b1', 'b2')",
    "Age is 20 to 40": "20 <= age <= 40",
    "status is not paid or late": "status == 'lost'",
    "income != blank and debt < 300,5": "income == income and debt < 300.5",
    str(Condition("income", ("",), 900, 1500, True)): "900 < income <= 1500 or income != income",
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_conditions(table_of, condition):
    table = with_steps(table_of(loans()), [KeepRows(condition)])
    assert_same(table, loans().query(CONDITIONS[condition]))


def test_cutting_gives_classes_in_their_order(table_of):
    frame = loans()
    table = with_steps(table_of(frame), [CutClasses("age", CutRule("typed", points=(40, 25)))])
    classes = ("up to 25", "25 to 40", "over 40")
    expected = pd.cut(frame.age, [0, 25, 40, 99], labels=classes).astype(str)
    assert_same(table, frame.assign(age=expected))
    assert prepare(table, ["age"]).classes("age") == classes
    table = with_steps(table_of(frame), [CutClasses("debt", CutRule("frequency", 4))])
    assert table.cells["debt"].value_counts().tolist() == [60] * 4


def test_renaming_takes_stray_spellings_along_but_no_other_level():
    frame = pd.DataFrame({"a": ["Late"] * 9 + ["LATE", "paid"], "b": ["AA", "Aa"] * 5 + ["aa"]})
    steps = [RenameLevel("A", "late", "bad"), RenameLevel("b", "Aa", "mixed")]
    frame["c"] = ["yes"] * 5 + ["no"] * 3 + ["NO", "0", "1"]
    steps.append(RenameLevel("c", "no", "bad"))
    expected = frame.replace({"Aa": "mixed"}).replace(["Late", "LATE", "no", "NO", "0"], "bad")
    assert_same(with_steps(table_from_frame(frame), steps), expected)


def test_what_a_target_was_derived_from_is_no_feature():
    steps = [Derive("high", "debt > 500"), Derive("load", "debt / income")]
    table = with_steps(table_from_frame(loans()), steps)
    dataset = prepare(table, ["high"])
    assert [each.name for each in dataset.features] == ["branch", "income", "age", "status"]
    assert dataset.edited("debt", ColumnEdit(role="feature")).column("debt").role == "feature"
    assert dataset.with_targets(["status"]).column("debt").role == "feature"


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Join(table_from_frame(loans(9, 5)), "branch"), r'the key "b\d" repeats .* on row'),
        (Join(table_from_frame(BRANCHES), "age=branch"), "no row has a match"),
        (Join(table_from_frame(loans(9, 5))), "name the column to join on"),
        (Append(table_from_frame(loans())), "in the table already"),
        (Append(table_from_frame(BRANCHES)), "lacks most of the columns"),
        (Derive("AGE", "age + 1"), "a name that no other has"),
        (Derive("x", "[agee] + 1"), 'no column is called "agee"'),
        (Derive("x", "branch + 1"), "calculates with text"),
        (Derive("x", "branch = 1"), "compares text with a number"),
        (Derive("x", "branch > status"), "neither greater nor less"),
        (Derive("x", 'status = "payed"'), 'no cell of "status" is "payed"'),
        (Derive("x", "1 < age < 5"), "AND"),
        (Derive("x", "age +"), "ends too early"),
        (Derive("x", "(age"), "ends too early"),
        (Derive("x", "age.real"), "out of place"),
        (Derive("x", "open(age)"), "none of the functions"),
        (Derive("x", "IF(age, 1)"), "IF takes 3"),
        (Derive("x", "(" * 900 + "age" + ")" * 900), "nest at most"),
        (Derive("x", "age" + "+1" * 900), "nest at most"),
        (Derive("x", "age" * 900), "at most 2,000 characters"),
        (RenameLevel("status", "gone", "late"), 'no such level; the levels are "late"'),
        (CutClasses("status", CutRule("width")), "does not hold numbers"),
        (CutClasses("age", CutRule()), "classes are cut by"),
        (KeepRows("agee > 3"), 'no column is called "agee"'),
        (KeepRows("adults"), "write a condition like"),
        (KeepRows("status = payed"), "none of the levels"),
        (KeepRows("age > old"), "not a number"),
        (KeepRows("age > 300"), "no row of the data meets it"),
    ],
)
def test_refusals_name_their_step(step, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        with_steps(table_from_frame(loans()), [step])
    assert str(refusal.value).startswith(str(step)[:4])


def test_appended_dates_may_have_the_other_order_of_day_and_month():
    days = pd.date_range("2025-01-01", periods=90).to_series()
    first, later = (
        table_from_frame(pd.DataFrame({"seen": part.dt.strftime(form).to_numpy(), "n": 1}))
        for part, form in ((days[:60], "%d/%m/%Y"), (days[60:], "%m/%d/%Y"))
    )
    seconds = prepare(with_steps(first, [Append(later)]), []).values("seen")
    assert pd.to_datetime(seconds, unit="s").tolist() == days.tolist()


def test_an_added_column_does_not_become_the_target():
    plain = table_from_frame(loans().rename(columns={"status": "fate"}))
    steps = [Join(table_from_frame(BRANCHES)), Derive("old", "age > 50")]
    assert prepare(with_steps(plain, steps)).targets == ("fate",)
