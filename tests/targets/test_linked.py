import itertools

import numpy as np
import pandas as pd
import pytest

from credal_engine import Dag, NetworkClassifier, Settings, load_model, prepare, save_model, train
from credal_engine.data.table import table_from_frame


def chain(size, names, levels=2):
    """Each column mostly copies the one before."""
    random = np.random.default_rng(0)
    values, columns = random.integers(levels, size=size), {}
    for name in names:
        values = np.where(random.random(size) < 0.8, values, random.integers(levels, size=size))
        columns[name] = np.array(list("pqr"))[values]
    return pd.DataFrame(columns)


def trained(frame, graph, **given):
    dataset = prepare(table_from_frame(frame), [name for name in frame if name != "x"])
    return train(dataset, Settings(target_graph=graph, **given))


def corners(interval):
    """Of the distributions within classes × 2 bounds: all classes but one lie at a bound."""
    found = set()
    for free, ends in itertools.product(range(len(interval)), np.ndindex((2,) * len(interval))):
        point = interval[np.arange(len(interval)), ends]
        point[free] += 1 - point.sum()
        if interval[free, 0] - 1e-12 <= point[free] <= interval[free, 1] + 1e-12:
            found.add(tuple(point.round(12)))
    return np.array(list(found))


@pytest.mark.parametrize(
    ("levels", "arcs"),
    [
        (3, [("b", "a")]),
        (2, [("c", "b"), ("b", "a")]),
        (2, [("c", "b"), ("b", "a"), ("c", "a")]),
    ],
)
def test_bounds_equal_the_extremes_over_every_choice_of_local_corners(levels, arcs):
    graph = Dag(arcs)
    names, labels = graph.order(), list("pqr")[:levels]
    frame = chain(80, ["x", *names], levels)[["x", *sorted(names)]]
    predictor = trained(frame, graph)
    forecast = predictor.predict(table_from_frame(frame[:1])).forecasts[0]
    states = pd.DataFrame(itertools.product(labels, repeat=len(names)), columns=names)
    joints = np.ones((1, len(states)))
    for name in names:
        seen = ["x", *graph.parents(name)]
        model = NetworkClassifier().fit(frame[seen], frame[name])
        for _, same in states.assign(x=frame["x"][0]).groupby(seen):
            options = corners(model.predict_interval(same[seen])[0])
            factors = np.ones((len(options), len(states)))
            factors[:, same.index] = options[:, same[name].map(labels.index)]
            joints = (joints[:, None] * factors).reshape(-1, len(states))
    marginals = joints @ pd.get_dummies(states["a"]).to_numpy(float)
    lower, upper = forecast.intervals(predictor.settings)
    np.testing.assert_allclose(lower[0], marginals.min(axis=0), atol=1e-9)
    np.testing.assert_allclose(upper[0], marginals.max(axis=0), atol=1e-9)


def test_the_end_of_a_chain_is_decided_once_rows_are_many(tmp_path):
    frame = chain(20_000, ["x", "y1", "y2"])
    save_model(trained(frame, Dag([("y1", "y2")])), tmp_path / "m.credal")
    predictor = load_model(tmp_path / "m.credal")
    forecast = predictor.predict(table_from_frame(frame[:50])).forecasts[1]
    lower, upper = forecast.intervals(predictor.settings)
    assert (forecast.decide(predictor.settings).sizes == 1).all()
    assert (upper - lower).max() < 0.03
    assert forecast.probabilities.max(axis=1) == pytest.approx(0.82, abs=0.015)
