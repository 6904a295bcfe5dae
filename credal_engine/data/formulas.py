"""Formulas as a spreadsheet has them. They are parsed here, and never run as code.

A value is an Arrow array or scalar of numbers, texts or truths, in which a blank is null.
A date is its number of days since 1970.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.errors import InputError
from credal_engine.data.columns.dates import DAY
from credal_engine.data.columns.markers import truth_of
from credal_engine.data.columns.moments import typed_moment
from credal_engine.data.text import quoted

MOST_CHARACTERS, MOST_DEPTH = 2_000, 100

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |\[(?P<column>(?:[^]]|]])+)]|"(?P<text>(?:[^"]|"")*)"|(?P<call>\w+)\s*\(
    |(?P<word>\w+)|(?P<sign><=|>=|<>|!=|==|\*\*|\S))""",
    re.VERBOSE,
)
_SPELLINGS = {"!=": "<>", "==": "=", "**": "^", ";": ",", "−": "-", "×": "*"}
_COMPARISONS = {
    **{"=": pc.equal, "<>": pc.not_equal, "<": pc.less, ">": pc.greater},
    **{"<=": pc.less_equal, ">=": pc.greater_equal},
}
_BINDING = {**dict.fromkeys(_COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
_EQUALITIES = ("=", "<>")
_BLANK = pa.scalar(None)


def _number(value: Any) -> Any:
    if value.type == pa.string():
        raise InputError("it calculates with text, where a number is needed")
    return value.cast(pa.float64())


def _truth(value: Any) -> Any:
    if value.type != pa.string():
        return pc.not_equal(_number(value), 0)
    if isinstance(value, pa.Scalar):
        if (truth := truth_of(value.as_py())) is None:
            raise InputError(f"{quoted(value.as_py())} is neither true nor false")
        return pa.scalar(truth == "yes")
    coded = value.dictionary_encode()
    truths = map(truth_of, coded.dictionary.to_pylist())
    return pa.array([each and each == "yes" for each in truths], pa.bool_()).take(coded.indices)


def _quantity(value: Any) -> Any:
    if value.type == pa.string():
        if isinstance(value, pa.Scalar) and re.match(r"\d+[-/.]\d+[-/.]\d", value.as_py() or ""):
            return pa.scalar(typed_moment(value.as_py()) / DAY)
        raise InputError("text is neither greater nor less; compare it by = or <>")
    return _number(value)


def _text(value: Any) -> Any:
    return value.cast(pa.string())


def _compared(sign: str, left: Any, right: Any) -> Any:
    kinds = {left.type, right.type}
    if sign not in _EQUALITIES:
        left, right = _quantity(left), _quantity(right)
    elif kinds == {pa.string(), pa.bool_()}:
        left, right = _truth(left), _truth(right)
    elif kinds == {pa.string()}:
        left, right = pc.utf8_lower(left), pc.utf8_lower(right)
    elif pa.string() in kinds:
        raise InputError("it compares text with a number")
    else:
        left, right = _number(left), _number(right)
    return _COMPARISONS[sign](left, right)


def _chosen(condition: Any, first: Any, second: Any) -> Any:
    kinds = {first.type, second.type} - {pa.null()}
    kind = pa.string() if pa.string() in kinds else pa.float64() if len(kinds) != 1 else kinds.pop()
    return pc.if_else(_truth(condition), first.cast(kind), second.cast(kind))


def _rounded(value: Any, digits: Any = _BLANK) -> Any:
    scale = pc.power(10.0, pc.fill_null(digits.cast(pa.float64()), 0.0))
    # The first rounding takes 1.005 × 100, which is a hair under 100.5, as it was typed.
    scaled = pc.round(pc.multiply(value, scale), 9)
    return pc.divide(pc.round(scaled, round_mode="half_towards_infinity"), scale)


def _total(*values: Any) -> Any:
    return reduce(pc.add, (pc.fill_null(each, 0.0) for each in values))


def _end(text: Any, count: Any, from_left: bool) -> Any:
    if not isinstance(count, pa.Scalar) or not 1 <= (_number(count).as_py() or 0) <= 1e6:
        raise InputError("LEFT and RIGHT take a fixed number of characters, from 1")
    size = int(_number(count).as_py())
    return pc.utf8_slice_codeunits(_text(text), *((0, size) if from_left else (-size,)))


def _of_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    """What has no finite answer, such as a division by 0, is blank."""

    def calculate(*values: Any) -> Any:
        result = function(*map(_number, values))
        return pc.if_else(pc.is_finite(result), result, None)

    return calculate


_ARITHMETIC = {"+": pc.add, "-": pc.subtract, "*": pc.multiply, "/": pc.divide, "^": pc.power}
_ONE, _TWO, _SOME = range(1, 2), range(2, 3), range(1, MOST_CHARACTERS)
_NUMERIC: dict[str, tuple[range, Callable[..., Any]]] = {
    **{"ABS": (_ONE, pc.abs), "SQRT": (_ONE, pc.sqrt), "EXP": (_ONE, pc.exp)},
    **{"LN": (_ONE, pc.ln), "LOG10": (_ONE, pc.log10), "INT": (_ONE, pc.floor)},
    "ROUND": (range(1, 3), _rounded),
    "MOD": (_TWO, lambda a, b: pc.subtract(a, pc.multiply(b, pc.floor(pc.divide(a, b))))),
    "MIN": (_SOME, pc.min_element_wise),
    "MAX": (_SOME, pc.max_element_wise),
    "SUM": (_SOME, _total),
    "AVERAGE": (
        _SOME,
        lambda *values: pc.divide(_total(*values), _total(*map(_number, map(pc.is_valid, values)))),
    ),
}
FUNCTIONS: dict[str, tuple[range, Callable[..., Any]]] = {
    "IF": (range(3, 4), _chosen),
    "AND": (_SOME, lambda *values: reduce(pc.and_kleene, map(_truth, values))),
    "OR": (_SOME, lambda *values: reduce(pc.or_kleene, map(_truth, values))),
    "NOT": (_ONE, lambda value: pc.invert(_truth(value))),
    "ISBLANK": (_ONE, pc.is_null),
    **{name: (count, _of_numbers(function)) for name, (count, function) in _NUMERIC.items()},
    "LEFT": (_TWO, lambda text, count: _end(text, count, True)),
    "RIGHT": (_TWO, lambda text, count: _end(text, count, False)),
    "LEN": (_ONE, lambda text: _number(pc.utf8_length(_text(text)))),
}
"""For each name, how many values it takes and what it makes of them."""


@dataclass(frozen=True)
class Formula:
    """A `kind` is "column" or "value", or else the function or sign that joins the `parts`."""

    kind: str
    content: Any = None
    parts: tuple[Formula, ...] = ()
    depth: int = 1

    def columns(self) -> Iterator[str]:
        if self.kind == "column":
            yield self.content
        for part in self.parts:
            yield from part.columns()

    @property
    def _sought(self) -> str | None:
        """The quoted text, in a test of equality with one."""
        texts = (part.content for part in self.parts if part.kind == "value")
        found = (each.as_py() for each in texts if each.type == pa.string())
        return next(found, None) if self.kind in _EQUALITIES else None

    def levels(self) -> Iterator[tuple[str, str]]:
        """Each column that is compared with a text, and that text."""
        for part in self.parts:
            yield from part.levels()
            if part.kind == "column" and (text := self._sought):
                yield part.content, text

    def value(self, read: Callable[[str, bool], Any]) -> Any:
        """`read` gives a column by its name, and as typed if the second value is true."""
        if self.kind == "column":
            return read(self.content, False)
        if self.kind == "value":
            return self.content
        # So that a code such as 007 keeps its zeros.
        as_typed = self.kind in ("LEFT", "RIGHT", "LEN") or self._sought is not None
        values = [
            read(part.content, True) if as_typed and part.kind == "column" else part.value(read)
            for part in self.parts
        ]
        if self.kind in _COMPARISONS:
            return _compared(self.kind, *values)
        if self.kind in _ARITHMETIC:
            return _of_numbers(_ARITHMETIC[self.kind])(*values)
        return FUNCTIONS[self.kind][1](*values)


def parse_formula(text: str) -> Formula:
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"a formula may have at most {MOST_CHARACTERS:,} characters")
    parser = _FormulaParser(text.strip().removeprefix("="))
    formula = parser.expression(0, 0)
    parser.expect("")
    if not any(formula.columns()):
        raise InputError("the formula uses no column; name one like [this]")
    return formula


class _FormulaParser:
    def __init__(self, text: str) -> None:
        found = [(str(m.lastgroup), m[str(m.lastgroup)]) for m in _TOKEN.finditer(text)]
        own = [(kind, _SPELLINGS.get(t, t) if kind == "sign" else t) for kind, t in found]
        self._rest = [("sign", ""), *reversed(own)]

    def expression(self, binding: int, depth: int) -> Formula:
        """Read on for as long as the signs bind more tightly than `binding`."""
        _check_depth(depth)
        left = self._operand(depth + 1)
        while self._rest[-1][0] == "sign" and _BINDING.get(sign := self._rest[-1][1], 0) > binding:
            self._rest.pop()
            right = self.expression(_BINDING[sign], depth + 1)
            if sign in _COMPARISONS and self._rest[-1] in [("sign", s) for s in _COMPARISONS]:
                raise InputError("write two comparisons as AND(first, second)")
            left = _combined(sign, left, right)
        return left

    def expect(self, sign: str) -> None:
        if not self._takes(sign):
            raise self._unexpected(self._rest[-1][1])

    def _takes(self, sign: str) -> bool:
        return self._rest[-1] == ("sign", sign) and bool(self._rest.pop())

    def _operand(self, depth: int) -> Formula:
        kind, text = self._rest.pop()
        if kind == "number":
            return Formula("value", pa.scalar(float(text)))
        if kind == "text":
            return Formula("value", pa.scalar(text.replace('""', '"')) if text else _BLANK)
        if kind == "word" and text.upper() in ("TRUE", "FALSE"):
            return Formula("value", pa.scalar(text.upper() == "TRUE"))
        if kind in ("column", "word"):
            return Formula("column", text.replace("]]", "]"))
        if kind == "call":
            return self._call(text.upper(), depth)
        if text in ("-", "+"):
            return _combined(text, Formula("value", pa.scalar(0.0)), self.expression(3, depth))
        if text != "(":
            raise self._unexpected(text)
        inner = self.expression(0, depth)
        self.expect(")")
        return inner

    def _call(self, name: str, depth: int) -> Formula:
        if name not in FUNCTIONS:
            raise InputError(f"{quoted(name)} is none of the functions {', '.join(FUNCTIONS)}")
        parts = [self.expression(0, depth)]
        while self._takes(","):
            parts.append(self.expression(0, depth))
        self.expect(")")
        if len(parts) not in (counts := FUNCTIONS[name][0]):
            raise InputError(
                f"{name} takes {' or '.join(map(str, counts))}, not {len(parts)} values"
            )
        return _combined(name, *parts)

    @staticmethod
    def _unexpected(text: str) -> InputError:
        if not text:
            return InputError("the formula ends too early")
        return InputError(
            f'{quoted(text)} is out of place; write a column like [this], and text like "this"'
        )


def _combined(kind: str, *parts: Formula) -> Formula:
    _check_depth(depth := 1 + max(part.depth for part in parts))
    if kind in _EQUALITIES and parts[1].content is _BLANK:
        blank = _combined("ISBLANK", parts[0])
        return blank if kind == "=" else _combined("NOT", blank)
    return Formula(kind, None, parts, depth)


def _check_depth(depth: int) -> None:
    if depth > MOST_DEPTH:
        raise InputError(f"a formula may nest at most {MOST_DEPTH} operations")
