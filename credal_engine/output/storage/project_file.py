"""Saving and opening a whole analysis. docs/formats.md describes the file."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.atomic import FileVersion
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.plain import from_plain
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.review import Review
from credal_engine.data.shaping import repeat_steps, with_model_steps, with_steps
from credal_engine.data.steps import FileStep, step_tables
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, match_names
from credal_engine.models.settings.values import Settings
from credal_engine.output.storage import stored_runs as stored
from credal_engine.output.storage.archive import ArchiveKind, Folder, read_archive, write_archive
from credal_engine.output.storage.migrations import Facts
from credal_engine.output.storage.stored_steps import (
    restore_model_steps,
    restore_steps,
    store_steps,
)
from credal_engine.output.storage.stored_tables import DataMoved as DataMoved
from credal_engine.output.storage.stored_tables import Link, restore_table, store_table
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.adapting import adapted_to_dataset, altered_labels
from credal_engine.predicting.training.plan import Plan

PROJECT_FORMAT = ArchiveKind("project")


@dataclass(frozen=True, eq=False)
class Project:
    """`current` is the place of the run on show, and `view` is free JSON for the window.

    `model` is a model without a run, such as the last one from before the data changed.
    `files` are the other tables that were predicted, and `reviews` hold a person's decisions.
    Opening sets `embedded`, and `notes` on what is no longer as it was saved.
    """

    dataset: Dataset
    settings: Settings
    plan: Plan = field(default_factory=Plan)
    runs: tuple[Run, ...] = ()
    current: int | None = None
    view: dict[str, Any] = field(default_factory=dict)
    model: Predictor | None = None
    embedded: bool = False
    notes: tuple[str, ...] = ()
    files: tuple[Table, ...] = ()
    reviews: tuple[Review, ...] = ()


def save_project(
    project: Project,
    path: str | Path,
    *,
    embed_data: bool,
    job: Job = UNWATCHED,
    over: FileVersion | None = None,
) -> tuple[str, ...]:
    """Returns notes on any data that could not be linked. A failure leaves the old file."""
    path, job = Path(path), job.part(0, 1, "Saving the project")
    tables = _tables_of(project)
    if any(table.source and table.source.resolve() == path.resolve() for table in tables):
        raise InputError(f"{path}: is the data; choose another name for the project")
    root, entries = Folder({}), []
    notes: list[str] = []
    for k, table in enumerate(tables):
        step = job.part(0.8 * k / len(tables), 0.8 * (k + 1) / len(tables))
        made = _recipe(table, tables)
        link = None if embed_data or made else _link(project, table, path, step, notes)
        cells = None if link or made else store_table(table, path, root / "tables" / k, step)
        entries.append({"link": link and asdict(link), "cells": cells, "made": made})
    manifest = {
        "tables": entries,
        "dataset": stored.store_dataset(project.dataset, tables),
        "settings": stored.store_settings(project.settings),
        "plan": stored.store_plan(project.plan, tables),
        "runs": [
            stored.store_run(run, tables, root / "runs" / k) for k, run in enumerate(project.runs)
        ],
        "current": project.current,
        "model": project.model and stored.store_model(project.model, root),
        "files": [tables.index(table) for table in project.files],
        "reviews": [stored.store_review(review, tables) for review in project.reviews],
        "view": project.view,
    }
    job.report(0.9)
    write_archive(path, PROJECT_FORMAT, manifest, root.arrays, over)
    return tuple(dict.fromkeys(notes))


def _tables_of(project: Project) -> list[Table]:
    """Each table once, the present data first."""
    owners: list[Project | Run] = [project, *project.runs]
    tables = [table for each in owners for table in (each.dataset.table, each.plan.test)]
    tables += [*project.files, *(review.table for review in project.reviews)]
    named = [table for table in tables if table is not None]
    return list(dict.fromkeys([*named, *(part for each in named for part in step_tables(each))]))


def _recipe(table: Table, tables: Sequence[Table]) -> dict[str, Any] | None:
    """A table that steps made is stored as those steps."""
    if table.before is None:
        return None
    before, steps = tables.index(table.before), store_steps(table.steps, tables)
    return {"from": before, "steps": steps, "by_model": table.by_model, "rows": len(table)}


def _link(project: Project, table: Table, path: Path, job: Job, notes: list[str]) -> Link | None:
    """Only the data's own file is linked, so that there is one file to find again."""
    others = [project.plan.test, *(run.plan.test for run in project.runs), *project.files]
    others = [each.as_read for each in others if each is not None]
    steps = (step for each in _tables_of(project) for step in each.steps)
    others += [step.table.as_read for step in steps if isinstance(step, FileStep)]
    if table.source is None or table.source != project.dataset.table.source or table in others:
        notes.append(f"The project holds a copy of {table.name}.")
        return None
    link = Link.to(table, path)
    if link.unchanged(table.source, job) is None:
        notes.append(
            f"{table.name} has changed or moved since it was read, "
            "so the project holds a copy of it as it was."
        )
        return None
    return link


def load_project(
    path: str | Path, *, data_path: str | Path | None = None, job: Job = UNWATCHED
) -> Project:
    """Open a project of this or any earlier release. `data_path` answers a `DataMoved`."""
    path, job = Path(path), job.part(0, 1, "Opening the project")
    with read_archive(path, PROJECT_FORMAT) as (manifest, arrays):
        entries, root = manifest["tables"], Folder(arrays)
        links = {
            k: from_plain(Link, each["link"]) for k, each in enumerate(entries) if each["link"]
        }
        try:
            linked, changed = _follow(links, path, data_path, job.part(0, 0.4))
        except InputError as error:
            # Raised here, a fault of the data file would pass for damage to the project.
            problem = error
        else:
            stock = _TableStock(manifest, path, root, linked, changed)
            tables = [*map(stock.table, range(len(entries)))]
            project = _restore(manifest, root, tables, changed, job.part(0.4, 1))
            embedded = tables.index(tables[0].as_read) not in links
            return replace(project, embedded=embedded, notes=(*project.notes, *stock.notes))
    raise problem


