"""An analysis as commands or as Python, either of which writes the same predictions."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss
from credal_engine.credal.prevalence import Prevalence
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import CutRule
from credal_engine.data.step_files import options_to_append
from credal_engine.data.steps import (
    AddOutcomes,
    Append,
    CutClasses,
    Derive,
    FileStep,
    Join,
    KeepRows,
    RenameLevel,
)
from credal_engine.data.table import GUESS, ReadOptions, Table, TableStep
from credal_engine.data.text import comma_text, flag_with, quoted
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.output.shell import USUAL_SHELL, Shell, in_turn
from credal_engine.predicting.training.plan import Plan

OUTPUT = "predictions.csv"
_MODEL = "predictions.credal"
_ROLE_FLAGS = {"feature": "feature", "group": "group", "order": "order_by", "weight": "weight"}
_SEPARATOR_WORDS = {"\t": "tab", " ": "space"}


def as_command(
    dataset: Dataset,
    settings: Settings,
    plan: Plan,
    predict: Table | None = None,
    shell: Shell = USUAL_SHELL,
) -> str:
    """What writes the out-of-fold predictions, or those for `predict`."""
    study = [*_file_words(dataset.table), *_step_words(dataset.table, dataset.targets)]
    study += _column_words(dataset, settings.cuts_numbers)
    for name, value in _needed(dataset, settings).items():
        study += _setting_words(name, value, dataset)
    if predict is None and plan.test is not None and plan.test.options != GUESS:
        # --test guesses how to read its file. Without noise, predicting it is the same thing.
        if plan.label_noise or plan.feature_noise:
            raise _only_python("noise together with reading options for the test file")
        if any(isinstance(step, Join | KeepRows) for step in dataset.table.steps):
            raise _only_python("these steps together with reading options for the test file")
        predict = plan.test
    study += _plan_words(_needed_plan(plan, dataset, settings, only_trains=predict is not None))
    if predict is None:
        steps = [["evaluate", *study, "-o", OUTPUT]]
    else:
        given = predict.as_given
        use = [_MODEL, *_file_words(predict), *_join_words(given)]
        steps = [["train", *study, "-o", _MODEL], ["predict", *use, "-o", OUTPUT]]
        steps += [["score", *use, *words]] if (words := [*_outcome_words(given)]) else []
    # The window may run under pythonw, which prints nothing.
    python = sys.executable.replace("pythonw.exe", "python.exe")
    program = ["credal"] if shutil.which("credal") else [python, "-m", "credal_engine.cli"]
    return in_turn([[*program, *step] for step in steps], shell)


def as_python(
    dataset: Dataset, settings: Settings, plan: Plan, predict: Table | None = None
) -> str:
    """A script that writes what `as_command` does."""
    edits = "".join(f"    {name!r}: {_code(edit)},\n" for name, edit in dataset.edits.items())
    given = "".join(f"    {k}={_code(v)},\n" for k, v in _needed(dataset, settings).items())
    if len(dataset.targets) > 1:
        given += f"    target_count={len(dataset.targets)},\n"
    independent = ", independent_rows=True" if dataset.independent_rows else ""
    steps = [f"    {_step_code(step)}," for step in dataset.table.steps]
    lines = [
        "import credal_engine as credal",
        "",
        f"table = {_reading_code(dataset.table.as_read)}",
        "edits = {" + (edits and f"\n{edits}") + "}",
        *(
            ["steps = [", *steps, "]", "table = credal.with_steps(table, steps, edits)"]
            * bool(steps)
        ),
        f"dataset = credal.prepare(table, {list(dataset.targets)!r}, edits{independent})",
        "settings = credal.Settings(" + (given and f"\n{given}") + ")",
    ]
    plan = _needed_plan(plan, dataset, settings, only_trains=predict is not None)
    if predict is None:
        lines += [
            f"plan = {_code(plan)}",
            "run = credal.cross_validate(dataset, settings, plan)",
            f"credal.export_predictions(run.predictions, run.settings, {OUTPUT!r})",
        ]
    else:
        folds = "" if plan == Plan() else f", plan={_code(plan)}"
        lines += [
            f"model = credal.train(dataset, settings{folds})",
            f"new = {_reading_code(predict.as_given, 'model.column_names')}",
            f"credal.export_predictions(model.predict(new), model.settings, {OUTPUT!r})",
        ]
    return "\n".join([*lines, ""])


def _needed(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    """The settings in force, less those that the rest already imply."""
    dataset.require_trainable()
    if dataset.decided:
        raise InputError(
            "this run learned from your decisions, which only its project holds; save that, copy "
            "a run without them, and add --decisions with the project's name"
        )
    count = len(dataset.targets)
    settings = settings.replace(target_count=count)
    wanted = {each.name: settings[each.name] for each in settings.in_force() if not each.hidden}
    if wanted.get("tune", "none") != "none" and settings.caution:
        del wanted[settings.caution.name]
    needed = dict(wanted)
    for name in reversed(wanted):
        fewer = {other: value for other, value in needed.items() if other != name}
        if _gives({**fewer, "target_count": count}, wanted):
            needed = fewer
    return needed


def _needed_plan(plan: Plan, dataset: Dataset, settings: Settings, only_trains: bool) -> Plan:
    """Leave out of a plan what goes without saying. Training needs only the folds of a goal."""
    if only_trains and not (settings.is_tuned and plan.chooses_across_folds(settings)):
        return Plan()
    plan = Plan(plan.folds, seed=plan.seed) if only_trains else plan
    bare = replace(plan, folds=None)
    return bare if bare.settled(settings, dataset.training_size).splits == plan.splits else plan


def _gives(given: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    try:
        settings = Settings(**given)
    except InputError:
        return False
    return all(settings[name] == value for name, value in wanted.items())


def _changed(value: ReadOptions | ColumnEdit | CutRule | Plan) -> dict[str, Any]:
    pairs = ((each, getattr(value, each.name)) for each in fields(value))
    return {each.name: given for each, given in pairs if given != each.default}


def _path(table: Table) -> str:
    if table.format == "frame":
        raise InputError("the data did not come from a file; save it as one first")
    return str(table.source.resolve()) if table.source else f"./{Path(table.name).name}"


def _only_python(what: str) -> InputError:
    return InputError(f"the command line cannot express {what}; copy as Python instead")


def _flag(name: str, value: object) -> list[str]:
    flag, text = "--" + name.replace("_", "-"), str(value)
    return [f"{flag}={text}"] if text.startswith("-") else [flag, text]


def _file_words(table: Table) -> Iterator[str]:
    yield _path(table)
    for name, value in _changed(table.options).items():
        if name == "header":
            yield "--header" if value else "--no-header"
        else:
            yield from _flag(name, _SEPARATOR_WORDS.get(value, value))


def _step_words(table: Table, targets: Sequence[str]) -> Iterator[str]:
    for step in table.steps:
        if isinstance(step, Append):
            sheet, path = step.table.options.sheet, Path(step.table.name)
            labelled = all(isinstance(each, AddOutcomes) for each in step.table.steps)
            more = step.table.as_read if labelled else step.table
            yield from _flag("append", _step_file(more, options_to_append(path, sheet, table)))
            yield from _outcome_words(step.table)
        elif isinstance(step, Join):
            usual = ReadOptions(sheet=step.table.options.sheet)
            yield from (*_flag("join", _step_file(step.table, usual)), *_flag("on", step.on))
        elif isinstance(step, Derive):
            if "=" in step.name or step.name.startswith("[") or step.name.endswith("]"):
                raise _only_python(f"a new column called {quoted(step.name)}")
            yield from _flag("derive", f"{step.name}={step.formula}")
        elif isinstance(step, RenameLevel):
            yield from flag_with("--rename-level", step.column, step.old, step.new)
        elif isinstance(step, CutClasses):
            if step.column not in targets:
                raise _only_python("classes of ranges in a column that is not a target")
            yield from flag_with("--cut", step.column, _cut_text(step.rule))
        elif isinstance(step, KeepRows):
            yield from _flag("keep_rows", step.condition)


def _join_words(table: Table) -> Iterator[str]:
    if not all(isinstance(step, Join | AddOutcomes) for step in table.steps):
        raise _only_python("steps other than joins on the file to predict")
    return _step_words(table, ())


def _outcome_words(table: Table) -> Iterator[str]:
    for own in (step.table for step in table.steps if isinstance(step, AddOutcomes)):
        yield from _flag("outcomes", _step_file(own, ReadOptions(sheet=own.options.sheet)))


def _step_file(table: Table, usual: ReadOptions) -> str:
    if table.steps or table.options != usual:
        raise _only_python(f"how {table.name} was read")
    return _step_path(table) + (f"#{table.reading.sheet}" if len(table.sheets) > 1 else "")


def _step_path(table: Table) -> str:
    if table.source is None:
        raise InputError(
            f"the rows of {table.name} are in no file as the step uses them; save the project, or "
            "export them and make the step from that file"
        )
    return _path(table)


def _step_code(step: TableStep) -> str:
    values = [getattr(step, each.name) for each in fields(step) if each.compare]
    if isinstance(step, FileStep):
        _step_path(step.table)
        sheet = step.table.reading.sheet if len(step.table.sheets) > 1 else None
        own = _reading_code(step.table, "table.names" * isinstance(step, Append), sheet)
        return f"credal.{type(step).__name__}({', '.join([own, *map(_code, values[1:])])})"
    return f"credal.{type(step).__name__}({', '.join(map(_code, values))})"


def _column_words(dataset: Dataset, with_cuts: bool) -> Iterator[str]:
    for name in dataset.targets:
        yield from _flag("target", name)
    order, *others = {dataset.edits.get(name, ColumnEdit()).order for name in dataset.targets}
    if others:
        raise _only_python("targets whose classes have different orders")
    if order:
        yield from _flag("class_order", comma_text(order))
    if dataset.independent_rows:
        yield "--independent-rows"
    for name, edit in dataset.edits.items():
        if edit.role:
            yield from _flag(_ROLE_FLAGS.get(edit.role, "ignore"), name)
        if edit.kind:
            yield from _flag(edit.kind, name)
        if not edit.merge_case:
            yield from _flag("keep_case", name)
        if edit.order and name not in dataset.targets and dataset.column(name).ordered:
            yield from flag_with("--level-order", name, comma_text(edit.order))
        if edit.keep_bars:
            yield from _flag("keep_bars", name)
        if edit.cuts and with_cuts and name not in dataset.targets:
            yield from flag_with("--cut", name, _cut_text(edit.cuts))
        if edit.missing_markers is not None:
            if any(";" in marker for marker in edit.missing_markers):
                raise _only_python("a missing marker with a semicolon")
            yield from flag_with("--missing-markers", name, ";".join(edit.missing_markers) or ";")


def _cut_text(rule: CutRule) -> str:
    if rule.method != "typed":
        return "mdl" if rule.method == "mdl" else f"{rule.method}:{rule.bins}"
    if not rule.points:
        raise _only_python("typed cuts without a point")
    return ";".join(str(float(point)) for point in rule.points)


def _setting_words(name: str, value: Any, dataset: Dataset) -> list[str]:
    kind = CATALOG[name].kind
    if isinstance(value, Dag | Loss):
        facts = {key: part for key, part in _parts(value).items() if part or key == "arcs"}
        return _flag(name, json.dumps(facts, ensure_ascii=False, separators=(",", ":")))
    if isinstance(value, Prevalence):
        texts = ((c, f"{low}" + f":{high}" * (low < high)) for c, low, high in value.stated)
        return [word for pair in texts for word in flag_with(CATALOG[name].flag, *pair)]
    if kind in ("arcs", "directions"):
        return [word for arc in value for word in flag_with(CATALOG[name].flag, *arc)]
    if kind == "columns":
        if value == "all" and "all" in dataset.table.names:
            value = [column.name for column in dataset.features]
        if not value and "none" in dataset.table.names:
            raise _only_python('an empty list of columns beside a column called "none"')
        names = ["all"] if value == "all" else value or ["none"]
        return [word for each in names for word in _flag(name, each)]
    return _flag(name, value)


def _plan_words(plan: Plan) -> Iterator[str]:
    for name, value in _changed(plan).items():
        yield from _flag(name, _path(value) if name == "test" else value)


def _parts(value: Dag | Loss) -> dict[str, Any]:
    if isinstance(value, Loss):
        return value.to_json()
    joined = {node for arc in value.arcs for node in arc}
    return {"arcs": value.arcs, "nodes": tuple(n for n in value.nodes if n not in joined)}


def _reading_code(table: Table, expected: str = "", sheet: str | None = None) -> str:
    arguments, options = [repr(_path(table))], table.options
    if (options := replace(options, sheet=sheet or options.sheet)) != GUESS:
        arguments.append(_code(options))
    if expected:
        arguments.append(f"expected={expected}")
    code = f"credal.read_table({', '.join(arguments)})"
    steps = ", ".join(map(_step_code, table.steps))
    return f"credal.with_steps({code}, [{steps}])" if steps else code


def _code(value: Any) -> str:
    if isinstance(value, Table):
        return _reading_code(value, "table.names")
    if isinstance(value, Prevalence):
        return repr(value.to_json())
    if isinstance(value, Dag | Loss):
        parts = {name: part for name, part in _parts(value).items() if part}
    elif isinstance(value, ReadOptions | ColumnEdit | CutRule | Plan):
        parts = _changed(value)
    elif isinstance(value, tuple):
        return f"({', '.join(map(_code, value))}{',' if len(value) == 1 else ''})"
    else:
        return repr(float(value) if isinstance(value, float) else value)
    arguments = ", ".join(f"{name}={_code(part)}" for name, part in parts.items())
    return f"credal.{type(value).__name__}({arguments})"
