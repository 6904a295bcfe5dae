import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from credal_engine import prepare, read_table, train
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.estimators.classifiers import TreeClassifier
from credal_engine.models.families.tree.model import TreeModel, conditions, row_text, rule_text
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.models.stored import Stored
from credal_engine.output.storage.model_file import load_model
from tests import builders
from tests.builders import categorical, random_table, rows_of
from tests.support import SAMPLES
from tests.tree import slow_tree

SPLITS = [choice.value for choice in CATALOG["split"].choices]
PENGUINS = (SAMPLES / "penguins.csv", "--target", "species")


def fit(rows, labels, job=UNWATCHED, **given):
    target = categorical("y", max(labels) + 1)
    settings = Settings(model="tree", **given)
    return builders.fitted(rows, np.asarray(labels), target, settings, job).model


def numbers(*values):
    return Rows((Variable("x", "numeric"),), (np.array(values, dtype=float),), len(values))


def mixed_table(seed, size=70, gaps=0.15):
    """Two categories and two numbers with repeated values."""
    codes, labels = random_table(np.random.default_rng(seed), size, [3, 5, 6, 4], 3, gaps)
    levels = rows_of(codes[:, :2], [3, 5])
    variables = (*levels.variables, Variable("b", "numeric"), Variable("a", "numeric"))
    values = np.where(codes[:, 2:] < 0, np.nan, codes[:, 2:] * 0.7)
    return Rows(variables, (*levels.values, *values.T), size), labels


def bounds(model, rows, s=1.0):
    settings = Settings(model="tree", s=s)
    beliefs = model.beliefs(rows, settings.options, UNWATCHED)
    return np.stack(beliefs.credal_sets(np.arange(len(rows)), settings.model_caution).intervals())


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(
    ("seed", "gaps", "given"),
    [
        (0, 0.0, {"pruning": "none", "min_leaf": 1}),
        (1, 0.2, {"pruning": "none", "max_depth": 3, "split_s": 0.4, "split_prior": 0}),
        (2, 0.1, {}),
        (3, 0.1, {"min_leaf": 6, "split_s": 2.5, "split_prior": 2}),
    ],
)
def test_the_whole_tree_matches_a_slow_one(split, seed, gaps, given):
    rows, labels = mixed_table(seed, gaps=gaps)
    nodes = fit(rows, labels, split=split, **given).nodes
    expected, _ = slow_tree.grow(rows, np.eye(3)[labels], Settings(split=split, **given))
    assert len(expected) > 3
    asked = [rows.variables[m].name if m >= 0 else None for m in nodes.feature]
    assert asked == [name for name, _ in expected]
    counts = [nodes.counts(node, 3) for node in range(len(nodes))]
    np.testing.assert_allclose(counts, [counts for _, counts in expected], atol=1e-9)


def test_gaps_and_levels_without_a_branch_mix_the_leaves():
    model = fit(rows_of([0] * 6 + [2] * 2 + [-1] * 4, [4]), [0] * 6 + [1] * 6, split="entropy")
    left, right = np.array([6, 3]), np.array([0, 3])
    blend = 0.75 * left / 11 + 0.25 * right / 5
    lower, upper = bounds(model, rows_of([0, 2, -1, 1, 3], [4]), s=2)
    np.testing.assert_allclose(lower, [left / 11, right / 5, blend, blend, blend], atol=1e-12)
    np.testing.assert_allclose(upper[2], 0.75 * (left + 2) / 11 + 0.25 * (right + 2) / 5)
    leaves = model.leaves(rows_of([1], [4]), 0)
    assert leaves == pytest.approx({1: 0.75, 2: 0.25})
    why, heaviest = row_text(
        model, leaves, lambda node: model.node_intervals(node, 2), most=1
    ).splitlines()
    assert "x0 is missing or has no branch" in why
    assert heaviest.startswith("75% of it: If x0 is x0_0, then y is y_0")


@pytest.mark.parametrize("seed", range(5))
def test_intervals_nest_around_the_frequencies(seed):
    rows, labels = mixed_table(seed, 300)
    model = fit(rows, labels)
    narrow, wide = bounds(model, rows, 0.01), bounds(model, rows, 3)
    chain = [wide[0], narrow[0], model.distributions(rows), narrow[1], wide[1]]
    assert (np.diff(chain, axis=0) > -1e-12).all()
    np.testing.assert_allclose(model.distributions(rows).sum(axis=1), 1)


