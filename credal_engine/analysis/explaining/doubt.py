"""A row's doubt in two parts: lack of data (epistemic) and overlap of the classes (aleatoric)."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold

WIDTH = "the width of the probability intervals"


@dataclass(frozen=True, eq=False)
class Doubt:
    """`degrees` is rows × 2: lack of data, then overlap, each from 0 to 1."""

    degrees: Floats
    method: str


def split_doubt(fold: Fold, places: Ints, settings: Settings, job: Job) -> Doubt:
    beliefs = fold.beliefs
    degrees = np.zeros((len(places), 2))
    if beliefs.probabilities.shape[1] < 2:
        raise InputError("this model has seen only one class, so it doubts no row")
    if not beliefs.doubt_method:
        return _by_width(fold, places, fold.settled(settings), job)

    def work(chunk: slice) -> None:
        degrees[chunk] = beliefs.doubt(places[chunk])

    for_chunks(len(places), min(beliefs.chunk_rows, 2048), work, job)
    return Doubt(degrees, beliefs.doubt_method)


def _by_width(fold: Fold, places: Ints, settings: Settings, job: Job) -> Doubt:
    """The widest interval, and twice the probability that the runner-up is sure to have."""
    lower, upper = fold.intervals(places, settings, None, job)
    widths = (upper - lower).max(axis=1)
    undefined = fold.beliefs.undefined
    defined = widths if undefined is None else widths[~undefined[places]]
    if not settings.is_credal or (len(defined) and defined.max() < 1e-12):
        # The slider or a goal may have left no caution at all, which says nothing of the data.
        caution = settings.family.caution(settings)
        if caution and settings[caution.name] != (usual := caution.default_for(settings)):
            return _by_width(fold, places, settings.replace(**{caution.name: usual}), job)
        raise InputError(
            "this model gives single probabilities, so it cannot tell lack of data from overlap; "
            "use a cautious estimator, a tree or a forest"
        )
    return Doubt(np.column_stack([widths, 2 * np.sort(lower, axis=1)[:, -2]]), WIDTH)
