"""Probabilities that are off: surer, or less sure, than the model turns out to be right."""

from collections.abc import Iterator

import numpy as np

from credal_engine.findings.better_model import CHALLENGER, SWITCH
from credal_engine.findings.finding import Finding
from credal_engine.findings.tested import Tested, mean_gain
from credal_engine.measures.probabilities import calibration_error
from credal_engine.tables.text import quoted

_LEAST_ERROR, _ERRORS_OF_DOUBT, _FEWEST_ROWS = 0.1, 3, 50


def find(tested: Tested) -> Iterator[Finding]:
    probabilities, truth, weights = tested.probabilities, tested.truth, tested.weights
    if len(truth) < _FEWEST_ROWS:
        return
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    # Small groups are off by chance, so the whole must lean one way too.
    lean, error = mean_gain(top - right, weights)
    off = calibration_error(probabilities, truth, weights) or 0
    if off < _LEAST_ERROR or abs(lean) < max(_ERRORS_OF_DOUBT * error, _LEAST_ERROR / 2):
        return
    said, was = (tested.share(float(np.average(each, weights=weights))) for each in (top, right))
    yield Finding(
        "probabilities-off",
        "warning" if lean > 0 else "advice",
        f"The probabilities of {quoted(tested.target)} are too {'sure' if lean > 0 else 'timid'}: "
        f"the likeliest class is given {said} on average, and is right in {was} of the rows.",
        (tested.target,),
        remedy=None if tested.settings.family is CHALLENGER.family else SWITCH,
    )
