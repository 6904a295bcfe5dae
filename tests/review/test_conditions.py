import numpy as np
import pytest

from credal_engine import Condition, InputError, prepare, read_table
from tests.review.churn import churn_frame, written

FRAME = churn_frame(200)
FRAME.loc[::7, "charges"] = np.nan
FRAME.loc[::9, "region"] = None
CASES = {
    "contract is Monthly": (Condition("contract", ("Monthly",)), "contract == 'Monthly'"),
    "REGION is east or blank": (
        Condition("REGION", ("east", "")),
        "region == 'East' or region != region",
    ),
    "contract is never seen": (Condition("contract", ("never seen",)), "tenure < 0"),
    "tenure is 12 to 30": (Condition("tenure", low=12, high=30), "12 <= tenure <= 30"),
    "tenure is above 12 and at most 30": (
        Condition("tenure", low=12, high=30, open_low=True),
        "12 < tenure <= 30",
    ),
    "charges is below 50 or blank": (
        Condition("charges", ("",), high=50, open_high=True),
        "charges < 50 or charges != charges",
    ),
    "customer_id is C00007": (Condition("customer_id", ("C00007",)), "customer_id == 'C00007'"),
}


@pytest.mark.parametrize("words", CASES)
def test_a_condition_picks_the_rows_that_pandas_does(words, tmp_path):
    condition, query = CASES[words]
    table = read_table(written(FRAME, tmp_path / "churn.csv"))
    for data in (table, prepare(table)):
        assert np.flatnonzero(condition.rows(data)).tolist() == FRAME.query(query).index.tolist()
    assert str(condition) == words


@pytest.mark.parametrize(
    "condition", [Condition("region", low=1), Condition("tenure", ("x",)), Condition("absent")]
)
def test_a_condition_that_does_not_fit_is_refused(condition, tmp_path):
    with pytest.raises(InputError, match=condition.column):
        condition.rows(read_table(written(FRAME, tmp_path / "churn.csv")))
