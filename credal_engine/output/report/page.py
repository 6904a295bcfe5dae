"""The whole page, and its sections on the data and the model."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.importance import column_importance
from credal_engine.analysis.explaining.model_graph import saved_drawing
from credal_engine.analysis.explaining.segments import find_segments
from credal_engine.analysis.findings.finding import Finding, notes_beside
from credal_engine.analysis.findings.training import run_findings
from credal_engine.core.atomic import atomic_write
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.columns.column import MOST_GRADES, SET_ASIDE, Column
from credal_engine.data.text import counted, listed
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.graphs.layout import Point
from credal_engine.models.settings.summary import value_text
from credal_engine.output.report import results
from credal_engine.output.report.advice import findings_section, undecided_section, where_section
from credal_engine.output.report.effects import effects_section
from credal_engine.output.report.graph import graph_picture
from credal_engine.output.report.markup import bullets, hint, section, table, tag
from credal_engine.output.report.summary import summary_page
from credal_engine.predicting.forecast import flag_notes
from credal_engine.predicting.measures.decisions import pooled_decisions
from credal_engine.predicting.measures.intervals import measures_with_intervals

_MOST_COLUMNS = 200
_MOST_NODES = 150
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def write_report(
    run: Run,
    path: str | Path,
    job: Job = UNWATCHED,
    *,
    positions: Mapping[str, Point] | None = None,
    findings: Sequence[Finding] | None = None,
) -> None:
    """`positions` are the centres of the graph's nodes, and `findings` replace the run's own.

    A failure leaves the old file.
    """
    job = job.part(0, 1, "Writing the report")
    findings = run_findings(run, job) if findings is None else findings
    notes = (*run.notes, *flag_notes(run.predictions.flag_counts()))
    decisions = pooled_decisions(run.repeats, run.settings, job.part(0, 0.1))
    measures = measures_with_intervals(run.repeats, decisions, run.settings)
    importance = column_importance(run.predictions, run.settings, job.part(0.1, 0.35))
    segments = find_segments(run.predictions, run.settings, job.part(0.35, 0.4))
    drawing = saved_drawing(run.predictor)
    title = f"Predicting {listed(run.dataset.targets, 3)} in {run.dataset.table.name}"
    body = tag(
        "main",
        summary_page(run, title, decisions, measures, importance, segments, findings),
        section("The test in detail", tag("p", _testing(run))),
        results.headline(run, measures),
        bullets(run.predictions.rough_answers(run.settings), "warning"),
        hint(
            "A credal classifier answers with a set of classes where the data cannot single one "
            "out. A row with one class is decided, and one with several is undecided."
        ),
        findings_section(findings),
        bullets(notes_beside(findings, notes)),
        results.measures_section(measures),
        where_section(importance, segments),
        effects_section(drawing, run.settings),
        results.curves_section(run, job.part(0.4, 0.7)),
        results.confusion_section(run, decisions, job.part(0.7, 0.8)),
        _graph_section(drawing, positions or {}),
        _settings_section(run),
        _data_section(run, findings),
        undecided_section(run, decisions, job.part(0.8, 1)),
    )
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("style", files(__package__).joinpath("style.css").read_text(encoding="utf-8")),
    )
    page = tostring(tag("html", head, tag("body", body), lang="en"), "utf-8", "html")
    job.report(1)
    with atomic_write(path) as stream:
        stream.write(b"<!doctype html>\n" + page)


def _testing(run: Run) -> str:
    plan = run.plan
    parts = [run.predictions.description]
    if plan.repeats > 1:
        parts.append(f"repeated {plan.repeats} times")
    for share, what in ((plan.label_noise, "labels"), (plan.feature_noise, "feature values")):
        if share:
            parts.append(f"with noise in {100 * share:g}% of the training {what}")
    return f"{', '.join(parts)}, seed {plan.seed}."


def _graph_section(drawing: Drawing, positions: Mapping[str, Point]) -> Element | None:
    if not (graph := drawing.dag).arcs:
        return None
    size = f"{counted(len(graph.nodes), 'column')} and {counted(len(graph.arcs), 'arc')}"
    whose = "among the targets" if drawing.only_targets else "of the model"
    about = f"The graph {whose}, as trained on all labelled rows, has {size}."
    if len(graph.nodes) > _MOST_NODES:
        return section("Graph", hint(f"{about} Over {_MOST_NODES} columns are too many to draw."))
    about += f" {(Drawing if drawing.only_targets else drawing).arc_meaning}"
    return section("Graph", hint(about), graph_picture(drawing, positions))


def _settings_section(run: Run) -> Element:
    rows, ordered = [], any(each.ordered for each in run.predictor.targets)
    for setting in (each for each in run.settings.in_force() if not each.hidden):
        value = run.settings[setting.name]
        meaning = (setting.choice(value) or setting).help
        rows.append((setting.label, value_text(setting, value, ordered), hint(meaning)))
    listing = table(("setting", "value", "meaning"), rows)
    return section("Settings", tag("div", listing, class_="settings"))


def _data_section(run: Run, findings: Sequence[Finding]) -> Element:
    dataset = run.dataset
    about = (
        f"{dataset.table.name} has {counted(len(dataset), 'row')}, "
        f"{run.predictor.training_rows:,} of them labelled, "
        f"and {counted(len(dataset.columns), 'column')}."
    )
    if len(dataset.columns) > _MOST_COLUMNS:
        about += f" The first {_MOST_COLUMNS} are listed, with the targets first."
    columns = sorted(dataset.columns, key=lambda column: column.role != "target")[:_MOST_COLUMNS]
    rows = ((c.name, c.role, c.kind, f"{c.missing:,}", hint(_values(c))) for c in columns)
    listing = table(("column", "role", "kind", "missing", "values"), rows, numbers=[3])
    steps = [f"Step {k}: {step}" for k, step in enumerate(dataset.table.steps, 1)]
    notes = bullets([*steps, *notes_beside(findings, dataset.notes)])
    return section("Data", hint(about), notes, listing)


def _values(column: Column) -> str:
    if column.role in SET_ASIDE:
        return ""
    if column.ordered:
        noun = "grades" if column.role == "target" else "levels"
        return f"{noun}, from lowest to highest: {listed(column.levels, MOST_GRADES)}"
    if column.kind == "categorical":
        return listed(column.levels, 6)
    if (cuts := column.cuts) is None:
        return ""
    return {
        "typed": f"cut at {'; '.join(f'{point:g}' for point in cuts.points)}",
        "mdl": "cut where the classes change",
        "frequency": f"cut into {cuts.bins} ranges of equal frequency",
        "width": f"cut into {cuts.bins} ranges of equal width",
    }[cuts.method]
