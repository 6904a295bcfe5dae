import numpy as np
import pytest

from credal_engine.data.rows import Rows, Variable
from credal_engine.models.footprint import Footprint
from credal_engine.models.stored import Stored


def rows_of(matrix):
    matrix = np.array(matrix, float)
    variables = tuple(Variable(f"x{m}", "numeric") for m in range(matrix.shape[1]))
    return Rows(variables, tuple(matrix.T), len(matrix))


def cloud(size, width=3, seed=0):
    return np.random.default_rng(seed).normal(size=(size, width))


def test_reach_is_the_distance_to_the_nearest_anchor_and_covers_the_training_rows():
    training, new = rows_of(cloud(300)), rows_of(4 * cloud(50, seed=1))
    footprint = Footprint.fit(training)
    away = np.linalg.norm(footprint.ruler.points(new)[:, None] - footprint.anchors, axis=2)
    expected = np.maximum(away.min(axis=1) / footprint.radius, 1)
    np.testing.assert_allclose(footprint.reach(new), expected, rtol=1e-5)
    assert (footprint.reach(training) > 1 + 1e-6).sum() <= 1


def test_a_hole_inside_every_columns_range_is_far():
    corners = 0.05 * cloud(400) + np.repeat([[1, 1, 1], [-1, -1, -1]], 200, axis=0)
    reach = Footprint.fit(rows_of(corners)).reach(rows_of([[1, 1, 1], [0, 0, 0], [1, -1, 1]]))
    assert reach[0] == 1 and (reach[1:] > 2.75).all()


def test_a_rare_cluster_of_a_large_table_is_not_far_and_the_record_stays_small():
    matrix = cloud(30_000)
    matrix[:8] += 40
    footprint = Footprint.fit(rows_of(matrix))
    assert footprint.reach(rows_of(matrix))[:8].max() < 2.5
    assert len(footprint.anchors) <= 128 and footprint.rows == 30_000


def test_gaps_are_not_far_and_hide_nothing_that_is():
    matrix = cloud(300)
    matrix[::2, 0], matrix[1, 1] = np.nan, 999_999
    new = [[np.nan] * 3, [0, np.nan, 0], [50, 0, 0], [np.nan, 50, 0], [1e308, 0, -1e308]]
    reach = Footprint.fit(rows_of(matrix)).reach(rows_of(new))
    assert (reach[:2] == 1).all() and (reach[2:] > 10).all() and np.isfinite(reach).all()


@pytest.mark.parametrize(
    "name, damage",
    [
        ("anchors", lambda array: array[:, :2]),
        ("anchors", lambda array: array * np.nan),
        ("scales", lambda array: array[:1]),
        ("features", lambda array: array + 5),
    ],
)
def test_a_damaged_record_is_refused(name, damage):
    rows = rows_of(cloud(40))
    stored = Footprint.fit(rows).added_to(Stored({}, {}))
    assert Footprint.restore(stored, rows.variables).is_known
    stored.arrays[f"footprint/{name}"] = damage(stored.arrays[f"footprint/{name}"])
    with pytest.raises((ValueError, IndexError)):
        Footprint.restore(stored, rows.variables)
