"""Training within the size limit, on a thread that a cancelled job need not wait for."""

from concurrent.futures import ThreadPoolExecutor, wait

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.models.families.neural.diagnostics import Diagnostics
from credal_engine.models.families.neural.family import NeuralOptions
from credal_engine.models.families.neural.networks import Networks

MAX_ROWS = 10_000
MAX_WEIGHTS = 20_000
MAX_ROWS_TIMES_WEIGHTS = 20_000_000


def require_few_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"the neural network trains on at most {MAX_ROWS:,} rows, not {rows:,}: "
            "use fewer rows, or a forest"
        )


def require_few_cases(cases: float) -> None:
    """More make the posterior too narrow for the sampler, just as that many rows would."""
    if cases > MAX_ROWS:
        raise InputError(
            f"the neural network trains on at most {MAX_ROWS:,} cases, and the weights add up to "
            f"{cases:,.0f}: scale them down, or use a forest"
        )


def require_few_weights(rows: int, inputs: int, units: int, classes: int) -> None:
    weights = (1 + inputs) * units + (1 + units) * classes
    most = min(MAX_WEIGHTS, MAX_ROWS_TIMES_WEIGHTS // rows)
    if weights > most:
        raise InputError(
            f"on {rows:,} rows the neural network can have at most {most:,} weights, not "
            f"{weights:,}: use fewer hidden units, features or rows, or a forest"
        )


def draw_networks(
    inputs: Floats, data: Rows, options: NeuralOptions, job: Job
) -> tuple[Networks, Diagnostics]:
    """Loading JAX and compiling take seconds and cannot be interrupted, hence the thread.

    After a cancel or Ctrl+C, it ends by itself at its next check.
    """
    job.report(0)
    own_job = Job(job.report)
    pool = ThreadPoolExecutor(1, thread_name_prefix="credal")
    try:
        drawing = pool.submit(_draw, inputs, data, options, own_job)
        while wait([drawing], timeout=0.05).not_done:
            job.check()
    finally:
        own_job.cancel()
        pool.shutdown(wait=False)
    pool.shutdown()
    return drawing.result()


def _draw(
    inputs: Floats, data: Rows, options: NeuralOptions, job: Job
) -> tuple[Networks, Diagnostics]:
    from credal_engine.models.families.neural.mixing import diagnose
    from credal_engine.models.families.neural.posterior import Posterior
    from credal_engine.models.families.neural.sampler import sample

    classes, chains = len(data.target.levels), options.chains
    posterior = Posterior(
        inputs, data.labels, classes, options.hidden_units, options.weight_prior, data.weights
    )
    networks, divergences = sample(posterior, chains, options.draws, options.model_seed, job)
    return networks, diagnose(networks, inputs, chains, divergences, job)
