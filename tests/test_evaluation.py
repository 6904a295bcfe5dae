from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import InputError, Plan, Settings, cross_validate, prepare, read_table
from credal_engine.analysis.evaluation.folds import noisy_codes
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.predicting.measures.decisions import measure
from tests.builders import categorical, judged, labelled
from tests.support import SAMPLES, shared


@pytest.fixture(scope="module")
def penguins():
    return prepare(read_table(SAMPLES / "penguins.csv"), ["species"])


def test_measures_by_hand():
    sets = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 1, 1], [1, 0, 0]], bool)
    decision = judged(sets, [0, 0, 0, 2, 1, 0], [0, 1, 1, 2, 0, -1])
    assert measure(decision) == pytest.approx(
        {
            "rows": 5,
            "accuracy": 2 / 5,
            "determinacy": 2 / 5,
            "single_accuracy": 1 / 2,
            "set_accuracy": 2 / 3,
            "indeterminate_size": 7 / 3,
            "accuracy_when_indeterminate": 1 / 3,
            "coverage": 3 / 5,
            "discounted_accuracy": (1 + 1 / 2 + 1 / 3) / 5,
            "u65": (1 + 0.65 + 1.6 / 3 - 0.6 / 9) / 5,
            "u80": (1 + 0.8 + 2.2 / 3 - 1.2 / 9) / 5,
        }
    )
    assert measure(replace(decision, scored=decision.truth == 7))["u65"] is None


def test_folds_are_stratified_disjoint_and_seeded():
    labels = np.r_[np.zeros(70, int), np.ones(30, int), -1]
    data = labelled(Rows((), (), len(labels)), labels, categorical("y", 2))

    def tested(plan):
        return [split.test for split in plan.divide(data, 0)]

    folds = tested(Plan())
    assert sorted(np.concatenate(folds)) == list(range(100))
    assert {(len(fold), labels[fold].sum()) for fold in folds} == {(10, 3)}
    assert np.array_equal(folds, tested(Plan()))
    assert not np.array_equal(folds, tested(Plan(seed=1)))
    (held,) = tested(Plan(holdout=0.3))
    assert (len(set(held)), labels[held].sum()) == (30, 9)


def test_noise_changes_the_stated_share():
    codes = np.r_[np.zeros(200, int), -1]
    noisy = noisy_codes(codes, categorical("y", 3), 0.2, np.random.default_rng(0))
    assert ((noisy != codes).sum(), noisy[-1]) == (40, -1)


def test_noise_spares_the_test_rows(penguins):
    run = cross_validate(penguins, Settings(), Plan(label_noise=0.3, feature_noise=0.1))
    assert (
        0.85
        < run.measures()["accuracy"]
        < cross_validate(penguins, Settings()).measures()["accuracy"]
    )


def test_changing_the_estimator_or_the_rule_never_counts_again(penguins, monkeypatch):
    run = cross_validate(penguins, Settings(estimator="likelihood"))
    changed = Settings(estimator="idm", s=3, rule="interval-dominance")
    expected = cross_validate(penguins, changed).measures()
    monkeypatch.delattr(CountTable, "count")
    assert run.with_settings(changed).measures() == expected != run.measures()
    with pytest.raises(InputError, match="trained again"):
        run.with_settings(Settings(structure="naive"))


@pytest.mark.parametrize("given", [{}, {"structure": "search", "cuts": "frequency"}])
def test_shuffled_labels_stay_at_chance(given):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 25))).assign(y=random.permutation(400) % 2)
    run = cross_validate(prepare(table_from_frame(frame), ["y"]), Settings(**given))
    assert run.measures()["accuracy"] < 0.57


def test_progress_rises_and_cancel_stops(penguins):
    shares = []
    cross_validate(penguins, Settings(), job=Job(lambda share, phrase: shares.append(share)))
    assert np.diff(shares).min() > -1e-9 and 0.5 < shares[-1] <= 1
    job = Job(lambda share, phrase: job.cancel())
    with pytest.raises(Cancelled):
        cross_validate(penguins, Settings(), job=job)


@pytest.mark.parametrize(
    ("name", "missing", "determinacy", "single_accuracy"),
    [
        ("vote", "category", 99.1, 90.5),
        ("nursery", "ignore", 99.7, 90.4),
        ("letter", "ignore", 95.2, 76.7),
    ],
)
def test_figures_published_with_jncc2(name, missing, determinacy, single_accuracy):
    dataset = prepare(read_table(shared(f"data/uci/{name}.csv")))
    measures = cross_validate(dataset, Settings(estimator="ncc", missing=missing)).measures()
    assert 100 * measures["determinacy"] == pytest.approx(determinacy, abs=1)
    assert 100 * measures["single_accuracy"] == pytest.approx(single_accuracy, abs=1)
