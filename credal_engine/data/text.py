"""Names and labels: their clean form, their order, and how users' spellings find them."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence

MISSING_MARKERS = (
    *("", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "Null", "<NA>"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
)
FORMULA_STARTS = ("=", "+", "-", "@")

_INVISIBLE = re.compile("[\x00\u200b\ufeff]")
_TYPEWRITER = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys('‘’‚‛′´`ʼ‹›"“”„‟″«»', "'")
    | {"≤": "<=", "≥": ">=", "\xad": ""}
)
_DIGITS = re.compile(r"([0-9]{1,18})")
_SIGNED = re.compile(r"-?[0-9]{1,18}(\.[0-9]+)?")
_HARMLESS = re.compile(r"[+-]|[+-][.,]?[0-9][0-9.,]*([eE][+-]?[0-9]+)?%?")
_MOST_SORTED_NATURALLY = 20_000


def clean(text: str) -> str:
    """Without padding or the apostrophe that guards a formula, and in one Unicode form."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    text = text.strip()
    if text.startswith("'") and text[1:].lstrip().startswith(FORMULA_STARTS):
        return text[1:].lstrip()
    return text


def as_text(value: object) -> str:
    """The value as text that a spreadsheet will not run. A negative number stays as it is."""
    text = str(value)
    bare = text.strip()
    return f"'{text}" if bare.startswith(FORMULA_STARTS) and not _HARMLESS.fullmatch(bare) else text


def fold(text: str) -> str:
    """What is left of a text when case, typography, spacing and a full stop do not count."""
    folded = unicodedata.normalize("NFKC", clean(text).translate(_TYPEWRITER)).casefold()
    return " ".join(folded.replace("_", " ").split()).removesuffix(".")


def name_words(name: str) -> str:
    """The words "customer id", for CustomerID or customer_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def match_names(wanted: Sequence[str], names: Sequence[str]) -> list[str | None]:
    """For each wanted name, the one of `names` that it means: exactly, or else in any case."""
    exact, asked = set(names), set(wanted)
    if asked <= exact:
        return list(wanted)
    loose: dict[str, list[str]] = {}
    for name in names:
        if name not in asked:
            loose.setdefault(fold(name), []).append(name)

    def match(name: str) -> str | None:
        for spelling in (name, clean(name)):
            if spelling in exact:
                return spelling
        alike = loose.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    return [match(name) for name in wanted]


def match_name(wanted: str, names: Sequence[str]) -> str | None:
    return match_names([wanted], names)[0]


def found_names(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    """Give the wanted names that are among `names`, as they are spelled there."""
    return [*filter(None, match_names(wanted, names))]


def absent_names(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    found = match_names(wanted, names)
    return [name for name, own in zip(wanted, found, strict=True) if own is None]


def natural_order(labels: Iterable[str]) -> list[str]:
    """Numbers by value, then text with "A2" before "A10"."""
    ordered = sorted(labels)
    if len(ordered) <= _MOST_SORTED_NATURALLY:
        ordered.sort(key=_natural_key)
    return ordered


def _natural_key(label: str) -> tuple[bool, list[float | str]]:
    if _SIGNED.fullmatch(label):
        return False, [float(label)]
    parts = _DIGITS.split(label.casefold())
    return True, [int(part) if place % 2 else part for place, part in enumerate(parts)]


def quoted(text: str, longest: int = 60) -> str:
    """A user's text, fit for a one-line message."""
    line = " ".join(text.split())
    return f'"{line if len(line) <= longest else line[: longest - 1] + "…"}"'


def listed(texts: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(quoted(text) for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def double_quoted(text: str) -> str:
    """Quote a text as CSV and SQL do, with each of its own quotes doubled."""
    return '"' + text.replace('"', '""') + '"'


def set_labels(classes: Sequence[str]) -> list[str]:
    """Labels to join with "|". If any holds one, they are quoted as a CSV's cells are."""
    if not any("|" in label for label in classes):
        return list(classes)
    return [double_quoted(label) if "|" in label or '"' in label else label for label in classes]


def comma_parts(text: str) -> tuple[str, ...]:
    """Read texts that are parted by commas, with quotes round any that holds one."""
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return tuple(cell.strip() for cell in cells if cell.strip())


def comma_text(parts: Iterable[str], between: str = ",") -> str:
    """Undo `comma_parts`."""
    return between.join(
        double_quoted(part) if "," in part or '"' in part else part for part in parts if part
    )


def count_text(count: float) -> str:
    """Weights, and rows with gaps in a tree, make counts fractional."""
    return f"{count:,.1f}".removesuffix(".0") if count >= 1 or count <= 0 else f"{count:.2g}"


def counted(count: float, noun: str) -> str:
    text = count_text(count)
    return f"{text} {noun}{'' if text == '1' else 's'}"


def flag_with(flag: str, *values: str) -> list[str]:
    # Two values have no "=" form. A space, which their readers drop, keeps "-x" from being a flag.
    return [flag, *(f" {value}" if value.startswith("-") else value for value in values)]
