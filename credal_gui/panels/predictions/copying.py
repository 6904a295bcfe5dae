"""Rows of predictions as text to paste into a spreadsheet."""

import csv
import io

from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.settings.values import Settings
from credal_engine.tables.writing import as_text
from credal_gui.panels.predictions.columns import Sheet
from credal_gui.state.row_details import row_details

MAX_CELLS = 1_000_000


def clipboard_text(sheet: Sheet, settings: Settings, rows: Ints, job: Job) -> str:
    if len(rows) * len(sheet.columns) > MAX_CELLS:
        raise InputError(f"That is more than {MAX_CELLS:,} cells to copy; use Export instead.")
    details = row_details(sheet.predictions, settings, rows, job.part(0, 0.5, "Copying"))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerow(as_text(column.title) for column in sheet.columns)
    for row, detail in zip(rows.tolist(), details, strict=True):
        job.check()
        writer.writerow(as_text(sheet.text(column, row, detail)) for column in sheet.columns)
    return text.getvalue()
