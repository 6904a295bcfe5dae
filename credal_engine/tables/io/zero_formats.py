"""Cells of an xlsx sheet whose format, such as 00000, shows a code with its leading zeros."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

_CODE_FORMAT = re.compile(r"0+([- ]0+)*")
_PLACE = re.compile(r"([A-Z]+)([0-9]+)")


def zero_formats(path: Path, sheet: str) -> dict[int, dict[int, str]]:
    """The format at each row and column, counted from 0. The values' reader does not give it."""
    formats: dict[int, dict[int, str]] = {}
    with zipfile.ZipFile(path) as archive:
        if not (styles := _padding_styles(archive)):
            return formats
        with archive.open(_part_of(archive, sheet)) as stream:
            for _, element in ElementTree.iterparse(stream):
                style, place = element.get("s"), _PLACE.fullmatch(element.get("r", ""))
                if place and style in styles:
                    column = column_number(place[1].encode()) - 1
                    formats.setdefault(int(place[2]) - 1, {})[column] = styles[style]
                element.clear()
    return formats


def as_shown(digits: str, code: str) -> str:
    """Digits fill the format's zeros from the right."""
    if not digits.isdigit() or len(digits) > code.count("0"):
        return digits
    return code.replace("0", "{}").format(*digits.zfill(code.count("0")))


def column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _padding_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {
        each.get("numFmtId"): re.sub(r'[\\"]|\[[^]]*]|;.*', "", each.get("formatCode", ""))
        for each in root.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId"), "") for each in root.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(at): code
        for at, code in enumerate(used)
        if len(code) > 1 and _CODE_FORMAT.fullmatch(code)
    }


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entry = {each.get("name"): each for each in book.iterfind("{*}sheets/{*}sheet")}[sheet]
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    return target[1:] if target.startswith("/") else f"xl/{target}"
