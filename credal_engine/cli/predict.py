"""credal predict: streams, so that memory does not grow with the file."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from credal_engine.analysis.findings import shaky_training
from credal_engine.analysis.findings.finding import worst_first
from credal_engine.analysis.findings.predicting import FileCheck
from credal_engine.cli.batches import batches, chunks, screening_of, with_any_budget
from credal_engine.cli.console import progress
from credal_engine.cli.findings import tell
from credal_engine.cli.handing_on import StreamedDecisions, extract_for
from credal_engine.cli.model_options import with_flags
from credal_engine.data.io.writing import write_csv, write_table
from credal_engine.output.export import export_frames, settings_sheet
from credal_engine.output.storage.model_file import load_model
from credal_engine.predicting.forecast import flag_notes
from credal_engine.predicting.goals.budget import budget_note
from credal_engine.predicting.predictions import Predictions


def run(options: Namespace) -> None:
    predictor = load_model(options.model_file)
    settings = with_flags(predictor.settings, options, predictor.targets[0].levels)
    predictor = predictor.with_settings(settings)
    notes: list[str] = []
    flagged: Counter[str] = Counter()
    check, swayed = FileCheck(), 0
    extract = extract_for(options)
    with progress() as job:
        screening = screening_of(options, predictor, job)
        predictor, budget = with_any_budget(options, predictor, screening, job)
        settings = predictor.settings
        rest = batches(options, predictor, screening, job.part(0, 1, "Predicting"))
        batch: Predictions | None = next(rest)
        assert batch is not None
        sheet, approximations = settings_sheet(batch, settings), batch.approximations(settings)
        extract = extract.for_file(options.output, batch)
        frozen, finding = extract.frozen(batch), job.part(0, 1, "Finding the decided rows")
        decisions = StreamedDecisions(options, batch, chunks(options, predictor, finding), job)

        def frames() -> Iterator[pd.DataFrame]:
            nonlocal batch, swayed
            while batch is not None:
                # Each chunk carries the notes of all before it.
                notes[:] = batch.table.notes
                flagged.update(batch.flag_counts())
                check.add(batch)
                swayed += batch.swayed_rows
                yield from export_frames(
                    batch, settings, job.silent(), decisions.added(extract, batch)
                )
                # Let go of one chunk before the next is read.
                batch = None
                batch = next(rest, None)

        if options.output:
            write_table(options.output, frames(), settings=sheet, frozen=frozen)
        else:
            write_csv(sys.stdout.buffer, frames())
    findings = worst_first([*check.findings(settings), *shaky_training.in_model(predictor)])
    notes += (*decisions.notes, *(extract.reasons.notes if extract.reasons else ()))
    notes += [] if budget is None else [budget_note(settings, budget, swayed)]
    tell(findings, (*notes, *approximations, *flag_notes(flagged)))
