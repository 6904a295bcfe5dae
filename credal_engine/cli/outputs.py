"""Checks of the file to write, made before any long work."""

import os
from argparse import Namespace
from pathlib import Path

from credal_engine.core.atomic import check_writable
from credal_engine.core.errors import InputError

_INPUT_OPTIONS = ("file", "model_file", "test", "loss", "structure", "target_graph")


def check_output(options: Namespace) -> None:
    if (output := getattr(options, "output", None)) is None:
        return
    check_writable(output)
    inputs = (Path(getattr(options, name, "") or "") for name in _INPUT_OPTIONS)
    if Path(output).exists() and any(
        # An option may be inline JSON too long for a name, on which Path.is_file raises.
        os.path.isfile(each) and each.samefile(output)  # noqa: PTH113
        for each in inputs
    ):
        raise InputError(f"{output}: is also an input; choose another name for the output")
