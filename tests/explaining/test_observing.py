import math
from itertools import product

import numpy as np
import pandas as pd
import pytest

from credal_engine.analysis.explaining.cases import typed_value, varied
from credal_engine.analysis.explaining.observing import COMPARABLE_ROWS, rank_observations
from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.rows import Variable
from credal_engine.data.table import table_from_frame
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from tests.builders import forecast_of, random_table, rows_of

LEVELS = [2, 3, 3, 4]
AGE, PORT = Variable("Age", "numeric"), Variable("Port", "categorical", ("Cork", "NA"))


@pytest.mark.parametrize(
    ("text", "value"),
    [("2,5", 2.5), (" 1.234 ", 1.234), ("1,234.5", 1234.5), ("−3", -3), ("12%", 0.12), ("$4", 4)],
)
def test_numbers_are_read_as_people_type_them(text, value):
    assert typed_value(AGE, text) == value


def test_gaps_levels_and_refusals():
    assert all(math.isnan(typed_value(AGE, text)) for text in ("", "?", "N/A"))
    assert [typed_value(PORT, text) for text in ("cork", "NA", "")] == [0, 1, -1]
    for variable, text, cause in (
        (AGE, "1,234", "could be 1234 or 1.234"),
        (AGE, "old", "not a number"),
        (PORT, "Rome", "no level"),
    ):
        with pytest.raises(InputError, match=cause):
            typed_value(variable, text)


def settled(codes, labels, cases, **given):
    forecast, settings = forecast_of(codes, labels, cases, LEVELS, 2, **given)
    return forecast.decide(settings).sizes == 1


@pytest.mark.parametrize("seed", [2, 3])
def test_the_networks_chances_equal_enumeration_of_its_joint_distribution(seed):
    codes, labels = random_table(np.random.default_rng(seed), 50, LEVELS, 2)
    arcs = [("x0", "y"), ("y", "x1"), ("y", "x2"), ("y", "x3"), ("x1", "x2")]
    given = {"structure": Dag(arcs, ["y", "x0", "x1", "x2", "x3"]), "alpha": 0.1}
    data = np.c_[codes, labels]

    def smoothed(state, node, parents):
        among = (data[:, parents] == state[parents]).all(axis=1)
        hits = (data[among, node] == state[node]).sum()
        return (hits + 1 / [*LEVELS, 2][node]) / (among.sum() + 1)

    case = [1, 0, -1, -1]
    states = np.array(list(product([1], [0], range(3), range(4), range(2))))
    tables = [(4, [0]), (1, [4]), (2, [4, 1]), (3, [4])]
    joint = np.array([math.prod(smoothed(state, *table) for table in tables) for state in states])
    forecast, settings = forecast_of(codes, labels, [case], LEVELS, 2, **given)
    ranking = rank_observations(forecast, 0, forecast.rows, settings)
    assert [each.source for each in ranking] == ["network"] * 2
    assert 0.99 > ranking[0].chance > ranking[1].chance
    for each in ranking:
        cases = np.tile(case, (len(states), 1))
        cases[:, each.feature] = states[:, each.feature]
        expected = joint[settled(codes, labels, cases, **given)].sum() / joint.sum()
        assert each.chance == pytest.approx(expected)


@pytest.mark.parametrize(
    "given", [{"model": "tree", "s": 5}, {"model": "aode", "estimator": "idm", "s": 8}]
)
def test_other_models_go_by_the_nearest_rows(given):
    codes, labels = random_table(np.random.default_rng(5), 150, LEVELS, 2)
    forecast, settings = forecast_of(codes, labels, codes, LEVELS, 2, **given)
    ranking = rank_observations(forecast, 0, rows_of([[1, 2, -1, -1]], LEVELS), settings)
    distances = (codes[:, :2] != [1, 2]).sum(axis=1)
    near = codes[distances <= sorted(distances)[COMPARABLE_ROWS - 1]]
    assert len(ranking) == 2
    assert any(0.01 < each.chance < 0.99 for each in ranking)
    for each in ranking:
        cases = np.tile([1, 2, -1, -1], (len(near), 1))
        cases[:, each.feature] = near[:, each.feature]
        assert each.source == "comparable rows"
        assert each.chance == pytest.approx(settled(codes, labels, cases, **given).mean())


def test_a_number_is_tried_in_each_of_its_ranges():
    # The lowest and highest thirds are pure, and the middle one is an even mix.
    frame = pd.DataFrame({"x": np.arange(60) + 0.5, "y": list("a" * 20 + "ab" * 10 + "b" * 20)})
    table, settings = table_from_frame(frame), Settings(cuts="frequency", bins=3)
    forecast = train(prepare(table, ["y"]), settings).predict(table).forecasts[0]
    blank = varied(forecast.rows.take(np.array([0])), {0: math.nan})
    (found,) = rank_observations(forecast, 0, blank, settings)
    assert (found.source, found.chance) == ("network", pytest.approx(2 / 3))


def test_a_value_that_no_row_has_gets_no_chance():
    codes, labels = random_table(np.random.default_rng(0), 50, LEVELS, 2)
    forecast, settings = forecast_of(codes, labels, [[0, 0, 0, -1]], LEVELS, 2, model="tree")
    (found,) = rank_observations(forecast, 0, forecast.rows, settings)
    assert (found.chance, found.source) == (None, "none")
