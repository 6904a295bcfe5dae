"""Ending promptly and tidily on Ctrl+C or a request to terminate."""

import multiprocessing
import os
import signal
import socket
import threading
import time

from credal_engine.core.atomic import discard_drafts

_GRACE_SECONDS = 1.0
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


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
