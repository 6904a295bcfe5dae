"""Sharing the processor's cores among our own threads, nested work and BLAS."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController

_sharers = ContextVar("sharers", default=1)


def core_count() -> int:
    """How many cores the calling thread may keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max((cores or 1) // _sharers.get(), 1)


@contextmanager
def cores_shared_by(workers: int) -> Iterator[None]:
    """For work that runs in so many copies at once. Threads must copy this context."""
    token = _sharers.set(_sharers.get() * workers)
    try:
        yield
    finally:
        _sharers.reset(token)


class _SerialBlas:
    """BLAS has one setting for the whole process, so the last thread to leave restores it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                _hand_over()
                self._limit = _libraries().limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                _hand_over()
                self._limit.restore_original_limits()
                _hand_over()


def _hand_over() -> None:
    """Otherwise threadpoolctl heeds only the first thread that ever set a limit."""
    OpenBLASController.clear_controlling_thread(force=True)


@cache
def _libraries() -> Any:
    """Looking for them is slow. SciPy brings a second one, which must not come in unlimited."""
    import_module("scipy.linalg")
    return ThreadpoolController().select(user_api="blas")


serial_blas = _SerialBlas()
