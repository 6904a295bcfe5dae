"""Parses the command line, and turns bad input into one line and status 2."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from credal_engine.cli.outputs import check_output
from credal_engine.cli.parser import build_parser
from credal_engine.cli.workers import workers
from credal_engine.core.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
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
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep the flush at exit quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 0
