"""Training and using the neural network, with the real sampler."""

import pickle
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests import builders

pytest.importorskip("numpyro")

from benchmarks.neural import FOLDS, moon_widths
from credal_engine import InputError, Settings, load_model, prepare, read_table, save_model, train
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.estimators.classifiers import NeuralClassifier
from credal_engine.models.families.neural import sampler
from tests.builders import categorical, forecast_of, rows_of
from tests.support import SAMPLES, drawn_at_random

QUICK = {"draws": 10, "chains": 1}


@pytest.fixture
def table(tmp_path):
    """Penguins, with gaps and levels, narrow enough to share a compiled sampler."""
    frame = pd.read_csv(SAMPLES / "penguins.csv")[["island", "bill_length_mm", "species"]]
    frame.iloc[1::2].to_csv(tmp_path / "penguins.csv", index=False)
    return tmp_path / "penguins.csv"


def fit_tiny(job, **given):
    settings = Settings(model="bnn", **given)
    rows = rows_of([[0], [1]], [2])
    return builders.fitted(rows, np.array([0, 1]), categorical("y", 2), settings, job).model


def wait_for_workers():
    for thread in threading.enumerate():
        if thread.name.startswith("credal"):
            thread.join(60)
            assert not thread.is_alive()


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_accuracy_with_one_compilation_for_all_folds(load):
    before = sampler._compiled.cache_info().misses
    model = NeuralClassifier(draws=25, chains=1)
    assert cross_val_score(model, *load(return_X_y=True), cv=FOLDS).mean() >= 0.93
    assert sampler._compiled.cache_info().misses <= before + 1


def test_intervals_are_wider_far_from_the_half_moons():
    widths = moon_widths(draws=50, chains=2)
    assert min(widths["radius 3"], widths["radius 6"]) > 1.5 * widths["near"] > 0


def test_the_seed_decides_the_networks_and_chains_differ():
    first, again, other = (
        fit_tiny(Job(), draws=10, chains=2, model_seed=seed).networks.hidden for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.isin(first, other).any()
    assert not np.isin(first[:10], first[10:]).any()


def test_only_poor_sampling_is_noted():
    assert fit_tiny(Job(), draws=150).notes == ()
    assert any("effective sample size" in note for note in fit_tiny(Job(), **QUICK).notes)


def test_a_reopened_or_pickled_model_is_the_same(table, tmp_path):
    dataset = prepare(read_table(table), ["species"])
    predictor = train(dataset, Settings(model="bnn", weight_prior="student-t", **QUICK))
    save_model(predictor, tmp_path / "m.credal")
    model = predictor.models[0]
    expected = model.distributions(dataset.rows())
    for copy in (
        load_model(tmp_path / "m.credal").models[0],
        pickle.loads(pickle.dumps(model)),
    ):
        assert np.array_equal(copy.distributions(dataset.rows()), expected)
        assert (copy.diagnostics, copy.notes) == (model.diagnostics, model.notes)


@pytest.mark.parametrize(
    ("codes", "labels"),
    [([[0], [1]], [0, 0]), ([[0], [0]], [0, 1]), ([[-1], [-1]], [0, 1]), ([[0]], [1])],
    ids=["one class", "constant", "all missing", "one row"],
)
def test_tables_with_nothing_to_learn(codes, labels):
    for test in ([[1], [-1]], []):
        forecast, _ = forecast_of(codes, labels, test, [2], 2, model="bnn", draws=100, chains=1)
        expected = np.bincount(labels, minlength=2) / len(labels)
        assert forecast.probabilities == pytest.approx(np.tile(expected, (len(test), 1)), abs=0.15)


def test_cancel_stops_the_chains_midway():
    shares = []

    def watch(share, phrase):
        shares.append(share)
        if share > 0.02:
            job.cancel()

    job = Job(watch)
    with pytest.raises(Cancelled):
        fit_tiny(job, draws=1000)
    wait_for_workers()
    assert 0.02 < max(shares) < 0.03


def test_cancel_does_not_wait_for_the_compiler(monkeypatch):
    job, released, compiled = Job(), threading.Event(), sampler._compiled
    finished = []

    def slow(shape):
        job.cancel()
        finished.append(released.wait(30))
        return compiled(shape)

    monkeypatch.setattr(sampler, "_compiled", slow)
    with pytest.raises(Cancelled):
        fit_tiny(job)
    released.set()
    wait_for_workers()
    assert finished == [True]


@pytest.mark.parametrize(
    ("rows", "features", "cause"),
    [
        (10_001, 1, "at most 10,000 rows, not 10,001"),
        (10_000, 200, "at most 2,000 weights, not 2,438"),
        (4, 1700, "at most 20,000 weights, not 20,438"),
    ],
)
def test_size_limits(rows, features, cause):
    with pytest.raises(InputError, match=cause):
        NeuralClassifier().fit(
            np.random.default_rng(0).random((rows, features)), np.arange(rows) % 2
        )


def test_command_line(credal, table):
    options = (table, "--target", "species", "--model", "bnn", "--draws", 20, "--chains", 1)
    trained = credal("train", *options, "--weight-prior", "laplace", "-o", "m.credal")
    assert "effective sample size" in trained.err
    assert load_model(Path("m.credal")).settings["weight_prior"] == "laplace"
    for aggregate in ("mean", "votes", "hull"):
        export = credal("predict", "m.credal", table, "--aggregate", aggregate).frame
        assert (export["best_guess"] == export["species"]).mean() > 0.9
    assert credal("evaluate", *options, "--folds", 2, "--json").json["u65"] > 0.85
    assert "cauchy" in credal("train", *options, "--weight-prior", "cauchy", "-o", "x").refusal


@parametrize_with_checks([NeuralClassifier(**QUICK)], expected_failed_checks=drawn_at_random)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
