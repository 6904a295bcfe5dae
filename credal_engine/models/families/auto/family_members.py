"""The members that are families of their own: forests and the augmented network."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.families.auto.member import Member, Task, Views, Widths
from credal_engine.models.families.forest.family import ForestOptions
from credal_engine.models.families.forest.growing import Recipe, grow
from credal_engine.models.families.forest.model import NO_ROWS, CredalTrees
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.model import NetworkModel
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

_TREE_ROWS = 3_000_000
_TREE_LIMITS = (30, 150)
_OUT_OF_BAG = 3
"""About one tree in so many leaves a row out. A fold is judged by as many trees."""
_BAGGING = ForestOptions.default(members="credal-trees", pruning="none", min_leaf=1)
_NETWORK = NetworkOptions.default(
    estimator="dirichlet",
    feature_weights="equal",
    missing="ignore",
    target_count=1,
    target_graph="independent",
)


def _tree_count(rows: int) -> int:
    return int(np.clip(_TREE_ROWS // rows, *_TREE_LIMITS))


def _shares(totals: Floats) -> Floats:
    """A row that every tree saw gets even shares."""
    totals[~totals.any(axis=1)] = 1
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class RandomForest(Member):
    """Each checked row is judged by the trees whose resample left it out."""

    trees: PackedTrees
    class_count: int
    members: ClassVar[str] = "random-forest"

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        matrix, labels, classes = task.views.for_trees, task.data.labels, task.class_count
        recipe = Recipe(cls.members, _tree_count(len(labels)), 1, task.seed, bootstrap=True)
        if task.trains is not None:
            fewer, weights = replace(recipe, trees=recipe.trees // _OUT_OF_BAG), task.data.weights

            def predict(rows: Ints, held: Ints) -> Floats:
                own = None if weights is None else weights[rows]
                grown = grow(matrix[rows], labels[rows], fewer, job.silent(), weights=own)
                return grown.trees.totals(matrix[held], classes)

            unseen = _shares(task.by_folds(predict, job))
            return cls(
                grow(matrix, labels, recipe, job.silent(), weights=weights).trees, classes
            ), unseen
        grown = grow(matrix, labels, recipe, job, task.checked)
        totals = grown.trees.totals(matrix[task.checked], classes, grown.unseen)
        return cls(grown.trees, classes), _shares(totals)

    def probabilities(self, views: Views) -> Floats:
        return self.trees.totals(views.for_trees, self.class_count) / len(self.trees.roots)

    def store(self) -> Stored:
        return Stored({}, self.trees.store())

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        classes = len(layout.target.levels)
        return cls(PackedTrees.restore(stored.arrays, layout.tree_width, classes), classes)


class ExtraTrees(RandomForest):
    members = "extra-trees"


@dataclass(frozen=True, eq=False)
class BaggedTrees(Member):
    """They weigh every feature at every node, which pays where few features matter."""

    bag: CredalTrees

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        # Trying every cut of every feature costs in proportion to the classes too.
        count = _tree_count(len(task.views.rows) * max(task.class_count // 2, 1)) // 2
        options = replace(_BAGGING, trees=count, model_seed=task.seed)
        if task.trains is not None:
            fewer = replace(options, trees=count // _OUT_OF_BAG)

            def predict(rows: Ints, held: Ints) -> Floats:
                own, *_ = CredalTrees.fit(task.data.take(rows), fewer, NO_ROWS, job.silent())
                return own.totals(task.data.take(held))

            totals = task.by_folds(predict, job)
            return cls(CredalTrees.fit(task.data, options, NO_ROWS, job.silent())[0]), _shares(
                totals
            )
        bag, _, totals = CredalTrees.fit(task.data, options, task.checked, job)
        return cls(bag), _shares(totals)

    def probabilities(self, views: Views) -> Floats:
        return self.bag.totals(views.rows) / len(self.bag.trees)

    def store(self) -> Stored:
        return self.bag.store()

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        return cls(CredalTrees.restore(stored, layout.features, layout.target))


@dataclass(frozen=True, eq=False)
class AugmentedNetwork(Member):
    model: Model

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        data = task.data
        unseen = np.zeros((len(task.checked), task.class_count))
        for number, fold in enumerate(task.folds if len(data.labels) > 1 else ()):
            job.report(number / (len(task.folds) + 1))
            held = task.checked[fold]
            others = data.take(task.training_rows(number))
            fitted = NetworkModel.trained(others, _NETWORK, job.silent())
            beliefs = fitted.beliefs(data.take(held), _NETWORK, job.silent())
            unseen[np.ix_(fold, fitted.known)] = beliefs.probabilities
        return cls(NetworkModel.fit(data, _NETWORK, job.silent())), unseen

    def probabilities(self, views: Views) -> Floats:
        return self.model.beliefs(views.rows, _NETWORK, UNWATCHED).probabilities

    def store(self) -> Stored:
        return self.model.store()

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        return cls(NetworkModel.restore(stored, layout.features, layout.target))
