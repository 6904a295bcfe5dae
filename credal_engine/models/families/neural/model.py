"""The Bayesian neural network: each network drawn from the posterior is a member."""

from __future__ import annotations

from typing import Self

from credal_engine.core.arrays import Floats
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.design import Design
from credal_engine.models.families.neural.diagnostics import Diagnostics
from credal_engine.models.families.neural.family import NeuralOptions
from credal_engine.models.families.neural.networks import Networks
from credal_engine.models.families.neural.training import (
    draw_networks,
    require_few_cases,
    require_few_rows,
    require_few_weights,
)
from credal_engine.models.footprint import Footprint
from credal_engine.models.members import MemberModel
from credal_engine.models.stored import Stored


class NeuralModel(MemberModel):
    """Members come chain after chain, each chain in the order drawn."""

    def __init__(
        self, design: Design, networks: Networks, diagnostics: Diagnostics, footprint: Footprint
    ) -> None:
        self.footprint = footprint
        self.design, self.networks, self.diagnostics = design, networks, diagnostics
        self.member_count, self.class_count = len(networks), networks.class_count
        self.notes = self.warnings = diagnostics.warnings

    @classmethod
    def fit(cls, data: Rows, options: NeuralOptions, job: Job) -> Self:
        rows, classes = data, len(data.target.levels)
        require_few_rows(len(rows))
        require_few_cases(data.cases)
        design = Design.fit(rows)
        require_few_weights(len(rows), design.width, options.hidden_units, classes)
        drawn = draw_networks(design.matrix(rows), data, options, job)
        return cls(design, *drawn, Footprint.fit(rows, data.weights, job))

    def distributions(self, rows: Rows) -> Floats:
        return self.networks.distributions(self.design.matrix(rows))

    def store(self) -> Stored:
        checks = self.diagnostics
        facts = {
            "design": self.design.to_json(),
            "chains": checks.chains,
            "r_hat": checks.r_hat,
            "effective_size": checks.effective_size,
            "divergences": checks.divergences,
        }
        arrays = {"hidden": self.networks.hidden, "output": self.networks.output}
        return self.footprint.added_to(Stored(facts, arrays))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts = stored.facts
        design = Design.from_json(facts["design"], features)
        networks = Networks(stored.arrays["hidden"], stored.arrays["output"])
        checks = Diagnostics(
            int(facts["chains"]),
            float(facts["r_hat"]),
            int(facts["effective_size"]),
            int(facts["divergences"]),
        )
        sizes = (networks.input_count, networks.class_count)
        if sizes != (design.width, len(target.levels)) or design.for_trees:
            raise ValueError("its networks do not fit its columns")
        if checks.chains < 1 or len(networks) % checks.chains:
            raise ValueError("its networks do not fit its chains")
        return cls(design, networks, checks, Footprint.restore(stored, features))
