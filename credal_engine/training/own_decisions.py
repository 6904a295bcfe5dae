"""Letting a person's decisions join the training data."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import MISSING, Bools
from credal_engine.tables.columns.column import ROW_ROLES
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.decided_rows import DecidedRows
from credal_engine.tables.encoding import encode_labels
from credal_engine.tables.review import Review
from credal_engine.tables.text import match_names


def with_decisions(dataset: Dataset, reviews: Iterable[Review]) -> Dataset:
    """The dataset, to be trained with these decisions on unlabelled rows and with no others.

    They are never tested, since they were picked for being hard. A change of the dataset's
    columns or targets drops them.
    """
    parts = (_decided_rows(dataset, review) for review in reviews if review.verdicts)
    decided = tuple(part for part in parts if part.rows)
    return dataset if decided == dataset.decided else replace(dataset, decided=decided)


def _decided_rows(dataset: Dataset, review: Review) -> DecidedRows:
    table, rows, targets = review.table, sorted(review.verdicts), dataset.targets
    roles = filter(None, map(dataset.column_for, ROW_ROLES))
    used = list(dict.fromkeys(column.name for column in (*dataset.features, *roles)))
    names = [name for name in match_names(used, table.names) if name]
    decided = []
    for row, labelled in zip(rows, _labelled(dataset, review, rows).T, strict=True):
        labels = [
            "" if known else review.class_of(row, name, dataset.classes(name))
            for name, known in zip(targets, labelled, strict=True)
        ]
        if any(labels):
            decided.append((*map(review.verdicts[row].cells.__getitem__, names), *labels))
    return DecidedRows(table.name, table.reading.decimal or ".", (*names, *targets), tuple(decided))


def _labelled(dataset: Dataset, review: Review, rows: list[int]) -> Bools:
    """Targets × rows: whether the class is known, in the row's own table or in the dataset."""
    own = np.array([dataset.labels(name) != MISSING for name in dataset.targets])
    if review.table is dataset.table:
        return own[:, rows]
    known = np.zeros((len(own), len(rows)), dtype=bool)
    some = replace(review.table, cells=review.table.cells.iloc[rows])
    for k, name in enumerate(dataset.targets):
        if (labels := encode_labels(some, dataset.column(name))) is not None:
            known[k] = labels != MISSING
    # A predicted row may since have joined the dataset, with its true class.
    if any(match_names(review.ids, dataset.table.names)):
        placed, _ = replace(review, strays=()).placed_in([dataset.table])
        for row, verdict in placed.items():
            known[:, bisect_left(rows, verdict.row)] |= own[:, row]
    return known
