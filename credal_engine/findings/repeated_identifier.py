"""Several rows for each patient, customer or machine, which folds would split."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from credal_engine.core.arrays import MISSING, Array, Ints
from credal_engine.findings.finding import Finding, Remedy
from credal_engine.findings.labelled import Labelled
from credal_engine.findings.leak import gives_away
from credal_engine.tables.columns.column import Column
from credal_engine.tables.text import quoted

_FEWEST_SUBJECTS, _FEWEST_REPEATS, _MOST_TRIED, _MOST_PAIRS = 15, 5, 20, 5_000
_NEARBY = (-2, -1, 1, 2, 3, 4)


def find(sample: Labelled) -> Iterator[Finding]:
    dataset = sample.dataset
    if "group" in dataset.row_roles:
        return
    labels = dataset.labels(sample.target)
    ids = [column for column in dataset.columns if column.role == "id"]
    for column in ids[:_MOST_TRIED]:
        if len(column.levels) > 0.95 * (len(dataset) - column.missing):
            continue
        values = dataset.values(column.name)
        later, first = _repeats(column, values, labels)
        if len(later) < max(_FEWEST_REPEATS, 0.05 * len(dataset)):
            continue
        traits = dataset.rows().values
        if column.kind == "numeric" and _counts_uneven_batches(values, first):
            agreement = _beyond_neighbours(labels, later, first)
            has_trait = any(_beyond_neighbours(each, later, first) > 0.9 for each in traits)
        else:
            agreement = _agreement(labels, later, first)
            has_trait = _shares_a_trait(traits, later, first)
        if agreement > 0.15 or has_trait:
            yield _finding(column, agreement > 0.3)
            return
    unused = [c for c in dataset.columns if c.role == "ignored" and c.kind == "categorical"]
    for column in (*dataset.features, *unused[:_MOST_TRIED]):
        if _acts_as_identifier(sample, column):
            yield _finding(column, True)
            return


def _finding(column: Column, shares_class: bool) -> Finding:
    name = column.name
    what = "is an identifier" if column.role == "id" else "acts as an identifier"
    effect = "are" if shares_class else "may be"
    return Finding(
        "repeated-identifier",
        "serious" if shares_class else "warning",
        f"{quoted(name)} {what} that repeats, so the model is tested on cases that it has "
        f"already met, and the figures {effect} optimistic for new ones.",
        (name,),
        remedy=Remedy.by_column("Keep its rows together", "--group", name, role="group"),
    )


def _acts_as_identifier(sample: Labelled, column: Column) -> bool:
    """Whatever its name: each value has one class, and its rows are adjacent or share a trait."""
    dataset, rows = sample.dataset, sample.rows
    if column.kind == "categorical" and not (
        _FEWEST_SUBJECTS <= len(column.levels) <= 0.7 * len(dataset)
    ):
        return False
    values = dataset.values(column.name)[sample.source]
    later, first = _repeats(column, values, sample.labels)
    if len(later) < 20 or _agreement(sample.labels, later, first) < 0.9:
        return False
    if len(np.unique(first)) < _FEWEST_SUBJECTS:
        return False
    names = [variable.name for variable in rows.variables]
    if column.kind == "numeric" and (
        (np.floor(values) < values).any() or gives_away(sample, names.index(column.name))
    ):
        return False
    others = [each for name, each in zip(names, rows.values, strict=True) if name != column.name]
    codes = [pd.factorize(each, use_na_sentinel=False)[0] for each in others]
    if np.mean(np.all([each[later] == each[first] for each in codes], axis=0)) > 0.5:
        return False  # These are copies of whole rows.
    adjacent = np.mean(values[later] == values[later - 1]) > 0.9
    return bool(adjacent or _shares_a_trait(codes, later, first))


def _repeats(column: Column, values: Array, labels: Ints) -> tuple[Ints, Ints]:
    """The labelled rows whose value came before, and the row in which each first came."""
    filled = ~np.isnan(values) if column.kind == "numeric" else values != MISSING
    rows = np.flatnonzero(filled & (labels != MISSING))
    codes, _ = pd.factorize(values[rows])
    # Codes are given in order of first appearance.
    is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    return rows[~is_first], rows[is_first][codes[~is_first]]


def _counts_uneven_batches(values: Array, first: Ints) -> bool:
    """1, 2, 3 and from the start again, but not as a list of the same subjects at each visit."""
    times = np.unique(first, return_counts=True)[1]
    in_every_batch = np.count_nonzero(times == times.max()) / len(pd.unique(values))
    return bool(np.mean(np.diff(values) == 1) > 0.8 and in_every_batch < 0.9)


def _beyond_neighbours(values: Array, later: Ints, first: Ints) -> float:
    """The agreement that a place in the batch does not explain, by a trend or a short cycle."""
    own = _agreement(values, later, first)
    if own <= 0.15:
        return own
    nearby = max(0, *(_agreement(values, later, (first + k) % len(values)) for k in _NEARBY))
    return (own - nearby) / max(1 - nearby, 0.5)


def _shares_a_trait(columns: Iterable[Array], later: Ints, first: Ints) -> bool:
    return any(_agreement(values, later, first) > 0.9 for values in columns)


def _agreement(values: Array, later: Ints, first: Ints) -> float:
    """Cohen's kappa: 0 where these pairs agree as often as chance has it, and 1 for always."""
    pairs = np.array([later, first])[:, :: 1 + len(later) // _MOST_PAIRS]
    codes, distinct = pd.factorize(values[pairs.ravel()], use_na_sentinel=False)
    sides = codes.reshape(2, -1)
    own, other = (np.bincount(side, minlength=len(distinct)) / len(side) for side in sides)
    if (chance := float(own @ other)) > 0.95:
        return 0.0
    return (float(np.mean(sides[0] == sides[1])) - chance) / (1 - chance)
