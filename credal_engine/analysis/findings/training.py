"""The checks of a run, together with those of its table."""

from collections.abc import Iterator
from dataclasses import replace

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings import (
    copied_rows,
    shaky_training,
    tested,
    unmet_goal,
)
from credal_engine.analysis.findings.finding import Finding, worst_first
from credal_engine.analysis.findings.opening import dataset_findings
from credal_engine.analysis.findings.predicting import file_findings
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.predicting.predictor import Predictor


def run_findings(run: Run, job: Job = UNWATCHED) -> tuple[Finding, ...]:
    """All that bears on a run's figures, worst first. The first repeat is the one judged."""
    found = list(dataset_findings(run.dataset, run.settings, job))
    if run.plan.test is not None:
        found += copied_rows.find(run.dataset, run.plan.test)
        found += _of_test_file(run, run.plan.test.name)
    for forecast in run.predictions.forecasts:
        job.check()
        found += tested.find(forecast, run.settings, job.silent())
    return worst_first([*found, *shaky_training.in_run(run), *unmet_goal.in_run(run, job)])


def model_findings(dataset: Dataset, predictor: Predictor, job: Job) -> tuple[Finding, ...]:
    """For a model that was trained but not tested."""
    of_table = dataset_findings(dataset, predictor.settings, job)
    return worst_first([*of_table, *shaky_training.in_model(predictor)])


def _of_test_file(run: Run, name: str) -> Iterator[Finding]:
    unseen = [note for note in run.notes if "has classes that training never saw" in note]
    for each in file_findings(run.predictions, run.settings):
        # How a test file is read cannot be set.
        remedy = each.remedy if each.remedy and each.remedy.settings else None
        restates = (*each.restates, *(unseen if each.kind == "unseen-class" else ()))
        yield replace(each, text=f"{name}: {each.text}", remedy=remedy, restates=restates)
