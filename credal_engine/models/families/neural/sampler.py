"""Drawing networks from the posterior by NumPyro's No-U-Turn sampler, and checking the chains.

The sampler moves in standard units, in which every weight's prior has variance 1. Arrays are
padded to a few sizes and masked, so that one compiled sampler serves every fold.

They are taken of predictions, not of weights: chains that number their hidden units differently
never agree on weights, and need not.
"""

import math
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import distributions
from numpyro.diagnostics import effective_sample_size, gelman_rubin
from numpyro.infer.hmc import hmc
from scipy.special import ndtri
from scipy.stats import rankdata

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.cores import core_count
from credal_engine.core.job import Job
from credal_engine.models.families.neural.diagnostics import CHECKED_ROWS, Diagnostics
from credal_engine.models.families.neural.networks import Networks

HIDDEN_GAIN = 2.0
OUTPUT_GAIN = 4.0
"""A weight's prior standard deviation is its layer's gain over the root of the layer's inputs."""

PRIORS = {
    "gaussian": partial(distributions.Normal, 0.0, 1.0),
    "laplace": partial(distributions.Laplace, 0.0, math.sqrt(0.5)),
    "student-t": partial(distributions.StudentT, 4.0, 0.0, math.sqrt(0.5)),
}

_ABSENT_SCORE = -1e4
WARM_UP = 150
THINNING = 2
_TREE_DEPTH = 8
_ACCEPTANCE = 0.9
_START_SPREAD = 0.5

_compiling = threading.Lock()
_STUCK_R_HAT = 99.0


class NetworkSizes(NamedTuple):
    """The padded sizes: all that the compiled density depends on."""

    rows: int
    inputs: int
    units: int
    classes: int

    @property
    def weight_count(self) -> int:
        return self.units * (1 + self.inputs) + self.classes * (1 + self.units)


class Evidence(NamedTuple):
    """The training rows, in columns. Padding has no label, and so no say."""

    inputs: Array
    """(1 + inputs) × rows, with the layer's prior scale folded in."""
    labels: Array
    """Classes × rows: under its class, the cases that a row stands for."""
    offsets: Array
    """Classes × 1: so low for a padded class that its probability is zero."""
    prior: Array
    """The position in `PRIORS`."""


class Posterior:
    def __init__(
        self,
        inputs: Floats,
        labels: Ints,
        classes: int,
        units: int,
        prior: str,
        cases: Floats | None = None,
    ) -> None:
        rows, self._width = inputs.shape
        self._classes = classes
        self.shape = shape = NetworkSizes(
            _room(rows, 192), _room(self._width, 6), units, _room(classes, 3)
        )
        columns = np.zeros((1 + shape.inputs, shape.rows), dtype=np.float32)
        columns[0] = 1
        columns[1 : 1 + self._width, :rows] = inputs.T * self._input_scale
        one_hot = np.zeros((shape.classes, shape.rows), dtype=np.float32)
        one_hot[labels, np.arange(rows)] = 1 if cases is None else cases
        offsets = np.zeros((shape.classes, 1), dtype=np.float32)
        offsets[classes:] = _ABSENT_SCORE
        self.evidence = Evidence(columns, one_hot, offsets, np.array(list(PRIORS).index(prior)))

    @property
    def _input_scale(self) -> float:
        return HIDDEN_GAIN / math.sqrt(max(self._width, 1))

    def networks(self, positions: Array) -> Networks:
        """The networks at these positions of the sampler, without their padding."""
        units = self.shape.units
        split = units * (1 + self.shape.inputs)
        hidden = positions[:, :split].reshape(len(positions), units, -1)[..., : 1 + self._width]
        output = positions[:, split:].reshape(len(positions), -1, 1 + units)[:, : self._classes]
        hidden, output = (layer.transpose(0, 2, 1).copy() for layer in (hidden, output))
        hidden[:, 1:] *= self._input_scale
        output[:, 1:] *= OUTPUT_GAIN / math.sqrt(units)
        return Networks(hidden, output)


def potential(shape: NetworkSizes, evidence: Evidence, position: jax.Array) -> jax.Array:
    """Minus the log of prior times likelihood."""
    split = shape.units * (1 + shape.inputs)
    hidden = position[:split].reshape(shape.units, -1)
    output = position[split:].reshape(shape.classes, -1)
    signals = jnp.tanh(hidden @ evidence.inputs)
    scores = OUTPUT_GAIN / math.sqrt(shape.units) * output[:, 1:] @ signals + output[:, :1]
    log_probabilities = jax.nn.log_softmax(scores + evidence.offsets, axis=0)
    return -(log_probabilities * evidence.labels).sum() - log_prior(evidence.prior, position).sum()


def log_prior(prior: Array, position: jax.Array) -> jax.Array:
    densities = [make().log_prob(position) for make in PRIORS.values()]
    return jax.lax.select_n(prior, *densities)


