import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import rel_entr, softmax

from credal_engine.credal.sets.hull import KL_FLOOR, Hulls, centres_of, kept_count, nearest
from credal_engine.estimators.wrappers import CredalMembers
from tests.support import reference

DISTANCES = {
    "euclidean": lambda centre, members: ((members - centre) ** 2).sum(axis=-1),
    "l1": lambda centre, members: np.abs(members - centre).sum(axis=-1),
    "kl": lambda centre, members: rel_entr(centre, np.maximum(members, KL_FLOOR)).sum(axis=-1),
}


def leafy(seed, rows=8, members=9, classes=4):
    """Frequencies in small leaves: full of zeros and ties."""
    random = np.random.default_rng(seed)
    return random.multinomial(5, random.dirichlet(np.ones(classes), (rows, members))) / 5


@pytest.mark.parametrize("count", [1, 2, 9, 10])
def test_the_l1_centre_is_as_good_as_a_linear_program(count):
    rows = leafy(count, members=count)
    for members, centre in zip(rows, centres_of(rows, "l1"), strict=True):
        pick, slack = np.tile(np.eye(4), (count, 1)), np.eye(members.size)
        best = linprog(
            np.r_[np.zeros(4), np.ones(members.size)],
            np.block([[pick, -slack], [-pick, -slack]]),
            np.r_[members.ravel(), -members.ravel()],
            [np.r_[np.ones(4), np.zeros(members.size)]],
            [1],
        )
        assert centre.min() >= 0 and centre.sum() == pytest.approx(1)
        assert DISTANCES["l1"](centre, members).sum() == pytest.approx(best.fun, abs=1e-9)


@pytest.mark.parametrize("distance", ["euclidean", "kl"])
def test_smooth_centres_match_an_optimiser(distance):
    rows = np.r_[leafy(1, rows=4), np.random.default_rng(1).dirichlet(np.ones(4), (4, 9))]
    for members, centre in zip(rows, centres_of(rows, distance), strict=True):
        total = lambda z, m: DISTANCES[distance](softmax(z), m).sum()  # noqa: E731
        best = minimize(total, np.zeros(4), members, "Nelder-Mead", options={"maxiter": 5000})
        assert DISTANCES[distance](centre, members).sum() <= best.fun + 1e-9
        np.testing.assert_allclose(centre, softmax(best.x), atol=2e-3)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(("keep", "count"), [(0, 0), (0.1, 0), (0.5, 4), (1, 9)])
def test_the_nearest_members_are_kept(distance, keep, count):
    rows = leafy(2)
    centres = centres_of(rows, distance)
    kept, hulls = (
        nearest(rows, centres, distance, keep),
        Hulls.of_nearest(rows, centres, distance, keep),
    )
    for members, centre, chosen, points in zip(rows, centres, kept, hulls.points, strict=True):
        away = DISTANCES[distance](centre, members)
        np.testing.assert_allclose(np.sort(away[chosen]), np.sort(away)[:count])
        np.testing.assert_array_equal(points, np.r_[[centre], members[chosen]])


def test_every_percent_keeps_that_many_of_a_hundred():
    assert [kept_count(percent / 100, 100) for percent in range(101)] == list(range(101))


@pytest.mark.parametrize("seed", range(6))
def test_dominance_matches_its_definition(seed):
    random, points = np.random.default_rng(seed), leafy(seed, rows=60, members=3)
    loss = [1 - np.eye(4), (1 - np.eye(4)) * [1, 2, 3, 1], random.integers(4, size=(4, 4))][
        seed % 3
    ]
    expected = (points @ loss.T).round(9)
    margins = expected[:, :, None, :] - expected[:, :, :, None]
    beats = (margins >= 0).all(axis=1) & (margins > 0).any(axis=1)
    assert (Hulls(points).dominance(loss / 3) == beats).all()
    assert (Hulls(points).maximal(loss / 3) == ~beats.any(axis=1)).all()


@pytest.mark.parametrize("distance", DISTANCES)
def test_sets_and_intervals_grow_with_keep(distance):
    members = np.random.default_rng(3).dirichlet([3, 2, 1, 1], (50, 20))
    steps = [CredalMembers(members, keep=k, distance=distance) for k in np.linspace(0, 1, 6)]
    sets = np.array([step.predict_set() for step in steps])
    bounds = np.array([step.predict_interval() for step in steps])
    assert (sets[1:] >= sets[:-1]).all() and sets[0].sum() == 50 < sets[-1].sum()
    assert (np.diff(bounds[..., 0], axis=0) <= 0).all() and (
        np.diff(bounds[..., 1], axis=0) >= 0
    ).all()


def test_classes_that_tie_at_every_point_both_stay():
    members = [[[0.4, 0.4, 0.2], [0.5, 0.5, 0.0]]]
    assert CredalMembers(members, keep=1).predict_set().tolist() == [[True, True, False]]


def test_the_authors_squared_euclidean_sets():
    stored = reference("credal_ensembling_sets")
    members = np.array(stored["members"])
    cases = [case for case in stored["results"] if case["distance"] == "SQE"]
    assert len(cases) > 1
    for case in cases:
        for rule in ("maximality", "e-admissibility"):
            sets = CredalMembers(members, keep=1 - case["alpha"], rule=rule).predict_set()
            ours = [np.flatnonzero(row).tolist() for row in sets]
            assert ours == case[rule.replace("-", "_")], (case["alpha"], rule)
