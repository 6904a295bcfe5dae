"""A finding, and what can be done about it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.shaping import with_more_steps, with_other_steps
from credal_engine.data.steps import RenameLevel
from credal_engine.data.table import TableStep
from credal_engine.data.text import flag_with
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings

Severity = Literal["serious", "warning", "advice"]
MOST_ROWS_NAMED = 100
_MOST_RENAMED = 30


@dataclass(frozen=True)
class Remedy:
    """Changes to columns' `edits`, to `settings` or to the `reading`, or further `steps`.

    The `flags` make the same.
    """

    label: str
    flags: tuple[str, ...]
    edits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    reading: Mapping[str, Any] = field(default_factory=dict, hash=False)
    steps: tuple[TableStep, ...] = ()

    @classmethod
    def by_renaming(cls, label: str, column: str, names: Mapping[str, str]) -> Remedy | None:
        """None if there is nothing to rename, or more than a line of flags should hold."""
        steps = tuple(RenameLevel(column, old, new) for old, new in names.items() if old != new)
        words = ((column, step.old, step.new) for step in steps)
        flags = tuple(word for each in words for word in flag_with("--rename-level", *each))
        return cls(label, flags, steps=steps) if 0 < len(steps) <= _MOST_RENAMED else None

    @classmethod
    def by_settings(cls, label: str, **settings: Any) -> Remedy:
        pairs = ((CATALOG[name].flag, str(value)) for name, value in settings.items())
        return cls(label, tuple(word for pair in pairs for word in pair), settings=settings)

    @classmethod
    def by_column(cls, label: str, flag: str, column: str, **changes: Any) -> Remedy:
        return cls(label, (flag, column), edits={column: changes})

    def column_edits(self, dataset: Dataset) -> dict[str, ColumnEdit]:
        """The edits that the columns have already, with these on top."""
        return {
            name: replace(dataset.edits.get(name, ColumnEdit()), **changes)
            for name, changes in self.edits.items()
        }

    def apply(self, dataset: Dataset, settings: Settings) -> tuple[Dataset, Settings]:
        """What to train on instead."""
        if self.reading and (path := dataset.table.source):
            table = read_table(path, replace(dataset.table.options, **self.reading))
            dataset = with_other_steps(dataset, dataset.table.steps, read=table)
        dataset = with_more_steps(dataset, self.steps) if self.steps else dataset
        for name, edit in self.column_edits(dataset).items():
            dataset = dataset.edited(name, edit)
        return dataset, settings.adjusted(**self.settings)


USE_AUTO = Remedy.by_settings("Use the automatic model", model="auto")


@dataclass(frozen=True)
class Finding:
    """`rows` has the positions of the first rows concerned, from 0.

    `restates` has any notes that say the same, so that they need not be shown beside it.
    """

    kind: str
    severity: Severity
    text: str
    columns: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    remedy: Remedy | None = None
    restates: tuple[str, ...] = field(default=(), repr=False)

    def to_json(self) -> dict[str, Any]:
        """Rows count from 1."""
        remedy = self.remedy
        return {
            "kind": self.kind,
            "severity": self.severity,
            "columns": list(self.columns),
            "text": self.text,
            "rows": [row + 1 for row in self.rows],
            "remedy": remedy and {"label": remedy.label, "flags": list(remedy.flags)},
        }


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    order = get_args(Severity)
    return tuple(sorted(dict.fromkeys(findings), key=lambda each: order.index(each.severity)))


def notes_beside(findings: Iterable[Finding], notes: Iterable[str]) -> list[str]:
    """The notes that no finding says already."""
    said = {note for finding in findings for note in (finding.text, *finding.restates)}
    return [note for note in dict.fromkeys(notes) if note not in said]