@dataclass
class _TableStock:
    """Makes each of a project's tables once. One made from a `changed` table has changed too."""

    manifest: Facts
    path: Path
    root: Folder
    ready: dict[int, Table]
    changed: set[int]
    notes: list[str] = field(default_factory=list)

    def table(self, k: int) -> Table:
        if k not in self.ready:
            entry = self.manifest["tables"][k]
            self.ready[k] = (
                self._made(k, entry["made"])
                if entry["made"]
                else restore_table(entry["cells"], self.path, self.root / "tables" / k)
            )
        return self.ready[k]

    def _made(self, k: int, facts: Facts) -> Table:
        table = self.table(facts["from"])
        if facts["by_model"]:
            return with_model_steps(table, restore_model_steps(facts["steps"]), ())
        steps = restore_steps(facts["steps"], self.table)
        if facts["from"] not in self.changed:
            table = repeat_steps(table, steps)
            self.changed.update([k] * (len(table) != facts["rows"]))
            return table
        self.changed.add(k)
        edits = stored.restore_edits(self.manifest["dataset"])
        with suppress(InputError):
            return with_steps(table, steps, edits)
        for step in steps:
            try:
                table = with_steps(table, [step], edits)
            except InputError as error:
                self.notes += [f"A step no longer fits, and was removed. {error}."] * (k == 0)
        return table


def _follow(
    links: Mapping[int, Link], path: Path, data_path: str | Path | None, job: Job
) -> tuple[dict[int, Table], set[int]]:
    """Each linked table, and which have changed. All are readings of one file."""
    tables: dict[int, Table] = {}
    changed = set()
    for k, link in links.items():
        files = [Path(data_path)] if data_path else link.files(path)
        if not files:
            raise DataMoved(path, link.name)
        readings = (link.unchanged(file, job) for file in files)
        table = next((table for table in readings if table is not None), None)
        if table is None:
            changed.add(k)
            # The runs on an earlier reading are dropped, so it need not be readable.
            table = tables[min(tables)] if tables else read_table(files[0], link.options, job)
        tables[k] = table
    return tables, changed


def _restore(
    manifest: Facts, root: Folder, tables: Sequence[Table], changed: set[int], job: Job
) -> Project:
    settings = stored.restore_settings(manifest["settings"])
    notes: list[str] = []
    if 0 in changed:
        dataset, settings, notes = _refitted(manifest["dataset"], settings, tables[0], job.silent())
    else:
        dataset = stored.restore_dataset(manifest["dataset"], tables)
    saved, current = manifest["runs"], manifest["current"]
    kept = [k for k, facts in enumerate(saved) if facts["dataset"]["table"] not in changed]
    runs = []
    for place, k in enumerate(kept):
        same = saved[k]["dataset"] == manifest["dataset"]
        own = dataset if same else stored.restore_dataset(saved[k]["dataset"], tables)
        step = job.step(place, len(kept))
        plan = stored.restore_plan(saved[k]["plan"], tables)
        runs.append(stored.restore_run(saved[k], own, plan, root / "runs" / k, step))
    model = manifest["model"] and stored.restore_model(manifest["model"], root)
    if len(kept) < len(saved):
        notes.append(
            f"The results of {counted(len(saved) - len(kept), 'run')} no longer match the data, "
            "and were dropped."
        )
        if (last := len(saved) - 1 if current is None else current) not in kept and not model:
            model, note = _last_model(saved[last]["model"], root / "runs" / last, dataset.table)
            notes.append(note)
    reviews = tuple(stored.restore_review(each, tables, changed) for each in manifest["reviews"])
    return Project(
        dataset,
        settings,
        stored.restore_plan(manifest["plan"], tables),
        tuple(runs),
        kept.index(current) if current in kept else None,
        dict(manifest["view"]),
        model,
        notes=(*notes, *(note for review in reviews for note in review.notes)),
        files=tuple(tables[k] for k in manifest["files"]),
        reviews=reviews,
    )


def _refitted(
    facts: Facts, settings: Settings, table: Table, job: Job
) -> tuple[Dataset, Settings, list[str]]:
    """The edits, targets and settings that still fit data that has changed."""
    notes = [f"{table.name} has changed since the project was saved."]
    names = [each["name"] for each in facts["columns"]]
    now = dict(zip(names, match_names(names, table.names), strict=True))
    if gone := [name for name in names if not now[name]]:
        notes.append(f"It no longer has {listed(gone)}.")
    edits = {new: e for name, e in stored.restore_edits(facts).items() if (new := now.get(name))}
    targets = [*filter(None, map(now.get, facts["targets"]))]
    independent = facts["independent_rows"]
    dataset = prepare(table, targets or None, edits, job, independent_rows=independent)
    adapted = adapted_to_dataset(settings, dataset, same_target=bool(targets))
    if altered := altered_labels(settings, adapted):
        notes.append(f"These settings were changed to fit it: {listed(altered)}.")
    return dataset, adapted, notes


def _last_model(facts: Facts, folder: Folder, table: Table) -> tuple[Predictor | None, str]:
    model = stored.restore_model(facts, folder)
    if all(match_names([column.name for column in model.features], table.names)):
        return model, "The last model is kept as it was; train again to bring it up to date."
    return None, "The last model needs columns that are gone; train again."
