"""From flags to a dataset."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from credal_engine.cli.parser import number
from credal_engine.cli.step_options import steps_for
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.columns.column import CellKind, ColumnEdit
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.rows import CutRule
from credal_engine.data.shaping import with_steps
from credal_engine.data.steps import CutClasses
from credal_engine.data.table import ReadOptions
from credal_engine.data.text import comma_parts, match_name

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_options(options: Namespace) -> ReadOptions:
    separator = SEPARATOR_NAMES.get(options.separator, options.separator)
    return ReadOptions(
        options.encoding,
        separator,
        options.decimal,
        options.header,
        options.skip_rows,
        options.sheet,
    )


def open_dataset(options: Namespace, job: Job) -> Dataset:
    table = read_table(options.file, read_options(options), job)
    steps = steps_for(options, table, job.silent())
    steps += (CutClasses(n, _cut_rule(rule)) for n, rule in options.cut if _is_target(options, n))
    table = with_steps(table, steps, _edits(options, str), job.silent())
    targets, edits = options.target or None, _edits(options, table.resolve)
    dataset = prepare(table, targets, edits, job, independent_rows=options.independent_rows)
    for name, levels in options.level_order:
        dataset = dataset.with_level_order(name, comma_parts(levels))
    order = options.class_order
    return dataset if order is None else dataset.with_class_order(comma_parts(order))


def _is_target(options: Namespace, name: str) -> bool:
    return match_name(name, options.target) is not None


def _edits(options: Namespace, resolve: Callable[[str], str]) -> dict[str, ColumnEdit]:
    wishes: list[tuple[str, str, Any]] = [
        *((name, "role", "ignored") for name in options.ignore),
        *((name, "role", "feature") for name in options.feature),
        *((name, "role", "group") for name in options.group),
        *((name, "role", "order") for name in options.order_by),
        *((name, "role", "weight") for name in options.weight),
        *((name, "kind", kind) for kind in get_args(CellKind) for name in getattr(options, kind)),
        *((name, "merge_case", False) for name in options.keep_case),
        *((name, "keep_bars", True) for name in options.keep_bars),
        *(
            (name, "cuts", _cut_rule(rule))
            for name, rule in options.cut
            if not _is_target(options, name)
        ),
        *((name, "missing_markers", _markers(each)) for name, each in options.missing_markers),
    ]
    edits: dict[str, ColumnEdit] = {}
    for typed, field, value in wishes:
        name = resolve(typed)
        edit = edits.get(name, ColumnEdit())
        if field in ("role", "kind") and getattr(edit, field) not in (None, value):
            raise InputError(f"{name!r} cannot be both {getattr(edit, field)} and {value}")
        edits[name] = replace(edit, **{field: value})
    return edits


def _markers(text: str) -> tuple[str, ...]:
    return tuple(filter(None, (marker.strip() for marker in text.split(";"))))


def _cut_rule(text: str) -> CutRule:
    method, _, bins = text.partition(":")
    try:
        if method == "mdl":
            return CutRule("mdl")
        if method in ("frequency", "width"):
            return CutRule("frequency" if method == "frequency" else "width", int(bins or 5))
        return CutRule("typed", points=tuple(map(number, text.split(";"))))
    except ValueError:
        raise InputError(
            f"--cut takes mdl, frequency:N, width:N (N from 2 to 100) or points such as "
            f"'18;40;65', not {text!r}"
        ) from None
