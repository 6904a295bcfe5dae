"""The Bayesian Interchange Format.

Its names are plain words, so a column's real name travels in a property of its variable.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from urllib.parse import quote, unquote

from credal_engine.core.errors import InputError
from credal_engine.models.graphs.formats.network import Network, Structure, declared_structure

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
