"""Where folds are trained: here, on several cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from credal_engine.core.errors import InputError
from credal_engine.models.options.setting import Extra

_CLUSTER = Extra("cluster", "distributed")
_CONNECT_SECONDS = 10


@contextmanager
def workers(jobs: int | None, scheduler: str | None) -> Iterator[None]:
    if jobs is None and scheduler is None:
        yield
        return
    from joblib import parallel_config

    if scheduler is None:
        if jobs == 0:
            raise InputError("--jobs must be at least 1, or -1 for every core")
        with parallel_config(n_jobs=jobs):
            yield
        return
    if absence := _CLUSTER.absence():
        raise InputError(f"--scheduler is not available: {absence}")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {scheduler}: no Dask scheduler answers ({error})") from error
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            raise InputError(f"--scheduler {scheduler}: the cluster has no workers")
        with parallel_config(backend="dask"):
            yield
