"""The processes that a command trains on, and ending them promptly on Ctrl+C or when asked to."""

import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from credal_engine.core.atomic import discard_drafts
from credal_engine.core.errors import InputError
from credal_engine.models.options.setting import Extra

_CLUSTER = Extra("cluster", "distributed")
_CONNECT_SECONDS = 10
_GRACE_SECONDS = 1.0
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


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


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


def stop_on_signals() -> None:
    """The work gets a moment to unwind. Compiled code may not notice, so a thread then ends it."""

    def unwind(number: int, _frame: object) -> None:
        raise Stopped(number)

    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, unwind)
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())
    threading.Thread(target=_end_after_grace, args=(listener,), daemon=True).start()


def _end_after_grace(listener: socket.socket) -> None:
    while (number := listener.recv(1)[0]) not in _SIGNALS:
        pass
    time.sleep(_GRACE_SECONDS)
    discard_drafts()
    for worker in multiprocessing.active_children():
        worker.kill()
    os._exit(128 + number)
