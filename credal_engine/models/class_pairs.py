"""What stated directions ask of a model's columns and classes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.data.columns.markers import yes_and_no
from credal_engine.data.rows import Variable
from credal_engine.data.text import quoted
from credal_engine.models.directions import Directions


def scale_sign(column: Variable) -> int:
    """Give 1 if later values are more, −1 if they are less, and 0 if there is no such scale."""
    if column.form:  # A date also acts by its weekday and month.
        return 0
    if column.kind == "numeric" or column.ordered:
        return 1
    truths = yes_and_no(column.levels)
    return 0 if not truths else 1 if truths["yes"] == column.levels[1] else -1


def check_scales(directions: Directions, columns: Sequence[Variable]) -> None:
    known = {each.name: each for each in columns}
    for way, name, _ in directions:
        if name not in known:
            raise InputError(f"{way}: {quoted(name)} is not a feature")
        if not scale_sign(known[name]):
            raise InputError(
                f"{way}: {quoted(name)} has no more and less: it must hold numbers, yes and no, "
                "or levels that are all put in order, as by --level-order"
            )


def class_pairs(
    directions: Directions, features: Sequence[Variable], target: Variable
) -> dict[int, Ints]:
    """Give each directed feature its pairs of classes: more of it never favours the second.

    A class is never less likely just if it loses to no other. Where the highest or the lowest
    grade is named, each grade gains on its neighbour.
    """
    names, count = [each.name for each in features], len(target.levels)
    found: dict[int, set[tuple[int, ...]]] = {}
    for way, name, label in (each for each in directions if each.label in target.levels):
        feature, own = names.index(name), target.levels.index(label)
        pairs = [(own, other) for other in range(count) if other != own]
        if target.ordered and own in (0, count - 1):
            pairs = list(pairwise(sorted(range(count), reverse=own > 0)))
        sign = scale_sign(features[feature]) * (1 if way == "raises" else -1)
        found.setdefault(feature, set()).update(pair[::sign] for pair in pairs)
    return {feature: np.array(sorted(pairs)) for feature, pairs in found.items()}
