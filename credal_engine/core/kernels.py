"""Compiled kernels, and the thread pool that runs them over chunks of rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

from credal_engine.core.job import UNWATCHED, Job

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Serial kernels on our own threads: `parallel=True` aborts when two threads call it at once.
_OPTIONS: dict[str, Any] = {"nogil": True, "cache": True, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    return cast(_Function, numba.njit(**_OPTIONS)(function))


def vector_kernel(function: _Function) -> _Function:
    """A kernel whose sums and products may be reordered, so that its loops use SIMD."""
    return cast(_Function, numba.njit(**_OPTIONS, fastmath={"reassoc", "contract"})(function))


def inline_kernel(function: _Function) -> _Function:
    """A small kernel that is copied into its callers: a call that passes arrays is slow."""
    return cast(_Function, numba.njit(**_OPTIONS, inline="always")(function))


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_chunks(
    size: int, chunk_size: int, work: Callable[[slice], None], job: Job = UNWATCHED
) -> None:
    """Call `work` on consecutive slices of `range(size)`, on every core."""
    chunks = [slice(start, min(start + chunk_size, size)) for start in range(0, size, chunk_size)]
    remaining = iter(chunks)

    def drain() -> None:
        for chunk in remaining:
            job.report(chunk.start / size)
            work(chunk)

    threads = min(core_count(), len(chunks))
    if threads <= 1:
        drain()
        return
    with ThreadPoolExecutor(threads, thread_name_prefix="credal") as pool:
        for future in [pool.submit(drain) for _ in range(threads)]:
            future.result()
