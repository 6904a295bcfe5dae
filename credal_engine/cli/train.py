"""credal train"""

from argparse import Namespace

from credal_engine.analysis.findings.training import model_findings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.findings import tell
from credal_engine.cli.handing_on import decided
from credal_engine.cli.model_options import settings_for
from credal_engine.core.errors import InputError
from credal_engine.data.io.writing import SUFFIXES
from credal_engine.output.storage.model_file import save_model
from credal_engine.predicting.training.fitting import train
from credal_engine.predicting.training.plan import Plan, wait_note


def run_train(options: Namespace) -> None:
    if options.output.lower().endswith(SUFFIXES):
        raise InputError(f"{options.output}: a model is not a table; end its name in .credal")
    with progress() as job:
        dataset, _ = decided(options, open_dataset(options, job), job)
        settings, plan = settings_for(options, dataset), Plan(options.folds, seed=options.seed)
        if plan != Plan() and not (settings.is_tuned and plan.chooses_across_folds(settings)):
            say(["--folds and --seed have no effect here, unless a goal is chosen on folds."])
        say(filter(None, [wait_note(dataset, settings, None)]))
        predictor = train(dataset, settings, job, plan=plan)
        findings = model_findings(dataset, predictor, job)
    save_model(predictor, options.output)
    work = "Trained" if not predictor.settings.is_tuned else "Trained and calibrated"
    saved = f"{work} on {predictor.training_rows:,} rows; saved as {options.output}."
    tell(findings, (*dataset.notes, *predictor.notes))
    say([saved])