def _room(size: int, least: int) -> int:
    """The next of 2, 3, 4, 6, 8, 12, 16, ... that holds both."""
    size = max(size, least)
    power = 1 << (size - 1).bit_length()
    return power * 3 // 4 if size <= power * 3 // 4 else power


def sample(
    posterior: Posterior, chains: int, draws: int, seed: int, job: Job
) -> tuple[Networks, int]:
    """The networks, chain after chain, and how many steps diverged after the warm-up."""
    job.report(0)
    with _compiling:
        start, step = _compiled(posterior.shape)
    evidence = jax.device_put(posterior.evidence)
    length = WARM_UP + THINNING * draws
    done = [0] * chains

    def run(chain: int) -> tuple[Array, int]:
        random = np.random.default_rng([seed, chain])
        position = _START_SPREAD * random.standard_normal(posterior.shape.weight_count, np.float32)
        state = start(position, np.uint32(random.integers(2**32)), evidence)
        positions, divergences = [], 0
        for number in range(length):
            job.report(sum(done) / (chains * length))
            state = step(state, evidence)
            # JAX returns at once; waiting keeps progress true and leaves no work queued.
            state.z.block_until_ready()
            done[chain] += 1
            if number >= WARM_UP:
                positions.append(np.array(state.z))
                divergences += bool(state.diverging)
        return np.array(positions[THINNING - 1 :: THINNING]), divergences

    with ThreadPoolExecutor(core_count(), thread_name_prefix="credal") as pool:
        positions, divergences = zip(*pool.map(run, range(chains)), strict=True)
    return posterior.networks(np.concatenate(positions)), sum(divergences)


@lru_cache(maxsize=8)
def _compiled(shape: NetworkSizes) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Functions that start a chain and step it. The data are arguments, not constants."""
    initialise, advance = hmc(potential_fn_gen=lambda data: partial(potential, shape, data))

    def start(position: jax.Array, seed: jax.Array, evidence: Evidence) -> Any:
        # Hidden units trade places as a chain moves, so a scale learned for each one misleads.
        return initialise(
            position.astype(float),  # A script may have switched JAX to double precision.
            WARM_UP,
            step_size=0.1,
            adapt_mass_matrix=False,
            target_accept_prob=_ACCEPTANCE,
            max_tree_depth=_TREE_DEPTH,
            model_args=(evidence,),
            rng_key=jax.random.key(seed, impl="rbg"),
        )

    def step(state: Any, evidence: Evidence) -> Any:
        return advance(state, (evidence,))

    def blank(*sizes: int) -> Array:
        return np.zeros(sizes, dtype=np.float32)

    evidence = Evidence(
        blank(1 + shape.inputs, shape.rows),
        blank(shape.classes, shape.rows),
        blank(shape.classes, 1),
        np.array(0),
    )
    arguments = (blank(shape.weight_count), np.uint32(0), evidence)
    starter = jax.jit(start).lower(*arguments).compile()
    return starter, jax.jit(step).lower(starter(*arguments), evidence).compile()


def diagnose(
    networks: Networks, inputs: Floats, chains: int, divergences: int, job: Job
) -> Diagnostics:
    """Checks the best guess's probability on rows spread evenly through `inputs`."""
    if networks.class_count == 1:
        # Every network gives the only class probability 1: there is nothing to disagree on.
        return Diagnostics(chains, 1.0, len(networks), divergences)
    traces = []
    for row in np.linspace(0, len(inputs) - 1, min(len(inputs), CHECKED_ROWS)).astype(int):
        job.check()
        (members,) = networks.distributions(inputs[[row]])
        traces.append(members[:, members.mean(axis=0).argmax()].reshape(chains, -1).copy())
    r_hats, sizes = mixing(np.stack(traces, axis=-1))
    return Diagnostics(chains, round(float(r_hats.max()), 3), int(sizes.min()), divergences)


def mixing(traces: Floats) -> tuple[Floats, Floats]:
    """The R-hat and effective size of each quantity, from chains × draws × quantities."""
    half = traces.shape[1] // 2
    halves = np.concatenate([traces[:, :half], traces[:, -half:]])
    count = len(halves) * half
    ranks = rankdata(halves.reshape(count, -1), axis=0).reshape(halves.shape)
    scores = ndtri((ranks - 3 / 8) / (count + 1 / 4))
    # Chains that never move have no variance to divide by.
    with np.errstate(invalid="ignore", divide="ignore"):
        r_hats, sizes = gelman_rubin(scores), effective_sample_size(scores)
    # Short chains that happen to alternate give a size above the count, or even below zero.
    sizes = np.where(sizes < 0, count, np.minimum(sizes, count))
    return np.fmin(r_hats, _STUCK_R_HAT), np.fmax(sizes, 1.0)
