"""Degenerate tables, and those past the limits that bound the work."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from credal_engine.core.cores import cores_shared_by
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.models.families.network.conditional.choosing import Limits
from credal_engine.models.families.network.conditional.model import ConditionalNetwork
from credal_engine.models.graphs.dag import Dag
from tests.conditional.tables import (
    answers,
    arcs,
    asked,
    drawn,
    mixed,
    rows_with,
    table,
    term_errors,
    trained,
)

pytestmark = pytest.mark.filterwarnings("error")

X, NOISE = np.random.default_rng(0).normal(size=(2, 60))
SIGN, LARGEST = (X > 0).astype(int), np.finfo(float).max
SEPARATE = {
    "plain": table({"x": X}, SIGN),
    "copied columns": table({"x": X, "same": X, "level": SIGN, "again": SIGN}, SIGN),
    "a wild value": table({"x": np.where(X.max() == X, 1e300, X), "z": NOISE}, SIGN),
    "many wild values": table({"x": np.where(np.abs(X) > 1, np.sign(X) * LARGEST, X)}, SIGN),
    "infinities": table({"x": np.where(X > 1, np.inf, X), "z": NOISE}, SIGN),
    "tiny": table({"x": X * 1e-290, "z": NOISE * 5e-324}, SIGN),
    "far from 0": table({"x": 1e15 + np.round(X * 8 + SIGN * 4), "z": NOISE}, SIGN),
    "ties": table({"x": SIGN * 1.0, "z": (NOISE > 2) * 1.0}, SIGN),
    "only gaps tell": table({"x": np.where(SIGN, np.nan, 1), "z": SIGN - 1}, SIGN),
    "huge weights": table({"x": X, "z": NOISE}, SIGN, np.full(60, 1e200)),
    "uneven weights": table({"x": X, "z": NOISE}, SIGN, 10 ** np.abs(3 * NOISE)),
}
UNTELLING = {
    "two rows": table({"x": [1.0, 2.0], "level": [0, 1]}, [0, 1]),
    "constant": table({"x": np.ones(60), "level": np.zeros(60, int)}, np.arange(60) % 2),
    "empty": table({"x": np.full(60, np.nan), "level": np.full(60, -1)}, np.arange(60) % 2),
    "identifiers": table({"id": np.arange(60)}, np.arange(60) % 2),
    "tiny weights": table({"x": X, "z": NOISE}, SIGN, np.full(60, 1e-200)),
    "a class for each row": table({"x": X[:8], "z": NOISE[:8]}, np.arange(8)),
}


def sound_beliefs(data):
    """They are finite, even for wild rows, and the model can be stored and shown."""
    model = trained(data)
    model = ConditionalNetwork.restore(model.store(), data.variables, data.target)
    wild = {
        each.name: [np.inf, -LARGEST, np.nan] if each.kind == "numeric" else [-1] * 3
        for each in data.variables
    }
    for rows in (data, rows_with(wild, like=data)):
        assert np.isfinite(answers(model, rows)).all()
        assert np.isfinite(term_errors(model, rows.take(np.arange(1)), (0, -1))).all()
    assert all(
        np.isfinite(model.effect(*t.features).errors).all() for t in model.terms if t.features
    )
    return asked(model, data)


@pytest.mark.parametrize("name", SEPARATE)
def test_separate_classes_are_told_apart(name):
    assert np.mean(sound_beliefs(SEPARATE[name]).probabilities.argmax(axis=1) == SIGN) >= 0.93


@pytest.mark.parametrize("name", UNTELLING)
def test_a_table_that_tells_next_to_nothing_rules_out_no_class(name):
    beliefs = sound_beliefs(UNTELLING[name])
    size, classes = beliefs.probabilities.shape
    assert beliefs.credal_sets(np.arange(size), 0.147).maximal(1 - np.eye(classes)).all()


@pytest.mark.parametrize("size", [1, 60])
def test_one_class_is_certain(size):
    data = table({"x": X[:size]}, np.zeros(size))
    assert (sound_beliefs(data).probabilities == 1).all()
    assert trained(data).unused == ("x",)


def test_with_no_useful_column_the_evidence_is_the_number_of_rows():
    data = table({"x": np.ones(400)}, np.arange(400) % 4 == 0)
    model = trained(data)
    np.testing.assert_allclose(answers(model, data)[0], [0.75, 0.25, 400], rtol=0.02)
    assert '"x"' in model.notes[0]


def limited(monkeypatch, **limits):
    usual = Limits.of
    monkeypatch.setattr(Limits, "of", lambda classes: replace(usual(classes), **limits))


def test_of_too_many_columns_it_keeps_those_that_tell_and_names_the_rest(monkeypatch):
    limited(monkeypatch, columns=40)
    random = np.random.default_rng(0)
    columns = {f"x{m}": random.normal(size=1120) for m in range(300)}
    data = table(columns, drawn(random, 3 * columns["x7"] - 3 * columns["x211"]))
    model, test = trained(data.take(np.arange(120))), data.take(np.arange(120, 1120))
    assert len(model.unused) >= 260 and not {"x7", "x211"} & set(model.unused)
    assert "Left out" in model.notes[0]
    assert np.mean(asked(model, test).probabilities.argmax(axis=1) == test.labels) > 0.83


def test_more_columns_of_noise_than_rows_decide_next_to_nothing():
    random = np.random.default_rng(0)
    data = table({f"x{m}": random.normal(size=260) for m in range(150)}, np.arange(260) % 2)
    beliefs = asked(trained(data.take(np.arange(60))), data)
    sets = beliefs.credal_sets(np.arange(60, 260), 0.5).maximal(1 - np.eye(2))
    assert sets.all(axis=1).mean() > 0.9


def test_a_sample_gives_the_whole_table_s_probabilities_with_its_own_evidence(monkeypatch):
    random = np.random.default_rng(0)
    x = random.normal(size=12_000)
    data = table({"x": x}, drawn(random, x - 2.5))
    whole = asked(trained(data), data)
    limited(monkeypatch, learning_rows=500, rows=2000, cells=7200)
    model = trained(data)
    sampled = asked(model, data)
    assert np.abs(sampled.probabilities[:, 1] - expit(x - 2.5)).mean() < 0.015
    assert np.median(sampled.variance / whole.variance) > 2
    assert "sample of 500 rows" in model.notes[0] and "of the 12,000" in model.notes[1]


def test_of_too_many_drawn_arcs_the_real_one_stays(monkeypatch):
    limited(monkeypatch, arcs=20)
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=500) for name in "abcdef"}
    data = table(columns, drawn(random, 2 * columns["e"] * columns["f"]))
    model = trained(data, graph=Dag((name, "y") for name in columns))
    assert ("e", "f") in arcs(model) < set(combinations(columns, 2))
    assert "15 pairs" in model.notes[0]


def test_many_classes_are_told_apart():
    random = np.random.default_rng(0)
    labels = np.arange(1600) % 80
    points = 3 * random.normal(size=(80, 6))[labels] + random.normal(size=(1600, 6))
    data = table(dict(zip("abcdef", points.T, strict=True)), labels)
    model, test = trained(data.take(np.arange(1200))), data.take(np.arange(1200, 1600))
    assert np.mean(asked(model, test).probabilities.argmax(axis=1) == test.labels) > 0.85


def test_threads_change_nothing(monkeypatch):
    for name, value in {"_WORTH_THREADS": 0, "_BATCH_ROWS": 64}.items():
        monkeypatch.setattr(
            f"credal_engine.models.families.network.conditional.likelihood.{name}", value
        )
    data = mixed()
    with cores_shared_by(1000):
        alone = answers(trained(data), data)
    np.testing.assert_array_equal(answers(trained(data), data), alone)


def test_progress_rises_in_small_steps():
    data, shares = mixed(), []
    trained(data, Job(lambda share, _: shares.append(share)))
    assert np.diff(shares).min() > -1e-9 and np.diff([0, *shares, 1]).max() < 0.2


@pytest.mark.parametrize("when", [0, 0.4, 0.8])
def test_cancel_stops_it_before_the_next_report(when):
    late = []

    def watch(share, _):
        if share >= when:
            late.append(share)
            job.cancel()

    job = Job(watch)
    with pytest.raises(Cancelled):
        trained(mixed(), job)
    assert len(late) == 1
