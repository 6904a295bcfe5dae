"""Texts as TF-IDF, and the ridge logistic models that turn that into a score for each class."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import scipy

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.data.splitters import Split
from credal_engine.data.words import LONGEST_TEXT, PIECE, terms

_Matrix: TypeAlias = Any
_CHARACTERS_AT_ONCE = 300_000
_MOST_FOR_PIECES, _MOST_COUNTED = 3_000_000, 10_000_000
"""In characters. Beyond the first only words and pairs are read, and beyond the second a sample."""
_RIDGES = (1.0, 0.25, 0.06, 0.015)
_STEPS, _MEMORY = 30, 5


def text_batches(texts: Sequence[str], job: Job) -> Iterator[slice]:
    ends = np.fromiter(map(len, texts), np.intp, len(texts)).clip(1, LONGEST_TEXT).cumsum()
    cuts = np.flatnonzero(np.diff(ends // _CHARACTERS_AT_ONCE)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(texts)] if texts else ()):
        job.report(start / len(texts))
        yield slice(start, end)


def within(texts: Sequence[str], characters: int) -> Ints:
    """Draw as many of the texts as have so many characters in all."""
    order = np.random.default_rng(0).permutation(len(texts))
    sizes = np.fromiter(map(len, texts), np.intp, len(texts)).clip(0, LONGEST_TEXT)
    return np.sort(order[sizes[order].cumsum() <= characters])


def _counted(rows: Ints, places: Ints, shape: tuple[int, int]) -> _Matrix:
    return scipy.sparse.csr_array((np.ones(len(rows), np.float32), (rows, places)), shape)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The `keys` of the terms that enough rows have, and the `rarity` of each."""

    keys: Array
    rarity: Array

    @classmethod
    def fit(cls, texts: Sequence[str], repeats: Ints, most: int, job: Job) -> Vocabulary:
        """Each of the texts is that of as many rows as its `repeats` say."""
        with_pieces = len(within(texts, _MOST_FOR_PIECES)) == len(texts)
        sample = within(texts, _MOST_COUNTED)
        texts, repeats, parts = [texts[each] for each in sample], repeats[sample], []
        for some in text_batches(texts, job):
            rows, keys = terms(texts[some], with_pieces)
            places, keys = pd.factorize(keys)
            having = _counted(rows, places, (len(texts[some]), len(keys))) > 0
            parts.append(pd.Series(repeats[some] @ having, keys))
        counts = pd.concat(parts).groupby(level=0).sum()
        counts = counts[counts >= FEWEST_ROWS_KEPT].nlargest(most).sort_index()
        rarity = 1 + np.log(repeats.sum() / counts.to_numpy())
        return cls(counts.index.to_numpy(np.uint64), rarity.astype(np.float32))

    @cached_property
    def _index(self) -> pd.Index[Any]:
        return pd.Index(self.keys)

    @cached_property
    def _sorts(self) -> Ints:
        return (self.keys % 4).astype(np.int8)

    def weighted(self, texts: Sequence[str]) -> tuple[_Matrix, Floats]:
        """Give texts × terms, and texts × sorts of term: the share of each that is known."""
        rows, keys = terms(texts, bool((self._sorts >= PIECE).any()))
        places = self._index.get_indexer(pd.Index(keys))
        known, cells = places >= 0, 4 * rows + (keys & np.uint64(3)).astype(np.int32)
        every, found = (np.bincount(c, minlength=4 * len(texts)) for c in (cells, cells[known]))
        matrix = _counted(rows[known], places[known].astype(np.int32), (len(texts), len(self.keys)))
        matrix.data = (1 + np.log(matrix.data)) * self.rarity[matrix.indices]
        return matrix, (found / every.clip(1)).reshape(-1, 4)

    def matrix(self, texts: Sequence[str]) -> tuple[_Matrix, Floats]:
        """As `weighted`, but a text's words have length 1 together, and so have its pieces."""
        matrix, known = self.weighted(texts)
        rows = np.arange(len(texts)).repeat(np.diff(matrix.indptr))
        halves = 2 * rows + (self._sorts >= PIECE)[matrix.indices]
        matrix.data /= np.sqrt(np.bincount(halves, matrix.data**2))[halves]
        return matrix, known


def fold_models(
    matrix: _Matrix, labels: Ints, weights: Floats, splits: Sequence[Split], job: Job
) -> Array:
    """Give folds × terms, then the base × classes. The first fold chooses the ridge."""
    truth = np.eye(labels.max() + 1, dtype=np.float32)[labels]

    def fitted(split: Split, ridge: float, start: Array | None) -> Array:
        rows = split.train
        return _logistic(matrix[rows], truth[rows], weights[rows], ridge, start, job)

    test, best, least, chosen = splits[0].test, None, np.inf, _RIDGES[0]
    for ridge in _RIDGES:
        model = fitted(splits[0], ridge, best)
        loss = -weights[test] @ (truth[test] * _logs(matrix[test], model)).sum(axis=1)
        if loss >= least:
            break
        best, least, chosen = model, loss, ridge
    models = [best]
    for done, split in enumerate(splits[1:], 2):
        job.report(done / (len(splits) + 1))
        # It starts afresh, since the other folds' models have seen its tested rows.
        models.append(fitted(split, chosen, None))
    return np.array(models)


def _logs(matrix: _Matrix, model: Array) -> Array:
    return np.asarray(scipy.special.log_softmax(matrix @ model[:-1] + model[-1], axis=1))


def _logistic(
    matrix: _Matrix, truth: Array, weights: Floats, ridge: float, start: Array | None, job: Job
) -> Array:
    """Minimise by L-BFGS. SciPy's spends longer on so many coefficients than on the loss."""
    cases, columns = weights.astype(np.float32)[:, None], matrix.T
    # The base is common to all rows, and would be far steeper than any term.
    scales = np.r_[np.ones(matrix.shape[1]), 0.02].astype(np.float32)[:, None]

    def measured(model: Array) -> tuple[float, Array]:
        job.check()
        logs = _logs(matrix, model)
        errors = (np.exp(logs) - truth) * cases
        loss = ridge / 2 * np.vdot(model[:-1], model[:-1]) - np.vdot(logs, truth * cases)
        return float(loss), np.vstack([columns @ errors + ridge * model[:-1], errors.sum(axis=0)])

    if (model := start) is None:
        model = np.zeros((len(scales), truth.shape[1]), np.float32)
        model[-1] = np.log((truth * cases).sum(axis=0) + 0.5)
    (loss, slope), history = measured(model), deque[tuple[Array, Array, float]](maxlen=_MEMORY)
    size = 1 / (ridge + cases.sum() / 100)
    for _ in range(_STEPS):
        step, amounts = -slope, []
        for moved, turned, product in reversed(history):
            amounts.append(np.vdot(moved, step) / product)
            step -= amounts[-1] * turned
        step *= size * scales
        for (moved, turned, product), amount in zip(history, amounts[::-1], strict=True):
            step += (amount - np.vdot(turned, step) / product) * moved
        while (tried := measured(model + step))[0] > loss and np.abs(step).max() > 1e-6:
            step /= 3
        model, turned = model + step, tried[1] - slope
        if loss - tried[0] < 2e-4 * loss or (product := float(np.vdot(step, turned))) <= 0:
            break
        history.append((step, turned, product))
        (loss, slope), size = tried, product / np.vdot(turned, scales * turned)
    return model
