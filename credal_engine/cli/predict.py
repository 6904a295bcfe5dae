"""credal predict: streams, so that memory does not grow with the file."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import pandas as pd

from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import read_options, refuse_overwriting
from credal_engine.cli.model_options import with_flags
from credal_engine.prediction.forecast import flag_notes
from credal_engine.storage.export import export_frames, settings_sheet
from credal_engine.storage.model_file import load_model
from credal_engine.tables.reading import read_chunks
from credal_engine.tables.writing import write_csv, write_table


def run(options: Namespace) -> None:
    refuse_overwriting(options.output, options.file, options.model_file)
    predictor = load_model(options.model_file)
    settings = with_flags(predictor.settings, options, predictor.targets[0].levels)
    predictor = predictor.with_settings(settings)
    notes: list[str] = []
    flagged: Counter[str] = Counter()
    with progress() as job:
        reading = read_options(options)
        tables = read_chunks(options.file, reading, job, expected=predictor.column_names)
        batches = (predictor.predict(table, job.silent()) for table in tables)
        first = next(batches)

        def frames() -> Iterator[pd.DataFrame]:
            for batch in chain([first], batches):
                # Each chunk carries the notes of all before it.
                notes[:] = batch.table.notes
                flagged.update(batch.flag_counts())
                yield from export_frames(batch, settings, job.silent())

        if options.output:
            write_table(options.output, frames(), settings=settings_sheet(first, settings))
        else:
            write_csv(sys.stdout.buffer, frames())
    say((*notes, *first.approximations(settings), *flag_notes(flagged)))
