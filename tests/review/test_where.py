"""Importance and segments."""

import dataclasses
from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    Plan,
    Settings,
    column_importance,
    cross_validate,
    find_segments,
    prepare,
)
from credal_engine.analysis.explaining import importance
from credal_engine.analysis.explaining.segments import fisher_tail, search_rules
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.table import table_from_frame
from tests.review.churn import churn_frame, planted_frame, written
from tests.support import shared

FOREST = {"model": "forest", "trees": 20}


def run_on(frame, targets=("churn",), **given):
    dataset = prepare(table_from_frame(frame), list(targets))
    return cross_validate(dataset, Settings(**given), Plan(folds=3))


def test_importance_is_the_rise_over_all_possible_swaps():
    frame = churn_frame(1200).drop(columns="customer_id")
    predictor, new = run_on(frame[:600]).predictor, frame[600:]

    def loss(rows):
        (forecast,) = predictor.predict(table_from_frame(rows)).forecasts
        return -np.log(forecast.probabilities[np.arange(len(rows)), forecast.truth]).mean()

    found = column_importance(predictor.predict(table_from_frame(new)), predictor.settings)
    shares = new["contract"].value_counts(normalize=True)
    exact = sum(share * loss(new.assign(contract=level)) for level, share in shares.items())
    assert found.columns[0].name == "contract"
    assert found.columns[0].importance == pytest.approx(exact - loss(new), rel=0.15)
    assert {each.name for each in found.columns if each.is_clear} >= {"contract", "tenure"}
    assert not {each.name for each in found.columns if each.is_clear} & {"region", "charges"}
    unlabelled = predictor.predict(table_from_frame(new.drop(columns="churn")))
    with pytest.raises(InputError, match="no labels"):
        column_importance(unlabelled, predictor.settings)


@pytest.mark.parametrize("given", [{"model": "tree"}, {"model": "aode"}, FOREST])
def test_other_families_lean_on_the_same_columns(given):
    run = run_on(churn_frame(), **given)
    found = column_importance(run.predictions, run.settings)
    assert {each.name for each in found.columns[:2]} == {"contract", "tenure"}


def test_a_wide_and_long_table_is_screened_and_sampled(monkeypatch):
    monkeypatch.setattr(importance, "MOST_COLUMNS", 3)
    monkeypatch.setattr(importance, "_TRIES_PER_COLUMN", (100, 300))
    run = run_on(churn_frame())
    found = column_importance(run.predictions, run.settings)
    assert [len(found.columns), found.columns[0].name] == [3, "contract"]
    assert "300 of the 600" in found.notes[0]
    assert "Of 5 columns, only the 3" in found.notes[1]


def test_each_of_several_targets_has_its_own_columns():
    frame = churn_frame().assign(dear=lambda rows: np.where(rows["charges"] > 70, "yes", "no"))
    run = run_on(frame, ("churn", "dear"), target_graph="learned")
    for target, first in (("churn", "contract"), ("dear", "charges"), (None, "charges")):
        found = column_importance(run.predictions, run.settings, target=target)
        assert found.columns[0].name == first
    with pytest.raises(InputError, match="no target"):
        find_segments(run.predictions, run.settings, target="region")


@pytest.mark.parametrize("model", [[], ["--model=forest", "--trees=30"]])
def test_sex_comes_first_on_the_titanic(credal, model):
    titanic = shared("data/wild/titanic_train.csv")
    found = credal("importance", titanic, "--target=Survived", "--folds=3", "--json", *model).json
    values = [each["importance"] for each in found["columns"]]
    assert (found["columns"][0]["name"], values) == ("Sex", sorted(values, reverse=True))


def test_a_planted_pair_is_found_with_the_figures_of_the_export(credal, tmp_path):
    path = written(planted_frame(), tmp_path / "a.csv")
    first = credal("segments", path, "--folds=3", "--estimator=likelihood", "--json").json[
        "segments"
    ][0]
    assert first["rule"] == "contract is One year and region is North"
    assert first["columns"] == ["contract", "region"]
    assert (
        credal("evaluate", path, "--folds=3", "--estimator=likelihood", "-o", "out.csv").status == 0
    )
    rows = pd.read_csv("out.csv", encoding="utf-8-sig")
    rows = rows[(rows["contract"] == "One year") & (rows["region"] == "North")]
    sets = [each.split("|") for each in rows["prediction"]]
    wrong = np.mean([true not in own for true, own in zip(rows["churn"], sets, strict=True)])
    expected = (len(rows), np.mean([len(own) > 1 for own in sets]), wrong)
    assert (first["rows"], first["undecided"], first["wrong"]) == pytest.approx(expected)
    assert first["rule"] in credal("segments", path, "--folds=3", "--estimator=likelihood").out


@pytest.mark.parametrize("given", [{}, {"structure": "naive"}, FOREST])
def test_shuffled_labels_give_no_segment(given):
    for seed in range(3):
        frame = planted_frame(600, seed)
        frame["churn"] = np.random.default_rng(seed).permutation(frame["churn"].tolist())
        run = run_on(frame, **given)
        assert find_segments(run.predictions, run.settings).segments == ()


def test_the_search_finds_ranges_and_single_conditions_but_not_noise():
    frame, random = churn_frame(2000), np.random.default_rng(1)
    rows = prepare(table_from_frame(frame), ["churn"]).rows()

    def rules(hard):
        marked = random.random(len(frame)) < np.where(hard, 0.7, 0.1)
        return list(search_rules(rows, marked, 0.05, UNWATCHED))

    assert [[*map(str, rule)] for rule in rules(frame["region"] == "East")] == [["region is East"]]
    ((middle,),) = rules(frame["tenure"].between(22, 36))
    assert middle.column == "tenure"
    assert (middle.low, middle.high) == pytest.approx((21, 36), abs=2)
    assert sum(bool(rules(False)) for _ in range(40)) <= 2


def test_the_tail_is_the_share_of_draws_with_so_many_hits():
    draws = [sum(row < 4 for row in draw) >= 3 for draw in combinations(range(10), 5)]
    assert fisher_tail(3, 5, 4, 10) == pytest.approx(sum(draws) / comb(10, 5))


def test_a_subjects_repeated_rows_make_no_segment():
    random = np.random.default_rng(0)
    people = pd.DataFrame(random.normal(size=(100, 4)).round(2), columns=[*"abcd"])
    people = people.assign(churn=(people["a"] > 0) ^ (random.random(100) < 0.1), who=people.index)
    table = table_from_frame(people.loc[people.index.repeat(12)])
    dataset = prepare(table, ["churn"], {"who": ColumnEdit(role="group")})
    run = cross_validate(dataset, Settings(), Plan(folds=3))
    found = find_segments(run.predictions, run.settings)
    assert all(each.conditions[0].column == "a" for each in found.segments)
    assert "100 random rows, no two of one group" in found.notes[0]
    (forecast,) = run.predictions.forecasts
    forecast.rows = dataclasses.replace(forecast.rows, groups=None)
    assert len(find_segments(run.predictions, run.settings).segments) > len(found.segments) + 1
