import math
import re
from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest

from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.analysis.explaining.why import BASE, REMAINDER, Why
from credal_engine.core.job import UNWATCHED
from credal_engine.data.dataset import prepare
from credal_engine.data.rows import Variable
from credal_engine.data.table import table_from_frame
from credal_engine.models.contributions import MOST_CONTRIBUTIONS
from credal_engine.models.expander import Expander
from credal_engine.models.expansion import EXPANDERS
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from credal_engine.predicting.training.plan import Plan
from tests.builders import forecast_of, random_dag, random_table, rows_of

LEVELS = [2, 3, 3, 2]
# x0 is 0 in 6 of class 0's 8 rows, and in 2 of class 1's 12.
SMALL = [[0]] * 6 + [[1]] * 2 + [[0]] * 2 + [[1]] * 10, [0] * 8 + [1] * 12


def why_of(row, u, v):
    return Why.of(row, (u, v)).contributions(row)


def small_why(**given):
    forecast, settings = forecast_of(*SMALL, [[0]], [2], 2, structure="naive", **given)
    return why_of(Explanation(forecast, 0, settings), 0, 1)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"estimator": "conditional"},
        {"zero_counts": "em"},
        {"estimator": "idm"},
        {"estimator": "dirichlet", "prior": "laplace"},
        {"missing": "category"},
        {"feature_weights": "learned"},
        {"feature_weights": "learned", "zero_counts": "em"},
        {"feature_weights": "learned", "estimator": "idm"},
    ],
)
def test_pushes_add_up_to_the_log_ratio_on_any_graph(given):
    random = np.random.default_rng(0)
    codes, labels = random_table(random, 300, LEVELS, 3, gaps=0.1)
    graph = random_dag(random, 4)
    forecast, settings = forecast_of(codes, labels, codes[:8], LEVELS, 3, structure=graph, **given)
    for place, (u, v) in product(range(8), permutations(range(3), 2)):
        row = Explanation(forecast, place, settings)
        why, expected = why_of(row, u, v), row.probabilities[u] / row.probabilities[v]
        assert sum(push.estimate for push in why.lines) == pytest.approx(
            math.log(expected), abs=1e-5
        )
        assert why.total.estimate == pytest.approx(math.log(expected), abs=1e-5)
        for low, high, estimate in ((*p.bounds, p.estimate) for p in why.lines if p.bounds):
            assert low - 1e-6 <= estimate <= high + 1e-6 or settings["estimator"] == "idm"
        if profile := row.profile(u, v):
            assert why.total.bounds == pytest.approx(profile.cut(settings["alpha"]))


def test_the_counts_are_the_tables_own_and_the_thinnest_is_named():
    why = small_why()
    base, feature = why.lines
    assert (base.support.hits, feature.label) == ((8, 12), "x0 = x0_0")
    assert (feature.support.hits, feature.support.totals) == ((6, 2), (8, 12))
    assert (
        why.remark
        == "Fewest examples to go by: 2 of the 12 training rows of class y_1 have x0 = x0_0."
    )


@pytest.mark.parametrize("alpha", [0.05, 0.5])
def test_a_likelihood_bar_is_the_range_of_the_ratio_over_the_cut(alpha):
    p, q = np.meshgrid(*[np.linspace(0.0005, 0.9995, 1000)] * 2)
    likelihood = p**6 * (1 - p) ** 2 * q**2 * (1 - q) ** 10
    ratios = np.log(p / q)[likelihood >= alpha * likelihood.max()]
    bounds = small_why(alpha=alpha, zero_counts="none").lines[1].bounds
    assert bounds == pytest.approx((ratios.min(), ratios.max()), abs=5e-3)


def test_an_idm_bar_gives_the_unseen_rows_to_either_side():
    bounds = small_why(estimator="idm", s=2, epsilon=0).lines[1].bounds
    assert np.exp(bounds) == pytest.approx([(6 / 10) / (4 / 14), (8 / 10) / (2 / 14)])
    assert small_why(estimator="mle").lines[1].bounds is None


def test_weak_pushes_are_taken_together_and_still_add_up():
    levels = [2] * (MOST_CONTRIBUTIONS + 7)
    codes, labels = random_table(np.random.default_rng(1), 80, levels, 2)
    forecast, settings = forecast_of(codes, labels, codes[:1], levels, 2, structure="naive")
    why = why_of(Explanation(forecast, 0, settings), 0, 1)
    assert why.lines[-1].label == f"{len(levels) - MOST_CONTRIBUTIONS} weaker values"
    assert sum(push.estimate for push in why.lines) == pytest.approx(why.total.estimate)


