"""Gaps that tell the class, under settings that take gaps to say nothing."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from credal_engine.findings.finding import Finding, Remedy
from credal_engine.findings.labelled import Labelled
from credal_engine.settings.values import Settings
from credal_engine.tables.text import listed, quoted

KIND = "telling-gaps"
_FEWEST_ROWS, _LEAST_SHARE, _LEAST_EXPLAINED = 10, 0.02, 0.15


def ignores_gaps(settings: Settings) -> bool:
    in_force = any(setting.name == "missing" for setting in settings.in_force())
    return in_force and settings["missing"] == "ignore"


def find(sample: Labelled, leaks: Collection[str]) -> Iterator[Finding]:
    strengths = {
        variable.name: strength
        for k, variable in enumerate(sample.rows.variables)
        if variable.name not in leaks and (strength := _explained(sample, k)) >= _LEAST_EXPLAINED
    }
    if names := sorted(strengths, key=lambda name: -strengths[name]):
        yield Finding(
            KIND,
            "warning",
            f"The gaps in {listed(names, 3)} say much about {quoted(sample.target)}, but the "
            "model ignores gaps; use them if new rows will have gaps for the same reasons.",
            tuple(names),
            remedy=Remedy.by_settings("Use the gaps", missing="category"),
        )


def _explained(sample: Labelled, feature: int) -> float:
    """The square of Cramér's V between having a gap and the class, less what chance gives."""
    gaps, size = sample.rows.missing(feature), len(sample.labels)
    count = np.count_nonzero(gaps)
    if min(count, size - count) < max(_FEWEST_ROWS, _LEAST_SHARE * size):
        return 0.0
    rows, share = np.bincount(sample.labels), count / size
    found, expected = np.bincount(sample.labels, gaps)[rows > 0], share * rows[rows > 0]
    chi_square = float(((found - expected) ** 2 / expected).sum() / (1 - share))
    freedom = len(expected) - 1
    beyond_chance = chi_square > freedom + 5 * math.sqrt(2 * freedom) + 10
    return (chi_square - freedom) / size if beyond_chance else 0.0
