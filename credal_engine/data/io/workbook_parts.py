"""An xlsx file's own parts: what they say beyond the values, and whether it is safe to load."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.table import MAX_FILE_BYTES

_CODE_FORMAT = re.compile(r"0+([- ]0+)*")
_PLACE = re.compile(r"([A-Z]+)([0-9]+)")
_FORMULA = re.compile(rb"[<:]f[\s>/]")
MAX_SHEET_CELLS = 50_000_000
_HARMLESS_BYTES, _HARMLESS_CELLS, _HARMLESS_TEXT = 20_000_000, 10_000_000, 200_000_000
_MOST_EXPANSION = 100
_MOST_CELLS_PER_VALUE = 25
_LONG_TEXT = 200
_FILLED_CELL = re.compile(
    rb"""r(?<=\sr)\s*=\s*["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>]{0,200}(?<!/)>"""
)
_UNPLACED_CELL = re.compile(rb"<(?:\w{1,20}:)?c(?! r=)[\s/>](?![^<>]{0,200}\br\s*=)")
_ROW = re.compile(rb"""<(?:\w{1,20}:)?row\b(?:[^<>]{0,200}?\sr\s*=\s*["']([0-9]{1,10}))?""")
_SHARED_TEXT = re.compile(rb"<(?:\w{1,20}:)?si\b")
_USE_OF_SHARED_TEXT = re.compile(rb"""["']s["'][^<>]{0,200}>\s*<[\w:]+>\s*([0-9]{1,10})""")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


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


def check_workbook(path: Path, job: Job) -> None:
    """A sheet is loaded as a full rectangle, in which each cell has its own copy of a text."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_bytes(path, sum(part.file_size for part in archive.infolist()), _HARMLESS_BYTES)
            if (book := workbook_part(archive)) is None:
                raise InputError(
                    f"{path.name}: is a zip file, not an xlsx workbook; unpack it first"
                )
            long_texts = _long_texts(archive, linked_parts(archive, book).get("sharedStrings"))
            for part in archive.infolist():
                extent = _Extent()
                with archive.open(part) as stream:
                    for piece in _pieces(stream):
                        job.report(0.0)
                        extent.add(piece, long_texts)
                _check_cells(path.name, extent)
                _check_bytes(path, extent.text_bytes, _HARMLESS_TEXT)
    except InputError:
        raise
    except (*_ZIP_FAULTS, ParseError, LookupError) as error:
        raise InputError(f"{path.name}: is not a readable xlsx workbook: {error}") from error


@dataclass
class _Extent:
    """How far a sheet's values reach, how many they are, and the bytes of its long texts."""

    height: int = 0
    width: int = 0
    values: int = 0
    text_bytes: int = 0

    def add(self, piece: bytes, long_texts: Mapping[int, int]) -> None:
        if cells := _FILLED_CELL.findall(piece):
            letters, numbers = map(set, zip(*cells, strict=True))
            self.height = max(self.height, *map(int, numbers))
            self.width = max(self.width, *map(column_number, letters))
            self.values += len(cells)
        if _UNPLACED_CELL.search(piece):
            self._add_unplaced(piece)
        if long_texts:
            uses = map(int, _USE_OF_SHARED_TEXT.findall(piece))
            self.text_bytes += sum(long_texts.get(number, 0) for number in uses)

    def _add_unplaced(self, piece: bytes) -> None:
        """A cell or a row that does not say where it is follows the one before."""
        parts = [b"0", *_ROW.split(piece)]
        for number, row in zip(parts[::2], parts[1::2], strict=True):
            if cells := len(_UNPLACED_CELL.findall(row)):
                self.height = max(self.height, int(number or self.height + 1))
                self.width = max(self.width, cells)
                self.values += cells


def _pieces(part: IO[bytes]) -> Iterator[bytes]:
    """Cut before a closing tag, so that a cell stays with its value."""
    rest = b""
    while more := part.read(1 << 20):
        text = rest + more
        cut = text.rfind(b"</", len(rest))
        cut = cut if cut > 0 else len(text)
        yield text[:cut]
        rest = text[cut:]
    yield rest


def _long_texts(archive: zipfile.ZipFile, part: str | None) -> dict[int, int]:
    """The size of each long text among those that cells share, by its number."""
    names = {name for name in archive.namelist() if name.lower().endswith("sharedstrings.xml")}
    return {
        number: len(text)
        for name in names.union([part] if part else [])
        for number, text in enumerate(_SHARED_TEXT.split(archive.read(name))[1:])
        if len(text) > _LONG_TEXT
    }


def _check_bytes(path: Path, size: int, harmless: int) -> None:
    if size > min(max(harmless, _MOST_EXPANSION * path.stat().st_size), MAX_FILE_BYTES):
        raise InputError(
            f"{path.name}: expands to {size / 1e6:,.0f} MB, which is too much for a "
            "workbook of its size; save the table as CSV"
        )


def _check_cells(name: str, extent: _Extent) -> None:
    cells = extent.height * extent.width
    span = f"{name}: a sheet spans {extent.height:,} rows and {extent.width:,} columns"
    if cells > max(_HARMLESS_CELLS, _MOST_CELLS_PER_VALUE * extent.values):
        raise InputError(
            f"{span}, nearly all empty; delete the cells far from the table, or save it as CSV"
        )
    if cells > MAX_SHEET_CELLS:
        raise InputError(f"{span}; the limit is {MAX_SHEET_CELLS:,} cells, so save it as CSV")
