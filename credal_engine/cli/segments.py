"""credal segments"""

import json
from argparse import Namespace

from credal_engine.analysis.explaining.segments import find_segments
from credal_engine.cli.console import progress, say
from credal_engine.cli.evaluate import tested_run
from credal_engine.data.text import counted


def run(options: Namespace) -> None:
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
