"""Log loss, and the sharpness of scores that minimises it."""

import numpy as np
import scipy

from credal_engine.core.arrays import Floats, Ints
from credal_engine.credal.sets.weight_box import normalised


def raised(probabilities: Floats, floor: float, power: Floats | float) -> Floats:
    """`floor` is added first, so that no class is ever impossible."""
    return normalised(power * np.log(probabilities + floor))


def sharpened(
    scores: Floats, labels: Ints, limits: tuple[float, float], weights: Floats | None = None
) -> tuple[float, float]:
    """The factor at which softmax(factor · scores) has the least log loss, and that loss.

    As in Platt's scaling, one row in n + 2 is taken to be wrong, so that a flawless record on
    few rows does not give certainty.
    """
    behind = scores - scores.max(axis=1, keepdims=True)
    doubt = 1 / (len(labels) + 2)
    own = np.average(behind[np.arange(len(labels)), labels], weights=weights)
    truth = (1 - doubt) * own + doubt * behind.mean()

    def loss(log_factor: float) -> float:
        factor = np.exp(log_factor)
        totals = np.log(np.exp(factor * behind).sum(axis=1))
        return float(np.average(totals, weights=weights) - factor * truth)

    best = scipy.optimize.minimize_scalar(
        loss, bounds=np.log(limits), method="bounded", options={"xatol": 0.01}
    )
    return float(np.exp(best.x)), float(best.fun)
