"""The commands that test a model: evaluate, compare, importance, segments and report."""

import json
import shlex
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from credal_engine.analysis.evaluation.comparison import Comparison, compare, run_names
from credal_engine.analysis.evaluation.provisional import Provisional, Watcher
from credal_engine.analysis.evaluation.validation import Run, cross_validate
from credal_engine.analysis.explaining.importance import column_importance
from credal_engine.analysis.explaining.segments import find_segments
from credal_engine.analysis.findings.better_model import Trial
from credal_engine.analysis.findings.finding import Finding, notes_beside, worst_first
from credal_engine.analysis.findings.training import run_findings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.findings import tell
from credal_engine.cli.handing_on import decided, extract_for
from credal_engine.cli.model_options import settings_for
from credal_engine.cli.parser import build_parser, parse_model_options
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.io.writing import check_suffix
from credal_engine.data.text import counted, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.output.export import write_extract
from credal_engine.output.report.page import write_report
from credal_engine.output.storage.project_file import Project, load_project
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_engine.predicting.measures.names import (
    ALL_MEASURES,
    CLASS_MEASURES,
    INTERVAL,
    interval_text,
    measure_text,
    with_interval_text,
)
from credal_engine.predicting.training.plan import Plan, plan_name, wait_note

_ALWAYS_APPLY = ("file", "output", "jobs", "scheduler", "try_better_model")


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
    if plan.splits == 1 and plan.folds is not None:
        say(["--folds has no effect beside --holdout or --test."])
    if plan.test is not None and plan.repeats > 1 and not plan.is_noisy:
        say(["--repeats has no effect beside --test, unless there is noise."])
    return plan


def _tested(
    dataset: Dataset, settings: Settings, plan: Plan, job: Job, watch: Watcher | None = None
) -> Run:
    say(filter(None, [wait_note(dataset, settings, plan)]))
    return cross_validate(dataset, settings, plan, job, watch=watch)


def tested_run(options: Namespace, job: Job) -> tuple[Run, dict[str, Any]]:
    """For a command that studies the predictions. Its findings are told, and given as JSON."""
    dataset = open_dataset(options, job.part(0, 0.1))
    plan = plan_for(options, dataset)
    result = _tested(dataset, settings_for(options, dataset), plan, job.part(0.1, 0.9))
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


def run_evaluate(options: Namespace) -> None:
    if options.output:
        check_suffix(options.output)
    extract = extract_for(options)
    if not options.output and (extract.only or extract.columns or extract.reasons):
        raise InputError("--only, --columns and --reasons shape the export; name it with -o")
    with progress() as job:
        dataset, review = decided(options, open_dataset(options, job), job)
        plan = plan_for(options, dataset)
        watch = _say_provisional if job.on_progress else None
        result = _tested(dataset, settings_for(options, dataset), plan, job, watch)
        measures = result.measures(job)
        findings = checked(result, options, job)
        if options.output:
            extract = replace(extract, review=review)
            say(write_extract(result.predictions, result.settings, options.output, extract, job))
            if extract.needs("lower", "upper"):
                say(filter(None, [result.predictions.level_note(result.settings)]))
    tell(findings, (*dataset.notes, *result.notes, *result.predictions.warnings(result.settings)))
    if options.json:
        print(json.dumps({**measures, "findings": [each.to_json() for each in findings]}, indent=1))
        return
    print(result.predictions.description)
    print_measures(measures)


def _say_provisional(so_far: Provisional) -> None:
    """After 1, 2, 4 and so on folds, so that many folds do not fill the screen."""
    if so_far.done.bit_count() == 1:
        figures = (
            f"{ALL_MEASURES[name].label} {measure_text(name, so_far.measures[name])}"
            for name in ("accuracy", "determinacy", "u65", "hamming_loss", "abstention_rate")
            if name in so_far.measures
        )
        say([f"{so_far.label}: {', '.join(figures)}."])


def print_measures(measures: dict[str, Any]) -> None:
    """Print the figures with their intervals. Without labels, only some of them exist."""
    for name, value in measures.items():
        if name in ALL_MEASURES and (measures["rows"] or value is not None):
            interval = interval_text(name, measures)
            line = f"  {ALL_MEASURES[name].label:<30}{measure_text(name, value):>9}"
            print(line + (interval and f"  ({INTERVAL} {interval})"))
    for label, own in measures.get("classes", {}).items() if measures["rows"] else ():
        title = f"coverage of {quoted(label)}"
        share = measure_text("coverage", own["coverage"])
        print(f"  {title:<29} {share:>9}  of {counted(own['rows'], 'row')}")
        print("   ", ", ".join(f"{n} {with_interval_text(n, own)}" for n in CLASS_MEASURES))
    for target, own in measures.get("targets", {}).items():
        print(target)
        print_measures(own)


