"""Forests: scikit-learn's two kinds as plain arrays, and bagged credal trees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.families.forest.family import ForestOptions
from credal_engine.families.forest.growing import MAX_TREE_ROWS, Recipe, grow, max_leaves
from credal_engine.families.forest.packed import LEAF, PackedTrees
from credal_engine.families.tree.model import TreeModel
from credal_engine.models.base import Stored
from credal_engine.models.design import Design
from credal_engine.models.members import MemberModel
from credal_engine.models.nesting import folders, nested
from credal_engine.tables.rows import Rows, Variable
from credal_engine.training_data.data import TrainingData


@dataclass(frozen=True, eq=False)
class PlainTrees:
    design: Design
    trees: PackedTrees
    class_count: int

    @classmethod
    def fit(cls, data: TrainingData, options: ForestOptions, job: Job) -> tuple[Self, Floats]:
        """The trees, and how often the training rows are asked about each feature."""
        design, members = Design.fit(data.rows, for_trees=True), options.members
        shape = options.trees, options.leaf_rows, options.model_seed
        recipe = Recipe(members, *shape, bootstrap=members == "random-forest")
        grown = grow(design.matrix(data.rows, np.float32), data.labels, recipe, job)
        asked = np.zeros(len(data.rows.variables))
        np.add.at(asked, design.sources, grown.asked[: len(design.sources)])
        return cls(design, grown.trees, len(data.target.levels)), asked

    def distributions(self, rows: Rows) -> Floats:
        return self.trees.distributions(self.design.matrix(rows, np.float32), self.class_count)

    def totals(self, rows: Rows) -> Floats:
        return self.trees.totals(self.design.matrix(rows, np.float32), self.class_count)

    def leaf_counts(self) -> Ints:
        return np.add.reduceat(self.trees.nodes[:, 0] == LEAF, self.trees.roots, dtype=np.intp)

    def store(self) -> Stored:
        return Stored({"design": self.design.to_json()}, vars(self.trees))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        design, classes = Design.from_json(stored.facts["design"], features), len(target.levels)
        return cls(design, PackedTrees.restore(stored.arrays, design.width, classes), classes)


def resample(size: int, seed: int, tree: int) -> Ints:
    """The rows on which a bagged credal tree is grown."""
    random = np.random.default_rng([seed, tree])
    return np.sort(random.integers(size, size=min(size, MAX_TREE_ROWS)))


@dataclass(frozen=True, eq=False)
class CredalTrees:
    trees: list[TreeModel]

    @classmethod
    def fit(cls, data: TrainingData, options: ForestOptions, job: Job) -> tuple[Self, Floats]:
        size, count = len(data.labels), options.trees
        grown: dict[int, TreeModel] = {}

        def work(one: slice) -> None:
            drawn = resample(size, options.model_seed, one.start)
            grown[one.start] = TreeModel.grown(data.take(drawn), options.growing, job.silent())

        for_chunks(count, 1, work, job)
        trees, asked = [grown[n] for n in range(count)], np.zeros(len(data.rows.variables))
        for nodes in (tree.nodes for tree in trees):
            inner = nodes.feature >= 0
            np.add.at(asked, nodes.feature[inner], nodes.size[inner])
        return cls(trees), asked

    def distributions(self, rows: Rows) -> Floats:
        return np.stack([tree.distributions(rows) for tree in self.trees], axis=1)

    def totals(self, rows: Rows) -> Floats:
        return np.asarray(sum(tree.distributions(rows) for tree in self.trees))

    def leaf_counts(self) -> Ints:
        return np.array([(tree.nodes.feature < 0).sum() for tree in self.trees])

    def store(self) -> Stored:
        parts = [nested(number, tree.store().arrays) for number, tree in enumerate(self.trees)]
        return Stored({"trees": len(parts)}, {k: v for part in parts for k, v in part.items()})

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        if stored.facts["trees"] < 1:
            raise ValueError("its forest has no tree")
        arrays = folders(stored.arrays)
        parts = (Stored({}, arrays[str(number)]) for number in range(stored.facts["trees"]))
        return cls([TreeModel.restore(part, features, target) for part in parts])


_KINDS: dict[str, type[PlainTrees] | type[CredalTrees]] = {
    "random-forest": PlainTrees,
    "extra-trees": PlainTrees,
    "credal-trees": CredalTrees,
}


class ForestModel(MemberModel):
    """`usage` maps each feature to its share of the questions that training rows are asked."""

    def __init__(
        self,
        members: str,
        trees: PlainTrees | CredalTrees,
        usage: dict[str, float],
        class_count: int,
        notes: tuple[str, ...],
    ) -> None:
        self.members, self.trees, self.usage, self.notes = members, trees, usage, notes
        self.leaf_counts = trees.leaf_counts()
        self.member_count, self.class_count = len(self.leaf_counts), class_count

    @classmethod
    def fit(cls, data: TrainingData, options: ForestOptions, job: Job) -> Self:
        members, classes = options.members, len(data.target.levels)
        trees, asked = _KINDS[members].fit(data, options, job)
        shares = (asked / max(asked.sum(), 1)).tolist()
        usage = {v.name: share for v, share in zip(data.rows.variables, shares, strict=True)}
        notes = []
        if not asked.any():
            notes.append("No tree asks any question, so every row gets the same answer.")
        if len(data.labels) > MAX_TREE_ROWS:
            notes.append(f"Each tree is grown on its own sample of {MAX_TREE_ROWS:,} rows.")
        limit = max_leaves(len(data.labels), classes)
        if isinstance(trees, PlainTrees) and trees.leaf_counts().max() == limit:
            notes.append(f"With so many classes, each tree stops at {limit:,} leaves.")
        return cls(members, trees, usage, classes, tuple(notes))

    def distributions(self, rows: Rows) -> Floats:
        return self.trees.distributions(rows)

    def mean(self, rows: Rows) -> Floats:
        return self.trees.totals(rows) / self.member_count

    def store(self) -> Stored:
        stored = self.trees.store()
        facts = {"members": self.members, "usage": list(self.usage.values()), "notes": self.notes}
        return Stored(stored.facts | facts, stored.arrays)

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts = stored.facts
        trees = _KINDS[facts["members"]].restore(stored, features, target)
        usage = {v.name: float(share) for v, share in zip(features, facts["usage"], strict=True)}
        notes = tuple(map(str, facts["notes"]))
        return cls(facts["members"], trees, usage, len(target.levels), notes)
