"""The members that are families of their own: forests and the augmented network."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from credal_engine.core.arrays import MISSING, Floats
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.auto.ingredient import Ingredient, Layout, Task, Views
from credal_engine.models.base import Model, Stored
from credal_engine.models.classifier import Classifier
from credal_engine.models.ensemble.forest import CredalTrees, resample
from credal_engine.models.ensemble.growing import Recipe, grow
from credal_engine.models.ensemble.packed import PackedTrees
from credal_engine.models.network.model import NetworkModel
from credal_engine.settings.values import Settings

_TREE_ROWS = 3_000_000
_TREE_LIMITS = (30, 150)
_BAGGING = Settings(model="forest", members="credal-trees", pruning="none", min_leaf=1)
_NETWORK = Settings(structure="augmented", estimator="dirichlet")


def _tree_count(rows: int) -> int:
    return int(np.clip(_TREE_ROWS // rows, *_TREE_LIMITS))


def _shares(totals: Floats) -> Floats:
    """A row that every tree saw gets even shares."""
    totals[~totals.any(axis=1)] = 1
    return np.asarray(totals / totals.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class RandomForest(Ingredient):
    """Each checked row is judged by the trees whose resample left it out."""

    trees: PackedTrees
    class_count: int
    members: ClassVar[str] = "random-forest"

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        matrix, labels, classes = task.views.for_trees, task.examples.labels, task.class_count
        recipe = Recipe(cls.members, _tree_count(len(labels)), 1, task.seed, bootstrap=True)
        grown = grow(matrix, labels, recipe, job, task.checked)
        totals = grown.trees.totals(matrix[task.checked], classes, grown.unseen)
        return cls(grown.trees, classes), _shares(totals)

    def probabilities(self, views: Views) -> Floats:
        return self.trees.totals(views.for_trees, self.class_count) / len(self.trees.roots)

    def store(self) -> Stored:
        return Stored({}, vars(self.trees))

    @classmethod
    def restore(cls, stored: Stored, layout: Layout) -> Self:
        classes = len(layout.target.levels)
        return cls(PackedTrees.restore(stored.arrays, layout.tree_width, classes), classes)


class ExtraTrees(RandomForest):
    members = "extra-trees"


@dataclass(frozen=True, eq=False)
class BaggedTrees(Ingredient):
    """They weigh every feature at every node, which pays where few features matter."""

    bag: CredalTrees

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        # Trying every cut of every feature costs in proportion to the classes too.
        count = _tree_count(len(task.views.rows) * max(task.class_count // 2, 1)) // 2
        settings = _BAGGING.replace(trees=count, model_seed=task.seed)
        bag, _ = CredalTrees.fit(task.examples, settings, job)
        rows, totals = task.examples.rows, np.zeros((len(task.checked), task.class_count))
        for number, tree in enumerate(bag.trees):
            job.check()
            unseen = ~np.isin(task.checked, resample(len(rows), task.seed, number))
            totals[unseen] += tree.distributions(rows.take(task.checked[unseen]))
        return cls(bag), _shares(totals)

    def probabilities(self, views: Views) -> Floats:
        return self.bag.totals(views.rows) / len(self.bag.trees)

    def store(self) -> Stored:
        return self.bag.store()

    @classmethod
    def restore(cls, stored: Stored, layout: Layout) -> Self:
        return cls(CredalTrees.restore(stored, layout.features, layout.target))


@dataclass(frozen=True, eq=False)
class AugmentedNetwork(Ingredient):
    model: Model

    @classmethod
    def fit(cls, task: Task, job: Job) -> tuple[Self, Floats]:
        examples = task.examples
        unseen = np.zeros((len(task.checked), task.class_count))
        for number, fold in enumerate(task.folds if len(examples.labels) > 1 else ()):
            job.report(number / (len(task.folds) + 1))
            held, labels = task.checked[fold], examples.labels.copy()
            labels[held] = MISSING
            fitted = Classifier.fit(examples.rows, labels, examples.target, _NETWORK, job.silent())
            beliefs = fitted.model.beliefs(examples.rows.take(held), _NETWORK, job.silent())
            unseen[np.ix_(fold, fitted.known)] = beliefs.probabilities
        return cls(NetworkModel.fit(examples, _NETWORK, job.silent())), unseen

    def probabilities(self, views: Views) -> Floats:
        return self.model.beliefs(views.rows, _NETWORK, UNWATCHED).probabilities

    def store(self) -> Stored:
        return self.model.store()

    @classmethod
    def restore(cls, stored: Stored, layout: Layout) -> Self:
        return cls(NetworkModel.restore(stored, layout.features, layout.target))
