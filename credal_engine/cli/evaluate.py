"""credal evaluate"""

import json
from argparse import Namespace
from dataclasses import replace
from typing import Any

from credal_engine.analysis.evaluation.provisional import Provisional
from credal_engine.analysis.evaluation.validation import Run, cross_validate
from credal_engine.analysis.findings.better_model import Trial
from credal_engine.analysis.findings.finding import Finding
from credal_engine.analysis.findings.training import run_findings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.findings import tell
from credal_engine.cli.handing_on import decided, extract_for
from credal_engine.cli.idle_flags import idle_plan_notes
from credal_engine.cli.model_options import settings_for
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.writing import check_suffix
from credal_engine.data.text import counted, quoted
from credal_engine.output.export import write_extract
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text
from credal_engine.predicting.training.plan import Plan


def plan_for(options: Namespace, dataset: Dataset) -> Plan:
    names = dataset.table.names
    plan = Plan(
        options.folds,
        options.repeats,
        options.seed,
        options.holdout,
        options.label_noise,
        options.feature_noise,
        read_table(options.test, expected=names) if options.test else None,
    )
    say(idle_plan_notes(plan))
    return plan


def tested_run(options: Namespace, job: Job) -> tuple[Run, dict[str, Any]]:
    """For a command that studies the predictions. Its findings are told, and given as JSON."""
    dataset = open_dataset(options, job.part(0, 0.1))
    plan = plan_for(options, dataset)
    result = cross_validate(dataset, settings_for(options, dataset), plan, job.part(0.1, 0.9))
    notes = (*dataset.notes, *result.notes, *result.predictions.warnings(result.settings))
    findings = run_findings(result, job.part(0.9, 1))
    tell(findings, notes)
    return result, {"findings": [each.to_json() for each in findings]}


def checked(result: Run, options: Namespace, job: Job) -> tuple[Finding, ...]:
    """The run's findings, with the offer of a better model if the flag asks for one."""
    findings = run_findings(result, job)
    if not options.try_better_model:
        return findings
    if (trial := Trial.of(result)) is None:
        say(["--try-better-model needs one target, no noise, and another model than auto."])
    elif offer := trial.verdict(job):
        return (*findings, offer)
    else:
        say(["The automatic model was tried, and is not clearly better."])
    return findings


def run(options: Namespace) -> None:
    if options.output:
        check_suffix(options.output)
    extract = extract_for(options)
    if not options.output and (extract.only or extract.columns or extract.reasons):
        raise InputError("--only, --columns and --reasons shape the export; name it with -o")
    with progress() as job:
        dataset, review = decided(options, open_dataset(options, job), job)
        plan = plan_for(options, dataset)
        watch = _say_provisional if job.on_progress else None
        result = cross_validate(dataset, settings_for(options, dataset), plan, job, watch=watch)
        measures = result.measures(job)
        findings = checked(result, options, job)
        if options.output:
            extract = replace(extract, review=review)
            say(write_extract(result.predictions, result.settings, options.output, extract, job))
    tell(findings, (*dataset.notes, *result.notes, *result.predictions.warnings(result.settings)))
    if options.json:
        print(json.dumps({**measures, "findings": [each.to_json() for each in findings]}, indent=1))
        return
    print(result.predictions.description)
    _print_measures(measures)
    for target, own in measures.get("targets", {}).items():
        print(target)
        _print_measures(own)


def _say_provisional(so_far: Provisional) -> None:
    """After 1, 2, 4 and so on folds, so that many folds do not fill the screen."""
    if so_far.done.bit_count() == 1:
        figures = (
            f"{ALL_MEASURES[name].label} {measure_text(name, so_far.measures[name])}"
            for name in ("accuracy", "determinacy", "u65", "hamming_loss", "abstention_rate")
            if name in so_far.measures
        )
        say([f"{so_far.label}: {', '.join(figures)}."])


def _print_measures(measures: dict[str, Any]) -> None:
    for name, value in measures.items():
        if name in ALL_MEASURES:
            print(f"  {ALL_MEASURES[name].label:<30}{measure_text(name, value):>9}")
    for label, own in measures.get("classes", {}).items():
        title = f"coverage of {quoted(label)}"
        share = measure_text("coverage", own["coverage"])
        print(f"  {title:<29} {share:>9}  of {counted(own['rows'], 'row')}")
