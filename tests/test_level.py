"""A range states its confidence level."""

import zipfile

import numpy as np
import pytest
from scipy.stats import chi2

from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.models.options.scale import cut_level
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.plan import Plan
from tests.support import SAMPLES


@pytest.mark.parametrize("alpha", [1, 0.9, 0.5, 0.147, 0.05])
def test_the_level_is_that_of_the_chi_square_law(alpha):
    assert cut_level(alpha) == f"about {chi2.cdf(-2 * np.log(alpha), 1):.0%}"


def test_no_level_is_rounded_up_to_certainty():
    assert [cut_level(each) for each in (0.01, 1e-300)] == ["about 99.8%", "over 99.9%"]


@pytest.mark.parametrize(
    "given",
    [
        {"estimator": "idm"},
        {"estimator": "ncc"},
        {"estimator": "mle"},
        {"model": "forest", "aggregate": "hull"},
    ],
)
def test_only_an_alpha_cut_has_a_level(given):
    assert Settings(**given).level_note == ""


def test_the_command_line_and_the_workbook_state_it(credal):
    wine = SAMPLES / "wine.csv"
    credal("train", wine, "--target", "cultivar", "-o", "m.credal")
    assert "about 95% (α = 0.147)" in credal("predict", "m.credal", wine, "--alpha", "0.147").err
    told = credal("evaluate", wine, "--target", "cultivar", "--folds", "2", "-o", "out.xlsx").err
    assert "about 76%" in told
    with zipfile.ZipFile("out.xlsx") as book:
        assert any(b"about 76%" in book.read(name) for name in book.namelist())


def test_under_a_goal_the_level_spans_the_tested_models():
    dataset = prepare(read_table(SAMPLES / "plant_clinic.csv"), ["diagnosis"])
    run = cross_validate(dataset, Settings(estimator="likelihood", coverage=0.9), Plan(3))
    alphas = sorted(fold.chosen.value for fold in run.predictions.forecasts[0].folds)
    assert f"α = {alphas[-1]:.3g} to {alphas[0]:.3g}" in run.predictions.level_note(run.settings)
