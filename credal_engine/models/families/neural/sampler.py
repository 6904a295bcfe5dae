"""Chains of NumPyro's No-U-Turn sampler, stepped one at a time so that they can be stopped."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

import jax
import numpy as np
from numpyro.infer.hmc import hmc

from credal_engine.core.arrays import Array
from credal_engine.core.cores import core_count
from credal_engine.core.job import Job
from credal_engine.models.families.neural.networks import Networks
from credal_engine.models.families.neural.posterior import Evidence, Posterior, Shape, potential

WARM_UP = 150
THINNING = 2
_TREE_DEPTH = 8
_ACCEPTANCE = 0.9
_START_SPREAD = 0.5

_compiling = threading.Lock()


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
def _compiled(shape: Shape) -> tuple[Callable[..., Any], Callable[..., Any]]:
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
