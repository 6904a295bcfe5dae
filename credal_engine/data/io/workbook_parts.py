"""What an xlsx sheet says of its cells beyond their values, which the values' reader omits."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree

_CODE_FORMAT = re.compile(r"0+([- ]0+)*")
_PLACE = re.compile(r"([A-Z]+)([0-9]+)")
_FORMULA = re.compile(rb"[<:]f[\s>/]")


class CellFacts(NamedTuple):
    """By row and column, counted from 0: formats such as 00000, and formulas without a result."""

    formats: dict[int, dict[int, str]]
    uncalculated: dict[int, list[int]]


def linked_parts(archive: zipfile.ZipFile, part: str = "") -> dict[str, str]:
    """The parts that one refers to, or else the package itself: by id, and by type."""
    folder, name = posixpath.split(part.replace("\\", "/"))
    stored = {each.replace("\\", "/").lower(): each for each in archive.namelist()}
    links = stored.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
    parts = {}
    for link in ElementTree.fromstring(archive.read(links)) if links else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if found := stored.get(target.lower()):
            parts[link.get("Id", "")] = parts[posixpath.basename(link.get("Type", ""))] = found
    return parts


def workbook_part(archive: zipfile.ZipFile) -> str | None:
    part = linked_parts(archive).get("officeDocument", "xl/workbook.xml")
    if part not in archive.namelist():
        return None
    with archive.open(part) as stream:
        return part if re.search(rb"[<:]workbook\b", stream.read(10_000)) else None


def repacked(path: Path) -> IO[bytes]:
    """The same parts in a zip whose two lists of them agree."""
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(path) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in dict.fromkeys(old.namelist()):
            new.writestr(name, old.read(name))
    packed.seek(0)
    return packed


def cell_facts(path: Path, sheet: str) -> CellFacts:
    facts = CellFacts({}, {})
    with zipfile.ZipFile(path) as archive:
        name = workbook_part(archive) or ""
        book, parts = ElementTree.fromstring(archive.read(name)), linked_parts(archive, name)
        entry = {each.get("name"): each for each in book.iterfind("{*}sheets/{*}sheet")}[sheet]
        part = parts[next(value for key, value in entry.items() if key.endswith("}id"))]
        styles = _padding_styles(archive.read(parts["styles"])) if "styles" in parts else {}
        asks = (each.get("fullCalcOnLoad") for each in book.iterfind("{*}calcPr"))
        stale = next(asks, None) in ("1", "true") and _FORMULA.search(archive.read(part))
        if not (styles or stale):
            return facts
        blank: defaultdict[int, list[int]] = defaultdict(list)
        calculated = set()
        with archive.open(part) as stream:
            for _, cell in ElementTree.iterparse(stream):
                if place := _PLACE.fullmatch(cell.get("r", "")):
                    row, column = int(place[2]) - 1, column_number(place[1].encode()) - 1
                    if code := styles.get(cell.get("s", "")):
                        facts.formats.setdefault(row, {})[column] = code
                    if stale and cell.find("{*}f") is not None:
                        blank[column].append(row)
                        if cell.findtext("{*}v") not in (None, "", "0"):
                            calculated.add(column)
                if len(cell):
                    cell.clear()
    # A program that stores some result in a column has calculated its zeros too.
    for column in blank.keys() - calculated:
        for row in blank[column]:
            facts.uncalculated.setdefault(row, []).append(column)
    return facts


def as_shown(digits: str, code: str) -> str:
    """Digits fill the format's zeros from the right."""
    if not digits.isdigit() or len(digits) > code.count("0"):
        return digits
    return code.replace("0", "{}").format(*digits.zfill(code.count("0")))


def column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _padding_styles(styles: bytes) -> dict[str, str]:
    root = ElementTree.fromstring(styles)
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
