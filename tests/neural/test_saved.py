"""What a neural model does without the sampler."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from credal_engine import Settings, prepare, read_table, save_model, train
from credal_engine.models.families.neural.model import NeuralModel
from credal_engine.models.family import Family
from credal_engine.models.stored import Stored
from tests.builders import categorical, rows_of
from tests.neural.handmade import GOOD, handmade_model
from tests.support import SAMPLES

ROWS = rows_of([[0], [1], [2]], [3])
WITHOUT_JAX = (
    "import sys; sys.modules.update(dict.fromkeys(['jax', 'jaxlib', 'numpyro', 'sklearn']));"
    "from credal_engine.cli.main import main; sys.exit(main(sys.argv[1:]))"
)


def run_without_jax(*arguments):
    command = [sys.executable, "-c", WITHOUT_JAX, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_without_the_extra_a_saved_model_predicts_and_training_says_what_to_do(
    credal, tmp_path, monkeypatch
):
    table, path = SAMPLES / "penguins.csv", tmp_path / "m.credal"
    dataset = prepare(read_table(table), ["species"])
    monkeypatch.setattr(NeuralModel, "fit", lambda *given: handmade_model(dataset.rows(), 3))
    monkeypatch.setattr(Family, "require_installed", lambda family: None)
    save_model(train(dataset, Settings(model="bnn")), path)
    done = run_without_jax("predict", path, table)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == credal("predict", path, table).out.splitlines()
    assert len(done.stdout.splitlines()) == 345
    done = run_without_jax("train", table, "--target", "species", "--model", "bnn", "-o", path)
    assert done.returncode == 2
    assert "python run.py add bnn" in done.stderr


@pytest.mark.parametrize(("rows", "classes"), [(0, 2), (5, 3), (30, 1000)])
def test_predictions_match_one_network_at_a_time(rows, classes):
    networks = handmade_model(ROWS, classes).networks
    inputs = np.random.default_rng(0).normal(size=(rows, 3))
    inputs[:1] = 1e30
    ours = networks.distributions(inputs)
    assert ours.shape == (rows, 40, classes)
    for member, (hidden, output) in enumerate(zip(networks.hidden, networks.output, strict=True)):
        scores = np.tanh(inputs @ hidden[1:] + hidden[0]) @ output[1:] + output[0]
        np.testing.assert_allclose(ours[:, member], softmax(scores, axis=1), atol=1e-12)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("hidden", lambda layer: layer[:, 1:]),
        ("hidden", lambda layer: layer[1:]),
        ("hidden", lambda layer: layer[0]),
        ("output", lambda layer: layer[..., 1:]),
        ("output", lambda layer: layer * np.nan),
        ("chains", lambda count: 0),
        ("chains", lambda count: 7),
    ],
)
def test_damage_is_refused(name, damage):
    stored = handmade_model(ROWS, 2).store()
    assert NeuralModel.restore(stored, ROWS.variables, categorical("y", 2)).diagnostics == GOOD
    facts, arrays = (
        {key: damage(value) if key == name else value for key, value in part.items()}
        for part in (stored.facts, stored.arrays)
    )
    with pytest.raises(ValueError):
        NeuralModel.restore(Stored(facts, arrays), ROWS.variables, categorical("y", 2))


@pytest.mark.parametrize(
    ("name", "fine", "poor", "words"),
    [
        ("r_hat", 1.05, 1.051, "R-hat 1.051"),
        ("effective_size", 100, 99, "only 99 independent"),
        ("divergences", 0, 1, "diverged on 1 of"),
    ],
)
def test_each_poor_figure_has_its_warning(name, fine, poor, words):
    assert handmade_model(ROWS, 2, replace(GOOD, **{name: fine})).notes == ()
    (note,) = handmade_model(ROWS, 2, replace(GOOD, **{name: poor})).notes
    assert words in note
