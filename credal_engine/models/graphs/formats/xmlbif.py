"""XMLBIF 0.3, the XML form of the Bayesian Interchange Format."""

import re
from typing import NoReturn
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

from credal_engine.core.errors import InputError
from credal_engine.data.text import quoted
from credal_engine.models.graphs.formats.network import Network, Structure, declared_structure

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xmlbif(content: bytes) -> Structure:
    networks = list(_parse(content).iter("NETWORK"))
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


def _parse(content: bytes) -> Element:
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
