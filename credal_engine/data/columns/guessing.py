"""Guessing a column's kind, and whether it can serve as a feature or a target."""

import re
from collections.abc import Sequence

from credal_engine.data.columns.column import CellKind, Column, Role
from credal_engine.data.columns.contents import Contents, Span
from credal_engine.data.columns.moments import holds_dates, moments_of
from credal_engine.data.columns.wording import (
    holds_contacts,
    holds_people,
    named_as_kind,
    worded_kind,
)
from credal_engine.data.table import MAX_CLASSES
from credal_engine.data.text import fold, name_words
from credal_engine.data.words import word_count

_MOST_LEVELS = 5_000
_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|identifier)|id .*|index|unnamed 0|row|no|nr"
    r"|(sample|record|row|serial|case|order|account|customer|patient|employee|invoice|phone)"
    r" (code )?(number|num|no|nr)"
)
_CODE_NAME = re.compile(
    r"(.* )?(zip|zipcode|post ?code|postal|plz|postleitzahl|postnummer|postnr|cep|cap|cp|npa|psč"
    r"|pin ?code|fips|code|c[oó]digo|codice|kod|индекс|郵便番号|邮编)( .*|[0-9])?"
)
_SUBJECT = "patient|subject|participant|respondent|person|customer|client|user|student|employee"
_SUBJECT_ID_NAME = re.compile(rf"({_SUBJECT}) ?(id|code|number|num|no|nr)")
_REPEATING_ID_NAME = re.compile(rf"id|(.* )?(uuid|guid|identifier)|{_SUBJECT}")
_ID_OF_SOMETHING = re.compile(r".+ id|id .+")
_SERIAL = re.compile(r"([^\W\d_]+[-_ #]?)([0-9]{3,})")
_FEWEST_IDS, _FEWEST_SUBJECT_IDS = 15, 5
_REMARK_NAME = re.compile(r"(.* )?(comment|note|remark|description)s?")
_OUTCOME = re.compile(
    r"(is |has |was |did )?("
    r"(target|outcome|label|class label|ground truth)( (variable|class|column))?"
    r"|survived|survival|died|dead|death( event)?|churn(ed)?|attrition|exited|fraud(ulent)?|spam"
    r"|defaulted|approved|admitted|readmitted|converted|diagnosis|result|malignant"
    r"|ziel(variable)?|ergebnis|diagnose|überlebt|cible|résultat|diagnostic|objetivo|resultado"
    r"|diagnóstico|sobrevivió|esito|uitkomst|wynik"
    r")( flag| status)?"
)
# In the middle of a table, these are as likely to be a travel class or a coordinate.
_AT_AN_END = re.compile(r"class(e|es)?|klasse|clase|response|status|default|y")


def guess_kind(contents: Contents) -> CellKind:
    declared = contents.table.declared.get(contents.name)
    if declared and declared.kind == "numeric":
        return "categorical" if is_repeating_code(contents) else "numeric"
    if declared and declared.levels:
        return "categorical"
    if not holds_numbers(contents):
        return "date" if holds_dates(contents, False) else worded_kind(contents) or "categorical"
    if declared or _holds_padded_codes(contents):
        return "categorical"
    if holds_dates(contents, True):
        return "date"
    if is_repeating_code(contents):
        return "categorical"
    if contents.numbered_items or (
        named_as_codes(contents) and not _too_varied(contents.span.size, contents.filled)
    ):
        return "categorical"
    span = contents.span
    yes_or_no = span.size_up_to(3) == 2 and span.ends == (0, 1) and not contents.stray_counts
    return "categorical" if yes_or_no else "numeric"


def holds_numbers(contents: Contents) -> bool:
    """Numbers but for a few words, however common. Among few numbers, "5+" is a level."""
    if not contents.typed:
        return True
    if contents.timed:
        return True
    if contents.numbers_in_spread < (len(contents.spread) / 4 if len(contents.spread) > 50 else 1):
        return False
    distinct, filled = contents.span.size_up_to(11), contents.filled
    strays = contents.stray_counts.total()
    if limits := sum(int(rows.sum()) for rows in contents.signs("limit").values()):
        # Among few numbers, "<5" names a range.
        strays += limits * (contents.span.size_up_to(13) <= 12 and 2 * distinct <= filled)
    if not distinct or not strays:
        return distinct > 0
    dashes = sum(rows for text, rows in contents.stray_counts.items() if not fold(text).strip("-"))
    if distinct > 2 and dashes == strays:
        return True
    varied = distinct > 10 or 2 * distinct > filled
    few_words = len({*map(fold, contents.stray_counts)}) <= 5 and (
        distinct > 10 or strays <= filled / 3
    )
    if varied:
        return few_words or strays <= 0.1 * filled
    return strays <= max(0.01 * filled, min(2, 0.1 * filled))


