"""The automatic model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.design import Design
from credal_engine.models.evidence import CutBeliefs
from credal_engine.models.families.auto.blending import Blend
from credal_engine.models.families.auto.discriminant import Discriminant
from credal_engine.models.families.auto.family import AutoOptions
from credal_engine.models.families.auto.family_members import (
    AugmentedNetwork,
    BaggedTrees,
    FittedNetwork,
    RandomForest,
)
from credal_engine.models.families.auto.kernel_machine import GaussianKernel, LaplacianKernel
from credal_engine.models.families.auto.layers import Logistic, Perceptron
from credal_engine.models.families.auto.member import Member, Task, Views, Widths, checked_array
from credal_engine.models.families.forest.growing import many_classes_allowed
from credal_engine.models.footprint import Footprint
from credal_engine.models.model import Model
from credal_engine.models.stored import Stored, folders, nested


@dataclass(frozen=True)
class MemberKind:
    kind: type[Member]
    label: str
    help: str


MEMBERS = {
    "conditional": MemberKind(
        FittedNetwork, "Fitted network", "The default model: a curve for each column, and arcs."
    ),
    "forest": MemberKind(
        RandomForest, "Random forest", "Many trees, each on a resample of the rows."
    ),
    "extra": MemberKind(RandomForest, "Extra trees", "Many trees that cut at random points."),
    "bagged": MemberKind(BaggedTrees, "Credal trees", "Cautious trees that try every feature."),
    "network": MemberKind(
        AugmentedNetwork, "Counting network", "Counts, on a graph of linked features."
    ),
    "logistic": MemberKind(Logistic, "Logistic regression", "A weighted sum of the features."),
    "perceptron": MemberKind(Perceptron, "Neural network", "One small layer of hidden units."),
    "discriminant": MemberKind(Discriminant, "Discriminant", "A bell-shaped cloud for each class."),
    "gaussian": MemberKind(
        GaussianKernel, "Gaussian kernel", "Asks similar rows, by straight distance."
    ),
    "laplacian": MemberKind(
        LaplacianKernel, "Laplacian kernel", "Asks similar rows, by summed differences."
    ),
}
TRAINED = ("forest", "conditional", "perceptron", "network", "discriminant")
"""The members of a new model. A saved one may have any of `MEMBERS`."""


@dataclass(frozen=True)
class Standing:
    """A member's weight, and its accuracy on the checked rows."""

    weight: float
    accuracy: float


@dataclass(eq=False)
class AutoModel(Model):
    members: dict[str, Member]
    blend: Blend
    accuracies: Floats
    checked_rows: int
    designs: tuple[Design, Design]
    class_count: int
    footprint: Footprint

    @classmethod
    def fit(cls, data: Rows, options: AutoOptions, job: Job) -> Self:
        job.check()
        task = Task.of(data, options.model_seed)
        labels = data.labels[task.checked]
        members, unseen = _fit_members(task, job)
        cases = task.weights_of(task.checked)
        accuracies = np.average(unseen.argmax(axis=2) == labels, axis=1, weights=cases)
        designs = task.views.smooth_design, task.views.tree_design
        blend = Blend.fit(unseen, labels, data.cases, cases)
        footprint = Footprint.fit(data, data.weights, job)
        return cls(members, blend, accuracies, len(labels), designs, task.class_count, footprint)

    @property
    def records(self) -> dict[str, Standing]:
        figures = map(Standing, self.blend.weights.tolist(), self.accuracies.tolist())
        return dict(zip(self.members, figures, strict=True))

    def opinions(self, rows: Rows) -> Floats:
        """Members × rows × classes."""
        views = Views(rows, *self.designs)
        return np.stack([member.probabilities(views) for member in self.members.values()])

    def beliefs(self, rows: Rows, options: AutoOptions, job: Job) -> AutoBeliefs:
        return (AutoBeliefs if options.aggregate == "mean" else AutoCut)(self, rows, job)

    def store(self) -> Stored:
        arrays = {
            "powers": self.blend.powers,
            "weights": self.blend.weights,
            "accuracies": self.accuracies,
        }
        members = {}
        for name, member in self.members.items():
            stored = member.store()
            members[name] = stored.facts
            arrays |= nested(name, stored.arrays)
        facts = {
            "members": members,
            "sharpness": self.blend.sharpness,
            "floor": self.blend.floor,
            "thinness": [self.blend.thinness, self.blend.by_spread],
            "checked_rows": self.checked_rows,
            "designs": [design.to_json() for design in self.designs],
        }
        return self.footprint.added_to(Stored(facts, arrays))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts, arrays = stored.facts, folders(stored.arrays)
        smooth, for_trees = (Design.from_json(each, features) for each in facts["designs"])
        layout = Widths(features, target, smooth.width, for_trees.width)
        members = {
            name: MEMBERS[name].kind.restore(Stored(own, arrays.get(name, {})), layout)
            for name, own in facts["members"].items()
        }
        powers, weights, accuracies = (
            checked_array(stored.arrays[name], (len(members),))
            for name in ("powers", "weights", "accuracies")
        )
        sharpness, floor = float(facts["sharpness"]), float(facts["floor"])
        thinness, by_spread = map(float, facts["thinness"])
        blend = Blend(powers, weights, sharpness, floor, thinness, by_spread)
        in_range = 0 < sharpness < np.inf and 0 < floor < 1 and 0 <= thinness + by_spread < np.inf
        if not (min(weights.min(), thinness, by_spread) >= 0 and in_range):
            raise ValueError("its blend is out of range")
        checked = int(facts["checked_rows"])
        designs, footprint = (smooth, for_trees), Footprint.restore(stored, features)
        return cls(members, blend, accuracies, checked, designs, len(target.levels), footprint)


def _fit_members(task: Task, job: Job) -> tuple[dict[str, Member], Floats]:
    """Side by side, since most keep only one core busy. Also their opinions of the checked rows."""
    names, fitted = TRAINED, {}
    unseen = np.empty((len(names), len(task.checked), task.class_count))

    def work(place: slice) -> None:
        name = names[place.start]
        fitted[name], unseen[place.start] = MEMBERS[name].kind.fit(task, job.silent())

    with many_classes_allowed():
        for_chunks(len(names), 1, work, job)
    return {name: fitted[name] for name in names}, unseen


class AutoBeliefs(Beliefs):
    chunk_rows = 1024

    def __init__(self, model: AutoModel, rows: Rows, job: Job) -> None:
        super().__init__(np.empty((len(rows), model.class_count)))
        self._model, self._rows = model, rows
        self._blend(job)

    def _blend(self, job: Job) -> None:
        def work(chunk: slice) -> None:
            opinions = self._model.opinions(self._rows.take(np.arange(chunk.start, chunk.stop)))
            self.probabilities[chunk] = self._model.blend.apply(opinions)

        for_chunks(len(self._rows), self.chunk_rows, work, job)

    def by_member(self, row: int) -> dict[str, Floats]:
        """Each member's calibrated probabilities for one row."""
        opinions = self._model.opinions(self._rows.take(np.array([row])))
        return dict(
            zip(self._model.members, self._model.blend.calibrated(opinions)[:, 0], strict=True)
        )


class AutoCut(CutBeliefs, AutoBeliefs):
    def _blend(self, job: Job) -> None:
        model = self._model

        def estimate(some: Ints) -> tuple[Floats, Floats]:
            blended, thinness = model.blend.estimate(model.opinions(self._rows.take(some)))
            return blended, thinness + 1 / model.footprint.rows

        self.weigh(self._rows, estimate, model.footprint, job)
