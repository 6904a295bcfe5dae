"""Columns of a new file that are empty, shifted, in other units or far outside training."""

from collections.abc import Iterator, Mapping

from credal_engine.analysis.findings.doubtful_cells import OPEN_WHERE_IT_MATTERS
from credal_engine.analysis.findings.finding import Finding, Remedy
from credal_engine.analysis.findings.flagged import Flagged
from credal_engine.data.text import counted, listed, quoted
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.screening import EMPTY, FAR, OTHER_UNITS, SHIFTED, Screening

CAUSES = (EMPTY, FAR, OTHER_UNITS, SHIFTED)


def find(
    screening: Screening, flagged: Mapping[str, Flagged], rows_in_file: int, settings: Settings
) -> Iterator[Finding]:
    trusts = settings["far_values"] == "use"
    effect = "the answers there cannot be trusted" if trusts else OPEN_WHERE_IT_MATTERS
    if not trusts and settings["undecided"] == "guess":
        effect = "the answers there are mere guesses from the other columns"
    remedy = None if trusts else Remedy.by_settings("Use the values anyway", far_values="use")
    positions = {screening.features[k].name: k for k in screening.used}
    if rows := flagged.get(SHIFTED):
        rows.columns = [screening.features[k].name for k in screening.displaced]
        text = (
            f"The columns do not seem to be the training columns, but shifted or swapped: values "
            f"like those of {quoted(rows.columns[0])} are in "
            f"{quoted(next(iter(screening.displaced.values())))}, so line the columns up."
        )
        yield rows.finding("shifted-columns", "serious", text)
    if rows := flagged.get(EMPTY):
        is_whole = min(rows.notes.values()) == rows_in_file
        amount = "no values" if is_whole else f"no values {rows.where}"
        has = "it has" if len(rows.columns) == 1 else "they have"
        text = (
            f"The model uses {listed(rows.columns)}, but {has} {amount}; {OPEN_WHERE_IT_MATTERS}."
        )
        yield rows.finding("empty-column", "serious", text)
    if rows := flagged.get(OTHER_UNITS):
        name, scale = rows.columns[0], screening.scales.get(positions[rows.columns[0]])
        text = (
            f"{quoted(name)}{_too(rows)} seems to be in other units, far outside training"
            f"{_times(scale)}; this concerns {counted(rows.count, 'row')}, and {effect}."
        )
        yield rows.finding("other-units", "serious", text, remedy)
    if rows := flagged.get(FAR):
        name = rows.columns[0]
        marks = screening.summaries[positions[name]].marks
        text = (
            f"{quoted(name)}{_too(rows)} is far outside its training range of about "
            f"{marks[0]:,.7g} to {marks[-1]:,.7g} {rows.where}, and {effect}."
        )
        many = rows.count >= 0.1 * rows_in_file
        yield rows.finding("far-outside-training", "serious" if many else "warning", text, remedy)


def _too(rows: Flagged) -> str:
    return f" (like {listed(rows.columns[1:], 3)})" if len(rows.columns) > 1 else ""


def _times(scale: float | None) -> str:
    if scale is None:
        return ""
    times = float(f"{max(scale, 1 / scale):.2g}")
    return f": its numbers are about {times:,.10g} times {'larger' if scale > 1 else 'smaller'}"
