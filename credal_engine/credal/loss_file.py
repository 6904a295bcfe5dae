"""A loss matrix as a table labelled by class: rows are predictions, columns true classes."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.data.columns.numbers import (
    decimal_evidence,
    is_number,
    level_text,
    number_text,
    other_mark,
    parse_number,
)
from credal_engine.data.io.decimal_mark import guess_decimal
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.summaries import names_totals
from credal_engine.data.io.writing import write_table
from credal_engine.data.table import MAX_CLASSES, ReadOptions
from credal_engine.data.text import clean, counted, listed, match_names, quoted

CORNER = "predicted \\ true"


def read_loss(path: str | Path, classes: Sequence[str]) -> Loss:
    table = read_table(path, ReadOptions(header=False), keep_totals=any(map(names_totals, classes)))
    if len(table) > MAX_CLASSES + 1:
        raise InputError(f"{table.name}: has {len(table):,} rows, too many for a loss matrix")
    places = [table.place(row) for row in range(len(table))]
    grid = table.cells.to_numpy().tolist()
    _check_marks(grid, table.reading.separator, table.name)
    try:
        return loss_from_grid(grid, classes, table.reading.decimal or ".", table.name, places)
    except InputError as error:
        # A row that the reader left out may be the cause.
        raise InputError(". ".join([str(error), *table.notes])) from None


def write_loss(loss: Loss, classes: Sequence[str], path: str | Path) -> None:
    costs = loss.matrix(classes)
    rows = [[label, *map(number_text, row)] for label, row in zip(classes, costs, strict=True)]
    write_table(path, [pd.DataFrame(rows, columns=[CORNER, *classes])])


def loss_from_grid(
    grid: Sequence[Sequence[str]],
    classes: Sequence[str],
    decimal: str,
    name: str,
    places: Sequence[str],
) -> Loss:
    """`grid` is a rectangle of texts with its labels. `places` names each row for messages."""
    head, *body = [[clean(cell) for cell in row] for row in grid]
    if head[0] and not head[-1] and len(head) > 1:
        head = ["", *head[:-1]]  # R writes no corner cell.
    _check_shape(head, body, classes, name)
    column_places = [f"{name}, {places[0]}, column {n}" for n in range(2, len(head) + 1)]
    columns = _classes_of(head[1:], column_places, classes, decimal)
    row_places = [f"{name}, {place}" for place in places[1:]]
    rows = _classes_of([row[0] for row in body], row_places, classes, decimal)
    costs = {
        (predicted, true): _cost(cell, decimal, f"{place}, column {quoted(true)}")
        for predicted, place, row in zip(rows, row_places, body, strict=True)
        for true, cell in zip(columns, row[1:], strict=True)
    }
    return Loss.of([[costs[predicted, true] for true in classes] for predicted in classes], classes)


def _check_marks(grid: list[list[str]], separator: str | None, name: str) -> None:
    """A table's reading can be overridden, but not a loss file's, so a doubt must stop it."""
    costs = [cell for row in grid[1:] for cell in row[1:]]
    if separator != "," and guess_decimal(costs, separator == ";")[1]:
        raise InputError(
            f"{name}: {quoted(decimal_evidence(costs)[1] or '')} may have a decimal or a thousands "
            "mark; write the costs without thousands marks, and with more or fewer decimals"
        )


def _check_shape(head: list[str], body: list[list[str]], classes: Sequence[str], name: str) -> None:
    size, shape = len(classes), (len(body), len(head) - 1)
    if shape == (size, size):
        return
    bare_top = shape[0] == size - 1 and all(map(is_number, head[1:]))
    bare_side = shape[1] == size - 1 and all(is_number(row[0]) for row in body)
    # A filled corner tells a bare matrix from a smaller one with numbers for labels.
    if bare_top and bare_side and is_number(head[0]):
        cause = "has no class labels; put them in the first row and the first column"
    elif bare_top and shape[1] == size and head[0]:
        cause = "has no class labels in its first row"
    elif bare_side and shape[0] == size and head[0]:
        cause = "has no class labels in its first column"
    else:
        cause = (
            f"has {counted(shape[0], 'row')} and {counted(shape[1], 'column')} of costs, "
            f"but needs {size} of each"
        )
    raise InputError(f"{name}: {cause}; the classes are {listed(classes, 8)}")


def _classes_of(
    labels: Sequence[str], places: Sequence[str], classes: Sequence[str], decimal: str
) -> list[str]:
    spelled = [label if label in classes else level_text(label, decimal) for label in labels]
    found: list[str] = []
    for label, match, place in zip(labels, match_names(spelled, classes), places, strict=True):
        if match is None:
            cause = f"{quoted(label)} is not a class" if label else "the class label is empty"
            raise InputError(f"{place}: {cause}; the classes are {listed(classes, 8)}")
        if match in found:
            raise InputError(f"{place}: the class {quoted(match)} is repeated")
        found.append(match)
    return found


def _cost(text: str, decimal: str, place: str) -> float:
    cost = parse_number(text, decimal)
    if math.isnan(cost):
        cost = parse_number(text, other_mark(decimal))
    if math.isnan(cost):
        cause = f"{quoted(text)} is not a number" if text else "the cost is empty"
        raise InputError(f"{place}: {cause}")
    return cost
