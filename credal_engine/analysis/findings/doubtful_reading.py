"""Those notes on reading a table that warn, and do not merely inform.

Notes are saved as text, in projects and models, so they are known here by their wording.
"""

import re
from collections.abc import Iterable, Iterator

from credal_engine.analysis.findings.finding import Finding, Remedy, Severity
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.numbers import is_number, other_mark

_WARNINGS: tuple[tuple[str, Severity, str], ...] = (
    ("missing-code", "warning", r"taken as a code for missing|is no class, and counts as missing"),
    ("missing-code", "warning", r"may be a failed calculation"),
    ("missing-or-level", "warning", r"counts as missing in .*, but may be a code"),
    ("codes-as-numbers", "warning", r"read as a quantity, but may hold codes"),
    ("merged-codes", "warning", r"are the same number, and are read as one level"),
    ("mixed-currencies", "advice", r"mixes the currencies"),
    ("unreadable-cells", "warning", r"(number|date)s?, and counts? as missing"),
    ("day-order", "warning", r"whether the day or the month comes first"),
    ("decimal-mark", "warning", r"has both decimal marks|if that is wrong, set the decimal mark"),
    ("similar-spellings", "warning", r"are spelled alike but none is rare"),
    ("ragged-rows", "warning", r"^Too few cells|^Left out text that is not a row"),
    ("summary-rows", "warning", r"^Kept a row that is named like totals"),
    ("other-table", "warning", r"^Left out another table"),
    ("unmatched-rows", "warning", r", so nothing is joined there\.$"),
    ("unmatched-columns", "warning", r", so its appended rows are blank there\.$"),
    ("uncalculated", "serious", r"^Formulas were never calculated"),
    ("encoding", "advice", r"^Read as \S+ text"),
)
_ASSUMED_MARK = re.compile(r'such as "[^".,]*([.,])[^"]*" are taken to have a (decimal|thousands)')


def warning_notes(notes: Iterable[str], column: Column | None = None) -> Iterator[Finding]:
    columns = (column.name,) if column else ()
    for note in notes:
        for kind, severity, wording in _WARNINGS:
            if re.search(wording, note):
                remedy = _other_mark(note) or (_other_reading(kind, column) if column else None)
                yield Finding(kind, severity, note, columns, remedy=remedy)
                break


def _other_mark(note: str) -> Remedy | None:
    if not (found := _ASSUMED_MARK.search(note)):
        return None
    mark = other_mark(found[1]) if found[2] == "decimal" else found[1]
    label = f"Read a decimal {'comma' if mark == ',' else 'point'}"
    return Remedy(label, ("--decimal", mark), reading={"decimal": mark})


def _other_reading(kind: str, column: Column) -> Remedy | None:
    if kind == "codes-as-numbers":
        return Remedy.by_column("Read as codes", "--categorical", column.name, kind="categorical")
    used = [each for each in column.missing_markers if each and each in column.missing_counts]
    if kind == "missing-code" and any(map(_is_code, column.missing_markers)):
        label, kept = "Take it as real", tuple(each for each in used if not _is_code(each))
    elif kind == "missing-or-level":
        label, kept = "Keep NA as a level", tuple(each for each in used if each != "NA")
    else:
        return None
    flags = ("--missing-markers", column.name, ";".join(kept))
    return Remedy(label, flags, edits={column.name: {"missing_markers": kept}})


def _is_code(marker: str) -> bool:
    return is_number(marker) and any(map(str.isdigit, marker))
