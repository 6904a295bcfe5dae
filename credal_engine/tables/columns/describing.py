"""From a column's contents and the user's edits to a `Column`, with notes on what was done."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from credal_engine.tables.columns.column import KIND_OF_ROLE, Column, ColumnEdit, Role, Scale
from credal_engine.tables.columns.contents import Contents
from credal_engine.tables.columns.guessing import guess_kind, guess_role
from credal_engine.tables.columns.numbers import level_text
from credal_engine.tables.io.decimal_mark import assumption
from credal_engine.tables.table import Table
from credal_engine.tables.text import (
    MISSING_MARKERS,
    clean,
    counted,
    fold,
    listed,
    natural_order,
    quoted,
)

_STRAY_WORDS_COUNTED = 10


def declared_levels(table: Table, name: str) -> tuple[str, ...]:
    declared = table.declared.get(name)
    levels = [level_text(clean(level), ".") for level in declared.levels] if declared else []
    return tuple(dict.fromkeys(levels))


def markers_of(table: Table, name: str, edit: ColumnEdit) -> tuple[str, ...]:
    """A level that is declared, such as NA for North America, is not a marker by default."""
    if edit.missing_markers is not None:
        return tuple(dict.fromkeys(["", *map(clean, edit.missing_markers)]))
    levels = set(declared_levels(table, name)) - {"", "?"}
    return tuple(marker for marker in MISSING_MARKERS if marker not in levels)


def describe(contents: Contents, edit: ColumnEdit, is_target: bool) -> Column:
    kind = (
        KIND_OF_ROLE.get("target" if is_target else edit.role) or edit.kind or guess_kind(contents)
    )
    notes: list[str] = []
    levels: list[str] = []
    spellings: dict[str, str] = {}
    scale = _scale(contents) if kind == "numeric" else "fraction"
    declared = declared_levels(contents.table, contents.name)
    if kind == "numeric":
        missing = contents.gap_counts + _count_strays(contents, notes)
        notes += _number_notes(contents, scale)
    else:
        missing = contents.tally(contents.marked[contents.codes])
        if edit.merge_case and len(contents.label_counts) <= 20_000:
            spellings = _stray_spellings(contents.label_counts, set(declared), notes)
        levels = [label for label in contents.label_counts if label not in spellings]

    role: Role = "target"
    if not is_target:
        role, reason = (edit.role, "") if edit.role else guess_role(contents, kind, levels)
        if reason:
            notes = [f"set aside, since {reason}."]
    if kind == "categorical":
        wanted = set(levels) if is_target else set(declared) - contents.markers
        undeclared = natural_order(set(levels).difference(declared))
        levels = [level for level in declared if level in wanted] + undeclared
        if declared and undeclared:
            notes.append(f"the header does not declare {listed(undeclared)}; kept as levels.")
    return Column(
        name=contents.name,
        kind=kind,
        role=role,
        levels=tuple(levels),
        missing_markers=markers_of(contents.table, contents.name, edit),
        merge_case=edit.merge_case,
        cuts=edit.cuts if kind == "numeric" else None,
        unit=contents.unit if kind == "numeric" else "",
        scale=scale,
        spellings=spellings,
        missing_counts=dict(sorted(missing.items())),
        notes=tuple(f"{contents.name}: {note}" for note in notes),
    )


def _scale(contents: Contents) -> Scale:
    signed = contents.percent_rows
    if not contents.unit and signed.any() and not np.isnan(contents.row_numbers()[signed]).all():
        return "percent"
    return "plain" if contents.span.beyond_one else "fraction"


def _number_notes(contents: Contents, scale: Scale) -> Iterator[str]:
    if contents.unit:
        yield f"read as numbers, without the unit {quoted(contents.unit)}."
    elif scale == "percent":
        yield "percentages are read as fractions: 12% is 0.12."
    if contents.odd_mark:
        yield f"has both decimal marks, as in {quoted(contents.odd_mark)}; both are read."
    if contents.doubtful_number:
        yield assumption(contents.doubtful_number, contents.decimal)


def _count_strays(contents: Contents, notes: list[str]) -> Counter[str]:
    strays = contents.stray_counts
    if not strays:
        return strays
    text, place = contents.first_stray()
    if strays.total() == 1:
        notes.append(f"{quoted(text)} on {place} is not a number, and counts as missing.")
    else:
        notes.append(
            f"{strays.total():,} values are not numbers, and count as missing; "
            f"the first is {quoted(text)} on {place}."
        )
    named = Counter(dict(strays.most_common(_STRAY_WORDS_COUNTED)))
    return named + Counter({"other text": strays.total() - named.total()})


def _stray_spellings(counts: Counter[str], declared: set[str], notes: list[str]) -> dict[str, str]:
    """Each rare spelling, such as one in another letter case, and the level that it joins."""
    groups: dict[str, list[str]] = {}
    for label in sorted(counts):
        groups.setdefault(fold(label), []).append(label)
    spellings = {}
    apart: list[str] = []
    for key, group in groups.items():
        usual = max(group, key=counts.__getitem__)
        # In a short code, such as the genotypes AA, Aa and aa, case often carries the meaning.
        rarity = 5 if len(usual) > 2 else 100
        most = max(counts[usual] // rarity, 1 if counts[usual] >= 5 else 0)
        if key in ("true", "false"):
            most = counts[usual]
        rare = (label for label in group if counts[label] <= most and label != usual)
        strays = [label for label in rare if label not in declared]
        spellings.update(dict.fromkeys(strays, usual))
        if len(kept := [label for label in group if label not in strays]) > 1:
            apart += [label for label in kept if label not in declared]
    if spellings:
        rows = counted(sum(counts[stray] for stray in spellings), "row")
        joined = list(dict.fromkeys(spellings.values()))
        notes.append(f"read {listed(list(spellings))} as {listed(joined)} ({rows}).")
    if apart:
        notes.append(
            f"{listed(apart)} are spelled alike but none is rare, so they stay separate levels."
        )
    return spellings
