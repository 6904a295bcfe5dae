"""A stored network answers as before, holds no training row, and is checked on opening."""

import json
from dataclasses import replace

import numpy as np
import pytest

from credal_engine.data.rows import CutRule
from credal_engine.models.families.network.conditional.model import ConditionalNetwork
from credal_engine.models.families.network.conditional.remainder import crowd_means
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.stored import Stored
from tests.conditional.tables import answers, mixed, rows_with, table, trained
from tests.damage import ODD_ARRAYS


@pytest.fixture(scope="module")
def data():
    data = mixed(300)
    a, b, c, *others = data.variables
    variables = (a, b, replace(c, cuts=CutRule("frequency")), *others)
    return replace(data, variables=variables)


def restored(stored, data):
    plain = Stored(json.loads(json.dumps(stored.facts)), stored.arrays)
    return ConditionalNetwork.restore(plain, data.variables, data.target)


@pytest.mark.parametrize("graph", [None, Dag([("y", "a"), ("y", "b"), ("kind", "b")])])
def test_storing_changes_nothing(data, graph):
    model = trained(data, graph=graph)
    again = restored(model.store(), data)
    np.testing.assert_array_equal(answers(again, data), answers(model, data))
    np.testing.assert_array_equal(again.effect("a").errors, model.effect("a").errors)
    for name in ("terms", "graph", "unused", "notes"):
        assert getattr(again, name) == getattr(model, name)


def test_damage_to_any_array_is_refused(data):
    stored = trained(data).store()
    for name, array in stored.arrays.items():
        kinds = [array[None], np.append(array, np.nan), np.append(array, [-1e9, -2e9])]
        kinds += [np.full_like(array, np.inf, float)] * (array.size > 0)
        for damaged in kinds:
            with pytest.raises(ValueError):
                restored(Stored(stored.facts, stored.arrays | {name: damaged}), data)


@pytest.mark.parametrize("damage", ODD_ARRAYS)
def test_an_odd_array_is_refused_or_still_gives_sound_answers(data, damage):
    stored = trained(data).store()
    for name, array in stored.arrays.items():
        try:
            model = restored(Stored(stored.facts, stored.arrays | {name: damage(array)}), data)
        except ValueError:
            continue
        found = answers(model, data)
        assert np.isfinite(found).all() and (found >= 0).all(), name


@pytest.mark.parametrize(
    ("part", "place", "key", "value"),
    [
        ("columns", 0, "feature", -1),
        ("columns", 0, "feature", 1),
        ("columns", 0, "feature", 3),
        ("columns", 0, "scale", 0),
        ("columns", 0, "centre", np.nan),
        ("columns", 0, "gap_share", 0.5),
        ("columns", 3, "count", 99),
        ("arcs", 0, "second", 9),
        ("arcs", 0, "first", -1),
    ],
)
def test_a_damaged_fact_is_refused(data, part, place, key, value):
    stored = trained(data).store()
    stored.facts[part][place][key] = value
    with pytest.raises(ValueError):
        restored(stored, data)


@pytest.mark.parametrize("size", [2, 3, 9, 10, 23, 400])
@pytest.mark.parametrize("weight", [1, 50])
def test_no_value_of_a_row_is_stored(size, weight):
    random = np.random.default_rng(size)
    columns = {name: random.lognormal(10, 1, size) for name in "abc"}
    data = table(columns, np.arange(size) % 2, np.full(size, weight, float))
    model = trained(data)
    stored, basis = model.store(), model._sums.full.basis
    for place, (values, facts) in enumerate(
        zip(columns.values(), stored.facts["columns"], strict=True)
    ):
        knots = stored.arrays[f"column{place}.knots"]
        kept = [*knots, *(facts["centre"] + facts["scale"] * np.array([-1, 0, 1]))]
        assert np.abs(np.divide.outer(kept, values) - 1).min() > 1e-7
        assert len(knots) <= max(size // 5, 2)
    assert (basis.remainder is None) == (size * weight < 10)
    if remainder := basis.remainder:
        functions = basis.design(data, np.arange(size)).dense
        points = functions[remainder.sources] * remainder.scales[:, None]
        apart = np.linalg.norm(points[:, :, None] - remainder.centres[:, None], axis=0)
        assert apart.min() > 1e-3


def test_each_centre_is_the_mean_of_five_rows_that_no_other_has():
    shares = np.array(list(crowd_means(np.eye(23, dtype=np.float32))))
    assert shares.shape == (4, 23)
    np.testing.assert_allclose(np.sort(shares)[:, -6:], [[0, *[0.2] * 5]] * 4)
    assert np.count_nonzero(shares, axis=0).max() == 1


def test_a_level_of_one_row_does_not_tell_its_label():
    level = np.r_[np.arange(100) % 2, 2:42]
    data = table({"level": level}, level % 2)
    single = answers(trained(data), rows_with({"level": np.arange(2, 42)}))
    assert not np.ptp(single, axis=0).any()
