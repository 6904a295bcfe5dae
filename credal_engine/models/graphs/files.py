"""Reading and writing graph files. The plainest is a list of arcs under the header `from,to`."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED
from credal_engine.data.io.decoding import from_start, open_text
from credal_engine.data.io.signatures import faults_of_reading, size_of
from credal_engine.data.io.writing import check_suffix, write_table
from credal_engine.data.text import clean, fold, listed, match_names
from credal_engine.models.graphs.bif import (
    Levels,
    Structure,
    Tables,
    as_word,
    complete_network,
    format_bif,
    format_xmlbif,
    parse_bif,
    parse_xmlbif,
)
from credal_engine.models.graphs.dag import Dag

XML_SUFFIXES = (".xml", ".bifxml", ".xmlbif")
SUFFIXES_WITH_TABLES = (".bif", *XML_SUFFIXES)
GRAPH_SUFFIXES = (".csv", *SUFFIXES_WITH_TABLES, ".dot")
MAX_BYTES = 64 * 1024**2
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
_HEADERS = (("from", "to"), ("parent", "child"), ("source", "target"))
_SEPARATORS = ",;\t| "
_MOST_TITLE_LINES = 50


def read_graph(path: str | Path, names: Sequence[str]) -> Dag:
    """The graph in an arcs CSV, BIF or XMLBIF file, with its nodes spelled as in `names`."""
    path = Path(path)
    content = _content(path)
    with naming_file(path):
        nodes, arcs = _parse(path, content)
        spelled = list(dict.fromkeys([*nodes, *(end for arc in arcs for end in arc)]))
        column = _columns(spelled, names)
        return Dag(((column[parent], column[child]) for parent, child in arcs), column.values())


def write_graph(
    dag: Dag, path: str | Path, levels: Levels | None = None, tables: Tables | None = None
) -> None:
    """The suffix sets the format. Only BIF and XMLBIF hold `levels` and `tables`."""
    path, suffix = Path(path), check_suffix(path, GRAPH_SUFFIXES)
    if suffix == ".csv":
        write_arcs(dag, path)
        return
    with naming_file(path):
        if suffix == ".dot":
            text = format_dot(dag)
        else:
            network = complete_network(dag, levels, tables)
            text = format_bif(network) if suffix == ".bif" else format_xmlbif(network)
    with atomic_write(path) as stream:
        stream.write(text.encode(errors="replace"))


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Make any message about bad input one line that starts with the file's name."""
    try:
        yield
    except InputError as error:
        cause = " ".join(str(error).removeprefix(f"{path.name}: ").split())
        mark = "," if cause.startswith("line ") else ":"
        raise InputError(f"{path.name}{mark} {cause}") from error


def _content(path: Path) -> bytes:
    with faults_of_reading(path):
        if size_of(path) > MAX_BYTES:
            raise InputError(f"{path.name}: is over the limit of {MAX_BYTES >> 20} MB for a graph")
        return path.read_bytes()


def _opens_with_a_tag(content: bytes) -> bool:
    """After any byte-order mark and spaces, in UTF-8 or UTF-16."""
    start = content[:1000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return start.startswith((b"<?xml", b"<BIF", b"<!"))


def _parse(path: Path, content: bytes) -> Structure:
    suffix = path.suffix.lower()
    if suffix == ".dot":
        raise InputError("DOT files are only written; use an arcs CSV, BIF or XMLBIF file")
    # Weka saves XMLBIF under the suffix .bif too.
    if suffix in XML_SUFFIXES or _opens_with_a_tag(content):
        return parse_xmlbif(content)
    try:
        with open_text(path, None, UNWATCHED) as stream:
            text = from_start(stream).read()
    except InputError as error:
        raise InputError("is not a text file; save it as an arcs CSV, BIF or XMLBIF") from error
    return parse_bif(text) if suffix == ".bif" else parse_arcs(text)


def _columns(nodes: Sequence[str], names: Sequence[str]) -> dict[str, str]:
    """The column that each node means: exactly, in another case, or as BIF would spell it."""
    exact = set(names)
    columns = {node: node for node in nodes if node in exact}
    for spellings in (names, [as_word(name) for name in names]):
        meant: dict[str, list[str]] = {}
        for spelling, name in zip(spellings, names, strict=True):
            meant.setdefault(spelling, []).append(name)
        left = [node for node in nodes if node not in columns]
        for node, found in zip(left, match_names(left, spellings), strict=True):
            if found is not None and len(meant[found]) == 1:
                columns[node] = meant[found][0]
    if unknown := [node for node in nodes if node not in columns]:
        # A few accents are too little to tell one old encoding from another.
        advice = "" if unknown[0].isascii() else "; if accents look wrong, save the file as UTF-8"
        raise InputError(
            f"no column is called {listed(unknown)}; the columns are {listed(names, 12)}{advice}"
        )
    return columns


def format_dot(dag: Dag) -> str:
    names = {node: f'"{node.translate(_ESCAPES)}"' for node in dag.nodes}
    lines = [
        "digraph classifier {",
        "  node [shape=box, style=rounded];",
        *(f"  {name};" for name in names.values()),
        *(f"  {names[parent]} -> {names[child]};" for parent, child in dag.arcs),
        "}",
    ]
    return "\n".join([*lines, ""])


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


def _reader(lines: Iterable[str], separator: str) -> Any:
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
