"""Rows that repeat each other must not pass for independent evidence."""

from dataclasses import replace

import numpy as np
import pytest

from credal_engine.core.job import UNWATCHED
from credal_engine.models.families.network.conditional.model import ConditionalNetwork
from credal_engine.models.families.network.conditional.related_rows import repetitions
from credal_engine.models.settings.values import Settings
from tests.conditional.tables import table

SUBJECTS, VISITS = 60, 10
SUBJECT = np.arange(SUBJECTS).repeat(VISITS)
ROLES = {"groups": SUBJECT, "order": np.arange(len(SUBJECT), dtype=float)}


def visits(seed, signal):
    random = np.random.default_rng(seed)
    traits, labels = random.normal(size=(3, SUBJECTS)), random.integers(2, size=SUBJECTS)
    traits[0] += signal * labels
    measured = traits[:, SUBJECT] + random.normal(0, 0.05, (3, len(SUBJECT)))
    return table(dict(zip("abc", measured, strict=True)), labels[SUBJECT])


def beliefs(data, new):
    options = Settings().options
    return ConditionalNetwork.fit(data, options, UNWATCHED).beliefs(new, options, UNWATCHED)


@pytest.mark.parametrize("role", ROLES)
def test_noise_that_subjects_repeat_is_not_learned_and_a_real_sign_is(role):
    def figures(signal, **roles):
        new = visits(1, signal)
        found = beliefs(replace(visits(0, signal), **roles), new).probabilities
        return -np.log(found[np.arange(len(new)), new.labels]).mean()

    assert figures(0, **{role: ROLES[role]}) < 1 < 2 < figures(0)
    assert figures(4, **{role: ROLES[role]}) < 0.25


def test_repetitions_are_the_design_effect_of_the_labels():
    random = np.random.default_rng(0)
    groups = np.arange(2000).repeat(5)
    # Each row takes its group's class with this chance, so two rows agree by its square.
    kept = random.random(len(groups)) < 0.7
    labels = np.where(kept, random.integers(3, size=2000)[groups], random.integers(3, size=10_000))
    data = replace(table({"x": np.zeros(10_000)}, labels), groups=groups)
    assert repetitions(data) == pytest.approx(1 + 4 * 0.7**2, rel=0.04)
    assert repetitions(replace(data, groups=random.permutation(groups))).max() < 1.1
