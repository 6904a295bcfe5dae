"""From a column's contents and the user's edits to a `Column`, with notes on what was done."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from credal_engine.core.arrays import MISSING, Bools
from credal_engine.data.columns.amounts import LONG_CLOCK, SHORT_CLOCK, amounts_in
from credal_engine.data.columns.column import (
    KIND_OF_ROLE,
    ROW_ROLES,
    Column,
    ColumnEdit,
    Notation,
    Role,
    Scale,
)
from credal_engine.data.columns.contents import Contents
from credal_engine.data.columns.guessing import (
    guess_kind,
    guess_role,
    holds_numbers,
    is_repeating_code,
    may_be_codes,
    named_as_codes,
)
from credal_engine.data.columns.markers import (
    UNTICKED,
    is_tick_box,
    own_markers,
    special_values,
)
from credal_engine.data.columns.moments import moments_of
from credal_engine.data.columns.numbers import alike_numbers, level_text
from credal_engine.data.columns.spellings import joined_spellings, with_truths_joined
from credal_engine.data.io.decimal_mark import assumption
from credal_engine.data.label_sets import classes_among
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.data.steps import renamed_level
from credal_engine.data.table import MAX_CLASSES, Table
from credal_engine.data.text import (
    MISSING_MARKERS,
    clean,
    counted,
    fold,
    listed,
    match_names,
    natural_order,
    quoted,
)

_STRAY_WORDS_COUNTED = _MOST_WORDS = 10


def declared_levels(table: Table, name: str) -> tuple[str, ...]:
    declared = table.declared.get(name)
    levels = [*map(clean, declared.levels)] if declared else []
    if not alike_numbers(levels):
        levels = [level_text(level, ".") for level in levels]
    return tuple(dict.fromkeys(levels))


def markers_of(table: Table, name: str, edit: ColumnEdit) -> tuple[str, ...]:
    """A level that is declared, such as NA for North America, is not a marker by default."""
    if edit.missing_markers is not None:
        return tuple(dict.fromkeys(["", *map(clean, edit.missing_markers)]))
    levels = set(declared_levels(table, name)) - {"", "?"}
    return tuple(marker for marker in MISSING_MARKERS if marker not in levels)


def describe(contents: Contents, edit: ColumnEdit, is_target: bool) -> Column:
    notes: list[str] = []
    if contents.known is None and edit.missing_markers is None and edit.role not in ROW_ROLES:
        markers, notes = own_markers(contents, is_target)
        if tuple(markers) != contents.listed_markers:
            contents = Contents(contents.table, contents.name, markers)
    asked = KIND_OF_ROLE.get("target" if is_target else edit.role) or edit.kind
    feature = not is_target and edit.role not in ROW_ROLES
    may_tick = edit.role not in ROW_ROLES and asked in (None, "categorical")
    ticked = may_tick and _is_ticked(contents, is_target)
    kind = "categorical" if ticked else asked or guess_kind(contents)
    levels: list[str] = []
    spellings: dict[str, str] = {}
    notation = _notation(contents) if kind == "numeric" else Notation()
    scale = _scale(contents) if kind == "numeric" else "fraction"
    declared = declared_levels(contents.table, contents.name)
    if kind == "numeric":
        levels = _levels_among_numbers(contents, edit, notes) if feature else []
        strays = contents.stray_rows & (not levels or contents.level_codes(levels) == MISSING)
        missing = contents.gap_counts + _count_strays(contents, strays, "number", notes)
        rare = {amounts_in(sign): n for sign, n in list(_currencies(contents).items())[1:]}
        missing.update({text: count for text, count in rare.items() if text not in levels})
        notes += _number_notes(contents, scale)
        if edit.kind is None and may_be_codes(contents):
            notes.append("read as a quantity, but may hold codes; if so, make it categorical.")
    elif kind == "date":
        missing, notation = _read_dates(contents, notes)
    elif kind != "categorical":
        missing, levels = contents.tally(contents.marked[contents.codes]), [*contents.own_levels[0]]
    else:
        missing = contents.tally(contents.marked[contents.codes])
        if edit.merge_case and len(contents.label_counts) <= 20_000:
            spellings = joined_spellings(contents.label_counts, set(declared), notes)
        if edit.merge_case and not declared:
            spellings = with_truths_joined(contents.label_counts, spellings, notes)
        levels = [label for label in contents.label_counts if label not in spellings]
        if is_target and not edit.keep_bars:
            levels = _without_sets(levels, contents.label_counts, notes)
        if ticked:
            notes.append(f"read as a tick box: {quoted(levels[0])} or blank.")
            levels.append(UNTICKED)
            del missing[""]
        notes += _code_notes(contents, edit)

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
    now = partial(renamed_level, contents.table, contents.name)
    order = [each if each in levels else now(each) for each in edit.order or ()]
    grades = (
        _graded(levels, [*filter(None, order)], notes) if kind == "categorical" and order else []
    )
    return Column(
        name=contents.name,
        kind=kind,
        role=role,
        levels=tuple(grades or levels),
        ordered=bool(grades),
        missing_markers=contents.listed_markers,
        merge_case=edit.merge_case,
        cuts=edit.cuts if kind == "numeric" else None,
        unit=contents.unit if kind == "numeric" else "",
        scale=scale,
        notation=notation,
        spellings=spellings,
        missing_counts=dict(sorted(missing.items())),
        notes=tuple(f"{contents.name}: {note}" for note in notes),
    )


def _without_sets(labels: list[str], counts: Counter[str], notes: list[str]) -> list[str]:
    classes = classes_among(labels)
    if sets := natural_order(set(labels).difference(classes)):
        rows = counted(sum(counts[label] for label in sets), "row")
        notes.append(
            f"read {listed(sets, 3)} ({rows}) as one of those classes, not known which. "
            "Such rows train, and are not scored."
        )
    return classes


def _read_dates(contents: Contents, notes: list[str]) -> tuple[Counter[str], Notation]:
    """Give the counts of the missing cells, and how the others are written."""
    _, strays, (order, *rivals) = moments_of(contents)
    if rivals:
        first = "day" if order == "dmy" else "month"
        notes.append(
            f"no date shows whether the day or the month comes first; the {first} is taken."
        )
    missing = contents.tally(contents.marked[contents.codes]) + _count_strays(
        contents, strays, "date", notes
    )
    return missing, Notation(day_order=order)


def _graded(levels: list[str], order: Sequence[str], notes: list[str]) -> list[str]:
    """Give the classes in order, or none if it leaves one out. A grade with no row still counts."""
    found = zip(match_names(order, levels), order, strict=True)
    grades = list(dict.fromkeys(level or typed for level, typed in found))
    if not set(levels) <= set(grades):
        return []
    if empty := [each for each in grades if each not in levels]:
        notes.append(f"no row has {listed(empty)}, which its order names.")
    return grades


def _is_ticked(contents: Contents, is_target: bool) -> bool:
    declared = contents.table.declared.get(contents.name)
    # A DataFrame says outright that a cell is missing, but one class would be no target.
    outright = contents.table.format == "frame" and not is_target
    if declared or outright or not 0 < len(contents.spread) < 4:
        return False
    blank = int(contents.counts[contents.texts == ""].sum())
    return is_tick_box(contents.name, contents.label_counts, contents.filled, blank)


def _notation(contents: Contents) -> Notation:
    clocks = tuple(contents.signs("clock"))
    if LONG_CLOCK in clocks:
        clocks = (LONG_CLOCK, SHORT_CLOCK)
    shown = contents.evidence[0] or contents.table.options.decimal or ""
    limited = (contents.row_numbers()[rows] for rows in contents.signs("limit").values())
    limits, counts = np.unique(np.concatenate([[], *limited]), return_counts=True)
    common = tuple(limits[counts >= FEWEST_ROWS_KEPT].tolist())
    return Notation(
        tuple(_currencies(contents))[:1],
        clocks,
        shown,
        contents.span.sizes,
        common,
        contents.phrases,
        contents.factors,
        contents.clock_step,
        contents.span.whole,
    )


def _currencies(contents: Contents) -> dict[str, int]:
    """The rows of each, from the commonest."""
    counts = {sign: int(rows.sum()) for sign, rows in sorted(contents.signs("currency").items())}
    return dict(Counter(counts).most_common())


def _code_notes(contents: Contents, edit: ColumnEdit) -> Iterator[str]:
    if contents.numbered_items:
        yield f"{listed(contents.numbered_items)} differ only in zeros, and stay apart as codes."
    elif contents.typed and len(contents.texts) <= MAX_CLASSES:
        fractions = [group for group in contents.same_numbers() if not min(group).isdigit()]
        for group in fractions[:1]:
            yield f"{listed(list(group))} are the same number, and are read as one level."
    if (
        edit.kind is None
        and (named_as_codes(contents) or (holds_numbers(contents) and is_repeating_code(contents)))
        and not any(text[0] == "0" for text in contents.spread)
    ):
        yield "read as codes, not as a quantity, because of its name."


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
    if words := contents.signs("word"):
        examples = (f"1 {word} is {contents.factors[word.casefold()]:,.10g}" for word in words)
        yield f"read on one scale: {', '.join(islice(examples, 4))}."
    if clocks := contents.signs("clock"):
        short = f"1:20 is {80 * contents.clock_step:,.0f}"
        examples = (short if form == SHORT_CLOCK else "0:01:20 is 80" for form in clocks)
        yield f"read as times: {', and '.join(examples)}."
    if len(currencies := list(_currencies(contents))) > 1:
        yield (
            f"mixes the currencies {listed(currencies)}, so each is learned from on its own scale; "
            f"one in fewer than {FEWEST_ROWS_KEPT} rows counts as missing."
        )
    if contents.evidence[1] and contents.marks_thousands:
        yield f"{quoted(contents.evidence[1])} has a thousands mark, since the rest are whole."
    if limits := sum(int(rows.sum()) for rows in contents.signs("limit").values()):
        yield (
            f"results beyond a limit of measurement ({counted(limits, 'row')}) are kept at their "
            "end of the scale: <1 is read as 0.5, and >100 as 101."
        )
    if contents.odd_mark:
        yield f"has both decimal marks, as in {quoted(contents.odd_mark)}; both are read."
    if contents.doubtful_number:
        yield assumption(contents.doubtful_number, contents.decimal)


def _levels_among_numbers(contents: Contents, edit: ColumnEdit, notes: list[str]) -> list[str]:
    """The common words, each in its commonest spelling, and the common special values."""
    rows: Counter[str] = Counter()
    spelled: dict[str, str] = {}
    for text, count in contents.stray_counts.most_common():
        rows[spelled.setdefault(fold(text), text)] += count
    # Whoever sets cuts has said how the numbers are to be grouped.
    rows.update({} if edit.cuts else special_values(contents))
    levels = [text for text, count in rows.most_common(_MOST_WORDS) if count >= FEWEST_ROWS_KEPT]
    if levels:
        among = counted(sum(map(rows.__getitem__, levels)), "row")
        notes.append(f"{listed(levels)} ({among}) is learned from on its own, beside the numbers.")
    others = list(_currencies(contents).items())[1:]
    return levels + [amounts_in(sign) for sign, count in others if count >= FEWEST_ROWS_KEPT]


def _count_strays(contents: Contents, rows: Bools, noun: str, notes: list[str]) -> Counter[str]:
    if not (strays := contents.tally(rows)):
        return strays
    text, place = next(iter(strays)), contents.table.place(int(np.argmax(rows)))
    if strays.total() == 1:
        notes.append(f"{quoted(text)} on {place} is not a {noun}, and counts as missing.")
    else:
        notes.append(
            f"{strays.total():,} values are not {noun}s, and count as missing; "
            f"the first is {quoted(text)} on {place}."
        )
    named = Counter(dict(strays.most_common(_STRAY_WORDS_COUNTED)))
    return named + Counter({"other text": strays.total() - named.total()})
