"""Weka's ARFF format, dense and sparse."""

import io
import re
from collections.abc import Iterator

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.tables.io.blocks import Record, Request, Source, in_blocks
from credal_engine.tables.io.decoding import from_start, share_read
from credal_engine.tables.io.tidying import LineNotes
from credal_engine.tables.table import (
    Declared,
    ReadOptions,
    check_width,
    header_names,
    unique_names,
)
from credal_engine.tables.text import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_SPECIAL = re.compile(r"""['"{}%\s]""")
# Those of Java's StreamTokenizer, through which Weka reads, and the \uXXXX that it writes.
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


def is_arff(stream: io.TextIOWrapper) -> bool:
    lines = (line.strip().lower() for line in from_start(stream).read(200_000).splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)(\s|$)", first) is not None


def open_arff(request: Request, stream: io.TextIOWrapper, log: LineNotes, job: Job) -> Source:
    name = request.path.name
    stripped: Iterator[tuple[int, str]] = enumerate(map(str.strip, from_start(stream)), 1)
    if request.as_format_1:
        stripped = ((number, _ESCAPE.sub(_unread, line)) for number, line in stripped)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _attributes(name, lines)
    header = header_names([title for title, _ in attributes])
    kinds = [kind for _, kind in attributes]
    # A sparse row leaves out its zeros, and the zero of a nominal column is its first level.
    zeros = ["?" if kind is None else (*kind.levels, "0")[0] for kind in kinds]

    def records() -> Iterator[Record]:
        for count, (number, line) in enumerate(lines):
            if count % max(50_000 // len(zeros), 1) == 0:
                job.report(share_read(stream))
            try:
                cells, weighted = _row(line, zeros)
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
            if weighted:
                log.add("Row weights are not used", [number])
            yield Record(number, cells)

    names, _ = unique_names(header)
    declared = {title: kind for title, kind in zip(names, kinds, strict=True) if kind}
    reading = ReadOptions(stream.encoding, decimal=".")
    return Source("arff", header, in_blocks(records(), len(header)), reading, [], (), declared)


def _attributes(name: str, lines: Iterator[tuple[int, str]]) -> list[tuple[str, Declared | None]]:
    attributes: list[tuple[str, Declared | None]] = []
    for number, line in lines:
        if line.lower().startswith("@relation"):
            continue
        if line.lower().startswith("@data") and attributes:
            return attributes
        place = f"{name}, line {number}"
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise InputError(f"{place}: expected @attribute or @data, not {quoted(line)}")
        tokens = _tokens(found[2])
        while tokens[:1] == ["{"] and "}" not in tokens:
            if (more := next(lines, (0, "@"))[1]).startswith("@"):
                raise InputError(f"{place}: the list of levels is not closed")
            tokens += _tokens(more)
        attributes.append((_unquoted(found[1]), _declared(place, tokens)))
        check_width(name, len(attributes))
    raise InputError(f"{name}: has no @data line")


def _declared(place: str, tokens: list[str]) -> Declared | None:
    kind = tokens[0].lower() if tokens else ""
    if kind == "{":
        levels = [_unquoted(token) for token in tokens[1 : tokens.index("}")] if token != ","]
        return Declared("categorical", tuple(levels))
    if kind.startswith(("numeric", "real", "integer")):
        return Declared("numeric")
    if kind in ("string", "date"):
        return None
    raise InputError(f"{place}: attributes of type {quoted(kind)} cannot be read")


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    if token[0] in "'\"" and len(token) > 1 and token[-1] == token[0]:
        return _ESCAPE.sub(_unescaped, token[1:-1])
    return token


def _unescaped(escape: re.Match[str]) -> str:
    hexadecimal, octal, letter = escape.groups()
    if letter:
        return _LETTERS.get(letter, letter)
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))


def _unread(escape: re.Match[str]) -> str:
    """Format 1 only dropped the backslash of these."""
    return escape[0][1:] if (escape[3] or "a") in "abfv" else escape[0]


def _row(line: str, zeros: list[str]) -> tuple[list[str], bool]:
    """A row's cells, and whether it came with a weight."""
    if not _SPECIAL.search(line) and len(cells := line.split(",")) == len(zeros):
        return cells, False
    tokens = [token for token in _tokens(line) if token != ","]
    weighted = len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"
    values = [_unquoted(token) for token in (tokens[:-3] if weighted else tokens)]
    if line.startswith("{"):
        return _sparse_row(values, zeros), weighted
    if len(values) != len(zeros):
        raise InputError(f"has {len(values):,} values where {len(zeros):,} are declared")
    return values, weighted


def _sparse_row(values: list[str], zeros: list[str]) -> list[str]:
    if values[-1] != "}" or len(values) % 2:
        raise InputError("a sparse row must be pairs of a column number and a value, in braces")
    cells = zeros.copy()
    for column, value in zip(values[1:-1:2], values[2:-1:2], strict=True):
        if not re.fullmatch("[0-9]{1,9}", column) or int(column) >= len(cells):
            raise InputError(f"there is no column number {quoted(column)}")
        cells[int(column)] = value
    return cells
