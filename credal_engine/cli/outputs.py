"""Checks of the file to write, made before any long work."""

from argparse import Namespace

from credal_engine.core.atomic import check_not_an_input, check_writable

_INPUT_OPTIONS = ("file", "model_file", "test", "loss", "structure", "target_graph", "decisions")


def check_output(options: Namespace) -> None:
    if (output := getattr(options, "output", None)) is None:
        return
    check_writable(output)
    check_not_an_input(output, filter(None, (getattr(options, n, None) for n in _INPUT_OPTIONS)))
