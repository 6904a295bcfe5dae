import numpy as np
import pandas as pd
import pytest

from credal_engine import AodeClassifier, Dag, NetworkClassifier
from credal_engine.models.families.network import count_table
from tests.builders import forecast_of, random_dag, random_table

LEVELS = [2, 3, 4, 2]


def joint_by_hand(dag, codes, labels, row, classes, to_hit, to_total):
    """Each table counts its complete rows; a missing child drops out; parents are summed out."""
    weights = np.ones(classes)
    for node in ("y", *dag.children("y")):
        own = [] if node == "y" else [int(node[1:])]
        if own and row[own[0]] < 0:
            continue
        parents = [int(name[1:]) for name in dag.parents(node) if name != "y"]
        match = (codes[:, parents + own] >= 0).all(axis=1)
        for parent in parents:
            match &= (row[parent] < 0) | (codes[:, parent] == row[parent])
        total = np.bincount(labels[match], minlength=classes)
        if own:
            hit = np.bincount(labels[match & (codes[:, own[0]] == row[own[0]])], minlength=classes)
            weights *= (hit + to_hit(LEVELS[own[0]])) / (total + to_total)
        else:
            weights *= total + to_hit(classes)
    return weights


@pytest.mark.parametrize("dense_entries", [0, 1 << 16])
@pytest.mark.parametrize("seed", range(6))
def test_the_reduced_model_of_children_of_the_class_matches_counting_by_hand(
    seed, dense_entries, monkeypatch
):
    monkeypatch.setattr(count_table, "_DENSE_ENTRIES", dense_entries)
    random = np.random.default_rng(seed)
    codes, labels = random_table(random, 60, LEVELS, 3, gaps=0.2)
    among = [arc for arc in random_dag(random, 4).arcs if "y" not in arc]
    dag = Dag([*among, *(("y", f"x{m}") for m in range(4))])
    forecast, _ = forecast_of(codes, labels, codes, LEVELS, 3, structure=dag, estimator="dirichlet")
    joints = np.array([joint_by_hand(dag, codes, labels, r, 3, lambda q: 1 / q, 1) for r in codes])
    np.testing.assert_allclose(forecast.probabilities, joints / joints.sum(axis=1, keepdims=True))


def test_aode_adds_the_weights_and_bounds_of_its_networks():
    codes, labels = random_table(np.random.default_rng(0), 60, LEVELS, 3, gaps=0.1)
    names = [f"x{m}" for m in range(4)]
    dags = [
        Dag([("y", name) for name in names] + [(lead, name) for name in names if name != lead])
        for lead in names
    ]

    def added(to_hit):
        return np.array(
            [sum(joint_by_hand(d, codes, labels, r, 3, to_hit, 1) for d in dags) for r in codes]
        )

    forecast, settings = forecast_of(codes, labels, codes, LEVELS, 3, model="aode", estimator="idm")
    perks, low, high = added(lambda q: 1 / q), added(lambda q: 0.01), added(lambda q: 0.99)
    np.testing.assert_allclose(forecast.probabilities, perks / perks.sum(axis=1, keepdims=True))
    lower, upper = forecast.intervals(settings)
    np.testing.assert_allclose(lower, low / (low + high.sum(axis=1, keepdims=True) - high))
    np.testing.assert_allclose(upper, high / (high + low.sum(axis=1, keepdims=True) - low))


def test_a_class_with_sixty_parents_fits_in_memory():
    codes, labels = random_table(np.random.default_rng(0), 50, [5] * 60, 2)
    dag = Dag((f"x{m}", "y") for m in range(60))
    forecast, _ = forecast_of(codes, labels, codes, [5] * 60, 2, structure=dag, estimator="mle")
    assert (forecast.probabilities == np.eye(2)[labels]).all()


def test_missing_as_a_category_is_one_more_level():
    codes, labels = random_table(np.random.default_rng(1), 80, LEVELS, 3, gaps=0.2)
    filled = np.where(codes < 0, LEVELS, codes)
    gaps, _ = forecast_of(codes, labels, codes, LEVELS, 3, missing="category")
    levels, _ = forecast_of(filled, labels, filled, [count + 1 for count in LEVELS], 3)
    np.testing.assert_allclose(gaps.plausibility, levels.plausibility)


def test_constant_columns_and_classes_with_no_rows_change_nothing():
    codes, labels = random_table(np.random.default_rng(2), 40, LEVELS, 2)
    plain, settings = forecast_of(codes, labels, codes, LEVELS, 2, estimator="idm")
    codes = np.c_[codes, np.zeros(40, int)]
    padded, _ = forecast_of(codes, labels * 2, codes, [*LEVELS, 2], 3, estimator="idm")
    np.testing.assert_allclose(padded.intervals(settings)[0][:, ::2], plain.intervals(settings)[0])
    assert not padded.decide(settings.replace(s=1000)).sets[:, 1].any()


@pytest.mark.parametrize("estimator", ["likelihood", "idm", "ncc", "dirichlet"])
def test_thousands_of_features_do_not_underflow(estimator):
    codes, labels = random_table(np.random.default_rng(3), 300, [4] * 1500, 3)
    forecast, settings = forecast_of(
        codes, labels, codes[:9], [4] * 1500, 3, structure="naive", estimator=estimator
    )
    assert (forecast.decide(settings).sets == np.eye(3)[labels[:9]]).all()
    assert np.isfinite(forecast.intervals(settings)).all()


@pytest.mark.parametrize(
    "model",
    [
        NetworkClassifier(estimator="likelihood"),
        NetworkClassifier(structure="tan", estimator="idm"),
        NetworkClassifier(structure="search", estimator="likelihood"),
        NetworkClassifier(estimator="ncc", missing="cautious"),
        AodeClassifier(estimator="idm"),
    ],
)
def test_the_order_of_rows_columns_and_classes_does_not_matter(model):
    random = np.random.default_rng(4)
    codes, labels = random_table(random, 120, LEVELS, 3, gaps=0.05)
    frame = pd.DataFrame(np.where(codes < 0, None, codes.astype(str)), columns=list("abcd"))
    frame["twin"] = frame["b"]
    frame["number"] = (labels + random.normal(size=120)).round(1)
    model.fit(frame, labels)
    sets, intervals = model.predict_set(frame), model.predict_interval(frame)
    order = random.permutation(120)
    model.fit(frame.iloc[order, ::-1], 2 - labels[order])
    assert (model.predict_set(frame)[:, ::-1] == sets).all()
    np.testing.assert_allclose(model.predict_interval(frame)[:, ::-1], intervals, atol=1e-9)
