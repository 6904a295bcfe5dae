"""The features of a column of texts, and of one with several answers in a cell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np
import scipy

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import FEWEST_ROWS_KEPT, OTHER, Doubtful, Rows, Variable
from credal_engine.data.splitters import Split, StratifiedFolds
from credal_engine.data.text import fold
from credal_engine.data.words import LONG_PIECE, PIECE, WORD, answers, without_contacts
from credal_engine.models.expander import Expander
from credal_engine.models.stored import Stored
from credal_engine.models.text_model import Vocabulary, fold_models, text_batches, within

NO_KNOWN_WORD = "hardly a word that the model knows"
_MOST_CLASSES, _MOST_ANSWERS, _FOLDS = 100, 60, 5
_MOST_WEIGHTS, _TERM_LIMITS = 400_000, (5_000, 60_000)
_FACTS = ("column", "names", "repeats", "averaged", "few_known")
_ARRAYS = ("weights", "typical", "shares")
_MOST_CHARACTERS = 80_000_000
_FEW_KNOWN, _MANY_PIECES = 0.15, 0.6
_BEYOND_CHANCE = 2.0
"""In standard errors. Words that foretell the class no better than this are not used."""


def _texts(rows: Rows, column: int) -> tuple[list[str], Ints]:
    """Give the different texts of some rows, and each row's place among them."""
    codes, places = np.unique(rows.values[column], return_inverse=True)
    levels = rows.variables[column].levels
    return [levels[code] if code >= 0 else "" for code in codes.tolist()], places


def _splits(data: Rows) -> list[Split]:
    """Every labelled row needs a score, so a time order is not followed."""
    plain = replace(data, order=None, decided=None, possible={})
    return StratifiedFolds(_FOLDS).inner_splits(plain, np.random.default_rng(0))


def _doubting(rows: Rows, column: int, strange: Bools, shares: Floats, averaged: bool) -> Rows:
    """Have the strange cells, and any doubted already, tried with a code for each of the shares."""
    doubtful, flags = dict(rows.doubtful), dict(rows.flags)
    doubted = doubtful.pop(column, None)
    if strange.any():
        flags[f"{rows.variables[column].name}: {NO_KNOWN_WORD}"] = strange
    if len(shares) and (cells := strange | (doubted is not None and doubted.cells)).any():
        doubtful[column] = Doubtful(cells, MISSING - 1 - np.arange(len(shares)), shares, averaged)
    return replace(rows, doubtful=doubtful, flags=flags)


@dataclass(frozen=True, eq=False)
class Answers(Expander):
    """A yes or no for each of the `common` answers, which so many `rows` have.

    Unless training `has_others`, a cell with none of them is doubtful. It is tried with each alone,
    and the codes under `MISSING` stand for those.
    """

    common: tuple[str, ...]
    rows: tuple[int, ...]
    has_others: bool
    averaged: bool

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        if data.variables[column].form != "tags":
            return None
        (cells, places), counts, typed = _texts(data, column), Counter[str](), Counter[str]()
        for cell, rows in zip(cells, np.bincount(places).tolist(), strict=True):
            for answer, spelling in answers(cell).items():
                counts[answer] += rows
                typed[spelling] += rows
        usual = {fold(spelling): spelling for spelling, _ in reversed(typed.most_common())}
        common = {k: n for k, n in counts.most_common(_MOST_ANSWERS) if n >= FEWEST_ROWS_KEPT}
        others = np.array(
            [bool(cell) and common.keys().isdisjoint(answers(cell)) for cell in cells]
        )
        has_others = not common or bool(others[places].sum() >= FEWEST_ROWS_KEPT)
        names = tuple(usual[each] for each in common)
        return cls(column, names, tuple(common.values()), has_others, missing == "telling")

    def read(self, rows: Rows, job: Job) -> tuple[Rows, float]:
        (cells, places), known = _texts(rows, self.column), {*map(fold, self.common)}
        strange = np.array([bool(cell) and known.isdisjoint(answers(cell)) for cell in cells], bool)
        strange = strange[places] & (not self.has_others)
        shares = np.array(self.rows, float)
        return self.apply(_doubting(rows, self.column, strange, shares, self.averaged)), 0.0

    def apply(self, rows: Rows) -> Rows:
        cells, places = _texts(rows, self.column)
        given, gaps, features = [*map(answers, cells)], rows.missing(self.column), []
        for place, (answer, folded) in enumerate((each, fold(each)) for each in self.common):
            codes = np.array([folded in each for each in given], np.int32)[places]
            codes[rows.values[self.column] == MISSING - 1 - place] = 1
            levels = f"without {answer}", f"with {answer}"
            variable = Variable(answer, "categorical", levels, part=answer)
            features.append((variable, np.where(gaps, MISSING, codes)))
        return self._with_features(rows, features)


