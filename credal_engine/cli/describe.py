"""credal describe"""

import json
from argparse import Namespace
from typing import Any

from credal_engine.analysis.findings.opening import dataset_findings
from credal_engine.cli.console import progress
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.findings import tell
from credal_engine.data.dataset import Dataset


def run_describe(options: Namespace) -> None:
    with progress() as job:
        dataset = open_dataset(options, job)
        facts, findings = _facts(dataset), dataset_findings(dataset, job=job)
    tell(findings, () if options.json else facts["notes"])
    if options.json:
        print(json.dumps({**facts, "findings": [each.to_json() for each in findings]}, indent=1))
        return
    print(f"{facts['rows']:,} rows")
    for target, classes in facts["targets"].items():
        print(f"target: {target}")
        for label, count in classes.items():
            print(f"  {count:>9,}  {label}")
    width = max(len("column"), *(len(column["name"]) for column in facts["columns"]))
    print(f"\n{'column':<{width}}  {'kind':<11}  {'role':<7}  missing")
    for each in facts["columns"]:
        print(
            f"{each['name']:<{width}}  {each['kind']:<11}  {each['role']:<7}  {each['missing']:>7,}"
        )


def _facts(dataset: Dataset) -> dict[str, Any]:
    target = dataset.targets[0] if dataset.targets else None
    problems = [problem for name in dataset.targets if (problem := dataset.target_problem(name))]
    return {
        "rows": len(dataset),
        "target": target,
        "targets": {name: dataset.class_counts(name) for name in dataset.targets},
        "classes": {} if target is None else dataset.class_counts(target),
        "notes": [*dataset.notes, *problems],
        "columns": [
            {"name": each.name, "kind": each.kind, "role": each.role, "missing": each.missing}
            for each in dataset.columns
        ],
    }
