"""R-hat and effective sample size, on normalised ranks of split chains.

They are taken of predictions, not of weights: chains that number their hidden units differently
never agree on weights, and need not.
"""

import numpy as np
from numpyro.diagnostics import effective_sample_size, gelman_rubin
from scipy.special import ndtri
from scipy.stats import rankdata

from credal_engine.core.arrays import Floats
from credal_engine.core.job import Job
from credal_engine.models.families.neural.diagnostics import CHECKED_ROWS, Diagnostics
from credal_engine.models.families.neural.networks import Networks

_STUCK_R_HAT = 99.0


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
