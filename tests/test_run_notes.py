import pytest

from credal_engine import Plan, Settings, cross_validate, prepare, read_table
from credal_engine.models.families.network.model import NetworkModel
from tests.support import SAMPLES


@pytest.fixture(scope="module")
def clinic():
    return prepare(read_table(SAMPLES / "plant_clinic.csv"))


@pytest.mark.parametrize(
    ("plan", "note"),
    [
        (Plan(folds=3), "Training gave a warning in 2 of the 3 folds. In the first: Too few."),
        (Plan(holdout=0.5), "In the tested model: Too few."),
        (Plan(folds=4), None),
    ],
)
def test_warnings_of_the_folds_models_reach_the_notes(clinic, monkeypatch, plan, note):
    fit = NetworkModel.fit

    def fit_and_warn(examples, settings, job):
        model = fit(examples, settings, job)
        model.warnings = ("Too few.",) * (len(examples) <= 133)
        return model

    monkeypatch.setattr(NetworkModel, "fit", fit_and_warn)
    notes = cross_validate(clinic, Settings(estimator="likelihood"), plan).notes
    assert [each for each in notes if "Too few." in each] == ([note] if note else [])


def test_coverage_that_only_the_folds_cannot_reach_is_noted(clinic):
    # 97.5% takes 39 held-out rows: the full model has 50, and each fold 25.
    run = cross_validate(clinic, Settings(coverage=0.975, calibrate_on="holdout"), Plan(folds=2))
    (note,) = (each for each in run.notes if "takes 39 held-out rows" in each)
    assert "2 of the 2 folds" in note