@pytest.mark.parametrize("given", [{"model": "tree"}, {"model": "aode", "estimator": "idm"}])
def test_other_families_push_against_the_usual_values(given):
    codes, labels = random_table(np.random.default_rng(2), 200, LEVELS, 3)
    forecast, settings = forecast_of(codes, labels, codes, LEVELS, 3, **given)
    row, expected = Explanation(forecast, 0, settings), {}
    for m, count in enumerate(LEVELS):
        cases = np.tile(codes[0], (count, 1))
        cases[:, m] = range(count)
        shares = 0.75 * np.bincount(codes[:, m]) / 200 + 0.25 / count
        usual = shares @ forecast.about(0, rows_of(cases, LEVELS), settings).probabilities
        logs = np.log((row.probabilities + 1e-6) / (usual + 1e-6))
        if abs(push := logs[0] - logs[2]) > 1e-9:
            expected[f"x{m} = x{m}_{codes[0, m]}"] = push
    why = why_of(row, 0, 2)
    assert why.lines and not why.exact
    assert {line.label: line.estimate for line in why.lines} == pytest.approx(expected, abs=1e-6)


def crossed_table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 3)).round(2), columns=list("abc"))
    log_odds = 3 * frame["a"] * frame["b"] + frame["c"]
    return table_from_frame(
        frame.assign(y=np.where(random.logistic(size=400) < log_odds, "p", "q"))
    )


def test_the_default_network_gives_an_arc_and_the_remainder_a_line_each():
    predictor = train(prepare(table := crossed_table()), Settings())
    row = Explanation(predictor.predict(table).forecasts[0], 0, predictor.settings)
    why, (a, b, _) = why_of(row, 0, 1), (column[0] for column in row.case.values)
    labels = [line.label for line in why.lines]
    assert (labels[0], labels[-1], len(labels)) == (BASE, REMAINDER, 6)
    assert f"a = {a:g} with b = {b:g}" in labels
    assert sum(line.estimate for line in why.lines) == pytest.approx(why.total.estimate)


@pytest.mark.parametrize(
    "given", [{}, {"estimator": "likelihood"}, {"model": "forest", "trees": 10}], ids=str
)
def test_the_first_exported_reason_is_the_strongest_line_of_why(given):
    run = cross_validate(prepare(table := crossed_table()), settings := Settings(**given), Plan(2))
    (forecast,), rows, compared = run.predictions.forecasts, np.arange(40), 0
    decision = forecast.decide(settings, rows)
    texts = Reasons().texts(table, forecast, rows, decision, settings, UNWATCHED)
    for place, (text, guess) in enumerate(zip(texts, decision.best_guess, strict=True)):
        lines = why_of(Explanation(forecast, place, settings), guess, 1 - guess).lines
        values = [line for line in lines if line.label not in (BASE, REMAINDER)]
        if text.startswith(f"For {forecast.classes[guess]}: "):
            first, strongest = (
                re.split(r"; |\. |\.$", text[7:])[0],
                max(values, key=lambda v: v.estimate),
            )
            assert re.findall(r"\b[abc]\b", first) == re.findall(r"\b[abc]\b", strongest.label)
            compared += 1
    assert compared > 25


@dataclass(frozen=True, eq=False)
class SizeAndSign(Expander):
    """A toy: the column `c` becomes two features."""

    @classmethod
    def fit(cls, data, column, missing, job):
        return cls(column) if data.variables[column].name == "c" else None

    def apply(self, rows):
        variable, values = rows.variables[self.column], rows.values[self.column]
        sign = Variable("sign of c", "categorical", ("minus", "plus"), source=variable.name)
        sized = rows.replacing(self.column, variable, np.abs(values))
        return sized.with_columns([sign], [(values > 0).astype(np.int32)])


@pytest.mark.parametrize("given", [{}, {"estimator": "likelihood"}, {"model": "tree"}], ids=str)
def test_why_reports_a_columns_two_features_under_its_name(given, monkeypatch):
    monkeypatch.setitem(EXPANDERS, "toy", SizeAndSign)
    frame = pd.DataFrame({"c": np.linspace(-2, 2, 200).round(2)})
    table = table_from_frame(
        frame.assign(y=np.where(frame["c"] > 0, "p", "q")).sample(frac=1, random_state=0)
    )
    predictor = train(prepare(table), Settings(**given))
    forecast = predictor.predict(table_from_frame(pd.DataFrame({"c": [1.5]}))).forecasts[0]
    lines = why_of(
        Explanation(forecast, 0, predictor.settings), *map(forecast.classes.index, "pq")
    ).lines
    (line,) = (each for each in lines if each.label not in (BASE, REMAINDER))
    assert line.label.startswith("c ") and line.estimate > 0.5
    assert predictor.models[0].expansion.variables(forecast.rows.variables)[1].name == "sign of c"


@pytest.mark.parametrize("given", [{}, {"estimator": "idm"}, {"credal_set": "intervals"}])
def test_single_pairs_and_bounds_agree_with_the_whole_credal_set(given):
    codes, labels = random_table(np.random.default_rng(3), 90, LEVELS, 6)
    forecast, settings = forecast_of(codes, labels, codes[:6], LEVELS, 6, **given)
    part = forecast.folds[0]
    whole = part.policy(settings).dominance(part.credal_sets(np.arange(6), settings))
    bounds = np.array(forecast.intervals(settings))
    for place in range(6):
        row = Explanation(forecast, place, settings)
        assert [[row.rules_out(u, v) for v in range(6)] for u in range(6)] == whole[place].tolist()
        for classes in ([4, 1], [1, 2, 5]):
            assert row.bounds(classes) == pytest.approx(bounds[:, place, classes])