@pytest.mark.parametrize("split", SPLITS)
def test_the_order_of_columns_and_rows_does_not_matter(split):
    rows, labels = mixed_table(5)
    turned = Rows(rows.variables[::-1], rows.values[::-1], len(rows))
    order = np.random.default_rng(0).permutation(len(rows))
    given = {"split": split, "pruning": "none", "min_leaf": 1}
    one, other = fit(rows, labels, **given), fit(turned.take(order), labels[order], **given)
    np.testing.assert_allclose(bounds(one, rows), bounds(other, turned), atol=1e-12)


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (numbers(1, 2, 3, 4), [0, 0, 0, 0]),
        (numbers(1, 2), [0, 1]),
        (numbers(*[7] * 6), [0, 1] * 3),
        (numbers(*[np.nan] * 6), [0, 1] * 3),
        (rows_of([-1] * 6, [0]), [0, 1] * 3),
    ],
)
def test_with_nothing_to_ask_the_root_answers(rows, labels):
    model = fit(rows, labels)
    assert len(model.nodes) == 1
    assert model.notes
    np.testing.assert_allclose(model.distributions(rows)[0], np.bincount(labels) / len(labels))
    np.testing.assert_allclose(bounds(model, rows)[:, 0], model.node_intervals(0, 1))
    assert bounds(model, rows.take(np.arange(0))).shape == (2, 0, model.class_count)


@pytest.mark.parametrize(
    ("low", "high"), [(1e308, 1.7e308), (np.nextafter(1, 0), 1), (-np.inf, np.inf)]
)
def test_a_threshold_separates_any_two_numbers(low, high):
    model = fit(numbers(*[low] * 5, *[high] * 5), [0] * 5 + [1] * 5)
    assert model.distributions(numbers(low, high)).tolist() == [[1, 0], [0, 1]]


def test_a_thousand_classes_keep_few_counts():
    labels = np.arange(5000) // 5
    model = fit(numbers(*labels), labels, split="entropy")
    assert (model.distributions(numbers(0, 512, 999)).argmax(axis=1) == [0, 512, 999]).all()
    assert len(model.nodes.count_value) < 15_000


def test_cancel_stops_growth():
    rows, labels = mixed_table(0, 300_000, gaps=0.4)
    job = Job(lambda done, phrase: job.cancel())
    with pytest.raises(Cancelled):
        fit(rows, labels, job, split="entropy")


def test_rules_join_the_questions_about_one_number():
    model = fit(numbers(*range(30)), [0] * 10 + [1] * 10 + [0] * 10)
    (leaf,) = model.leaves(numbers(15), 0)
    assert conditions(model, leaf) == ["9.5 < x ≤ 19.5"]
    assert rule_text(model, leaf, lambda node: model.node_intervals(node, 2.5)) == (
        "If 9.5 < x ≤ 19.5, then y is y_1 with probability 80.0% to 100.0% "
        "(10 of 10 rows in training)."
    )


def test_a_stored_or_pickled_tree_predicts_the_same():
    rows, labels = mixed_table(1, 300)
    model = fit(rows, labels)
    restored = TreeModel.restore(model.store(), model.features, model.target)
    for copy in (restored, pickle.loads(pickle.dumps(model))):
        assert (bounds(copy, rows) == bounds(model, rows)).all()


@pytest.mark.parametrize(
    "name", ["parent", "branch", "feature", "count_start", "count_class", "count_value"]
)
def test_damaged_arrays_are_refused(name):
    model = fit(*mixed_table(1, 300))
    arrays = model.store().arrays
    good = arrays[name]
    for bad in (good[:-1], np.r_[good[:-1], -9], np.r_[good[:-1], 2**62], good[None], good > 0):
        with pytest.raises(ValueError, match="tree"):
            TreeModel.restore(Stored({}, {**arrays, name: bad}), model.features, model.target)


def test_a_tree_for_other_kinds_of_column_is_refused():
    model = fit(numbers(*range(20)), [0] * 10 + [1] * 10)
    other = replace(model.features[0], kind="categorical", levels=("a", "b"))
    with pytest.raises(ValueError, match="inconsistent"):
        TreeModel.restore(model.store(), (other,), model.target)


def test_the_command_line_agrees_with_the_python_api(credal):
    credal("train", *PENGUINS, "--model", "tree", "--split", "iig", "--s", "2", "-o", "m.credal")
    export = credal("predict", "m.credal", PENGUINS[0], "--s", "9").frame
    frame = pd.read_csv(PENGUINS[0])
    model = TreeClassifier(split="iig", s=2).fit(frame.iloc[:, 1:], frame["species"])
    intervals = model.set_params(s=9).predict_interval(frame)
    np.testing.assert_allclose(export.filter(like="lower:"), intervals[..., 0], atol=1e-7)
    assert (export.filter(like="in_set:").to_numpy() == model.predict_set(frame)).all()
    assert credal("evaluate", *PENGUINS, "--model", "tree", "--json").json["accuracy"] > 0.93


def test_s_at_training_shapes_the_tree(credal):
    sizes = []
    for flags in (["--s", "0.1"], ["--s", "60"], ["--s", "60", "--split-s", "0.1"]):
        credal("train", *PENGUINS, "--model", "tree", *flags, "-o", "m.credal")
        sizes.append(len(load_model("m.credal").models[0].nodes))
    assert sizes[1] < sizes[0] == sizes[2]
    dataset, large = prepare(read_table(PENGUINS[0]), ["species"]), Settings(model="tree", s=60)
    assert len(train(dataset, large).models[0].nodes) == sizes[1]
    widened = Settings(model="tree").replace(s=60)
    assert len(train(dataset, widened).models[0].nodes) > sizes[1]


@parametrize_with_checks([TreeClassifier()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)
