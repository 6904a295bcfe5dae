"""Labels such as A|B, which say that a row is one of some classes, and not which."""

import csv
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from credal_engine.core.arrays import Bools
from credal_engine.data.table import MAX_CLASSES
from credal_engine.data.text import fold, set_labels


def _parts(label: str) -> list[str]:
    """Split a label as the exports join a set. A label that is no such list has no parts."""
    if "|" not in label or len(label) > csv.field_size_limit():
        return []
    cells = next(csv.reader([" ".join(label.splitlines())], delimiter="|", skipinitialspace=True))
    parts = [cell.strip() for cell in cells]
    return parts if len(parts) > 1 and all(parts) else []


def _places(classes: Sequence[str]) -> dict[str, int]:
    """Each class is known by its own spelling, and by any other that fits no second class."""
    sharing = Counter(map(fold, classes))
    loose = {fold(each): k for k, each in enumerate(classes) if sharing[fold(each)] == 1}
    return loose | {each: k for k, each in enumerate(classes)}


def possible_classes(labels: Sequence[str], classes: Sequence[str]) -> Bools:
    """Give labels × classes: the members of each label that lists classes and is none itself."""
    possible, places = np.zeros((len(labels), len(classes)), dtype=bool), _places(classes)
    for row, label in enumerate(labels):
        found = [places.get(part, places.get(fold(part), -1)) for part in _parts(label)]
        if found and min(found) >= 0 and label not in places:
            possible[row, found] = True
    return possible


def named_classes(labels: Sequence[str], classes: Sequence[str]) -> Bools:
    """Give labels × classes: the class that each label is, or else those that it lists."""
    is_class = np.array(labels, dtype=object)[:, None] == np.array(classes, dtype=object)
    return np.asarray(is_class | possible_classes(labels, classes))


def set_label(members: Bools, classes: Sequence[str]) -> str:
    """Write the classes that are marked as one label."""
    return "|".join(compress(set_labels(classes), members))


def classes_among(labels: Sequence[str]) -> list[str]:
    """Find the classes of a column with these distinct labels. The other labels are sets.

    A class stands alone somewhere or, in a column that has such sets, is part of two labels.
    """
    uses = Counter(part for label in labels for part in _parts(label))
    alone = [label for label in labels if label in uses or not _parts(label)]
    if not uses or len(alone) > MAX_CLASSES or not possible_classes(labels, alone).any():
        return list(labels)
    places = _places(alone)
    unseen = [p for p, n in uses.items() if n > 1 and p not in places and fold(p) not in places]
    possible = possible_classes(labels, [*alone, *unseen[:MAX_CLASSES]])
    named = np.asarray(possible[:, len(alone) :].any(axis=0))
    return [*compress(labels, possible.sum(axis=1) == 0), *compress(unseen, named)]
