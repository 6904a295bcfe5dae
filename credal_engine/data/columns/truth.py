"""The many spellings of yes and no, and columns of tick boxes."""

from collections.abc import Collection
from typing import Literal

from credal_engine.data.text import fold

UNTICKED = "(blank)"
_PAIRS = (
    "1/0 true/false t/f yes/no y/n on/off checked/unchecked wahr/falsch vrai/faux verdadero/falso "
    "verdadeiro/falso vero/falso waar/onwaar sant/falskt prawda/fałsz истина/ложь ja/nein ja/nee "
    f"ja/nej oui/non sí/no sì/no si/no sim/não tak/nie да/нет 是/否 x/{UNTICKED} ✓/✗ ✔/✘ ☑/☐"
)
_YES, _NO = map(set, zip(*(pair.split("/") for pair in _PAIRS.split()), strict=True))
_LEAST_UNTICKED = 0.1


def truth_of(label: str) -> Literal["yes", "no"] | None:
    word = fold(label)
    return "yes" if word in _YES else "no" if word in _NO else None


def yes_and_no(levels: Collection[str]) -> dict[str, str]:
    """The level for each truth, if there are just these two."""
    found = {
        truth: level
        for level in levels
        if (truth := truth_of(level) or ("yes" if UNTICKED in levels else None))
    }
    return dict(found.items()) if len(found) == len(levels) == 2 else {}


def is_tick_box(name: str, labels: Collection[str], ticked: int, blank: int) -> bool:
    """One value or nothing. A constant with a few gaps is not one."""
    if not blank or not 0 < len(labels) < 4 or len(set(map(fold, labels))) > 1:
        return False
    label = fold(next(iter(labels)))
    if truth_of(label) == "yes" or (len(label) > 2 and label in fold(name)):
        return True
    worded = any(map(str.isalpha, label)) and truth_of(label) is None
    return worded and ticked > 1 and blank >= max(2, _LEAST_UNTICKED * (ticked + blank))
