import math
import re

import numpy as np
import pandas as pd
import pytest

import credal_engine as credal
from tests.support import ROOT, SAMPLES

CLINIC = SAMPLES / "plant_clinic.csv"


@pytest.fixture(scope="module")
def predictor():
    return credal.train(credal.prepare(credal.read_table(CLINIC)), credal.Settings())


@pytest.fixture(scope="module")
def predictions(predictor):
    return predictor.predict(credal.read_table(SAMPLES / "plant_clinic_new.csv"))


def test_the_reference_lists_every_public_name():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in credal.__all__ if not re.search(rf"`{name}\b", page)] == []


def test_the_profile_curve_crosses_a_tie_at_the_runner_ups_plausibility(predictor, predictions):
    (forecast,) = predictions.forecasts
    row = int(forecast.doubt().argmax())
    second, first = np.argsort(forecast.probabilities[row])[-2:]
    curve = credal.profile_curve(forecast, row, predictor.settings)
    peak = math.log(forecast.probabilities[row, first] / forecast.probabilities[row, second])
    assert curve.log_likelihood(np.array([peak]))[0] == pytest.approx(0, abs=1e-9)
    assert curve.critical_alpha == pytest.approx(forecast.plausibility[row, second])
    names = [forecast.classes[second], forecast.classes[first]]
    mirrored = credal.profile_curve(forecast, row, predictor.settings, names)
    assert mirrored.cut(0.3) == pytest.approx([-end for end in curve.cut(0.3)[::-1]])
    with pytest.raises(credal.InputError, match="two classes"):
        credal.profile_curve(forecast, row, predictor.settings, [names[0], "absent"])


def test_rows_to_label_come_best_first(predictor, predictions):
    queue = credal.label_queue(predictions, predictor.settings)
    assert sorted(queue.rows) == list(range(20))
    assert (np.diff(queue.lack_of_data) <= 0).all() and np.ptp(queue.lack_of_data) > 0


def test_a_classifier_hands_over_only_its_undecided_rows():
    X = pd.read_csv(CLINIC)
    y = X.pop("diagnosis")
    own = credal.NetworkClassifier(alpha=0.001).fit(X, y)
    handed = credal.NetworkClassifier(alpha=0.001, hand_over="forest").fit(X, y)
    changed = own.predict(X) != handed.predict(X)
    assert changed.any() and (own.predict_set(X)[changed].sum(axis=1) > 1).all()
    assert (own.predict_set(X) == handed.predict_set(X)).all()
