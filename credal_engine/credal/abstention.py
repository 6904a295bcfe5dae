"""Bayes-optimal partial abstention for independent labels (Nguyen and Hüllermeier 2021).

Each rule takes rows × labels of probabilities and `penalties[a]`, the cost of a abstentions.
Of equally good predictions, the one that decides most is taken.
"""

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.kernels import kernel

ABSTAIN = -1
_TIE = 1e-12


def penalties(cost: float, labels: int, concave: bool) -> Floats:
    count = np.arange(labels + 1.0)
    return count * cost * (labels / (labels + count) if concave else 1)


def never_abstain(labels: int) -> Floats:
    return np.append(0.0, np.full(labels, np.inf))


def hamming_decided(certainty: Floats, penalties: Floats) -> Bools:
    """`certainty` is the probability of each target's mode."""
    order = np.argsort(-certainty, axis=1, kind="stable")
    risks = np.cumsum(1 - np.take_along_axis(certainty, order, axis=1), axis=1)
    return _most_certain(order, risks, penalties)


def subset_decided(certainty: Floats, penalties: Floats) -> Bools:
    order = np.argsort(-certainty, axis=1, kind="stable")
    risks = 1 - np.cumprod(np.take_along_axis(certainty, order, axis=1), axis=1)
    return _most_certain(order, risks, penalties)


def _most_certain(order: Ints, risks: Floats, penalties: Floats) -> Bools:
    by_abstentions = np.c_[risks[:, ::-1], np.zeros(len(risks))] + penalties
    best = by_abstentions <= by_abstentions.min(axis=1, keepdims=True) + _TIE
    decided: Bools = np.argsort(order, axis=1) < order.shape[1] - best.argmax(axis=1)[:, None]
    return decided


def f_measure_answers(relevance: Floats, penalties: Floats) -> Ints:
    """1, 0 or `ABSTAIN` for each label. `relevance` is the probability of 1."""
    ranks, ordered = _ranked(relevance)
    top, bottom = _best_for_f_measure(ordered, penalties).T[:, :, None]
    return np.select([ranks < top, ranks >= ranks.shape[1] - bottom], [1, 0], ABSTAIN)


def ranking(relevance: Floats, penalties: Floats) -> Ints:
    """Each decided label's place from 0, most relevant first; `ABSTAIN` for the others."""
    ranks, ordered = _ranked(relevance)
    top, bottom = _best_for_rank_loss(ordered, penalties).T[:, :, None]
    skipped = ranks.shape[1] - top - bottom
    places: Ints = np.select(
        [ranks < top, ranks >= top + skipped], [ranks, ranks - skipped], ABSTAIN
    )
    return places


def _ranked(relevance: Floats) -> tuple[Ints, Floats]:
    order = np.argsort(-relevance, axis=1, kind="stable")
    ordered = np.ascontiguousarray(np.take_along_axis(relevance, order, axis=1))
    return np.argsort(order, axis=1), ordered


@kernel
def _best_for_f_measure(ordered: Floats, penalties: Floats) -> Ints:
    """How many labels to call 1 at the top, and 0 at the bottom. Cubic in the labels."""
    labels = ordered.shape[1]
    out = np.zeros((len(ordered), 2), np.int64)
    # inverse[b, x] is E[1 / (x + misses)], with the misses among the bottom b labels.
    inverse = np.zeros((labels + 1, 2 * labels + 2))
    inverse[0, 1:] = 1 / np.arange(1, 2 * labels + 2)
    no_miss, hits = np.ones(labels + 1), np.zeros(labels + 1)
    for row in range(len(ordered)):
        for bottom in range(1, labels + 1):
            p = ordered[row, labels - bottom]
            no_miss[bottom] = no_miss[bottom - 1] * (1 - p)
            for x in range(1, 2 * labels + 1):
                inverse[bottom, x] = (1 - p) * inverse[bottom - 1, x] + p * inverse[
                    bottom - 1, x + 1
                ]
        hits[:] = 0
        hits[0] = 1
        least = np.inf
        for top in range(labels + 1):
            if top:
                p = ordered[row, top - 1]
                for count in range(top, 0, -1):
                    hits[count] = (1 - p) * hits[count] + p * hits[count - 1]
                hits[0] *= 1 - p
            for bottom in range(labels - top + 1):
                score = 0.0 if top else no_miss[bottom]
                for count in range(1, top + 1):
                    score += 2 * count * hits[count] * inverse[bottom, top + count]
                least = _keep_better(1 - score, top, bottom, penalties, least, out[row])
    return out


@kernel
def _best_for_rank_loss(ordered: Floats, penalties: Floats) -> Ints:
    """How many labels to rank from the top, and from the bottom. Quadratic in the labels."""
    labels = ordered.shape[1]
    out = np.zeros((len(ordered), 2), np.int64)
    for row in range(len(ordered)):
        least, within_top, irrelevant_above = np.inf, 0.0, 0.0
        for top in range(labels + 1):
            if top:
                within_top += irrelevant_above * ordered[row, top - 1]
                irrelevant_above += 1 - ordered[row, top - 1]
            risk, relevant_below = within_top, 0.0
            for bottom in range(labels - top + 1):
                if bottom:
                    p = ordered[row, labels - bottom]
                    risk += irrelevant_above * p + (1 - p) * relevant_below
                    relevant_below += p
                least = _keep_better(risk, top, bottom, penalties, least, out[row])
    return out


@kernel
def _keep_better(
    risk: float, top: int, bottom: int, penalties: Floats, least: float, best: Ints
) -> float:
    risk += float(penalties[len(penalties) - 1 - top - bottom])
    if risk < least - _TIE or (risk <= least + _TIE and top + bottom > best[0] + best[1]):
        best[0], best[1] = top, bottom
        return risk
    return least