def _holds_padded_codes(contents: Contents) -> bool:
    """Digits such as 007 and 123, all of one length."""
    texts = contents.spread
    padded = any(text.startswith("0") for text in texts) and len(texts[0]) > 2
    return padded and len(set(map(len, texts))) == 1 and all(map(str.isdigit, texts))


def named_as_codes(contents: Contents) -> bool:
    """Long whole numbers under a name such as "zip"."""
    if not contents.typed or not _CODE_NAME.fullmatch(name_words(contents.name)):
        return False
    name = name_words(contents.name)
    lengths = {len(text) for text in contents.spread}
    # A cap may be a market value, whose length varies.
    fitting = len(lengths) <= 3 and 4 <= max(lengths, default=0) <= 8
    return fitting and all(map(str.isdigit, contents.spread)) and not _ID_NAME.fullmatch(name)


def named_as_id(name: str) -> bool:
    return _ID_OF_SOMETHING.fullmatch(name_words(name)) is not None


def is_repeating_code(contents: Contents) -> bool:
    """Whole numbers that repeat, under a name such as "area id"."""
    span = contents.span
    return named_as_id(contents.name) and span.whole and 0 < span.size <= _most_codes(contents)


def _most_codes(contents: Contents) -> float:
    """With more different values than this, a column that is named as an id identifies its rows."""
    return (0.5 if named_as_kind(contents.name) else 0.3) * contents.filled


def may_be_class(contents: Contents, column: Column) -> bool:
    """Dates, ids and free text serve as features, but are never taken for the target unasked."""
    many = len(column.levels) >= _FEWEST_IDS
    unfit = _too_varied(len(column.levels), contents.filled) or (many and named_as_id(column.name))
    wordy = sum(map(word_count, column.levels[:20])) >= 3 * len(column.levels[:20])
    is_remark = wordy and _REMARK_NAME.fullmatch(name_words(column.name))
    return column.kind != "date" and not (unfit or is_remark)


def may_be_codes(contents: Contents) -> bool:
    """Numbers that are named as codes, or few long ones that repeat and are not round."""
    if not contents.typed or not all(map(str.isdigit, texts := contents.spread)):
        return False
    alike = len(set(map(len, texts))) == 1 and len(texts) > 3 and len(texts[0]) in (5, 6)
    uneven = 2 * sum(text.endswith("0") for text in texts) < len(texts)
    return named_as_codes(contents) or (
        alike and uneven and 5 * contents.span.size <= contents.filled
    )


def _too_varied(distinct: int, filled: int) -> bool:
    return distinct > _MOST_LEVELS or distinct > max(0.5 * filled, 30)


def guess_role(contents: Contents, kind: CellKind, levels: Sequence[str]) -> tuple[Role, str]:
    """A role and, for a column that is set aside, the reason."""
    numeric = kind == "numeric"
    distinct = contents.span.size_up_to(2) if numeric else len(levels)
    if kind == "date":
        seconds = moments_of(contents).seconds
        distinct = Span(seconds).size_up_to(2)
    if distinct == 0:
        return (
            "ignored",
            f"it has no {'numbers' if numeric else 'dates'}" if contents.filled else "it is empty",
        )
    declared = contents.table.declared.get(contents.name)
    if distinct == 1 and not (declared and len(declared.levels) > 1):
        return "ignored", "it has only one value"
    if kind in ("date", "text", "tags"):
        return "feature", ""
    many = contents.span.size_up_to(_FEWEST_SUBJECT_IDS) if numeric else distinct
    if many >= _FEWEST_SUBJECT_IDS and holds_contacts(contents, numeric):
        return "id", "it holds e-mail addresses or phone numbers"
    words = name_words(contents.name)
    named_id = _ID_NAME.fullmatch(words) is not None and (
        (contents.span.size if numeric else distinct) > max(_most_codes(contents), 2)
    )
    named_id = named_id or _is_repeating_id(contents, words, None if numeric else distinct)
    if numeric:
        identifies = contents.span.whole and (named_id or _counts_rows(contents))
        return ("id", "it looks like an identifier") if identifies else ("feature", "")
    return _text_role(contents, distinct, words, named_id)


