"""Sorting and searching the rows of a table of predictions."""

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.columns.contents import Contents
from credal_engine.data.table import Table
from credal_engine.data.text import MISSING_MARKERS, fold
from credal_engine.predicting.predictions import Predictions
from credal_gui.state.deciding import Outcome

_CANDIDATES = 15


def column_keys(table: Table, name: str) -> Floats:
    """Rank the rows by a column: numbers by value, then words by alphabet. Gaps are NaN."""
    contents = Contents(table, name, MISSING_MARKERS)
    words = np.array([fold(text) for text in contents.texts], dtype=object)
    by_word = np.argsort(words, kind="stable")
    ranks, numbers = np.empty(len(words)), np.full(len(words), np.nan)
    numbers[contents.codes] = contents.row_numbers()
    ranks[by_word[np.argsort(numbers[by_word], kind="stable")]] = np.arange(len(words))
    ranks[contents.marked] = np.nan
    return ranks[contents.codes]


def sorted_rows(keys: Array, descending: bool) -> Ints:
    """Order the rows by their keys. Ties stay in source order, and NaN comes last either way."""
    return np.argsort(-keys if descending else keys, kind="stable")


def matching_rows(table: Table, text: str, job: Job) -> Bools:
    """Mark the rows that have `text` somewhere in a cell, in any letter case."""
    wanted = fold(text)
    found = np.zeros(len(table), dtype=bool)
    for position, name in enumerate(table.names):
        job.report(position / len(table.names), "Searching")
        contents = Contents(table, name, ())
        found |= np.array([wanted in fold(cell) for cell in contents.texts])[contents.codes]
    return found


def telling_row(predictions: Predictions, outcome: Outcome | None) -> int:
    """Choose a row to show first: a typical undecided one, or else the most doubtful."""
    doubt = predictions.doubt_under(outcome.settings) if outcome else predictions.doubt
    if outcome is None or not outcome.undecided.any():
        return int(np.argmax(doubt))
    pairs = outcome.decisions[0].sizes == 2
    rows = np.flatnonzero(pairs if pairs.any() else outcome.undecided)[:_CANDIDATES]
    return int(rows[np.argsort(doubt[rows], kind="stable")[len(rows) // 2]])
