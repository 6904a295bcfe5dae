"""A row's doubt in two parts: lack of data (epistemic) and overlap of the classes (aleatoric)."""

import math
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks, kernel
from credal_engine.credal_sets.likelihood_kernels import log_tail
from credal_engine.models.ensemble.members import MemberBeliefs
from credal_engine.models.network.beliefs import LikelihoodBeliefs
from credal_engine.prediction.part import Part
from credal_engine.settings.values import Settings

_BISECTIONS = 30
LIKELIHOOD = "the profile likelihood of each row's two leading classes"
MEMBERS = "the disagreement among the model's members"
WIDTH = "the width of the probability intervals"


@dataclass(frozen=True, eq=False)
class Doubt:
    """`degrees` is rows × 2: lack of data, then overlap, each from 0 to 1."""

    degrees: Floats
    method: str


def split_doubt(part: Part, places: Ints, settings: Settings, job: Job) -> Doubt:
    beliefs = part.beliefs
    degrees = np.zeros((len(places), 2))
    if beliefs.probabilities.shape[1] < 2:
        raise InputError("this model has seen only one class, so it doubts no row")
    if not isinstance(beliefs, LikelihoodBeliefs | MemberBeliefs):
        return _by_width(part, places, part.classifier.settled(settings), job)

    def work(chunk: slice) -> None:
        if isinstance(beliefs, LikelihoodBeliefs):
            degrees[chunk] = _by_likelihood(beliefs, places[chunk], job)
        else:
            degrees[chunk] = _by_members(beliefs.members(places[chunk]))

    for_chunks(len(places), min(beliefs.chunk_rows, 2048), work, job)
    return Doubt(degrees, LIKELIHOOD if isinstance(beliefs, LikelihoodBeliefs) else MEMBERS)


def _by_likelihood(beliefs: LikelihoodBeliefs, places: Ints, job: Job) -> Floats:
    """Senge et al. (2014): both classes well supported is lack of data, and neither is overlap."""
    plausibility = beliefs.plausibility(np.ones(beliefs.probabilities.shape[1]), job)[places]
    pairs = np.ascontiguousarray(np.lexsort((beliefs.probabilities[places], plausibility))[:, -2:])
    counts, support = beliefs.counts(places), np.empty((len(places), 2))
    _fill_support(counts.n, counts.hit, counts.total, pairs, support)
    return np.column_stack([support.min(axis=1), 1 - support.max(axis=1)])


@kernel
def _fill_support(n: Floats, hit: Floats, total: Floats, pairs: Ints, out: Floats) -> None:
    """The largest d such that a network of relative likelihood d has 2p − 1 ≥ d.

    p is one class's share of the pair's probability.
    """
    for row in range(len(n)):
        for side in range(2):
            own, rival = pairs[row, side], pairs[row, 1 - side]
            low, high = 0.0, 1.0
            for _ in range(_BISECTIONS):
                degree = 0.5 * (low + high)
                log_ratio = math.log((1 - degree) / (1 + degree))
                tail = log_tail(n[row], hit[row], total[row], rival, own, log_ratio)
                if tail >= math.log(degree):
                    low = degree
                else:
                    high = degree
            out[row, side] = low


def _by_members(members: Floats) -> Floats:
    """The entropy of the members' mean is their mean entropy, the overlap, plus the rest."""

    def entropy(shares: Floats) -> Floats:
        terms = shares * np.log(np.where(shares > 0, shares, 1))
        return np.asarray(np.abs(terms.sum(axis=-1)) / math.log(shares.shape[-1]))

    overlap = entropy(members).mean(axis=1)
    return np.column_stack([np.maximum(entropy(members.mean(axis=1)) - overlap, 0), overlap])


def _by_width(part: Part, places: Ints, settings: Settings, job: Job) -> Doubt:
    """The widest interval, and twice the probability that the runner-up is sure to have."""
    lower, upper = part.intervals(places, settings, None, job)
    widths = (upper - lower).max(axis=1)
    undefined = part.beliefs.undefined
    defined = widths if undefined is None else widths[~undefined[places]]
    if len(defined) and defined.max() < 1e-12:
        raise InputError(
            "this model gives single probabilities, so it cannot tell lack of data from overlap; "
            "use a cautious estimator, a tree or a forest"
        )
    return Doubt(np.column_stack([widths, 2 * np.sort(lower, axis=1)[:, -2]]), WIDTH)
