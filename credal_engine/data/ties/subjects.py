"""Several rows for each patient, customer or machine, known by an identifier or by their traits."""

import re

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Ints
from credal_engine.data.columns.column import Column
from credal_engine.data.columns.guessing import named_as_id
from credal_engine.data.columns.wording import named_as_kind
from credal_engine.data.text import name_words
from credal_engine.data.ties.copies import FEWEST_DISTINCT, has_copies, too_few
from credal_engine.data.ties.pairs import PairedRows, agreement, neighbours

_NUMBER = "id|code|number|num|no|nr|nummer|n[uú]mero|c[oó]digo|番号|编号"
_SUBJECT = (
    "patient|subject|participant|respondent|person|customer|client|user|student|employee|member"
    "|kunde|proband|pa[cz]iente|cliente|sujeto?|usu[aá]rio|klant|pacjent|klient|пациент|клиент"
    f"|(kunden|patienten|probanden|teilnehmer|mitarbeiter|患者|顧客|客户|用户)(?= ?({_NUMBER}))"
)
_SUBJECT_NAME = re.compile(rf"(({_NUMBER}) (del? )?)?({_SUBJECT}) ?({_NUMBER})?")
_ALIKE = 0.15
_ONE_CLASS, _SOME_CLASS, _FEW_ROWS, _MOST_TRAITS, _SEEDS = 0.9, 0.3, 20, 12, 3


def named_as_subject(column: Column) -> bool:
    return _SUBJECT_NAME.fullmatch(name_words(column.name)) is not None


def find_subjects(
    sample: PairedRows, dates: list[Column]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give the columns that identify subjects, the likeliest first, and any traits that do so."""
    strengths, leads, explained = {}, {}, False
    for place, (column, values) in enumerate(zip(sample.columns, sample.values, strict=True)):
        filled = ~np.isnan(values) if column.kind == "numeric" else values != MISSING
        same, others = _pairs(sample.ranks[place], filled)
        if column in dates or too_few(round(same.shape[1] / sample.share), len(values)):
            continue
        shared, named = float(agreement(sample.labels, same).max()), named_as_subject(column)
        if column.role == "feature":
            leads[place] = shared
        if others.shape[1] + 1 < (5 if named and column.role == "id" else FEWEST_DISTINCT):
            continue
        if not named and _are_sorts(sample, place, same):
            explained |= shared >= _ONE_CLASS
        elif named or (
            _are_subjects(sample, [place], same, others) and _may_identify(column, values[filled])
        ):
            strengths[column.name] = shared
    identifiers = tuple(sorted(strengths, key=lambda name: -strengths[name]))
    if explained or max(strengths.values(), default=0) >= _SOME_CLASS:
        return identifiers, ()
    seeds = sorted(leads, key=lambda place: -leads[place])[:_SEEDS]
    return identifiers, next(filter(None, (_traits(sample, seed) for seed in seeds)), ())


def _are_sorts(sample: PairedRows, place: int, same: Ints) -> bool:
    """Words name sorts of thing, unless they are capitalised and other columns know their rows."""
    column = sample.columns[place]
    if named_as_kind(column.name) or column.variable.is_worded:
        return True
    levels = column.levels if column.kind == "categorical" and column.role == "feature" else ()
    if 2 * sum(any(map(str.isdigit, level)) for level in levels) >= len(levels):
        return False
    rest = sample.features & (np.arange(len(sample.columns)) != place)
    return all(map(str.islower, levels)) or sample.likeness(same, rest) <= _ALIKE


def _may_identify(column: Column, values: Array) -> bool:
    """Numbers are measurements, unless they are a numbering or long codes."""
    if column.kind == "categorical" or column.role == "id":
        return True
    distinct = np.unique(values)
    steps, digits = np.diff(distinct), np.log10(distinct.clip(1)).astype(int)
    numbering = np.mean(steps == steps.min()) >= 0.9 or digits[0] == digits[-1] >= 5
    return bool(numbering and (distinct % 1 == 0).all())


def _are_subjects(sample: PairedRows, places: list[int], same: Ints, others: Ints) -> bool:
    """Rows of one key must share their class, and far more than rows of similar keys do."""
    own, similar = agreement(sample.labels, same), np.abs(agreement(sample.labels, others))
    shared = np.max((own - similar) / np.maximum(1 - similar, 0.4))
    column = sample.columns[places[0]]
    is_id = column.role == "id" or (len(places) == 1 and named_as_id(column.name))
    if shared < (_SOME_CLASS if is_id else 2 * _SOME_CLASS):
        return False
    # The pairs of one key form a chain.
    repeats = np.diff(np.flatnonzero(np.r_[True, same[0, 1:] != same[1, :-1], True]))
    fellows = repeats @ (repeats + 1) / len(sample.rows)
    few = fellows / sample.share < _FEW_ROWS
    even = fellows < 2 * len(sample.rows) / (others.shape[1] + 1)
    rest = sample.features & ~np.isin(np.arange(len(sample.columns)), places)
    alike = sample.likeness(same, rest) > _ALIKE
    # A code has some very common values, and other columns seldom recognise its rows.
    enough = few or (even and alike) if shared >= _ONE_CLASS else few and alike
    return bool(enough and len(repeats) >= FEWEST_DISTINCT and rest.any())


def _traits(sample: PairedRows, seed: int) -> tuple[str, ...]:
    """From one column on, add the one that rows equal so far agree in most."""
    places, keys, everyone = [seed], sample.ranks[seed], np.ones(len(sample.rows), dtype=bool)
    for _ in range(_MOST_TRAITS):
        same, others = _pairs(keys, everyone)
        if too_few(round(same.shape[1] / sample.share), len(keys)):
            break
        shared = agreement(sample.ranks, same) * sample.features
        shared[places] = 0
        if _are_subjects(sample, places, same, others):
            traits = sorted([*places, *np.flatnonzero(shared >= _ONE_CLASS).tolist()])
            cells, rows = [*sample.ranks[traits]], np.arange(len(keys))
            alone = len(traits) == 1 and agreement(sample.labels, same).max() >= _ONE_CLASS
            if alone or has_copies(cells, sample.labels, rows):
                return tuple(sample.columns[place].name for place in traits)
        if shared.max() <= 0:
            break
        places.append(int(shared.argmax()))
        keys = np.unique(keys * len(keys) + sample.ranks[places[-1]], return_inverse=True)[1]
    return ()


def _pairs(keys: Array, filled: Array) -> tuple[Ints, Ints]:
    """Give pairs of rows with the same key, and pairs with keys that are next to each other."""
    pairs = np.flatnonzero(filled)[neighbours(keys[filled])]
    same = keys[pairs[0]] == keys[pairs[1]]
    return pairs[:, same], pairs[:, ~same]