def _is_repeating_id(contents: Contents, words: str, levels: int | None) -> bool:
    """By its name, or by codes such as P001, P002. With few values, it is a category."""
    count = contents.span.size_up_to(_FEWEST_IDS) if levels is None else levels
    if _SUBJECT_ID_NAME.fullmatch(words):
        return count >= _FEWEST_SUBJECT_IDS
    if count < _FEWEST_IDS:
        return False
    if _REPEATING_ID_NAME.fullmatch(words):
        return True
    texts = [] if levels is None or named_as_kind(contents.name) else contents.spread
    serials = [found for text in texts if (found := _SERIAL.fullmatch(text))]
    forms = {(found[1], len(found[2])) for found in serials}
    return len(serials) == len(texts) and len(forms) == 1 and min(f[2] for f in serials)[0] == "0"


def _counts_rows(contents: Contents) -> bool:
    """Whole numbers that run 1, 2, 3, or long and nearly unique ones in an unnamed first column."""
    span, rows = contents.span, contents.filled
    consecutive = span.ends[1] - span.ends[0] == rows - 1 and span.size == rows
    if contents.name == "#1":
        index = bool(contents.table.reading.header) and span.size == rows
        long_codes = rows >= 20 and span.size >= 0.9 * rows and span.middle >= 1e5
        return bool(index or long_codes or (consecutive and rows >= 5))
    leads = contents.name == contents.table.cells.columns[0]
    return bool(consecutive and rows >= 20 and (leads or span.ends[0] in (0, 1)))


def _text_role(contents: Contents, distinct: int, words: str, named_id: bool) -> tuple[Role, str]:
    filled = contents.filled
    if distinct >= _FEWEST_IDS and holds_people(contents):
        return "id", "it holds people's names"
    enough = filled >= 10 or (filled >= 3 and (words == "name" or contents.name == "#1"))
    if named_id or (enough and distinct >= 0.95 * filled):
        return "id", "it looks like an identifier"
    if _too_varied(distinct, filled):
        return "ignored", f"it has {distinct:,} different values in {filled:,} rows"
    return "feature", ""


def continuous_values(contents: Contents) -> int:
    """How many different values a column has if it looks like a measurement, and otherwise 0."""
    declared = contents.table.declared.get(contents.name)
    if (
        (declared and declared.kind == "categorical")
        or not holds_numbers(contents)
        or contents.numbered_items
    ):
        return 0
    span = contents.span
    count = span.size
    mostly_unique = 2 * count > contents.filled
    if not span.whole:
        return count if count > 12 or (mostly_unique and count > 3) else 0
    class_codes = count > 0 and span.ends[0] in (0, 1) and span.ends[1] - span.ends[0] == count - 1
    return count if (count > 30 and not class_codes) or (mostly_unique and count > 10) else 0


def class_problem(classes: Sequence[str], filled: int) -> str | None:
    if not classes:
        return "it is empty"
    if len(classes) == 1:
        return "it has only one class, and at least two are needed"
    if len(classes) > MAX_CLASSES:
        return f"it has {len(classes):,} classes, and the limit is {MAX_CLASSES:,}"
    if len(classes) == filled >= 10:
        return "every row has a different value, like an identifier"
    return None


def by_likeness_to_an_outcome(names: Sequence[str]) -> list[str]:
    """The names that look like an outcome, the likeliest first."""
    words = {name: name_words(name) for name in names}
    last = [name for name in names[-1:] if _AT_AN_END.fullmatch(words[name])]
    plain = [name for name in reversed(names) if _OUTCOME.fullmatch(words[name])]
    first = [name for name in names[:1] if words[name] in ("class", "classe", "klasse", "clase")]
    return [*last, *plain, *first]
