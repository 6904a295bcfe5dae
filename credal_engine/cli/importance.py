"""credal importance"""

import json
from argparse import Namespace

from credal_engine.analysis.explaining.importance import column_importance
from credal_engine.cli.console import progress, say
from credal_engine.cli.evaluate import tested_run


def run(options: Namespace) -> None:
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
