"""The command credal score measures a saved model on a table, once its classes are known."""

import json
from argparse import Namespace

from credal_engine.analysis.scoring import Scorecard, score
from credal_engine.cli.console import progress
from credal_engine.cli.evaluate import print_measures, print_run
from credal_engine.cli.findings import status_after, tell
from credal_engine.cli.predict import open_model, whole_table
from credal_engine.cli.step_options import with_outcomes_of
from credal_engine.data.text import counted
from credal_engine.output.storage.model_file import load_model
from credal_engine.predicting.measures.names import measure_text


def run_score(options: Namespace) -> int:
    predictor = open_model(options)
    other = None if options.against is None else load_model(options.against)
    with progress() as job:
        table, targets = whole_table(options, predictor, job), [c.name for c in predictor.targets]
        table = with_outcomes_of(options, table, targets, job.part(0, 0.2))
        card = score(predictor, table, None, other, job.part(0.2, 1))
    tell(card.findings, card.notes)
    if options.json:
        print(json.dumps(card.to_json(), indent=1))
    else:
        _print_card(card, options)
    return status_after(card.findings, options.strict)


def _print_card(card: Scorecard, options: Namespace) -> None:
    print(card.predictions.description)
    print_measures(card.measures)
    if card.periods:
        print(f"By {card.dated_by}")
    for each in card.periods:
        real = f"{measure_text('accuracy', each.accuracy):>6} of {counted(each.rows, 'row')}"
        print(f"  {each.name:<12}expected {each.expected_accuracy:6.1%}, real {real}")
    if card.comparison:
        print(f"\nDifferences are from {options.against}. {card.comparison.method}")
        for place, name in enumerate((options.against, options.model_file)):
            print(name)
            print_run(card.comparison, place)
