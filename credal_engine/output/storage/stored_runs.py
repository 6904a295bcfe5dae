"""Datasets, settings, plans and runs inside a project. Each names its table by number."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from credal_engine.analysis.evaluation.validation import Run, out_of_fold
from credal_engine.core.arrays import Array
from credal_engine.core.job import Job
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.dataset import Dataset, with_known_columns
from credal_engine.data.decided_rows import DecidedRows
from credal_engine.data.table import Table
from credal_engine.data.ties.found import Ties
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.output.storage.model_file import (
    restore_models,
    restore_predictor,
    store_models,
    store_predictor,
)
from credal_engine.predicting.fold import Folds, folds_for
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan

Facts = Mapping[str, Any]


def store_dataset(dataset: Dataset, tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "table": tables.index(dataset.table),
        "columns": [column.to_json() for column in dataset.columns],
        "targets": dataset.targets,
        "target_guessed": dataset.target_guessed,
        "edits": {name: edit.to_json() for name, edit in dataset.edits.items()},
        "decided": [asdict(part) for part in dataset.decided],
        "independent_rows": dataset.independent_rows,
        "ties": dataset.found and asdict(dataset.found),
    }


def restore_edits(facts: Facts) -> dict[str, ColumnEdit]:
    return {name: ColumnEdit.from_json(edit) for name, edit in facts["edits"].items()}


def restore_dataset(facts: Facts, tables: Sequence[Table]) -> Dataset:
    dataset = with_known_columns(
        tables[facts["table"]],
        [Column.from_json(column) for column in facts["columns"]],
        facts["targets"],
        restore_edits(facts),
        bool(facts["target_guessed"]),
        bool(facts["independent_rows"]),
        facts["ties"] and Ties.from_json(facts["ties"]),
    )
    for column in (*dataset.features, *map(dataset.column, dataset.targets)):
        if column.kind == "categorical" and len(column.levels) in dataset.values(column.name):
            raise ValueError("a column's levels do not fit its cells")
    return replace(dataset, decided=tuple(map(DecidedRows.from_json, facts["decided"])))


def store_settings(settings: Settings) -> dict[str, Any]:
    """What was given is kept too: a drawn graph outlasts a spell with another family."""
    given = {name: CATALOG[name].to_json(value) for name, value in settings.given.items()}
    return {"given": given, "in_force": settings.to_json()}


def restore_settings(facts: Facts) -> Settings:
    return Settings.from_json(facts["in_force"], facts["given"])


def store_plan(plan: Plan, tables: Sequence[Table]) -> dict[str, Any]:
    facts = {field.name: getattr(plan, field.name) for field in fields(plan)}
    return {**facts, "test": None if plan.test is None else tables.index(plan.test)}


def restore_plan(facts: Facts, tables: Sequence[Table]) -> Plan:
    return Plan(**{**facts, "test": None if facts["test"] is None else tables[facts["test"]]})


def store_model(predictor: Predictor, folder: str, arrays: dict[str, Array]) -> dict[str, Any]:
    choices = store_settings(predictor.settings)
    return {**store_predictor(predictor, f"{folder}model/", arrays), "choices": choices}


def restore_model(facts: Facts, folder: str, arrays: Mapping[str, Array]) -> Predictor:
    predictor = restore_predictor(facts, f"{folder}model/", arrays)
    return predictor.with_settings(restore_settings(facts["choices"]))


def store_run(
    run: Run, tables: Sequence[Table], folder: str, arrays: dict[str, Array]
) -> dict[str, Any]:
    def store_fold(folds: Folds, place: str) -> dict[str, Any] | None:
        arrays[f"{place}test_rows"] = folds[0].source
        models, chosen = zip(*((each.model, each.chosen) for each in folds), strict=True)
        is_full = models == run.predictor.models
        return (
            None
            if is_full
            else store_models(run.predictor.variables, models, chosen, place, arrays)
        )

    return {
        "dataset": store_dataset(run.dataset, tables),
        "name": run.name,
        "pinned": run.pinned,
        "plan": store_plan(run.plan, tables),
        "model": store_model(run.predictor, folder, arrays),
        "folds": [
            [
                store_fold(own, f"{folder}folds/{repeat}/{k}/")
                for k, own in enumerate(each for each in predictions.folds if each[0].fair)
            ]
            for repeat, predictions in enumerate(run.repeats)
        ],
    }


def restore_run(
    facts: Facts, dataset: Dataset, plan: Plan, folder: str, arrays: Mapping[str, Array], job: Job
) -> Run:
    """Nothing is trained: the stored models predict their stored test rows."""
    predictor = restore_model(facts["model"], folder, arrays)
    columns = (predictor.features, predictor.targets)

    def restore_fold(own: Facts | None, place: str) -> Folds:
        job.check()
        rows = arrays[f"{place}test_rows"]
        if own is None:
            return predictor.folds(rows)
        models, chosen = restore_models(own, place, arrays, predictor.settings, *columns)
        return folds_for(predictor.variables, models, rows, chosen)

    repeats = []
    for repeat, stored in enumerate(facts["folds"]):
        folds = [restore_fold(own, f"{folder}folds/{repeat}/{k}/") for k, own in enumerate(stored)]
        step = job.step(repeat, plan.repeats)
        repeats.append(out_of_fold(dataset, predictor, plan, folds, step))
    if len(repeats) != plan.repeats:
        raise ValueError("a run lacks some of its folds")
    name, pinned = str(facts["name"]), bool(facts["pinned"])
    return Run(dataset, plan, predictor, tuple(repeats), name, pinned)
