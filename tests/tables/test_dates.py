import datetime
import random

import numpy as np
import pandas as pd
import pytest

from credal_engine.core.errors import InputError
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.dates import sortable_values
from credal_engine.data.table import table_from_frame
from credal_engine.data.text import MISSING_MARKERS


def values(cells):
    return sortable_values(
        Contents(table_from_frame(pd.DataFrame({"when": cells})), "when", MISSING_MARKERS)
    )


@pytest.mark.parametrize(
    "style",
    [
        *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%y %I:%M %p"),
        *("%d.%m.%y", "%d-%b-%y", "%A, %B %d, %Y", "%a %b %d %H:%M:%S %Y", "%Y%m%d", "%d%b%Y"),
        *("%Y年%m月%d日", "%y/%m/%d", "%Y%m%d %H:%M"),
    ],
)
def test_any_spelling_sorts_as_the_dates_do(style):
    rng = random.Random(0)
    days = [
        datetime.datetime(1995, 1, 1) + datetime.timedelta(n + rng.random())
        for n in rng.sample(range(9_000), 60)
    ]
    assert (
        np.argsort(values([day.strftime(style) for day in days])).tolist()
        == np.argsort(days).tolist()
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["3 déc. 2023", "1er février 2024", "2. März 2024", "5 de agosto de 2024"],
        ["Q4 2023", "2024-Q1", "Q3/2024"],
        ["2023-W52", "2024-W01"],
        ["12.2023", "01.2024"],
        ["Dec 2023", "Feb-24", "2024-03", "4/2024"],
        ["02.01.2024", "01.02.2024"],
        ["01/02/2024", "01/03/2024"],
        ["2024-01-01 10:00+02:00", "2024-01-01 09:00Z"],
        ["1/13/2024 12:30 AM", "1/13/2024 9:00 AM", "1/13/2024 12:05 PM"],
        ["-3", "2.5", "10"],
        ["9:05", "10:00"],
        [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-01 00:00:01")],
        [1, 2.5],
    ],
)
def test_rising_cells_give_rising_values_and_gaps_give_none(cells):
    *found, gap = values([*cells, None])
    assert (np.diff(found) > 0).all()
    assert np.isnan(gap)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "02/01/2024"], '"01/02/2024" may be day first or month first'),
        (["13/02/2024", "14/02/2024", "02/13/2024"], '"02/13/2024" on row 3 has its day and month'),
        (["2024-01-05", "2024-02-30"], '"2024-02-30" on row 2 is not a date'),
        (["March 5", "April 7"], "not a date with a year"),
        (["1", "2", "soon"], '"soon" on row 3 is not a number'),
        (["", "NA"], "is empty"),
    ],
)
def test_refusals_name_the_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        values(cells)
