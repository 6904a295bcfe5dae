"""The commands that use a saved model. predict streams, so memory does not grow with the file."""

import math
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from credal_engine.analysis.explaining.label_next import label_queue
from credal_engine.analysis.findings.finding import worst_first
from credal_engine.analysis.findings.predicting import FileCheck, file_findings
from credal_engine.analysis.findings.training import training_warnings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import read_options
from credal_engine.cli.findings import status_after, tell
from credal_engine.cli.handing_on import StreamedDecisions, extract_for
from credal_engine.cli.model_options import given_settings, idle_flag_notes
from credal_engine.cli.step_options import joins_for
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.combining import Lookup
from credal_engine.data.io.reading import read_chunks, read_table
from credal_engine.data.io.writing import check_suffix, write_csv, write_table
from credal_engine.data.shaping import naming, with_steps
from credal_engine.data.table import Table
from credal_engine.data.text import counted
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.output.export import export_frames, settings_sheet
from credal_engine.output.storage.model_file import load_model
from credal_engine.output.storage.suffixes import MODEL_SUFFIX
from credal_engine.predicting.forecast import flag_notes
from credal_engine.predicting.goals.budget import Batch, budget_note, within_budget
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.screening import Screening

_CHUNK_ROWS, _CHUNK_CELLS, _TEXT_CELLS = 100_000, 4_000_000, 200
_RUNGS_AT_ONCE = 256
TUNING_OVERRULED = "The caution value chosen in training, and its guarantee, no longer apply."


def run_predict(options: Namespace) -> int:
    predictor = open_model(options)
    notes: list[str] = []
    flagged: Counter[str] = Counter()
    check, swayed = FileCheck(), 0
    extract = extract_for(options)
    with progress() as job:
        # The verdicts on a file's columns take a pass of their own, before any row is answered.
        checking = job.part(0, 1, "Checking the columns")
        screening = predictor.screen(chunks(options, predictor, checking))
        predictor, budget = with_any_budget(options, predictor, screening, job)
        settings = predictor.settings
        rest = batches(options, predictor, screening, job.part(0, 1, "Predicting"))
        batch: Predictions | None = next(rest)
        assert batch is not None
        sheet, approximations = settings_sheet(batch, settings), batch.approximations(settings)
        level = batch.level_note(settings) if extract.needs("lower", "upper") else ""
        extract = extract.for_file(options.output, batch)
        frozen, finding = extract.frozen(batch), job.part(0, 1, "Finding the decided rows")
        decisions = StreamedDecisions(options, batch, chunks(options, predictor, finding), job)

        def frames() -> Iterator[pd.DataFrame]:
            nonlocal batch, swayed
            while batch is not None:
                # Each chunk carries the notes of all before it.
                notes[:] = batch.table.notes
                flagged.update(batch.flag_counts())
                check.add(batch, settings)
                swayed += batch.swayed_rows
                own = decisions.added(extract, batch)
                yield from export_frames(batch, settings, job.silent(), own)
                # Let go of one chunk before the next is read.
                batch = None
                batch = next(rest, None)

        if options.output:
            write_table(options.output, frames(), settings=sheet, frozen=frozen)
        else:
            write_csv(sys.stdout.buffer, frames())
    findings = worst_first([*check.findings(settings), *training_warnings(predictor)])
    notes += (*decisions.notes, *(extract.reasons.notes if extract.reasons else ()))
    notes += [prevalence.note] if (prevalence := settings["prevalence"]) else []
    notes += [] if budget is None else [budget_note(settings, budget, swayed)]
    notes += (each.note for each in check.shortfalls)
    tell(findings, (*notes, *filter(None, [level]), *approximations, *flag_notes(flagged)))
    return status_after(findings, options.strict)


