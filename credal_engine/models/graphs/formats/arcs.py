"""A list of arcs, one a line, under the header `from,to`."""

import csv
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from credal_engine.core.errors import InputError
from credal_engine.data.io.writing import write_table
from credal_engine.data.text import clean, fold
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.formats.network import Structure

if TYPE_CHECKING:
    from _csv import Reader

_HEADERS = (("from", "to"), ("parent", "child"), ("source", "target"))
_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES = 50


def parse_arcs(text: str) -> Structure:
    """Every line below the header counts: nothing is guessed to be units or totals."""
    lines = text.split("\n")
    skipped, separator, header, places = _find_header(lines)
    reader = _reader((f"{line}\n" for line in lines[skipped:]), separator)
    arcs = []
    try:
        for cells in reader:
            filled = [cell for cell in map(clean, cells) if cell]
            if not filled or filled == ["```"]:
                continue
            parent, child = (cells[place] if place < len(cells) else "" for place in places)
            if any(map(clean, cells[len(header) :])):
                raise csv.Error("has more cells than the header; put names in quotes")
            if not (clean(parent) and clean(child)):
                raise csv.Error("an arc needs a name at both ends")
            arcs.append((parent, child))
    except csv.Error as error:
        raise InputError(f"line {skipped + reader.line_num}: {error}") from error
    return [], arcs


def write_arcs(dag: Dag, path: Path) -> None:
    write_table(path, [pd.DataFrame(list(dag.arcs), columns=list(_HEADERS[0]), dtype=object)])


def _reader(lines: Iterable[str], separator: str) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(lines: Sequence[str]) -> tuple[int, str, list[str], list[int]]:
    """The header's line number, separator and cells, and the places of parent and child."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = [fold(cell) for cell in next(_reader([line], separator), [])]
                # A title such as "Arcs from cause to effect" is not a header.
                if separator == " " and sum(map(bool, cells)) != 2:
                    continue
                for ends in _HEADERS:
                    if set(ends) <= set(cells):
                        return number, separator, cells, [cells.index(end) for end in ends]
    raise InputError("has no header from,to above its arcs, and is not a BIF or XMLBIF file")
