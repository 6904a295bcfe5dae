"""The members that are families of their own: forests and networks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.families.auto.family import tree_count
from credal_engine.models.families.auto.member import Member, Task, Views, Widths
from credal_engine.models.families.forest.growing import Recipe, grow
from credal_engine.models.families.forest.model import CredalTrees
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.models.families.network.conditional.model import ConditionalNetwork
from credal_engine.models.families.network.family import NetworkOptions
from credal_engine.models.families.network.model import NetworkModel
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored

_OUT_OF_BAG = 3
"""About one tree in so many leaves a row out. A fold is judged by as many trees."""
_FITTED = NetworkOptions.default(target_count=1, target_graph="independent")
_NETWORK = NetworkOptions.default(
    estimator="dirichlet",
    feature_weights="equal",
    missing="ignore",
    target_count=1,
    target_graph="independent",
)


def _shares(totals: Floats) -> Floats:
    """A row that every tree saw gets even shares."""
    totals[~totals.any(axis=1)] = 1
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class RandomForest(Member):
    """Each checked row is judged by the trees whose resample left it out."""

    trees: PackedTrees
    class_count: int

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        matrix, labels, classes = task.views.for_trees, task.data.labels, task.class_count
        recipe = Recipe("random-forest", tree_count(len(labels)), 1, task.seed, bootstrap=True)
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


@dataclass(frozen=True, eq=False)
class BaggedTrees(Member):
    """Training makes no bagged trees. This member only predicts, for files that hold it."""

    bag: CredalTrees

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


@dataclass(frozen=True, eq=False)
class FittedNetwork(Member):
    """Rows that stand alone are left out by a Newton step, which spares five more fits."""

    model: ConditionalNetwork

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        data = task.data
        model = ConditionalNetwork.fit(data, _FITTED, job.silent())

        def predict(rows: Ints, held: Ints) -> Floats:
            own = ConditionalNetwork.fit(data.take(rows), _FITTED, job.silent())
            return own.beliefs(data.take(held), _FITTED, job.silent()).probabilities

        if data.groups is None and data.order is None:
            return cls(model), model.as_if_new(data, task.checked)
        return cls(model), task.by_folds(predict, job)

    def probabilities(self, views: Views) -> Floats:
        return self.model.beliefs(views.rows, _FITTED, UNWATCHED).probabilities

    def store(self) -> Stored:
        return self.model.store()

    @classmethod
    def restore(cls, stored: Stored, layout: Widths) -> Self:
        return cls(ConditionalNetwork.restore(stored, layout.features, layout.target))
