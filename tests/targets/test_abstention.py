"""Each rule against enumeration of all predictions."""

import itertools

import numpy as np
import pytest

from credal_engine.credal import abstention
from credal_engine.credal.abstention import ABSTAIN


def set_losses(name, answers, truths):
    """answers × truths, on the decided labels."""
    answers, decided = answers[:, None], (answers != ABSTAIN)[:, None]
    wrong = (answers != truths) & decided
    if name == "hamming":
        return wrong.sum(axis=2)
    if name == "subset":
        return wrong.any(axis=2)
    said, true = answers == 1, (truths == 1) & decided
    either = said.sum(axis=2) + true.sum(axis=2)
    return np.where(either > 0, 1 - 2 * (said & true).sum(axis=2) / np.maximum(either, 1), 0)


def cases(labels, concave):
    random = np.random.default_rng(labels)
    truths = np.array(list(itertools.product([0, 1], repeat=labels)))
    for attempt in range(25):
        p = random.beta(0.7, 0.7, labels)
        p = p.round(1) if attempt % 5 == 0 else p
        cost, a = random.uniform(0, 0.7) ** 2, np.arange(labels + 1)
        by_hand = a * labels * cost / (labels + a) if concave else a * cost
        penalties = abstention.penalties(cost, labels, concave)
        if attempt == 0:
            penalties = by_hand = abstention.never_abstain(labels)
        yield p, truths, np.where(truths, p, 1 - p).prod(axis=1), penalties, by_hand


@pytest.mark.parametrize("concave", [False, True])
@pytest.mark.parametrize("labels", range(1, 7))
@pytest.mark.parametrize("name", ["hamming", "subset", "f-measure"])
def test_no_prediction_has_a_lower_expected_loss(name, labels, concave):
    every = np.array(list(itertools.product([0, 1, ABSTAIN], repeat=labels)))
    for p, truths, chances, penalties, by_hand in cases(labels, concave):
        if name == "f-measure":
            ours = abstention.f_measure_answers(p[None], penalties)
        else:
            rule = getattr(abstention, f"{name}_decided")
            ours = np.where(rule(np.maximum(p, 1 - p)[None], penalties), p > 0.5, ABSTAIN)
        answers = np.r_[ours, every]
        risks = set_losses(name, answers, truths) @ chances + by_hand[(answers == ABSTAIN).sum(1)]
        assert risks[0] == pytest.approx(risks.min(), abs=1e-10)


@pytest.mark.parametrize("concave", [False, True])
@pytest.mark.parametrize("labels", range(1, 7))
def test_no_ordered_subset_has_a_lower_expected_rank_loss(labels, concave):
    orders = [o for size in range(labels + 1) for o in itertools.permutations(range(labels), size)]
    above = np.zeros((len(orders), labels, labels))
    for number, order in enumerate(orders):
        for first, second in itertools.combinations(order, 2):
            above[number, first, second] = 1
    for p, truths, chances, penalties, by_hand in cases(labels, concave):
        inverted = np.einsum("t,ti,tj->ij", chances, 1 - truths, truths)
        risks = (above * inverted).sum(axis=(1, 2)) + by_hand[[labels - len(o) for o in orders]]
        ranks = abstention.ranking(p[None], penalties)[0].tolist()
        ours = tuple(ranks.index(place) for place in range(max(ranks) + 1))
        assert risks[orders.index(ours)] == pytest.approx(risks.min(), abs=1e-10)
