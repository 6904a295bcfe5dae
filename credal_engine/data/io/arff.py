"""Weka's ARFF format, dense and sparse."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.io.blocks import Record, Request, Source, in_blocks
from credal_engine.data.io.decoding import from_start, share_read
from credal_engine.data.table import (
    Declared,
    ReadOptions,
    check_width,
    header_names,
    unique_names,
)
from credal_engine.data.text import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_SPECIAL = re.compile(r"""['"{}%\s]""")
# Those of Java's StreamTokenizer, through which Weka reads, and the \uXXXX that it writes.
_ESCAPE = re.compile(r"\\(?:u(?![dD][89a-fA-F])([0-9a-fA-F]{4})|([0-3][0-7]{2}|[0-7]{1,2})|(.))")
_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
# The fields of Java's SimpleDateFormat, as strptime names them.
_DATE_FIELD = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "%": "%%"} | {
    letter: f"%{code}" for letter, code in zip("yMdDEHhmsSaZX", "YmdjaHIMSfpzz", strict=True)
}
_Attribute = tuple[str, Declared | None, str]


def is_arff(stream: io.TextIOWrapper) -> bool:
    lines = (line.strip().lower() for line in from_start(stream).read(200_000).splitlines())
    first = next((line for line in lines if line and not line.startswith("%")), "")
    return re.match(r"@(relation|attribute)(\s|$)", first) is not None


def open_arff(request: Request, stream: io.TextIOWrapper, job: Job) -> Source:
    name, typed = request.path.name, "types" in request.repairs

    def start() -> tuple[list[_Attribute], Iterator[tuple[int, str]]]:
        texts: Iterator[str] = map(str.strip, from_start(stream))
        if "escapes" not in request.repairs:
            texts = (_ESCAPE.sub(_unread, text) for text in texts)
        lines = ((n, line) for n, line in enumerate(texts, 1) if line and not line.startswith("%"))
        return _attributes(name, lines), lines

    attributes, lines = start()
    header = header_names([title for title, _, _ in attributes])
    kinds = [kind for _, kind, _ in attributes]
    dates = {at: form for at, (_, _, form) in enumerate(attributes) if form and typed}
    # A sparse row leaves out its zeros, and the zero of a nominal column is its first level.
    zeros = ["?" if kind is None else (*kind.levels, "0")[0] for kind in kinds]
    weighted = typed and any(_weight(_tokens(line)) for _, line in lines if "}" in line)
    if weighted:
        header.append("weight")
        kinds.append(Declared("numeric", is_weight=True))

    def records() -> Iterator[Record]:
        for count, (number, line) in enumerate(start()[1]):
            if count % max(50_000 // len(zeros), 1) == 0:
                job.report(share_read(stream))
            try:
                cells, weight = _row(line, zeros)
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
            for at, form in dates.items():
                cells[at] = _date(cells[at], form)
            yield Record(number, [*cells, weight or "1"] if weighted else cells)

    names, _ = unique_names(header)
    declared = {title: kind for title, kind in zip(names, kinds, strict=True) if kind}
    reading = ReadOptions(stream.encoding, decimal=".")
    return Source(
        "arff", header, lambda: in_blocks(records(), len(header)), reading, [], (), declared
    )


def _attributes(name: str, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """Each one's name, its kind, and the format of its dates if it has any."""
    attributes: list[_Attribute] = []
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
        attributes.append((_unquoted(found[1]), _declared(place, tokens), _date_format(tokens)))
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


def _date_format(tokens: list[str]) -> str:
    def field(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1].replace("%", "%%") or "'"
        return _DATE_FIELDS.get(found[0][:4]) or _DATE_FIELDS.get(found[0][0], "%?")

    pattern = " ".join(map(_unquoted, tokens[1:])) or "yyyy-MM-dd'T'HH:mm:ss"
    return _DATE_FIELD.sub(field, pattern) if tokens[0].lower() == "date" else ""


def _date(text: str, form: str) -> str:
    """In ISO form. A text that does not fit the format, or has no year, stays as it is."""
    with suppress(ValueError, re.error):
        if "%y" in form.lower():
            return str(datetime.strptime(text, form)).removesuffix(" 00:00:00")
        if not re.search("%[mdjbBaA]", form):
            return str(datetime.strptime(text, form).time())
    return text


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
    """Without the backslash, so that only the commonest escapes are read."""
    return escape[0][1:] if (escape[3] or "a") in "abfv" else escape[0]


def _weight(tokens: list[str]) -> str:
    return tokens[-2] if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}" else ""


def _row(line: str, zeros: list[str]) -> tuple[list[str], str]:
    """A row's cells, and its weight if it has one."""
    if not _SPECIAL.search(line) and len(cells := line.split(",")) == len(zeros):
        return cells, ""
    tokens = [token for token in _tokens(line) if token != ","]
    weight = _weight(tokens)
    values = [_unquoted(token) for token in (tokens[:-3] if weight else tokens)]
    if line.startswith("{"):
        return _sparse_row(values, zeros), weight
    if len(values) != len(zeros):
        raise InputError(f"has {len(values):,} values where {len(zeros):,} are declared")
    return values, weight


def _sparse_row(values: list[str], zeros: list[str]) -> list[str]:
    if values[-1] != "}" or len(values) % 2:
        raise InputError("a sparse row must be pairs of a column number and a value, in braces")
    cells = zeros.copy()
    for column, value in zip(values[1:-1:2], values[2:-1:2], strict=True):
        if not re.fullmatch("[0-9]{1,9}", column) or int(column) >= len(cells):
            raise InputError(f"there is no column number {quoted(column)}")
        cells[int(column)] = value
    return cells
