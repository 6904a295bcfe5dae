"""Forests: scikit-learn's two kinds as plain arrays, and bagged credal trees."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.splitters import StratifiedHoldout
from credal_engine.models.design import Design
from credal_engine.models.evidence import closeness
from credal_engine.models.families.forest.family import ForestOptions
from credal_engine.models.families.forest.growing import (
    MAX_TREE_ROWS,
    Recipe,
    grow,
    max_leaves,
    resampled_cases,
)
from credal_engine.models.families.forest.packed import LEAF, PackedTrees
from credal_engine.models.families.tree.model import TreeModel
from credal_engine.models.families.tree.nodes import Nodes
from credal_engine.models.footprint import Footprint
from credal_engine.models.members import MemberModel
from credal_engine.models.sharpening import raised, sharpened
from credal_engine.models.stored import Stored, folders, nested

NO_ROWS = np.arange(0)
_CHECKED_ROWS = 2000
_HELD_OUT = 0.3
_PILOT_TREES = 50
_SHARPNESS = (0.5, 4.0)
_THINNESS = 0.45


@dataclass(frozen=True, eq=False)
class PlainTrees:
    design: Design
    trees: PackedTrees
    class_count: int

    @classmethod
    def fit(
        cls, data: Rows, options: ForestOptions, checked: Ints, job: Job
    ) -> tuple[Self, Floats, Floats]:
        """The trees, how often the training rows are asked about each feature, and the `checked`
        rows' totals over the trees that were grown without them.
        """
        design, members = Design.fit(data, for_trees=True), options.members
        shape = options.trees, options.leaf_rows, options.model_seed
        recipe = Recipe(members, *shape, bootstrap=members == "random-forest")
        matrix, classes = design.matrix(data, np.float32), len(data.target.levels)
        watched = checked if recipe.bootstrap and len(checked) else None
        grown = judge = grow(matrix, data.labels, recipe, job, watched, data.weights)
        if not recipe.bootstrap and len(checked):
            # Extra trees see every row, so a small forest on resamples stands in for them.
            pilot = replace(recipe, trees=min(recipe.trees, _PILOT_TREES), bootstrap=True)
            everyone = np.arange(len(checked))
            judge = grow(matrix[checked], data.labels[checked], pilot, job.silent(), everyone)
        unseen = judge.trees.totals(matrix[checked], classes, judge.unseen)
        asked = np.zeros(len(data.variables))
        np.add.at(asked, design.sources, grown.asked[: len(design.sources)])
        return cls(design, grown.trees, classes), asked, unseen

    def distributions(self, rows: Rows) -> Floats:
        return self.trees.distributions(self.design.matrix(rows, np.float32), self.class_count)

    def totals(self, rows: Rows) -> Floats:
        return self.trees.totals(self.design.matrix(rows, np.float32), self.class_count)

    def leaf_counts(self) -> Ints:
        return np.add.reduceat(self.trees.nodes[:, 0] == LEAF, self.trees.roots, dtype=np.intp)

    def store(self) -> Stored:
        return Stored({"design": self.design.to_json()}, self.trees.store())

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        design, classes = Design.from_json(stored.facts["design"], features), len(target.levels)
        return cls(design, PackedTrees.restore(stored.arrays, design.width, classes), classes)


def resample(size: int, seed: int, tree: int) -> Ints:
    """The rows on which a bagged credal tree is grown."""
    random = np.random.default_rng([seed, tree])
    return np.sort(random.integers(size, size=min(size, MAX_TREE_ROWS)))


def _resampled(data: Rows, seed: int, tree: int) -> Rows:
    if data.weights is None:
        return data.take(resample(len(data), seed, tree))
    rows, counts = resampled_cases(data.weights, np.random.default_rng([seed, tree]))
    return replace(data.take(rows), weights=counts)


@dataclass(frozen=True, eq=False)
class CredalTrees:
    trees: list[TreeModel]

    @classmethod
    def fit(
        cls, data: Rows, options: ForestOptions, checked: Ints, job: Job
    ) -> tuple[Self, Floats, Floats]:
        """As `PlainTrees.fit`."""
        size, count = len(data.labels), options.trees
        grown: dict[int, TreeModel] = {}

        def work(one: slice) -> None:
            drawn = _resampled(data, options.model_seed, one.start)
            grown[one.start] = TreeModel.grown(drawn, options.growing, job.silent())

        for_chunks(count, 1, work, job)
        trees, asked = [grown[n] for n in range(count)], np.zeros(len(data.variables))
        for nodes in (tree.nodes for tree in trees):
            inner = nodes.feature >= 0
            np.add.at(asked, nodes.feature[inner], nodes.size[inner])
        totals = np.zeros((len(checked), len(data.target.levels)))
        for number, tree in enumerate(trees if len(checked) else ()):
            job.check()
            unseen = ~np.isin(checked, resample(size, options.model_seed, number))
            totals[unseen] += tree.distributions(data.take(checked[unseen]))
        return cls(trees), asked, totals

    def distributions(self, rows: Rows) -> Floats:
        return np.stack([tree.distributions(rows) for tree in self.trees], axis=1)

    def totals(self, rows: Rows) -> Floats:
        return np.asarray(sum(tree.distributions(rows) for tree in self.trees))

    def leaf_counts(self) -> Ints:
        return np.array([(tree.nodes.feature < 0).sum() for tree in self.trees])

    def store(self) -> Stored:
        parts = [nested(number, tree.nodes.to_arrays()) for number, tree in enumerate(self.trees)]
        return Stored({"trees": len(parts)}, {k: v for part in parts for k, v in part.items()})

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        if stored.facts["trees"] < 1:
            raise ValueError("its forest has no tree")
        arrays = folders(stored.arrays)
        parts = (arrays[str(number)] for number in range(stored.facts["trees"]))
        grown = (Nodes.from_arrays(part, features, len(target.levels)) for part in parts)
        return cls([TreeModel(nodes, features, target) for nodes in grown])


_KINDS: dict[str, type[PlainTrees] | type[CredalTrees]] = {
    "random-forest": PlainTrees,
    "extra-trees": PlainTrees,
    "credal-trees": CredalTrees,
}


class ForestModel(MemberModel):
    """`usage` maps each feature to its share of the questions that training rows are asked.

    For the α-cut, the mean is raised to `sharpness`: the power that suits out-of-bag rows best.
    """

    def __init__(
        self,
        members: str,
        trees: PlainTrees | CredalTrees,
        usage: dict[str, float],
        class_count: int,
        notes: tuple[str, ...],
        sharpness: float,
        footprint: Footprint,
    ) -> None:
        self.sharpness, self.footprint = sharpness, footprint
        self.members, self.trees, self.usage, self.notes = members, trees, usage, notes
        self.leaf_counts = trees.leaf_counts()
        self.member_count, self.class_count = len(self.leaf_counts), class_count

    @classmethod
    def fit(cls, data: Rows, options: ForestOptions, job: Job) -> Self:
        members, classes = options.members, len(data.target.levels)
        checked = np.random.default_rng(options.model_seed).permutation(len(data))[:_CHECKED_ROWS]
        trees, asked, unseen = _KINDS[members].fit(
            data, options, NO_ROWS if data.roles else checked, job
        )
        if data.roles:
            checked, unseen = _held_out(data, options, job.silent())
        sharpness = _sharpness(unseen, data.take(checked), _floor(options.trees, classes))
        shares = (asked / max(asked.sum(), 1)).tolist()
        usage = {v.name: share for v, share in zip(data.variables, shares, strict=True)}
        notes = []
        if not asked.any():
            notes.append("No tree asks any question, so every row gets the same answer.")
        if len(data.labels) > MAX_TREE_ROWS:
            notes.append(f"Each tree is grown on its own sample of {MAX_TREE_ROWS:,} rows.")
        limit = max_leaves(len(data.labels), classes)
        if isinstance(trees, PlainTrees) and trees.leaf_counts().max() == limit:
            notes.append(f"With so many classes, each tree stops at {limit:,} leaves.")
        footprint = Footprint.fit(data, data.weights, job)
        return cls(members, trees, usage, classes, tuple(notes), sharpness, footprint)

    def distributions(self, rows: Rows) -> Floats:
        return self.trees.distributions(rows)

    def mean(self, rows: Rows) -> Floats:
        return self.trees.totals(rows) / self.member_count

    def estimate(self, rows: Rows) -> tuple[Floats, Floats]:
        """Single trees disagree far more than the forest errs, so their spread is not used."""
        floor, size = _floor(self.member_count, self.class_count), self.footprint.rows
        probabilities = raised(self.mean(rows), floor, self.sharpness)
        error = _THINNESS * self.sharpness * size**-0.125
        return probabilities, error * closeness(probabilities) + 1 / size

    def store(self) -> Stored:
        stored = self.trees.store()
        facts: dict[str, object] = {"members": self.members, "sharpness": self.sharpness}
        facts |= {"usage": list(self.usage.values()), "notes": self.notes}
        return self.footprint.added_to(Stored(stored.facts | facts, stored.arrays))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts = stored.facts
        trees = _KINDS[facts["members"]].restore(stored, features, target)
        usage = {v.name: float(share) for v, share in zip(features, facts["usage"], strict=True)}
        notes = tuple(map(str, facts["notes"]))
        sharpness, footprint = float(facts["sharpness"]), Footprint.restore(stored, features)
        if not _SHARPNESS[0] <= sharpness <= _SHARPNESS[1]:
            raise ValueError("its sharpness is out of range")
        return cls(facts["members"], trees, usage, len(target.levels), notes, sharpness, footprint)


def _floor(trees: int, classes: int) -> float:
    """Half a tree's vote, shared among the classes."""
    return 0.5 / (trees * classes)


def _held_out(data: Rows, options: ForestOptions, job: Job) -> tuple[Ints, Floats]:
    """Some rows, and their totals by a small forest on others.

    Out of the bag is not unseen where a row has its group, its future or its own copies in there.
    """
    if len(data) < 2:
        return NO_ROWS, np.zeros((0, len(data.target.levels)))
    random = np.random.default_rng(options.model_seed)
    (split,) = StratifiedHoldout(_HELD_OUT).inner_splits(data, random)
    pilot = replace(options, trees=min(options.trees, _PILOT_TREES))
    trees, *_ = _KINDS[options.members].fit(data.take(split.train), pilot, NO_ROWS, job)
    checked = random.permutation(split.test)[:_CHECKED_ROWS]
    return checked, trees.totals(data.take(checked))


def _sharpness(unseen: Floats, checked: Rows, floor: float) -> float:
    if not (judged := unseen.any(axis=1)).any():
        return 1.0
    shares = unseen[judged] / unseen[judged].sum(axis=1, keepdims=True)
    weights = None if checked.weights is None else checked.weights[judged]
    return sharpened(np.log(shares + floor), checked.labels[judged], _SHARPNESS, weights)[0]
