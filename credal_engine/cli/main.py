"""Parses the command line, and turns bad input into one line and status 2."""

import errno
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from credal_engine.cli.console import prepare_streams
from credal_engine.cli.outputs import check_output
from credal_engine.cli.parser import build_parser
from credal_engine.cli.stopping import Stopped, stop_on_signals
from credal_engine.cli.workers import workers
from credal_engine.core.errors import InputError
from credal_engine.core.terminal import controls_escaped


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        prepare_streams()
        stop_on_signals()
    with controls_escaped():
        return _run(arguments)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        options = build_parser().parse_args(arguments)
        # Each command imports only what it needs, so that --help and describe start fast.
        command = import_module(f"credal_engine.cli.{options.command.replace('-', '_')}")
        check_output(options)
        with workers(getattr(options, "jobs", None), getattr(options, "scheduler", None)):
            command.run(options)
        sys.stdout.flush()
    except InputError as error:
        print("credal:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except OSError as error:
        # What is still buffered would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not _is_closed_pipe(error):
            place = error.filename or "the output is incomplete"
            print(f"credal: {place}: {error.strerror or error}", file=sys.stderr)
            return 2
    except KeyboardInterrupt as stop:
        return stop.status if isinstance(stop, Stopped) else 130
    return 0


def _is_closed_pipe(error: OSError) -> bool:
    """The reader, such as `head`, has seen enough. Windows calls that an invalid argument."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)
