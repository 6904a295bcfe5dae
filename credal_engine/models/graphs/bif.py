"""Whole networks in the Bayesian Interchange Format, as text or as XMLBIF 0.3.

Its names are plain words, so a column's real name travels in a property of its variable.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NoReturn
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.data.text import quoted
from credal_engine.models.graphs.dag import Arc, Dag

MAX_CELLS = 1_000_000

Levels = Mapping[str, Sequence[str]]
Tables = Mapping[str, Floats]
"""For each node, a row for each configuration of `dag.parents(node)`; the last varies fastest."""

Structure = tuple[list[str], list[Arc]]
"""Nodes and arcs as a file spells them."""
_STRING = r'"[^"\n]*+"'
# A property is any text up to a semicolon, so neither // nor a brace means anything in it.
_PROPERTY = (
    r'(?:^|(?<=[{;]))[ \t]{0,200}+property\s++(?![,{}|)]|column\s*=\s*")'
    rf"(?:{_STRING}|[^;\n]){{0,2000}}+;"
)
_COMMENT = re.compile(
    rf"({_STRING})|{_PROPERTY}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL | re.MULTILINE
)
# A name is on one line, and does not hold the start of another block.
_TITLE = rf'(?:{_STRING}|(?!(?:network|variable|probability)[ \t]*+[\w"(])[^{{}}"\n]){{0,500}}+'
_HEAD = re.compile(
    rf'\b(?:(probability)\s*+(\((?:{_STRING}|\([^{{}}()]*+\)|[^{{}}()"])*+\))'
    rf"|(network|variable)\b\s*+({_TITLE}))\s*+\{{",
    re.IGNORECASE,
)
_BRACE = re.compile(rf"{_STRING}|[{{}}]")
_BODY = re.compile(r"\{\s*(type|table|default|property|\()")
_COLUMN = re.compile(r'property\s+column\s*=\s*"([^"\n]*)"')
_NAME = re.compile(rf'{_STRING}|[^,|"]+')
_KEYWORDS = {
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "default",
    "table",
}
_SIGNS = str.maketrans(
    {"≤": " le ", "≥": " ge ", "<": " lt ", ">": " gt ", "–": " to ", "=": " eq "}
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Network:
    dag: Dag
    levels: Levels
    tables: Tables

    def rows(self, node: str) -> list[list[str]]:
        """The node's probabilities as text, without the exponents that some readers refuse."""
        return [
            [np.format_float_positional(value, 12, trim="0") for value in row]
            for row in self.tables[node]
        ]


def complete_network(dag: Dag, levels: Levels | None, tables: Tables | None) -> Network:
    """The formats demand levels and tables, so two levels and even odds stand in for any absent."""
    named = {node: (levels or {}).get(node) or ("state0", "state1") for node in dag.nodes}
    shapes = table_shapes(dag, named)
    even = {node: np.full(shape, 1 / shape[1]) for node, shape in shapes.items()}
    return Network(dag, named, {**even, **(tables or {})})


def table_shapes(dag: Dag, levels: Levels) -> dict[str, tuple[int, int]]:
    """The rows and columns of each table, unless they are too many to write."""
    shapes = {
        node: (math.prod(len(levels[parent]) for parent in dag.parents(node)), len(levels[node]))
        for node in dag.nodes
    }
    if sum(map(math.prod, shapes.values())) > MAX_CELLS:
        largest = max(shapes, key=lambda node: math.prod(shapes[node]))
        raise InputError(
            f"the tables would hold over {MAX_CELLS:,} numbers, and that of {quoted(largest)} is "
            "the largest; give it fewer parents, or save the arcs alone as .csv or .dot"
        )
    return shapes


def declared_structure(variables: Sequence[str], families: Sequence[Sequence[str]]) -> Structure:
    """Each family is a child followed by its parents."""
    if not variables:
        raise InputError("declares no variable")
    for names, fault in (
        (variables, "is declared twice"),
        ([family[0] for family in families], "has two probability tables"),
    ):
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"the variable {quoted(twice[0])} {fault}")
    if unknown := sorted(set().union(*families) - set(variables)):
        raise InputError(f"a probability table names {quoted(unknown[0])}, which is not declared")
    return list(variables), [(parent, child) for child, *parents in families for parent in parents]


def parse_bif(text: str) -> Structure:
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    variables, headings, columns = [], [], {}
    for kind, heading, body in _blocks(text):
        if kind == "variable":
            variables.append(name := heading.strip('"'))
            column = _COLUMN.search(body)
            columns[name] = unquote(column[1]) if column else name
        elif kind == "probability":
            headings.append(heading)
    nodes, arcs = declared_structure(variables, [_family(each, columns) for each in headings])
    return [columns[node] for node in nodes], [(columns[a], columns[b]) for a, b in arcs]


