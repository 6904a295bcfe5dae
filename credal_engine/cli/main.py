"""Parses the command line, and turns bad input into one line and status 2."""

import errno
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pkgutil import resolve_name

from credal_engine.cli.console import prepare_streams
from credal_engine.cli.parser import build_parser
from credal_engine.cli.processes import Stopped, stop_on_signals, workers
from credal_engine.core.atomic import check_not_an_input, check_writable
from credal_engine.core.errors import InputError
from credal_engine.core.terminal import controls_escaped

_SHARED_MODULES = dict.fromkeys(("compare", "importance", "segments", "report"), "evaluate")
_SHARED_MODULES["label_next"] = "predict"
_INPUT_OPTIONS = ("file", "model_file", "test", "loss", "structure", "target_graph", "decisions")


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
        name = options.command.replace("-", "_")
        command = resolve_name(f"credal_engine.cli.{_SHARED_MODULES.get(name, name)}:run_{name}")
        check_output(options)
        with workers(getattr(options, "jobs", None), getattr(options, "scheduler", None)):
            status: int = command(options) or 0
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
        return 0
    except KeyboardInterrupt as stop:
        return stop.status if isinstance(stop, Stopped) else 130
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """The reader, such as `head`, has seen enough. Windows calls that an invalid argument."""
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def check_output(options: Namespace) -> None:
    if (output := getattr(options, "output", None)) is None:
        return
    check_writable(output)
    inputs = [getattr(options, name, None) for name in _INPUT_OPTIONS]
    outcomes = (text for _, text in getattr(options, "outcomes", ()))
    for text in (*getattr(options, "append", ()), *getattr(options, "join", ()), *outcomes):
        inputs += [text, text.rpartition("#")[0]]
    check_not_an_input(output, filter(None, inputs))
