"""Rows of predictions as text to paste into a spreadsheet."""

from collections.abc import Iterator

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.models.settings.values import Settings
from credal_gui.panels.predictions.columns import Sheet
from credal_gui.state.row_details import row_details
from credal_gui.widgets.grid import tab_separated

MAX_CELLS = 1_000_000


def clipboard_text(sheet: Sheet, settings: Settings, rows: Ints, job: Job) -> str:
    if len(rows) * len(sheet.columns) > MAX_CELLS:
        raise InputError(f"That is more than {MAX_CELLS:,} cells to copy; use Export instead.")
    details = row_details(
        sheet.predictions, settings, rows, sheet.focus, job.part(0, 0.5, "Copying")
    )

    columns = [each for each in sheet.columns if each.kind != "decision" or sheet.review.verdicts]

    def lines() -> Iterator[list[str]]:
        yield [column.title for column in columns]
        for row, detail in zip(rows.tolist(), details, strict=True):
            job.check()
            yield [sheet.text(column, row, detail) for column in columns]

    return tab_separated(lines())
