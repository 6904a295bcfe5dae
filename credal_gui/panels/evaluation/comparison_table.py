"""A table of models' figures, each with its differences from the first."""

from collections.abc import Sequence

from credal_engine.analysis.evaluation.comparison import Comparison
from credal_engine.predicting.measures.names import INTERVAL, measure_text
from credal_gui.panels.evaluation.figure_table import FigureTable, measure_heading
from credal_gui.widgets.grid import Cell, Heading

_INTERVAL = Heading(
    f"    {INTERVAL}",
    "Where the true difference plausibly lies. If this includes 0, it may be chance.",
)
_MARKS = {"higher": (" ▲", "accent"), "lower": (" ▼", "accent")}
_COST_MARKS = {"higher": (" dearer", "danger"), "lower": (" cheaper", "success")}


class ComparisonTable(FigureTable):
    def show_comparison(self, titles: Sequence[str], comparison: Comparison) -> str:
        """Fill the table, and say how to read its marks."""
        names = list(comparison.values[0])
        headings, cells = [], []
        for place, (title, values) in enumerate(zip(titles, comparison.values, strict=True)):
            headings.append(Heading(title))
            cells.append([Cell(measure_text(name, values[name])) for name in names])
            if place:
                headings += [Heading(f"    minus {titles[0].replace('Run ', 'run ')}"), _INTERVAL]
                pairs = [_difference_cells(comparison, place, name) for name in names]
                cells += map(list, zip(*pairs, strict=True))
        columns = [measure_heading(name) for name in names]
        self.show_cells(headings, columns, lambda row, column: cells[row][column])
        return "Cost decides." if "cost" in names else "▲ ▼ clearly higher or lower."


def _difference_cells(comparison: Comparison, place: int, name: str) -> tuple[Cell, Cell]:
    if (difference := comparison.differences[place - 1][name]) is None:
        return Cell("–"), Cell("–")
    estimate, interval = difference.texts(name)
    marks = _MARKS
    if "cost" in comparison.values[0]:
        # A run can be right more often and still cost more.
        marks = _COST_MARKS if name == "cost" else {}
    mark, tint = marks.get(difference.verdict, ("", ""))
    return Cell(estimate + mark, difference.verdict, tint), Cell(interval)
