"""Letting a person's decisions join the training data."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Bools, Ints
from credal_engine.data.columns.column import ROW_ROLES
from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import encode_labels, encode_rows, encode_sets
from credal_engine.data.label_sets import named_classes
from credal_engine.data.review import DecidedRows, Review
from credal_engine.data.row_roles import Groups, Order, Weights
from credal_engine.data.rows import Rows
from credal_engine.data.shaping import with_model_steps
from credal_engine.data.steps import model_steps
from credal_engine.data.table import Table
from credal_engine.data.text import found_names, match_names
from credal_engine.data.ties.copies import originals


def with_decisions(dataset: Dataset, reviews: Iterable[Review]) -> Dataset:
    """The dataset, to be trained with these corrections and decisions on unlabelled rows only.

    They are never tested, since they were picked for being hard. A change of the dataset's
    columns or targets drops them.
    """
    pairs = ((_decided_rows(dataset, r), _corrections(dataset, r)) for r in reviews if r.verdicts)
    decided = tuple(part for pair in pairs for part in pair if part.rows)
    return dataset if decided == dataset.decided else replace(dataset, decided=decided)


def _decided_rows(dataset: Dataset, review: Review) -> DecidedRows:
    if review.table is not dataset.table:
        features = [column.name for column in dataset.features]
        steps = model_steps(dataset.table.steps, dataset.table.names)
        review = Review.of(
            with_model_steps(review.table, steps, features), review.ids, review.verdicts
        )
    table, rows, targets = review.table, sorted(review.verdicts), dataset.targets
    roles = filter(None, map(dataset.column_for, ROW_ROLES))
    used = list(dict.fromkeys(column.name for column in (*dataset.features, *roles)))
    names = found_names(used, table.names)
    decided = []
    for row, labelled in zip(rows, _labelled(dataset, review, rows).T, strict=True):
        labels = [
            "" if known else review.class_of(row, name, dataset.classes(name))
            for name, known in zip(targets, labelled, strict=True)
        ]
        if any(labels):
            decided.append((*map(review.verdicts[row].cells.__getitem__, names), *labels))
    narrowed = tuple(
        (name, row)
        for name, possible in (dataset.possible.items() if table is dataset.table else ())
        for row in rows
        if possible[row].any() and review.decision(row, name)
    )
    mark = table.reading.decimal or "."
    return DecidedRows(table.name, mark, (*names, *targets), tuple(decided), narrowed)


def _corrections(dataset: Dataset, review: Review) -> DecidedRows:
    """A correction counts only on a row of the dataset itself."""
    disputing = {row: each for row, each in review.verdicts.items() if each.disputed}
    for row, name in product(disputing, dataset.targets):
        # A refusal must name the place where the class was typed.
        if review.corrects(row, name):
            review.class_of(row, name, dataset.classes(name))
    here = replace(review, verdicts=disputing, strays=()).moved_to(dataset.table)

    def correction(row: int, name: str) -> str:
        classes, label = dataset.classes(name), dataset.labels(name)[row]
        if label == MISSING or not here.corrects(row, name):
            return ""
        new = here.class_of(row, name, classes)
        return "" if named_classes([new], classes)[0, label] else new

    labels = {row: tuple(correction(row, n) for n in dataset.targets) for row in here.verdicts}
    rows = tuple(row for row in sorted(labels) if any(labels[row]))
    return DecidedRows(
        review.table.name, ".", dataset.targets, tuple(labels[row] for row in rows), corrects=rows
    )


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
        else:
            known[k] = [name in review.verdicts[row].disputed for row in rows]
    # A predicted row may since have joined the dataset, with its true class.
    if any(match_names(review.ids, dataset.table.names)):
        placed, _ = replace(review, strays=()).placed_in([dataset.table])
        for row, verdict in placed.items():
            known[:, bisect_left(rows, verdict.row)] |= own[:, row]
    return known


def rows_to_learn(dataset: Dataset) -> Rows:
    """The table's rows, followed by any that a person has decided."""
    own = dataset.rows_with_labels()
    if not dataset.decided:
        return own
    added = (_with_roles(dataset, each.table) for each in dataset.decided if not each.corrects)
    parts = _with_same_texts([own, *added])

    def joined(arrays: Iterable[Any]) -> Any:
        first, *others = arrays
        return None if first is None else np.concatenate([first, *others])

    size, possible = sum(map(len, parts)), {}
    for target in (t for t in own.targets if any(t.name in part.possible for part in parts)):
        none = (np.zeros((len(part), len(target.levels)), dtype=bool) for part in parts)
        sets = joined(p.possible.get(target.name, n) for p, n in zip(parts, none, strict=True))
        replaced = [r for part in dataset.decided for n, r in part.narrowed if n == target.name]
        possible[target.name] = sets & ~np.isin(np.arange(size), replaced)[:, None]
    return replace(
        own,
        variables=parts[-1].variables,
        values=tuple(map(joined, zip(*(part.values for part in parts), strict=True))),
        size=size,
        all_labels=tuple(map(joined, zip(*(part.all_labels for part in parts), strict=True))),
        groups=joined(part.groups for part in parts),
        weights=None if own.weights is None else joined(part.row_weights for part in parts),
        order=joined(part.order for part in parts),
        decided=np.arange(size) >= len(own),
        possible=possible,
        corrections={
            name: np.pad(each, ((0, size - len(own)), (0, 0)))
            for name, each in own.corrections.items()
        },
    )


def _with_same_texts(parts: list[Rows]) -> list[Rows]:
    """Code the texts of all the parts alike. The last part has the levels of them all."""
    for k in (k for k, variable in enumerate(parts[0].variables) if variable.is_worded):
        codes: dict[str, int] = {}
        for n, part in enumerate(parts):
            places = [codes.setdefault(text, len(codes)) for text in part.variables[k].levels]
            variable = replace(part.variables[k], levels=tuple(codes))
            parts[n] = part.replacing(k, variable, np.array([*places, MISSING])[part.values[k]])
    return parts


def _with_roles(dataset: Dataset, table: Table) -> Rows:
    """Unless the table says otherwise, a row counts once, and has no time or known group."""
    size, column = len(table), dataset.column_for
    labels = (encode_labels(table, dataset.column(name)) for name in dataset.targets)
    weights, times = Weights.of(table, column("weight")), Order.of(table, column("order"))
    rows, groups = encode_rows(table, dataset.features), None
    if dataset.groups is not None:
        fellows = _fellows(dataset, table, rows)
        groups = np.where(fellows < 0, len(dataset) + np.arange(size), dataset.groups[fellows])
    return replace(
        rows,
        all_labels=tuple(each for each in labels if each is not None),
        possible=encode_sets(table, [*map(dataset.column, dataset.targets)]),
        groups=groups,
        weights=np.where(weights.unfit, 1.0, weights.values) if weights else None,
        order=times.values if times else np.full(size, np.nan),
    )


def _fellows(dataset: Dataset, table: Table, rows: Rows) -> Ints:
    """For each of another table's rows, give a row of the dataset in its group, or -1."""
    fellows, column = np.full(len(table), -1), dataset.column_for("group")
    if traits := set(dataset.ties.traits).intersection(each.name for each in rows.variables):
        fellows = originals(rows, dataset.rows(), traits)
    if (own := Groups.of(table, column)) and (known := Groups.of(dataset.table, column)):
        first = dict(zip(known.names, np.unique(known.values, True)[1], strict=False))
        for row in np.flatnonzero(own.among(known)):
            fellows[row] = first[own.names[own.values[row]]]
    return fellows
