"""Growing scikit-learn's trees, seeded and resampled as its forests would.

Its forests themselves reset the process's warning filters, which is unsafe on several threads.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.models.families.forest.packed import PackedTrees

MAX_TREE_ROWS = 100_000
_SEED_STRIDE = 1_000_003  # Past the largest seed, so that no two batches share one.
_BATCH_WORK = 2_000_000
_MAX_LEAF_CELLS = 5_000_000  # scikit-learn keeps a number for every node and class.


@dataclass(frozen=True)
class Recipe:
    """`members` is "random-forest" or "extra-trees"."""

    members: str
    trees: int
    leaf_rows: int
    seed: int
    bootstrap: bool


@dataclass(frozen=True, eq=False)
class Grown:
    trees: PackedTrees
    asked: Floats
    """For each column, how often the training rows meet a question about it."""
    unseen: Bools
    """Trees × watched rows: whether the tree was grown without the row."""


def max_leaves(rows: int, classes: int) -> int | None:
    limit = max(_MAX_LEAF_CELLS // classes, 2)
    return limit if min(rows, MAX_TREE_ROWS) > limit else None


@contextmanager
def many_classes_allowed() -> Iterator[None]:
    """Warning filters belong to the process, so threads that grow forests need this around them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def resampled_cases(weights: Floats, random: np.random.Generator) -> tuple[Ints, Floats]:
    """A resample of the cases that the rows stand for: the rows drawn, and how often each is."""
    draws = min(max(round(weights.sum()), len(weights)), MAX_TREE_ROWS)
    counts = random.multinomial(draws, weights / weights.sum())
    return np.flatnonzero(counts), counts[counts > 0].astype(np.float64)


def grow(
    matrix: Array,
    labels: Ints,
    recipe: Recipe,
    job: Job,
    watched: Ints | None = None,
    weights: Floats | None = None,
) -> Grown:
    """Rows with `weights` cannot be `watched`: a heavy one is in every resample."""
    from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

    kind = ExtraTreeClassifier if recipe.members == "extra-trees" else DecisionTreeClassifier
    size, classes = len(labels), int(labels.max()) + 1
    resamples_cases = recipe.bootstrap and weights is not None
    packed: dict[int, PackedTrees] = {}
    asked = np.zeros((recipe.trees, matrix.shape[1]))
    unseen = np.ones((recipe.trees, 0 if watched is None else len(watched)), dtype=bool)

    def work(batch: slice) -> None:
        cases: Floats | None
        random = np.random.default_rng([recipe.seed, batch.start])
        if weights is not None and resamples_cases:
            drawn, cases = resampled_cases(weights, random)
        else:
            drawn = np.sort(random.choice(size, min(size, MAX_TREE_ROWS), replace=False))
            cases = None if weights is None else weights[drawn] / min(weights.mean(), 1)
        own = matrix if len(drawn) == size else matrix[drawn], labels[drawn]
        shape = {
            **_leaf_limit(recipe.leaf_rows, cases),
            "max_leaf_nodes": max_leaves(size, classes),
        }
        batch_seed = recipe.seed + batch.start * _SEED_STRIDE
        seeds = np.random.RandomState(batch_seed)
        for number in range(batch.start, batch.stop):
            seed = batch_seed if resamples_cases else seeds.randint(np.iinfo(np.int32).max)
            if recipe.bootstrap and weights is None:
                cases = _resample_counts(len(drawn), seed)
                if watched is not None:
                    unseen[number] = np.bincount(drawn, cases, size)[watched] == 0
            fitted = kind(max_features="sqrt", random_state=seed, **shape).fit(*own, cases)
            tree, inner = fitted.tree_, fitted.tree_.children_left >= 0
            packed[number] = PackedTrees.of_tree(tree, fitted.classes_)
            rows = tree.weighted_n_node_samples[inner]
            asked[number] = np.bincount(tree.feature[inner], rows, matrix.shape[1])

    cost = size * (int(np.sqrt(matrix.shape[1])) + classes)
    at_once = 1 if resamples_cases else int(np.clip(_BATCH_WORK // cost, 1, 100))
    with many_classes_allowed():
        for_chunks(recipe.trees, at_once, work, job)
    trees = PackedTrees.joined([packed[number] for number in range(recipe.trees)])
    return Grown(trees, asked.sum(axis=0), unseen)


def _resample_counts(size: int, seed: int) -> Floats:
    drawn = np.random.RandomState(seed).randint(0, size, size, dtype=np.int32)
    return np.bincount(drawn, minlength=size).astype(np.float64)


def _leaf_limit(leaf_rows: int, cases: Floats | None) -> dict[str, float]:
    if cases is None or leaf_rows == 1:
        return {"min_samples_leaf": leaf_rows}
    return {"min_weight_fraction_leaf": min((leaf_rows - 1e-6) / float(cases.sum()), 0.5)}
