"""Reading and writing graph files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED
from credal_engine.data.io.decoding import from_start, open_text
from credal_engine.data.text import listed, match_names
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.formats.arcs import parse_arcs, write_arcs
from credal_engine.models.graphs.formats.bif import as_word, format_bif, parse_bif
from credal_engine.models.graphs.formats.dot import format_dot
from credal_engine.models.graphs.formats.network import Levels, Structure, Tables, complete_network
from credal_engine.models.graphs.formats.xmlbif import format_xmlbif, parse_xmlbif

XML_SUFFIXES = (".xml", ".bifxml", ".xmlbif")
SUFFIXES_WITH_TABLES = (".bif", *XML_SUFFIXES)
SUFFIXES = (".csv", *SUFFIXES_WITH_TABLES, ".dot")
MAX_BYTES = 64 * 1024**2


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
    path, suffix = Path(path), check_suffix(path)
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


def check_suffix(path: str | Path) -> str:
    """The format that a file name asks for."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: the name must end in one of {', '.join(SUFFIXES)}")
    return suffix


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
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is a folder or a device, not a file")
        size = path.stat().st_size
        if not 0 < size <= MAX_BYTES:
            cause = f"is over the limit of {MAX_BYTES >> 20} MB for a graph" if size else "is empty"
            raise InputError(f"{path.name}: {cause}")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise InputError(f"{path}: there is no such file") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from error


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
