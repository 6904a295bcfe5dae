import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import credal_engine as credal
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.measures.decisions import (
    auc,
    calibration_error,
    class_measures,
    log_loss,
    mean_cost,
)
from tests.builders import judged

MEASURES = (log_loss, calibration_error, auc)


def drawn(classes, decimals=15, size=400):
    random = np.random.default_rng(classes)
    scores = random.dirichlet(np.ones(classes), size).round(decimals) + 0.01
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    return probabilities, (np.log(probabilities) + 2 * random.gumbel(size=scores.shape)).argmax(1)


@pytest.mark.parametrize("classes", [2, 4])
def test_log_loss_and_auc_agree_with_scikit_learn(classes):
    probabilities, truth = drawn(classes, decimals=1)
    assert log_loss(probabilities, truth) == pytest.approx(metrics.log_loss(truth, probabilities))
    areas = [metrics.roc_auc_score(truth == c, probabilities[:, c]) for c in range(classes)]
    assert auc(probabilities, truth) == pytest.approx(np.mean(areas))


def test_calibration_error_by_its_definition():
    probabilities, truth = drawn(3)
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    gaps = [abs(top[g].mean() - right[g].mean()) for g in np.split(np.argsort(top), 10)]
    assert calibration_error(probabilities, truth) == pytest.approx(np.mean(gaps))


def test_a_table_sorted_by_class_does_not_look_miscalibrated():
    truth = np.repeat([0, 1], [70, 30])
    assert calibration_error(np.tile([0.7, 0.3], (100, 1)), truth) == pytest.approx(0, abs=1e-12)


def test_weights_count_as_copies():
    probabilities, truth = drawn(3, decimals=1)
    weights = np.random.default_rng(0).integers(0, 4, len(truth))
    copies, guesses = np.repeat(np.arange(len(truth)), weights), probabilities.argmax(axis=1)
    for measure in MEASURES:
        expected = measure(probabilities[copies], truth[copies])
        assert measure(probabilities, truth, weights * 1.0) == pytest.approx(expected)
    loss = np.arange(9.0).reshape(3, 3)
    expected = loss[guesses, truth][copies].mean()
    sets = np.eye(3, dtype=bool)[guesses]
    weighted = judged(sets, guesses, truth, weights=weights * 1.0)
    assert mean_cost([weighted], credal.Settings(loss=loss)) == pytest.approx(expected)
    by_weight, by_copies = (
        [own["coverage"] for own in class_measures(each, 1).values()]
        for each in (weighted, judged(sets, guesses, truth).take(copies))
    )
    assert by_weight == by_copies


def test_no_rows_and_unseen_classes():
    assert [m(np.empty((0, 2)), np.empty(0, int)) for m in MEASURES] == [None] * 3
    assert log_loss(np.array([[0.0, 1.0]]), np.array([2])) == pytest.approx(-np.log(1e-15))
    assert judged([[0, 1]], [1], [2]).costs(credal.Settings(loss=[[0, 5], [3, 0]])) == 3


def test_the_baseline_answers_the_commonest_training_class(tmp_path):
    def table(a, b):
        return table_from_frame(pd.DataFrame({"x": list("pq") * 10, "y": ["a"] * a + ["b"] * b}))

    dataset, plan = credal.prepare(table(5, 15), ["y"]), credal.Plan(test=table(16, 4))
    settings = credal.Settings(loss=credal.Loss.of([[0, 1], [2, 0]], ["a", "b"]))
    run = credal.cross_validate(dataset, settings, plan)
    measures = run.measures()
    assert measures["baseline_accuracy"] == pytest.approx(0.2)
    assert measures["cost"] == pytest.approx(2 * 16 / 20)
    assert [own["rows"] for own in measures["classes"].values()] == [16, 4]
    credal.save_model(run.predictor, tmp_path / "m.credal")
    assert credal.load_model(tmp_path / "m.credal").models[0].commonest == 1