def format_bif(network: Network) -> str:
    dag = network.dag
    names = dict(zip(dag.nodes, _distinct_words(dag.nodes), strict=True))
    levels = {node: _distinct_words(network.levels[node]) for node in dag.nodes}
    lines = ["network classifier {", "}"]
    for node, name in names.items():
        lines.append(f"variable {name} {{")
        lines.append(f"  type discrete [ {len(levels[node])} ] {{ {', '.join(levels[node])} }};")
        if name != node:
            lines.append(f'  property column = "{quote(node, safe=" ", errors="replace")}";')
        lines.append("}")
    for node, name in names.items():
        parents = dag.parents(node)
        given = f" | {', '.join(names[parent] for parent in parents)}" if parents else ""
        lines.append(f"probability ( {name}{given} ) {{")
        configurations = product(*(levels[parent] for parent in parents))
        for configuration, row in zip(configurations, network.rows(node), strict=True):
            start = f"({', '.join(configuration)})" if parents else "table"
            lines.append(f"  {start} {', '.join(row)};")
        lines.append("}")
    return "\n".join([*lines, ""])


def as_word(name: str) -> str:
    """The nearest thing to this name that every reader of BIF accepts."""
    spelled = re.sub(r"(?<!\w)[-−](?=\d)", " minus ", name).translate(_SIGNS)
    letters = unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()
    word = "_".join(re.findall(r"\w+", letters))
    return word if word[:1].isalpha() and word.lower() not in _KEYWORDS else f"v_{word}"


def _distinct_words(names: Sequence[str]) -> list[str]:
    words: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        word = as_word(name)
        while word in words:
            word += f"_{place}"
        words[word] = None
    return list(words)


def _blocks(text: str) -> Iterator[tuple[str, str, str]]:
    """The keyword, heading and body of each outermost block."""
    end = 0
    while True:
        head = _HEAD.search(text, end)
        # Any text may stand between blocks, but a misspelt keyword must not lose one.
        if lost := _BODY.search(text, end, head.start() if head else len(text)):
            raise _fault(text, lost.start(), "expected a network, variable or probability block")
        if head is None:
            return
        depth = 1
        for brace in _BRACE.finditer(text, head.end()):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if depth == 0:
                end = brace.end()
                break
        else:
            raise _fault(text, head.start(), "this block is never closed")
        keyword, heading = head.group(1, 2) if head[1] else head.group(3, 4)
        yield keyword.lower(), heading.strip(), text[head.end() : end]


def _family(heading: str, declared: Collection[str]) -> list[str]:
    family: list[str] = []
    for part in _NAME.findall(heading.removeprefix("(").removesuffix(")")):
        name = part.strip().strip('"')
        # The oldest form of the format has only spaces between the names.
        family += [name] if name in declared or part.startswith('"') else name.split()
    if not family:
        raise InputError("a probability block names no variable")
    return family


def _fault(text: str, position: int, cause: str) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"line {line}: {cause}")


def parse_xmlbif(content: bytes) -> Structure:
    networks = list(_element_tree(content).iter("NETWORK"))
    if len(networks) != 1:
        raise InputError(f"has {len(networks)} NETWORK elements, where XMLBIF needs one")
    variables = [_only(variable, "NAME") for variable in networks[0].findall("VARIABLE")]
    families = [
        [_only(table, "FOR"), *map(_text, table.findall("GIVEN"))]
        for table in networks[0]
        if table.tag in ("DEFINITION", "PROBABILITY")
    ]
    return declared_structure(variables, families)


def format_xmlbif(network: Network) -> str:
    root = Element("BIF", VERSION="0.3")
    body = SubElement(root, "NETWORK")
    _add(body, "NAME", "classifier")
    for node in network.dag.nodes:
        variable = SubElement(body, "VARIABLE", TYPE="nature")
        _add(variable, "NAME", node)
        _add(variable, "OUTCOME", *network.levels[node])
    for node in network.dag.nodes:
        table = SubElement(body, "DEFINITION")
        _add(table, "FOR", node)
        _add(table, "GIVEN", *network.dag.parents(node))
        _add(table, "TABLE", " ".join(map(" ".join, network.rows(node))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, *texts: str) -> None:
    for text in texts:
        if _NOT_XML.search(text):
            raise InputError(f"{quoted(text)} holds a control character, which XML cannot store")
        SubElement(parent, tag).text = text


def _element_tree(content: bytes) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler = lambda tag, _: builder.start(tag.upper(), {})
    parser.EndElementHandler = lambda tag: builder.end(tag.upper())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"line {error.lineno}: is not well-formed XML: {cause}") from error
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise InputError("declares an encoding that cannot be read; save it as UTF-8") from error
    return builder.close()


def _refuse_entity(*_: object) -> NoReturn:
    raise InputError("defines XML entities, which can expand without limit and are not read")


def _only(parent: Element, tag: str) -> str:
    found = parent.findall(tag)
    if len(found) != 1 or not _text(found[0]):
        raise InputError(f"each {parent.tag} element needs exactly one {tag}")
    return _text(found[0])


def _text(element: Element) -> str:
    return (element.text or "").strip()
