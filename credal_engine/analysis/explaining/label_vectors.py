"""The combinations of answers that remain for one row, where there are few targets."""

import math
from dataclasses import dataclass

import numpy as np

from credal_engine.credal.loss import zero_one
from credal_engine.credal.sets.weight_box import WeightBoxes
from credal_engine.models.chain import joint_of
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictions import Predictions

MAX_LISTED_STATES = 1024


@dataclass(frozen=True)
class LabelVector:
    """One class for each target, with the precise probability of the combination."""

    classes: tuple[int, ...]
    probability: float


def undominated_vectors(
    predictions: Predictions, row: int, settings: Settings
) -> list[LabelVector] | None:
    """Most probable first, from the box of joint weights. None if there are too many states."""
    joint = joint_of(
        predictions.rows.targets, [f.locate(row)[0].model for f in predictions.forecasts]
    )
    everyone = tuple(range(len(joint.targets)))
    shape = joint.shape(everyone)
    if math.prod(shape) > MAX_LISTED_STATES:
        return None
    one = predictions.forecasts[0].rows.take(np.array([row]))
    low, high = (
        logs.reshape(1, -1)
        for logs in joint.weight_box(everyone, one, settings.options, settings.model_caution)
    )
    maximal = WeightBoxes(low, high).maximal(zero_one(low.size))[0]
    probabilities = np.nan_to_num(
        joint.distribution(everyone, one, settings.options)[0], nan=1 / low.size
    )
    return [
        LabelVector(tuple(map(int, np.unravel_index(state, shape))), float(probabilities[state]))
        for state in np.argsort(-probabilities, kind="stable")
        if maximal[state]
    ]
