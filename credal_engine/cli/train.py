"""credal train"""

from argparse import Namespace
from pathlib import Path

from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.model_options import settings_for
from credal_engine.core.errors import InputError
from credal_engine.evaluation.training import train
from credal_engine.storage.model_file import save_model
from credal_engine.tables.io.writing import SUFFIXES


def run(options: Namespace) -> None:
    if Path(options.output).suffix.lower() in SUFFIXES:
        raise InputError(f"{options.output}: a model is not a table; end its name in .credal")
    with progress() as job:
        dataset = open_dataset(options, job)
        predictor = train(dataset, settings_for(options, dataset), job)
    save_model(predictor, options.output)
    work = "Trained" if predictor.settings["tune"] == "none" else "Trained and calibrated"
    saved = f"{work} on {predictor.training_rows:,} rows; saved as {options.output}."
    say((*dataset.notes, *predictor.notes, saved))
