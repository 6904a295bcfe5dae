"""The Bayesian neural network: each network drawn from the posterior is a member."""

from dataclasses import asdict
from functools import partial
from typing import Self

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job, watched
from credal_engine.core.plain import from_plain
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.design import Design
from credal_engine.models.families.neural.diagnostics import Diagnostics
from credal_engine.models.families.neural.family import NeuralOptions
from credal_engine.models.families.neural.networks import Networks
from credal_engine.models.footprint import Footprint
from credal_engine.models.members import MemberModel
from credal_engine.models.stored import Stored

MAX_ROWS = 10_000
MAX_WEIGHTS = 20_000
MAX_ROWS_TIMES_WEIGHTS = 20_000_000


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
        design = Design.fit(data)
        _require_small(data, design.width, options.hidden_units)
        job.report(0)
        # Loading JAX and compiling cannot be interrupted. The work ends itself at its next check.
        own_job = Job(job.report)
        try:
            drawn = watched(
                partial(_draw, design.matrix(data), data, options, own_job), job.silent()
            )
        finally:
            own_job.cancel()
        return cls(design, *drawn, Footprint.fit(data, data.weights, job))

    def distributions(self, rows: Rows) -> Floats:
        return self.networks.distributions(self.design.matrix(rows))

    def store(self) -> Stored:
        facts = {"design": self.design.to_json(), **asdict(self.diagnostics)}
        arrays = {"hidden": self.networks.hidden, "output": self.networks.output}
        return self.footprint.added_to(Stored(facts, arrays))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        facts = stored.facts
        design = Design.from_json(facts["design"], features)
        networks = Networks(stored.arrays["hidden"], stored.arrays["output"])
        checks = from_plain(Diagnostics, facts)
        sizes = (networks.input_count, networks.class_count)
        if sizes != (design.width, len(target.levels)) or design.for_trees:
            raise ValueError("its networks do not fit its columns")
        if checks.chains < 1 or len(networks) % checks.chains:
            raise ValueError("its networks do not fit its chains")
        return cls(design, networks, checks, Footprint.restore(stored, features))


def _require_small(data: Rows, inputs: int, units: int) -> None:
    """Refuse too many rows or weights. Many cases make the posterior too narrow to sample."""
    rows, limit = len(data), f"the neural network trains on at most {MAX_ROWS:,}"
    if rows > MAX_ROWS:
        raise InputError(f"{limit} rows, not {rows:,}: use fewer rows, or a forest")
    if data.cases > MAX_ROWS:
        total = f"the weights add up to {data.cases:,.0f}"
        raise InputError(f"{limit} cases, and {total}: scale them down, or use a forest")
    weights = (1 + inputs) * units + (1 + units) * len(data.target.levels)
    if weights > (most := min(MAX_WEIGHTS, MAX_ROWS_TIMES_WEIGHTS // rows)):
        raise InputError(
            f"on {rows:,} rows the neural network can have at most {most:,} weights, not "
            f"{weights:,}: use fewer hidden units, features or rows, or a forest"
        )


def _draw(
    inputs: Floats, data: Rows, options: NeuralOptions, job: Job
) -> tuple[Networks, Diagnostics]:
    from credal_engine.models.families.neural.sampler import Posterior, diagnose, sample

    classes, chains = len(data.target.levels), options.chains
    posterior = Posterior(
        inputs, data.labels, classes, options.hidden_units, options.weight_prior, data.weights
    )
    networks, divergences = sample(posterior, chains, options.draws, options.model_seed, job)
    return networks, diagnose(networks, inputs, chains, divergences, job)
