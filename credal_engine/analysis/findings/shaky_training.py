"""What training itself warns of, and tests that flatter by their design."""

from collections.abc import Iterator

from credal_engine.analysis.evaluation.role_notes import overlaps
from credal_engine.analysis.evaluation.run_notes import SAME_GRAPH, fold_notes
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings import unmet_goal
from credal_engine.analysis.findings.finding import Finding
from credal_engine.predicting.predictor import Predictor


def in_model(predictor: Predictor) -> Iterator[Finding]:
    yield from unmet_goal.in_model(predictor)
    for text in (*predictor.whole.warnings, *predictor.settings.notes):
        yield Finding("shaky-training", "warning", text)


def in_run(run: Run) -> Iterator[Finding]:
    yield from in_model(run.predictor)
    for text in fold_notes(run.predictor, run.repeats, goals=False):
        yield Finding("shaky-training", "warning", text)
    if SAME_GRAPH in run.notes:
        yield Finding("same-graph", "advice", SAME_GRAPH)
    if (test := run.plan.test) is not None:
        for text in overlaps(run.dataset, test):
            yield Finding("test-overlap", "warning", f"{test.name}: {text}")
