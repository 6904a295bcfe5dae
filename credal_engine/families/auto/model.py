"""The automatic model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.families.auto.blending import Blend
from credal_engine.families.auto.discriminant import Discriminant
from credal_engine.families.auto.family import AutoOptions
from credal_engine.families.auto.family_members import (
    AugmentedNetwork,
    BaggedTrees,
    ExtraTrees,
    RandomForest,
)
from credal_engine.families.auto.kernel_machine import GaussianKernel, LaplacianKernel
from credal_engine.families.auto.layers import Logistic, Perceptron
from credal_engine.families.auto.member import Layout, Member, Task, Views, checked_array
from credal_engine.models.base import Beliefs, Model, Stored
from credal_engine.models.design import Design
from credal_engine.models.nesting import folders, nested
from credal_engine.tables.rows import Rows, Variable
from credal_engine.training_data.data import TrainingData

_CHUNK_ROWS = 1024


@dataclass(frozen=True)
class MemberKind:
    kind: type[Member]
    label: str
    help: str


MEMBERS = {
    "forest": MemberKind(
        RandomForest, "Random forest", "Many trees, each on a resample of the rows."
    ),
    "extra": MemberKind(ExtraTrees, "Extra trees", "Many trees that cut at random points."),
    "bagged": MemberKind(BaggedTrees, "Credal trees", "Cautious trees that try every feature."),
    "network": MemberKind(AugmentedNetwork, "Network", "Counts, on a graph of linked features."),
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


@dataclass(frozen=True)
class Record:
    """A member's weight, and its accuracy on the checked rows."""

    weight: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class AutoModel(Model):
    members: dict[str, Member]
    blend: Blend
    accuracies: Floats
    checked_rows: int
    designs: tuple[Design, Design]
    class_count: int

    @classmethod
    def fit(cls, data: TrainingData, options: AutoOptions, job: Job) -> Self:
        job.check()
        task = Task.of(data, options.model_seed)
        labels = data.labels[task.checked]
        members, unseen = {}, np.empty((len(MEMBERS), len(labels), task.class_count))
        for number, (name, member) in enumerate(MEMBERS.items()):
            step = job.step(number, len(MEMBERS))
            step.report(0)
            members[name], unseen[number] = member.kind.fit(task, step)
        accuracies = (unseen.argmax(axis=2) == labels).mean(axis=1)
        designs = task.views.smooth_design, task.views.tree_design
        blend = Blend.fit(unseen, labels)
        return cls(members, blend, accuracies, len(labels), designs, task.class_count)

    @property
    def records(self) -> dict[str, Record]:
        figures = map(Record, self.blend.weights.tolist(), self.accuracies.tolist())
        return dict(zip(self.members, figures, strict=True))

    def opinions(self, rows: Rows) -> Floats:
        """Members × rows × classes."""
        views = Views(rows, *self.designs)
        return np.stack([member.probabilities(views) for member in self.members.values()])

    def beliefs(self, rows: Rows, options: AutoOptions, job: Job) -> AutoBeliefs:
        return AutoBeliefs(self, rows, job)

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
            "checked_rows": self.checked_rows,
            "designs": [design.to_json() for design in self.designs],
        }
        return Stored(facts, arrays)

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts, arrays = stored.facts, folders(stored.arrays)
        smooth, for_trees = (Design.from_json(each, features) for each in facts["designs"])
        layout = Layout(features, target, smooth.width, for_trees.width)
        members = {
            name: MEMBERS[name].kind.restore(Stored(own, arrays.get(name, {})), layout)
            for name, own in facts["members"].items()
        }
        powers, weights, accuracies = (
            checked_array(stored.arrays[name], (len(members),))
            for name in ("powers", "weights", "accuracies")
        )
        blend = Blend(powers, weights, float(facts["sharpness"]), float(facts["floor"]))
        if not (weights.min() >= 0 and 0 < blend.sharpness < np.inf and 0 < blend.floor < 1):
            raise ValueError("its blend is out of range")
        checked = int(facts["checked_rows"])
        return cls(members, blend, accuracies, checked, (smooth, for_trees), len(target.levels))


class AutoBeliefs(Beliefs):
    def __init__(self, model: AutoModel, rows: Rows, job: Job) -> None:
        super().__init__(np.empty((len(rows), model.class_count)))
        self._model, self._rows = model, rows

        def work(chunk: slice) -> None:
            opinions = model.opinions(rows.take(np.arange(chunk.start, chunk.stop)))
            self.probabilities[chunk] = model.blend.apply(opinions)

        for_chunks(len(rows), _CHUNK_ROWS, work, job)

    def by_member(self, row: int) -> dict[str, Floats]:
        """Each member's calibrated probabilities for one row."""
        opinions = self._model.opinions(self._rows.take(np.array([row])))
        return dict(
            zip(self._model.members, self._model.blend.calibrated(opinions)[:, 0], strict=True)
        )