def run_label_next(options: Namespace) -> None:
    if options.output:
        check_suffix(options.output)
    predictor = open_model(options)
    with progress() as job:
        table = whole_table(options, predictor, job.part(0, 0.3))
        predictions = predictor.predict(table, job.part(0.3, 0.5))
        queue = label_queue(predictions, predictor.settings, job.part(0.5, 1))
        if options.output:
            queue.export(options.output, job)
        else:
            write_csv(sys.stdout.buffer, queue.frames())
    ranked = f"{counted(len(queue), 'unlabelled row')}, ranked by {queue.method}."
    notes = (*table.notes, *predictions.warnings(predictor.settings))
    tell(file_findings(predictions, predictor.settings), notes)
    say([ranked])


def open_model(options: Namespace) -> Predictor:
    """Open the saved model, and apply the flags that need no training."""
    if options.file.lower().endswith(MODEL_SUFFIX):
        raise InputError(
            f"{options.file}: the model comes first: credal {options.command} MODEL FILE"
        )
    predictor = load_model(options.model_file)
    say([str(predictor.record)] if predictor.record else [])
    trained, given = predictor.settings, given_settings(options, predictor.targets[0].levels, None)
    by_hand = trained.replace(tune="none", undecided="keep")
    settings = by_hand.replace(**given)
    say(idle_flag_notes(given, settings))
    if settings.redo_from(by_hand) is None:
        return predictor
    if trained.is_tuned:
        say([TUNING_OVERRULED])
    return predictor.with_settings(settings)


def batches(
    options: Namespace, predictor: Predictor, screening: Screening, job: Job
) -> Iterator[Predictions]:
    for table in chunks(options, predictor, job):
        yield predictor.predict(table, job.silent(), screening)
        # Let go of one chunk before the next is read.
        del table


def with_any_budget(
    options: Namespace, predictor: Predictor, screening: Screening, job: Job
) -> tuple[Predictor, int | None]:
    """With the caution that --review-rows or --review-share calls for, and the rows they allow."""
    most, job = options.review_rows, job.part(0, 1, "Fitting the review budget")
    if options.budget_share is not None:
        share = CATALOG["review_share"].checked(options.budget_share)
        most = math.floor(share * sum(map(len, chunks(options, predictor, job))) + 1e-9)
    if most is None:
        return predictor, None

    def one_pass() -> Iterator[Batch]:
        return (batch.forecasts for batch in batches(options, predictor, screening, job))

    earlier = predictor.settings
    settings = within_budget(one_pass, earlier, most, job.silent(), _RUNGS_AT_ONCE)
    if earlier.is_tuned:
        say([TUNING_OVERRULED])
    if earlier.caution and getattr(options, earlier.caution.name) is not None:
        say([f"{earlier.caution.flag} has no effect, since the review budget sets the caution."])
    return predictor.with_settings(settings), most


def chunks(options: Namespace, predictor: Predictor, job: Job) -> Iterator[Table]:
    width = len(predictor.column_names) + sum(len(each.levels) for each in predictor.targets)
    width += _TEXT_CELLS * sum(each.kind == "text" for each in predictor.features)
    rows = min(_CHUNK_ROWS, 1 + _CHUNK_CELLS // width)
    reading, expected = read_options(options), predictor.column_names
    lookups: list[Lookup] = []
    for chunk in read_chunks(options.file, reading, job, expected=expected, chunk_rows=rows):
        if not hasattr(options, "joins"):
            # Once for all the passes over the file.
            options.joins = joins_for(options, chunk, job.silent(), predictor.steps)
        for place, join in enumerate(options.joins):
            if place == len(lookups):
                with naming(join):
                    lookups.append(Lookup(join, chunk))
            chunk = lookups[place].joined_to(chunk)
        yield chunk
        del chunk


def whole_table(options: Namespace, predictor: Predictor, job: Job) -> Table:
    table = read_table(options.file, read_options(options), job, expected=predictor.column_names)
    return with_steps(table, joins_for(options, table, job.silent(), predictor.steps))
