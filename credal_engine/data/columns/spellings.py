"""Which spellings in a column are one level."""

import re
from collections import Counter

from credal_engine.data.columns.amounts import SHORT_CLOCK, time_of
from credal_engine.data.columns.markers import truth_of
from credal_engine.data.text import counted, fold, listed

_SPACE_BY_A_SIGN = re.compile(r" (?=\W)|(?<=\W) ")
_GENOTYPE = re.compile(r"(?:(.)\1)+", re.IGNORECASE)


def level_key(label: str) -> str:
    """What the spellings of a level share, such as 18-24 and 18 – 24, or 8:00 and 08:00:00."""
    if ":" in label and (time := time_of(label)):
        return f"{time[0] * (60 if time[1] == SHORT_CLOCK else 1)} seconds"
    return _SPACE_BY_A_SIGN.sub("", fold(label))


def joined_spellings(counts: Counter[str], declared: set[str], notes: list[str]) -> dict[str, str]:
    """Each other spelling of a level, such as in capitals, and the commonest, which it joins."""
    groups: dict[str, list[str]] = {}
    for label in sorted(counts):
        groups.setdefault(level_key(label), []).append(label)
    several = [group for group in groups.values() if len(group) > 1]
    # In a short code, such as Co and CO, case may carry the meaning, unless longer words vary too.
    loose = all(map(truth_of, groups)) or any(_differ_in_style(group, 3) for group in several)
    spellings = {}
    apart: list[str] = []
    for group in several:
        usual = max(group, key=counts.__getitem__)
        most = max(counts[usual] // (5 if len(usual) > 2 else 100), int(counts[usual] >= 5))
        same_letters = len({"".join(filter(str.isalpha, label)) for label in group}) == 1
        if same_letters or (loose and _differ_in_style(group, 1)):
            most = counts[usual]
        others = (label for label in group if counts[label] <= most and label != usual)
        strays = [label for label in others if label not in declared]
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


def _differ_in_style(group: list[str], fewest_letters: int) -> bool:
    """Say whether case is mere style, as in McKay and MCKAY, and unlike in AaBb and AABB."""
    own = sum(
        text not in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in group
    )
    letters = sum(map(str.isalpha, group[0]))
    return own <= 1 and letters >= fewest_letters and not _GENOTYPE.fullmatch(group[0])


def with_truths_joined(
    counts: Counter[str], spellings: dict[str, str], notes: list[str]
) -> dict[str, str]:
    """In a column that mixes TRUE and 1, each spelling joins the commonest of its meaning."""
    levels = [label for label, _ in counts.most_common(12) if label not in spellings]
    # A letter such as n or t may as well stand for a colour.
    truths = {label: truth_of(label) for label in levels if len(label) > 1 or label.isdigit()}
    usual = {truth: label for label, truth in reversed(truths.items())}
    # Common spellings that differ only in case stay apart, with a note of their own.
    if len(truths) < len(levels) or set(usual) != {"yes", "no"} or len(set(map(fold, levels))) < 3:
        return spellings
    joined = {label: usual[truth] for label, truth in truths.items() if label != usual[truth]}
    notes.append(f"read {listed(list(joined))} as {listed(list(dict.fromkeys(joined.values())))}.")
    return {stray: joined.get(level, level) for stray, level in spellings.items()} | joined