@dataclass(frozen=True, eq=False)
class TextScores(Expander):
    """A score for each class by a text's words, and a level for each text that `repeats`.

    `weights` is folds × terms × scores. A doubtful text is tried with scores that are `typical` of
    each class in turn, and the codes under `MISSING` stand for those. A text with no more than the
    share `few_known` of its words known is doubtful.
    """

    names: tuple[str, ...]
    repeats: tuple[str, ...]
    averaged: bool
    vocabulary: Vocabulary
    weights: Array
    typical: Floats
    shares: Floats
    few_known: float = _FEW_KNOWN

    @classmethod
    def fit(cls, data: Rows, column: int, missing: str, job: Job) -> Self | None:
        if data.variables[column].form != "text":
            return None
        job = job.part(0, 1, f"Reading the words of {data.variables[column].name}")
        texts, places = _texts(data, column)
        counts = np.bincount(places)
        shared = compress(texts, counts >= FEWEST_ROWS_KEPT)
        repeats = tuple(text for text in shared if text and without_contacts(text) == text)
        nothing = Vocabulary(np.zeros(0, np.uint64), np.zeros(0, np.float32))
        empty = np.zeros((1, 0, 0), np.float16), np.zeros((0, 0)), np.zeros(0)
        bare = cls(column, (), repeats, missing == "telling", nothing, *empty)
        labels, names = _classes(data)
        if len(names) < 2:
            return bare
        most = int(np.clip(_MOST_WEIGHTS // len(names), *_TERM_LIMITS))
        vocabulary = Vocabulary.fit(texts, counts, most, job.part(0, 0.15))
        if not len(vocabulary.keys):
            return bare
        used = np.isin(places, within(texts, _MOST_CHARACTERS)) & ~data.missing(column)
        parts = (texts[some] for some in text_batches(texts, job.part(0.15, 0.5)))
        matrix, known = zip(*map(vocabulary.matrix, parts), strict=True)
        matrix = scipy.sparse.vstack(matrix, "csr")[places]
        splits = [Split(s.train[used[s.train]], s.test[used[s.test]]) for s in _splits(data)]
        cases = data.row_weights
        weights = fold_models(matrix, labels, cases, splits, job.part(0.5, 1))[:, :-1]
        weights -= weights.mean(axis=2, keepdims=True)
        rows = np.concatenate([split.test for split in splits])
        scores = np.vstack([matrix[s.test] @ own for s, own in zip(splits, weights, strict=True)])
        if not _foretell(scores, labels[rows], cases[rows]):
            return bare
        first = int(len(names) == 2)
        strongest = np.argsort(-scores, axis=0)[: max(len(rows) // 50, FEWEST_ROWS_KEPT)]
        return replace(
            bare,
            names=names,
            vocabulary=vocabulary,
            weights=weights[:, :, first:].astype(np.float16),
            typical=scores[strongest].mean(axis=0)[:, first:].astype(float),
            shares=np.bincount(labels, cases) / cases.sum(),
            few_known=max(_FEW_KNOWN, float(np.median(np.vstack(known)[places[used], WORD])) / 2),
        )

    def apply(self, rows: Rows) -> Rows:
        return self.read(rows, UNWATCHED)[0]

    def apply_in_training(self, data: Rows, job: Job) -> Rows:
        by_fold, _ = self._scored(data, job)
        scores, labelled = by_fold.mean(axis=1), np.flatnonzero(data.has_label)
        for place, split in enumerate(_splits(data.labelled()) if self.names else ()):
            scores[labelled[split.test]] = by_fold[labelled[split.test], place]
        return self._with_scores(data, scores)

    def read(self, rows: Rows, job: Job) -> tuple[Rows, Floats | float]:
        (by_fold, known), codes = self._scored(rows, job), rows.values[self.column]
        # Known pieces make up for misspelt words, but never for all of them.
        least = np.where(known[:, PIECE:].min(axis=1) < _MANY_PIECES, self.few_known, 0)
        strange = (codes >= 0) & (known[:, WORD] <= least) & bool(self.names)
        rows = _doubting(rows, self.column, strange, self.shares, self.averaged)
        scores = by_fold.mean(axis=1)
        if not self.names:
            return self._with_scores(rows, scores), 0.0
        scores[codes < MISSING] = self.typical[MISSING - 1 - codes[codes < MISSING]]
        unknown = (1 - known[:, [WORD, LONG_PIECE]].max(axis=1)) * (codes >= 0)
        usual = np.mean(np.ptp(self.typical, axis=0) ** 2) / 8
        return self._with_scores(rows, scores), _disagreement(by_fold) + unknown**2 * usual

    def pushes(self, phrases: Sequence[str], pairs: Sequence[Sequence[str]]) -> Floats:
        """Weigh each phrase, taken alone, for the first of a pair of classes over the second."""
        weights = self.weights.mean(axis=0, dtype=np.float32)
        # One score stands for both of two classes, and a class without a score gets 0.
        weights = np.c_[-weights[:, : len(self.names) == 2], weights, np.zeros(len(weights))]
        places = {name: place for place, name in enumerate(self.names)}
        sides = np.array([[places.get(name, -1) for name in pair] for pair in pairs], np.intp)
        found = np.zeros(len(phrases))
        for some in text_batches(phrases, UNWATCHED):
            scores = self.vocabulary.weighted(phrases[some])[0] @ weights
            found[some] = np.take_along_axis(scores, sides[some], axis=1) @ [1, -1]
        return found

    @cached_property
    def _by_term(self) -> Array:
        return np.hstack([*self.weights], dtype=np.float32)

    def _scored(self, rows: Rows, job: Job) -> tuple[Floats, Floats]:
        """Give rows × folds × scores, and the known share of each sort of term."""
        texts, places = _texts(rows, self.column)
        folds, _, width = self.weights.shape
        scores, known = np.zeros((len(texts), folds * width), np.float32), np.zeros((len(texts), 4))
        for some in text_batches(texts, job) if width else ():
            matrix, known[some] = self.vocabulary.matrix(texts[some])
            scores[some] = matrix @ self._by_term
        return scores[places].reshape(len(rows), folds, width), known[places]

    def _with_scores(self, rows: Rows, scores: Floats) -> Rows:
        gaps, names = rows.missing(self.column), self.names[len(self.names) == 2 :]
        features: list[tuple[Variable, Array]] = [
            (Variable(f"words for {name}", "numeric"), np.where(gaps, np.nan, own.astype(float)))
            for name, own in zip(names, scores.T, strict=True)
        ]
        if self.repeats:
            texts, places = _texts(rows, self.column)
            levels = {text.casefold(): code for code, text in enumerate(self.repeats)}
            codes = np.array(
                [levels.get(text.casefold(), len(self.repeats)) for text in texts], np.int32
            )[places]
            whole = Variable("as a whole", "categorical", (*self.repeats, OTHER))
            features.append((whole, np.where(gaps, MISSING, codes)))
        return self._with_features(rows, features)

    def store(self) -> Stored:
        arrays = {name: each for name, each in vars(self).items() if name in _ARRAYS}
        facts = {name: getattr(self, name) for name in _FACTS}
        return Stored(
            facts, arrays | {"keys": self.vocabulary.keys, "rarity": self.vocabulary.rarity}
        )

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        facts, arrays = stored.facts, stored.arrays
        names, repeats = (tuple(map(str, facts[key])) for key in ("names", "repeats"))
        keys, width = arrays["keys"].astype(np.uint64), len(names) - (len(names) == 2)
        weights, typical, shares = map(arrays.__getitem__, _ARRAYS)
        shapes = weights.shape[1:], typical.shape, shares.shape, arrays["rarity"].shape
        fits = shapes == ((len(keys), width), (len(names), width), (len(names),), keys.shape)
        if not (
            fits
            and (keys[1:] > keys[:-1]).all()
            and all(np.isfinite(each).all() for each in arrays.values())
        ):
            raise ValueError("the weights of its words do not fit")
        vocabulary = Vocabulary(keys, arrays["rarity"])
        return cls(
            int(facts["column"]),
            names,
            repeats,
            bool(facts["averaged"]),
            vocabulary,
            weights,
            typical,
            shares,
            float(facts["few_known"]),
        )


def _classes(data: Rows) -> tuple[Ints, tuple[str, ...]]:
    """Number the classes, or several targets' combinations. Past a limit the rarest are joined."""
    _, first, labels, counts = np.unique(data.strata, True, True, True)
    kept = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CLASSES])
    pairs = [*zip(data.targets, data.all_labels, strict=True)]
    names = ["/".join((*t.levels, "")[own[row]] for t, own in pairs) for row in first[kept]]
    places = np.full(len(counts), len(kept))
    places[kept] = np.arange(len(kept))
    return places[labels], (*names, *[OTHER] * (len(kept) < len(counts)))


def _foretell(scores: Floats, labels: Ints, cases: Floats) -> bool:
    """Say whether rows score higher for their own class than they would for one drawn at random."""
    centred = scores - np.average(scores, axis=0, weights=cases)
    gains = centred[np.arange(len(labels)), labels] * cases
    spread = np.sqrt(gains @ (gains / cases.clip(1)))
    return bool(gains.sum() > _BEYOND_CHANCE * spread)


def _disagreement(by_fold: Floats) -> Floats:
    """Find the variance among the folds of the log odds between each row's two leading classes."""
    if by_fold.shape[2] == 1:
        return np.asarray(4 * by_fold[:, :, 0].var(axis=1))
    leading = np.argsort(by_fold.mean(axis=1), axis=1)[:, None, -2:]
    return np.asarray(np.diff(np.take_along_axis(by_fold, leading, axis=2))[:, :, 0].var(axis=1))
