import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from credal_engine import Settings
from credal_engine.models.design import Design
from credal_engine.models.families.forest import growing
from tests.builders import rows_of
from tests.ensemble.tables import fitted, mixed, numbers


@pytest.mark.parametrize("leaf_rows", [1, 5])
@pytest.mark.parametrize(
    ("members", "kind"),
    [("random-forest", RandomForestClassifier), ("extra-trees", ExtraTreesClassifier)],
)
def test_the_kernel_matches_scikit_learn_with_gaps(members, kind, leaf_rows):
    (rows, labels), (new, _) = mixed(0, 200), mixed(1, 500)
    rows.values[2][np.isnan(rows.values[2])] = 0  # So that this column's gaps are all new.
    given = {"members": members, "leaf_rows": leaf_rows, "trees": 20, "model_seed": 7}
    model = fitted(rows, labels, Settings(model="forest", **given))
    matrix = model.trees.design.matrix
    theirs = kind(20, min_samples_leaf=leaf_rows, random_state=7).fit(matrix(rows), labels)
    assert np.isnan(matrix(new)).any()
    each = np.stack([tree.predict_proba(matrix(new)) for tree in theirs], axis=1)
    np.testing.assert_array_equal(model.distributions(new), each)
    np.testing.assert_allclose(model.mean(new), theirs.predict_proba(matrix(new)), atol=1e-12)
    assert model.leaf_counts.tolist() == [tree.get_n_leaves() for tree in theirs]


def test_a_large_table_is_sampled_and_keeps_its_classes_in_place(monkeypatch):
    monkeypatch.setattr(growing, "MAX_TREE_ROWS", 30)
    monkeypatch.setattr(growing, "_BATCH_WORK", 1)
    labels = np.r_[0, np.repeat([1, 2], 100)]
    rows = numbers(labels)
    members = fitted(rows, labels, Settings(model="forest", trees=12)).distributions(rows)
    assert members.shape == (201, 12, 3) and (labels[1:] == members[1:].argmax(axis=2).T).all()
    assert members[0, :, 0].mean() < 0.5


@pytest.mark.parametrize("members", ["random-forest", "credal-trees"])
def test_usage_counts_only_features_that_are_asked_about(members):
    rows, labels = numbers(np.ones(40), np.arange(40)), np.arange(40) // 20
    model = fitted(rows, labels, Settings(model="forest", members=members, trees=5))
    assert model.usage == {"x0": 0, "x1": 1}


def test_a_hull_gets_soft_members_by_default():
    rows, labels = mixed(0, 200)
    sure = [
        (fitted(rows, labels, settings).distributions(rows).max(axis=2) == 1).mean()
        for settings in (Settings(model="forest", trees=9, aggregate=a) for a in ("hull", "mean"))
    ]
    assert sure[0] < 0.7 and sure[1] > 0.95


def test_the_design_marks_levels_and_gaps():
    design = Design.fit(rows_of([[0, 1], [2, 1], [-1, 1]], [3, 2]))
    matrix = design.matrix(rows_of([[0, 0], [1, 0], [-1, 0]], [3, 2]))
    assert matrix.tolist() == [[0, 1, 0], [0, 0, 0], [1, 0, 0]]
    rows = numbers([1, 3, np.nan])
    assert Design.fit(rows).matrix(rows).round(9).tolist() == [[-1, 0], [1, 0], [0, 1]]
    np.testing.assert_allclose(Design.fit(rows, True).matrix(rows), [[-1], [1], [np.nan]])


def test_trees_reach_levels_past_the_design_s_limit():
    codes = np.repeat(np.arange(600), 5)
    rows, labels = rows_of(codes[:, None], [600]), (codes >= 550).astype(int)
    model = fitted(rows, labels, Settings(model="forest", members="extra-trees", trees=2))
    assert model.trees.design.width < 600
    assert (model.distributions(rows).mean(axis=1).argmax(axis=1) == labels).all()
