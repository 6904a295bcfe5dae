"""credal compare"""

import json
import shlex
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from credal_engine.analysis.evaluation.comparison import Comparison, compare
from credal_engine.analysis.evaluation.run_names import plan_name, run_names
from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.findings.finding import Finding, notes_beside, worst_first
from credal_engine.analysis.findings.training import run_findings
from credal_engine.cli.console import progress
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.evaluate import plan_for
from credal_engine.cli.findings import tell
from credal_engine.cli.model_options import settings_for
from credal_engine.cli.parser import parse_model_options
from credal_engine.core.errors import InputError
from credal_engine.data.dataset import Dataset
from credal_engine.data.text import quoted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.names import ALL_MEASURES, measure_text


def run(options: Namespace) -> None:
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
            cross_validate(dataset, settings, plan, job.step(place, count))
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
        _print_run(comparison, place)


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
        entry["differences"] = {
            name: each and {**asdict(each), "verdict": each.verdict}
            for name, each in differences.items()
        }
    in_any = [each.to_json() for each in worst_first(each for own in findings for each in own)]
    return {"plan": plan, "method": comparison.method, "runs": runs, "findings": in_any}


def _print_run(comparison: Comparison, place: int) -> None:
    for name, value in comparison.values[place].items():
        line = f"  {ALL_MEASURES[name].label:<24}{measure_text(name, value):>7}"
        if place and (difference := comparison.differences[place - 1][name]):
            estimate, interval = difference.texts(name)
            line += f"  {estimate:>13}  {interval:<18}{difference.verdict}"
        print(line)
