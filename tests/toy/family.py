"""A whole family in one module: every row gets the class frequencies, give or take a margin."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from credal_engine.credal.sets.intervals import IntervalSets
from credal_engine.data.rows import Variable
from credal_engine.models.beliefs import Beliefs
from credal_engine.models.family import Family
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing, NodeTable
from credal_engine.models.model import Model
from credal_engine.models.options.setting import Options, Setting, Slider
from credal_engine.models.stored import Stored

MARGIN = Setting(
    "Margin",
    "How far each probability may be off.",
    "number",
    0.01,
    stage="decide",
    limits=(0, 1),
    slider=Slider("m", 0, 1, "linear", "high"),
)
EXTRA_ROWS = Setting(
    "Extra rows", "Added to each class.", "integer", 0, limits=(0, 999), advanced=False
)


@dataclass(frozen=True)
class ToyOptions(Options):
    margin: Annotated[float, MARGIN]
    extra_rows: Annotated[int, EXTRA_ROWS]


class ToyBeliefs(Beliefs):
    def credal_sets(self, rows, caution):
        centre = self.probabilities[rows]
        return IntervalSets((centre - caution).clip(0), (centre + caution).clip(max=1))


@dataclass(frozen=True)
class ToyDrawing(Drawing):
    model: "ToyModel | None" = None

    def detail(self, item, settings):
        counts = self.model.counts[None]
        shares, margin = counts / counts.sum(), settings["margin"]
        return NodeTable(
            [""], self.model.target.levels, counts, shares, (shares - margin, shares + margin)
        )


@dataclass(eq=False)
class ToyModel(Model):
    """Its graph is only for show: the class points to the first column."""

    counts: np.ndarray
    first: Variable
    target: Variable

    @property
    def graph(self):
        return Dag([(self.target.name, self.first.name)])

    @classmethod
    def fit(cls, data, options, job):
        return cls(np.bincount(data.labels) + options.extra_rows, data.variables[0], data.target)

    def drawing(self, data, job):
        return ToyDrawing(self.graph, {self.first.name: 0.25}, model=self)

    def beliefs(self, rows, options, job):
        return ToyBeliefs(np.tile(self.counts / self.counts.sum(), (len(rows), 1)))

    def store(self):
        return Stored({}, {"counts": self.counts})

    @classmethod
    def restore(cls, stored, features, target):
        return cls(stored.arrays["counts"].reshape(len(target.levels)), features[0], target)


FAMILY = Family(
    "toy", "Toy", "The class frequencies.", ToyOptions, f"{__name__}:ToyModel", has_graph=True
)