def run_importance(options: Namespace) -> None:
    with progress() as job:
        result, findings = tested_run(options, job.part(0, 0.6))
        found = column_importance(result.predictions, result.settings, job.part(0.6, 1))
    say(found.notes)
    if options.json:
        print(json.dumps(found.to_json() | findings, indent=1))
        return
    print("How much worse the predictions get when a column is shuffled (rise in log loss)")
    for column in found.columns:
        remark = "" if column.is_clear else "  (no clear effect)"
        print(f"  {column.importance:>8.4f}  {column.name}{remark}")


def run_segments(options: Namespace) -> None:
    with progress() as job:
        result, findings = tested_run(options, job.part(0, 0.8))
        found = find_segments(result.predictions, result.settings, job.part(0.8, 1))
    say(found.notes)
    if options.json:
        print(json.dumps(found.to_json() | findings, indent=1))
        return
    for segment in found.segments:
        print(f"{segment.rule}\n  {counted(segment.rows, 'row')}: {segment.contrast}")
    if found.absence:
        print(found.absence)


def run_report(options: Namespace) -> None:
    if Path(options.output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{options.output}: a report's name must end in .html")
    with progress() as job:
        project = _project(options, job.part(0, 0.2))
        if project.current is None:
            testing = job.part(0.2, 0.7)
            result = _tested(project.dataset, project.settings, project.plan, testing)
        else:
            result = project.runs[project.current]
        positions = project.view.get("positions")
        findings = checked(result, options, job.part(0.7, 0.75))
        writing = job.part(0.75, 1)
        write_report(result, options.output, writing, positions=positions, findings=findings)
    tell(findings, project.notes)
    say([f"Saved the report as {options.output}."])


def _project(options: Namespace, job: Job) -> Project:
    if Path(options.file).suffix.lower() != PROJECT_SUFFIX:
        dataset = open_dataset(options, job)
        return Project(dataset, settings_for(options, dataset), plan_for(options, dataset))
    bare = vars(build_parser().parse_args(["report", "FILE", "-o", "HTML"]))
    for name, default in bare.items():
        if name not in _ALWAYS_APPLY and getattr(options, name) != default:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{options.file}: a project has its own choices; leave out {flag}")
    return load_project(options.file, job=job)


def run_compare(options: Namespace) -> None:
    if (count := len(options.run)) < 2:
        raise InputError('give --run at least twice, such as --run="" --run="--model forest"')
    with progress() as job:
        dataset = open_dataset(options, job)
        plan = plan_for(options, dataset)
        dataset.require_trainable()
        contestants = [_settings(text, options, dataset) for text in options.run]
        # All are tested alike, and so in the way that the slowest can afford.
        slowest = max(contestants, key=lambda each: each.family.is_slow)
        plan = plan.settled(slowest, dataset.training_size)
        runs = [
            _tested(dataset, settings, plan, job.step(place, count))
            for place, settings in enumerate(contestants)
        ]
        comparison = compare(runs, job.silent())
        findings = [run_findings(each, job) for each in runs]
    common = [each for each in findings[0] if all(each in own for own in findings)]
    tell(common, dataset.notes)
    for number, (each, own) in enumerate(zip(runs, findings, strict=True), 1):
        notes = [note for note in each.notes if note not in dataset.notes]
        notes += each.predictions.warnings(each.settings)
        particular = [finding for finding in own if finding not in common]
        tell(particular, notes_beside(common, notes), f"run {number}: ")
    if options.json:
        print(json.dumps(_as_json(comparison, options.run, plan_name(plan), findings), indent=1))
        return
    print(f"Tested on {plan_name(plan)}. Differences are from run 1.")
    print(comparison.method)
    for place, name in enumerate(run_names(runs)):
        print(f"\nRun {place + 1}: {name}")
        print_run(comparison, place)


def _settings(text: str, common: Namespace, dataset: Dataset) -> Settings:
    words = shlex.shlex(text, posix=True)
    # Backslashes and # belong to file and column names.
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return settings_for(parse_model_options(list(words), common), dataset)
    except (InputError, ValueError) as error:
        raise InputError(f"--run {quoted(text)}: {error}") from None


def _as_json(
    comparison: Comparison, typed: list[str], plan: str, findings: list[tuple[Finding, ...]]
) -> dict[str, Any]:
    runs: list[dict[str, Any]] = [
        {"options": text, "measures": values, "findings": [each.to_json() for each in own]}
        for text, values, own in zip(typed, comparison.values, findings, strict=True)
    ]
    for entry, differences in zip(runs[1:], comparison.differences, strict=True):
        entry["differences"] = {name: each and each.to_json() for name, each in differences.items()}
    in_any = [each.to_json() for each in worst_first(each for own in findings for each in own)]
    return {"plan": plan, "method": comparison.method, "runs": runs, "findings": in_any}


def print_run(comparison: Comparison, place: int) -> None:
    for name, value in comparison.values[place].items():
        line = f"  {ALL_MEASURES[name].label:<24}{measure_text(name, value):>7}"
        if place and (difference := comparison.differences[place - 1][name]):
            estimate, interval = difference.texts(name)
            line += f"  {estimate:>13}  {interval:<18}{difference.verdict}"
        print(line)
