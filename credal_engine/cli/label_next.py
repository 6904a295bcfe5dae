"""credal label-next"""

import sys
from argparse import Namespace

from credal_engine.analysis.explaining.label_next import label_queue
from credal_engine.analysis.findings.predicting import file_findings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import read_options
from credal_engine.cli.findings import tell
from credal_engine.cli.model_options import with_flags
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.writing import check_suffix, write_csv
from credal_engine.data.text import counted
from credal_engine.output.storage.model_file import load_model


def run(options: Namespace) -> None:
    if options.output:
        check_suffix(options.output)
    predictor = load_model(options.model_file)
    settings = with_flags(predictor.settings, options, predictor.targets[0].levels)
    predictor = predictor.with_settings(settings)
    with progress() as job:
        reading = read_options(options)
        table = read_table(options.file, reading, job.part(0, 0.3), expected=predictor.column_names)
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
