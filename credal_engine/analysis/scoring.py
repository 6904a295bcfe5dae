"""How a trained model does on another table."""

from dataclasses import asdict, dataclass
from typing import Any

from credal_engine.analysis.evaluation.comparison import Comparison, compare_on_rows
from credal_engine.analysis.evaluation.over_time import Period, periods_of
from credal_engine.analysis.findings.finding import Finding, worst_first
from credal_engine.analysis.findings.predicting import file_findings
from credal_engine.analysis.findings.training import training_warnings
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.shaping import with_outcomes
from credal_engine.data.table import Table
from credal_engine.data.text import listed
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.intervals import reported_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Scorecard:
    """In a `comparison`, the other model comes first. `periods` divide the column `dated_by`."""

    predictions: Predictions
    measures: dict[str, Any]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    dated_by: str
    periods: tuple[Period, ...]
    comparison: Comparison | None

    def to_json(self) -> dict[str, Any]:
        facts = {**self.measures, "findings": [each.to_json() for each in self.findings]}
        facts["over_time"] = [asdict(each) for each in self.periods]
        if self.comparison:
            (differences,) = self.comparison.differences
            facts["against"] = {
                "method": self.comparison.method,
                "measures": self.comparison.values[0],
                "differences": {n: each and each.to_json() for n, each in differences.items()},
            }
        return facts


def score(
    predictor: Predictor,
    table: Table,
    outcomes: Table | None = None,
    against: Predictor | None = None,
    job: Job = UNWATCHED,
) -> Scorecard:
    """Predict a table, and measure the rows that have a class in it or in `outcomes`."""
    settings, targets = predictor.settings, [each.name for each in predictor.targets]
    if outcomes is not None:
        table = with_outcomes(table, outcomes, targets, job.part(0, 0.2))
    predictions = predictor.predict(table, job.part(0.2, 0.5))
    measures = reported_measures([predictions], settings, job.part(0.5, 0.7))
    found = [*file_findings(predictions, settings), *training_warnings(predictor)]
    for name, model in (("The model", predictor), ("The other model", against)):
        if model and model.files.get(table.name) == len(table.as_read):
            text = f"{name} seems to have been trained on {table.name}, which flatters its figures."
            found.append(Finding("repeated-rows", "warning", text))
    findings = worst_first(found)
    notes = [*predictions.table.notes, *predictions.warnings(settings)]
    if prevalence := settings["prevalence"]:
        notes.append(f"The answers are for use where {prevalence}; these rows count as they come.")
    if not measures["rows"]:
        notes.append(f"{table.name} has no {listed(targets)} to score; add its outcomes.")
    comparison = compare_with(predictions, settings, against, job.part(0.7, 1)) if against else None
    dated_by, periods = periods_of(predictions, settings)
    by_date = tuple(periods) if dated_by else ()
    return Scorecard(predictions, measures, findings, tuple(notes), dated_by, by_date, comparison)


def compare_with(
    predictions: Predictions, settings: Settings, other: Predictor, job: Job
) -> Comparison:
    """Have another model predict the same rows, as the baseline."""
    theirs = other.predict(predictions.table, job.part(0, 0.7))
    contestants = [(theirs, other.settings), (predictions, settings)]
    return compare_on_rows(contestants, job=job.part(0.7, 1))
