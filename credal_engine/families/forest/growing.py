"""Growing scikit-learn's forests a few trees at a time, so that they can be cancelled."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.families.forest.packed import PackedTrees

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
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

    kind = ExtraTreesClassifier if recipe.members == "extra-trees" else RandomForestClassifier
    size, classes = len(labels), int(labels.max()) + 1
    resamples_cases = recipe.bootstrap and weights is not None
    batches: dict[int, PackedTrees] = {}
    asked = np.zeros((recipe.trees, matrix.shape[1]))
    unseen = np.ones((recipe.trees, 0 if watched is None else len(watched)), dtype=bool)

    def work(batch: slice) -> None:
        cases: Floats | None
        forest: Any
        random = np.random.default_rng([recipe.seed, batch.start])
        if weights is not None and resamples_cases:
            drawn, cases = resampled_cases(weights, random)
        else:
            drawn = np.sort(random.choice(size, min(size, MAX_TREE_ROWS), replace=False))
            cases = None if weights is None else weights[drawn] / min(weights.mean(), 1)
        own = matrix if len(drawn) == size else matrix[drawn], labels[drawn], cases
        shape = {
            **_leaf_limit(recipe.leaf_rows, cases),
            "max_leaf_nodes": max_leaves(size, classes),
            "random_state": recipe.seed + batch.start * _SEED_STRIDE,
        }
        if resamples_cases:
            # A forest of one would take several times longer to set up than its tree to grow.
            forest = [type(kind().estimator)(max_features="sqrt", **shape).fit(*own)]
            batches[batch.start] = PackedTrees.of_tree(forest[0].tree_, forest[0].classes_)
        else:
            forest = kind(batch.stop - batch.start, bootstrap=recipe.bootstrap, **shape).fit(*own)
            batches[batch.start] = PackedTrees.of(forest)
        for tree, each in enumerate(forest, batch.start):
            inner = each.tree_.children_left >= 0
            rows = each.tree_.weighted_n_node_samples[inner]
            asked[tree] = np.bincount(each.tree_.feature[inner], rows, matrix.shape[1])
        if watched is not None:
            for tree, sample in enumerate(forest.estimators_samples_, batch.start):
                unseen[tree] = np.bincount(drawn[sample], minlength=size)[watched] == 0

    cost = size * (int(np.sqrt(matrix.shape[1])) + classes)
    at_once = 1 if resamples_cases else int(np.clip(_BATCH_WORK // cost, 1, 100))
    with many_classes_allowed():
        for_chunks(recipe.trees, at_once, work, job)
    trees = PackedTrees.joined([batches[start] for start in sorted(batches)])
    return Grown(trees, asked.sum(axis=0), unseen)


def _leaf_limit(leaf_rows: int, cases: Floats | None) -> dict[str, float]:
    if cases is None or leaf_rows == 1:
        return {"min_samples_leaf": leaf_rows}
    return {"min_weight_fraction_leaf": min((leaf_rows - 1e-6) / float(cases.sum()), 0.5)}
