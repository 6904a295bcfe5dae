"""Datasets, settings, plans, runs and reviews inside a project. Each names its table by number."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from typing import Any

from credal_engine.analysis.evaluation.validation import Run, out_of_fold
from credal_engine.core.job import Job
from credal_engine.core.plain import from_plain
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.dataset import Dataset, with_known_columns
from credal_engine.data.review import DecidedRows, Review, Verdict, place
from credal_engine.data.row_search import row_cells
from credal_engine.data.table import Table
from credal_engine.data.ties.found import Ties
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.models.stored import Stored
from credal_engine.output.storage.archive import Folder
from credal_engine.output.storage.migrations import Facts
from credal_engine.output.storage.model_file import (
    restore_models,
    restore_predictor,
    store_models,
    store_predictor,
)
from credal_engine.predicting.fold import Folds
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.plan import Plan


def store_dataset(dataset: Dataset, tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "table": tables.index(dataset.table),
        "columns": [column.to_json() for column in dataset.columns],
        "targets": dataset.targets,
        "target_guessed": dataset.target_guessed,
        "edits": {name: asdict(edit) for name, edit in dataset.edits.items()},
        "decided": [asdict(part) for part in dataset.decided],
        "independent_rows": dataset.independent_rows,
        "ties": dataset.found and asdict(dataset.found),
    }


def restore_edits(facts: Facts) -> dict[str, ColumnEdit]:
    return {name: from_plain(ColumnEdit, edit) for name, edit in facts["edits"].items()}


def restore_dataset(facts: Facts, tables: Sequence[Table]) -> Dataset:
    dataset = with_known_columns(
        tables[facts["table"]],
        [Column.from_json(column) for column in facts["columns"]],
        facts["targets"],
        restore_edits(facts),
        bool(facts["target_guessed"]),
        bool(facts["independent_rows"]),
        facts["ties"] and from_plain(Ties, facts["ties"]),
    )
    for column in (*dataset.features, *map(dataset.column, dataset.targets)):
        if column.kind == "categorical" and len(column.levels) in dataset.values(column.name):
            raise ValueError("a column's levels do not fit its cells")
    decided = tuple(from_plain(DecidedRows, each) for each in facts["decided"])
    for part in (each for each in decided if each.corrects):
        if part.names != dataset.targets or not all(0 <= r < len(dataset) for r in part.corrects):
            raise ValueError("a correction has no row")
    return replace(dataset, decided=decided)


def store_settings(settings: Settings) -> dict[str, Any]:
    """What was given is kept too: a drawn graph outlasts a spell with another family."""
    given = {name: CATALOG[name].to_json(value) for name, value in settings.given.items()}
    return {"given": given, "in_force": settings.to_json()}


def restore_settings(facts: Facts) -> Settings:
    return Settings.from_json(facts["in_force"], facts["given"])


def store_plan(plan: Plan, tables: Sequence[Table]) -> dict[str, Any]:
    return {**vars(plan), "test": None if plan.test is None else tables.index(plan.test)}


def restore_plan(facts: Facts, tables: Sequence[Table]) -> Plan:
    return Plan(**{**facts, "test": None if facts["test"] is None else tables[facts["test"]]})


def store_model(predictor: Predictor, folder: Folder) -> dict[str, Any]:
    choices = store_settings(predictor.settings)
    return {**store_predictor(predictor, folder / "model"), "choices": choices}


def restore_model(facts: Facts, folder: Folder) -> Predictor:
    predictor = restore_predictor(facts, folder / "model")
    return predictor.with_settings(restore_settings(facts["choices"]))


def store_run(run: Run, tables: Sequence[Table], folder: Folder) -> dict[str, Any]:
    def store_fold(folds: Folds, place: Folder) -> dict[str, Any] | None:
        place.add(Stored({}, {"test_rows": folds[0].source}))
        own = run.predictor.with_models_of(folds)
        return None if own.models == run.predictor.models else store_models(own, place)

    return {
        "dataset": store_dataset(run.dataset, tables),
        "name": run.name,
        "pinned": run.pinned,
        "plan": store_plan(run.plan, tables),
        "model": store_model(run.predictor, folder),
        "folds": [
            [
                store_fold(own, folder / "folds" / repeat / k)
                for k, own in enumerate(each for each in predictions.folds if each[0].fair)
            ]
            for repeat, predictions in enumerate(run.repeats)
        ],
    }


def restore_run(facts: Facts, dataset: Dataset, plan: Plan, folder: Folder, job: Job) -> Run:
    """Rebuild a run with no training: the stored models predict their stored test rows."""
    predictor = restore_model(facts["model"], folder)

    def restore_fold(own: Facts | None, place: Folder) -> Folds:
        job.check()
        tested = predictor if own is None else restore_models(predictor, own, place)
        return tested.folds(place.part({}).arrays["test_rows"])

    repeats = []
    for repeat, stored in enumerate(facts["folds"]):
        folds = [restore_fold(own, folder / "folds" / repeat / k) for k, own in enumerate(stored)]
        step = job.step(repeat, plan.repeats)
        repeats.append(out_of_fold(dataset, predictor, plan, folds, step))
    if len(repeats) != plan.repeats:
        raise ValueError("a run lacks some of its folds")
    name, pinned = str(facts["name"]), bool(facts["pinned"])
    return Run(dataset, plan, predictor, tuple(repeats), name, pinned).with_record()


def store_review(review: Review, tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "table": tables.index(review.table),
        "ids": review.ids,
        "verdicts": [vars(each) for each in review.with_twins()],
        "waiting": [vars(each) for each in review.strays],
    }


def restore_review(facts: Facts, tables: Sequence[Table], changed: Collection[int]) -> Review:
    """In a table that has `changed` since, the rows are looked for.

    In any other, a verdict waits if its row does not have its cells.
    """
    table, ids = tables[facts["table"]], tuple(map(str, facts["ids"]))
    verdicts, strays = ([*map(_verdict, facts[key])] for key in ("verdicts", "waiting"))
    if facts["table"] in changed:
        return Review.of(table, ids, *place([table], ids, verdicts, strays))
    rows = [each.row for each in verdicts if each.row < len(table)]
    cells = dict(zip(rows, row_cells(table, rows), strict=True))
    placed: dict[int, Verdict] = {}
    for each in verdicts:
        if each.cells != cells.get(each.row) or placed.setdefault(each.row, each) is not each:
            strays.append(each)
    return Review(table, ids, placed, tuple(strays))


def _verdict(facts: Facts) -> Verdict:
    verdict = from_plain(Verdict, facts)
    if not all(0 <= number < 2**62 for number in (verdict.row, *verdict.twins.values())):
        raise ValueError("a decision has no row")
    return verdict
