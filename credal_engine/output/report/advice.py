"""The sections that tell a reader where to look: findings, hard kinds of row, undecided rows."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.importance import Importance
from credal_engine.analysis.explaining.segments import Segments
from credal_engine.analysis.findings.finding import Finding
from credal_engine.core.arrays import MISSING, Ints
from credal_engine.core.job import Job
from credal_engine.data.text import counted
from credal_engine.output.report.markup import Content, bullets, hint, section, table, tag
from credal_engine.output.shell import command_line
from credal_engine.predicting.decision import Decision, undecided_rows
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.measures.names import UNSEEN_CLASS

_STRONGEST_COLUMNS = 20
MOST_ROWS = 50
_MOST_CLASSES = 8


def findings_section(findings: Sequence[Finding]) -> Element | None:
    items = [_item(finding) for finding in findings]
    return section("Findings", tag("ul", *items, class_="findings")) if items else None


def _item(finding: Finding) -> Element:
    advice = None
    if remedy := finding.remedy:
        advice = tag("small", f" {remedy.label}: ", tag("code", command_line(remedy.flags)))
    word = tag("strong", f"{finding.severity.capitalize()}. ")
    return tag("li", word, finding.text, advice, class_=f"is-{finding.severity}")


def where_section(importance: Importance, segments: Segments) -> Element:
    shown = importance.columns[:_STRONGEST_COLUMNS]
    about = "Importance is how much worse the predictions get when a column is shuffled (log loss)."
    if len(shown) < len(importance.columns):
        about += f" These are the {len(shown)} strongest columns."
    columns = (
        (each.name, f"{each.importance:.3f}" if each.is_clear else "no clear effect")
        for each in shown
    )
    rules = [(each.rule, f"{each.rows:,}", each.contrast) for each in segments.segments]
    return section(
        "Where and why",
        hint(about),
        table(("column", "importance"), columns, numbers=[1]),
        tag("h3", "Hard kinds of row"),
        table(("rows where", "rows", "trouble"), rules, [1]) if rules else hint(segments.absence),
        bullets((*importance.notes, *segments.notes)),
    )


def undecided_section(run: Run, decisions: Sequence[Decision], job: Job) -> Element:
    """Of the first repeat, with whose rows `decisions` begins."""
    predictions, title = run.predictions, "Undecided rows"
    size = len(predictions.table)
    undecided = np.flatnonzero(undecided_rows(decisions)[:size])
    if not len(undecided):
        return section(title, tag("p", "Every row gets exactly one class."))
    shown, source = undecided[:MOST_ROWS], predictions.table
    about = f"More than one class is left in {len(undecided):,} of {counted(len(source), 'row')}."
    if len(shown) < len(undecided):
        about += f" These are the first {len(shown)}; an export of the predictions has them all."
    about += " Each class has its lower and upper probability, and the best guess is in bold."
    about += f" {predictions.level_note(run.settings)}".rstrip()
    described = [
        _describe(run, forecast, decision, shown, job.silent())
        for forecast, decision in zip(predictions.forecasts, decisions, strict=True)
    ]
    ids = [c.name for c in run.dataset.columns if c.role == "id" and c.name in source.names][:1]
    several = len(described) > 1
    lines: list[list[Content]] = []
    for row in shown.tolist():
        known_as = [f"{row + 1:,}", *(str(source.cells[n].iloc[row]) for n in ids)]
        for forecast, cells in zip(predictions.forecasts, described, strict=True):
            if row in cells:
                lines.append([*known_as, *[forecast.target.name] * several, *cells[row]])
                known_as = [""] * len(known_as)
    head = ["row", *ids, *["target"] * several, "classes left", "true class"]
    return section(title, hint(about), table([*head, "notes"], lines))


def _describe(
    run: Run, forecast: Forecast, decision: Decision, shown: Ints, job: Job
) -> dict[int, tuple[Element, str, str]]:
    """The set, the true class and the notes of the shown rows that leave this target open."""
    rows = shown[decision.sizes[shown] > 1]
    lower, upper = forecast.intervals(run.settings, rows, decision.sets[rows], job)
    classes, cells = (*forecast.classes, UNSEEN_CLASS), {}
    for place, (row, note) in enumerate(zip(rows.tolist(), forecast.notes(rows), strict=True)):
        members = np.flatnonzero(decision.sets[row])
        best, span = decision.best_guess[row], forecast.target.span_text(members.tolist())
        members = (
            members if span else members[np.lexsort((-upper[place, members], members != best))]
        )
        chips = [
            tag(
                "span",
                tag("strong" if c == best else "span", classes[c]),
                tag("small", f" {lower[place, c]:.2f}–{upper[place, c]:.2f}"),
                class_="chip",
            )
            for c in members[:_MOST_CLASSES]
        ]
        rest = f" and {len(members) - len(chips)} more" if len(members) > len(chips) else None
        true = "" if forecast.truth[row] == MISSING else classes[forecast.truth[row]]
        cells[row] = (tag("td", span and f"{span}: ", *chips, rest), true, note)
    return cells
