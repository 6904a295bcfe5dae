"""A model that is no better than always giving one answer."""

from collections.abc import Iterator

import numpy as np

from credal_engine.findings.finding import Finding
from credal_engine.findings.tested import Tested, mean_gain
from credal_engine.measures.answers import accuracy
from credal_engine.prediction.fold import loss_matrix
from credal_engine.tables.text import quoted

KIND = "no-better-than-baseline"
_ERRORS_OF_DOUBT = 1.645


def find(tested: Tested) -> Iterator[Finding]:
    truth, weights, guesses = tested.truth, tested.weights, tested.decision.best_guess
    loss, by_cost = loss_matrix(tested.settings, tested.classes), tested.settings.decision.loss
    answers = tested.baseline
    if by_cost is not None or answers is None:
        cheapest = (loss @ np.bincount(truth, weights, len(loss))).argmin()
        answers = np.full(len(truth), cheapest)
    gain, error = mean_gain(loss[answers, truth] - loss[guesses, truth], weights)
    if gain > _ERRORS_OF_DOUBT * error:
        return
    if by_cost is None:
        own, usual = (tested.share(accuracy(a, truth, weights) or 0) for a in (guesses, answers))
        figures = f"its best guess is right in {own} of the rows, against {usual}"
    else:
        costs = [np.average(loss[each, truth], weights=weights) for each in (guesses, answers)]
        figures = f"its best guess costs {costs[0]:.3g} a row, against {costs[1]:.3g}"
    answer = tested.classes[np.bincount(answers).argmax()]
    yield Finding(
        KIND,
        "serious",
        f"For {quoted(tested.target)}, the model is no better than the baseline of always "
        f"answering {quoted(answer)}: {figures}{', a gap that may be chance' if gain > 0 else ''}.",
        (tested.target,),
    )
