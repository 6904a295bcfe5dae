"""credal train"""

from argparse import Namespace

from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset, refuse_overwriting
from credal_engine.cli.model_options import settings_for
from credal_engine.evaluation.training import train
from credal_engine.storage.model_file import save_model


def run(options: Namespace) -> None:
    refuse_overwriting(options.output, options.file)
    with progress() as job:
        dataset = open_dataset(options, job)
        predictor = train(dataset, settings_for(options, dataset), job)
    save_model(predictor, options.output)
    saved = f"Trained on {predictor.training_rows:,} rows; saved as {options.output}."
    say((*dataset.notes, *predictor.notes, saved))
