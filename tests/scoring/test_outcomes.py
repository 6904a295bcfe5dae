import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    InputError,
    Project,
    Settings,
    load_project,
    prepare,
    read_table,
    save_project,
    with_outcomes,
)
from tests.review.churn import churn_frame, written

FRAME = churn_frame(120)
ROWS = FRAME.drop(columns="churn")


@pytest.fixture
def attach(tmp_path):
    def run(outcomes, rows=ROWS):
        table = read_table(written(rows, tmp_path / "month.csv"))
        return with_outcomes(table, read_table(written(outcomes, tmp_path / "out.csv")), ["churn"])

    return run


def classes(table):
    return table.cells["churn"].tolist()


def only(rows):
    return FRAME["churn"].where(FRAME.index.isin(rows), "").tolist()


@pytest.mark.parametrize(
    "names",
    [("customer_id", "churn"), ("CUSTOMER ID", "Churn"), ("who", "churn"), ("customer_id", "left")],
)
def test_some_outcomes_in_any_order_find_their_rows(attach, names):
    some = FRAME.sample(70, random_state=0)
    table = attach(some[["customer_id", "churn"]].set_axis(names, axis=1))
    assert classes(table) == only(some.index)
    assert "matched to 70 of the 120 rows" in " ".join(table.notes)


def test_identifiers_match_as_a_spreadsheet_rewrites_them(attach):
    rows = ROWS.assign(customer_id=[f"{7 * k:05}" for k in range(120)])
    outcomes = pd.DataFrame({"churn": FRAME["churn"], "customer_id": 7 * FRAME.index})
    assert classes(attach(outcomes[::-1], rows)) == FRAME["churn"].tolist()


def test_an_outcome_whose_row_is_not_certain_is_left_out_and_counted(attach):
    known = FRAME[["customer_id", "churn"]]
    contrary = known.iloc[[1]].replace({"Yes": "No", "No": "Yes"})
    stranger = pd.DataFrame({"customer_id": ["C00500"], "churn": ["No"]})
    outcomes = pd.concat([known[:50], known.iloc[[0]], contrary, stranger])
    table = attach(outcomes, pd.concat([ROWS, ROWS.iloc[[2]].assign(tenure=99)]))
    assert classes(table) == [*only([0, *range(3, 50)]), ""]
    assert "left out 4 outcomes" in " ".join(table.notes)


def test_a_counter_that_was_handed_out_anew_is_not_believed(attach):
    shuffled = FRAME.sample(frac=1, random_state=0).assign(customer_id=range(1, 121))
    table = attach(shuffled, ROWS.assign(customer_id=range(1, 121)))
    assert classes(table) == FRAME["churn"].tolist()


def test_later_outcomes_add_to_the_earlier_and_correct_them(attach, tmp_path):
    later = FRAME[["customer_id", "churn"]][39:80].copy()
    later.loc[39, "churn"] = "Maybe"
    table = attach(FRAME[["customer_id", "churn"]][:40])
    table = with_outcomes(table, read_table(written(later, tmp_path / "later.csv")), ["churn"])
    assert classes(table) == [*only(range(39))[:39], "Maybe", *only(range(80))[40:]]
    assert 'later.csv: replaced another "churn" in 1 row.' in table.notes
    save_project(
        Project(prepare(table), Settings(), files=(table,)),
        tmp_path / "a.credalproj",
        embed_data=True,
    )
    (kept,) = load_project(tmp_path / "a.credalproj").files
    assert classes(kept) == classes(table)
    assert [(each.table.name, len(each.table)) for each in kept.steps] == [
        ("out.csv", 40),
        ("later.csv", 41),
    ]


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [
        (FRAME[["customer_id", "tenure"]], 'has no column "churn"'),
        (FRAME[["churn"]], "has no column that identifies"),
        (FRAME[["region", "churn"]], "none of its rows is certainly"),
        (churn_frame(50, first=1000)[["customer_id", "churn"]], "none of its rows is certainly"),
        (FRAME[["customer_id", "tenure"]].assign(churn=np.nan), "has no class"),
    ],
)
def test_outcomes_that_cannot_serve_are_refused(attach, outcomes, cause):
    with pytest.raises(InputError, match=cause):
        attach(outcomes)
