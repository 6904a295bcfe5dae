"""Which rows are hard, and which classes are mistaken for which."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from credal_engine.analysis.evaluation.breakdown import (
    Breakdown,
    Tally,
    break_down,
    size_groups,
    total,
)
from credal_engine.core.job import Job
from credal_engine.data.text import count_text, counted, quoted
from credal_engine.predicting.measures.decisions import pooled_decisions
from credal_engine.predicting.measures.intervals import reported_measures
from credal_engine.predicting.measures.names import (
    CLASS_MEASURES,
    INTERVAL,
    INTERVALS_HELP,
    MEASURES,
    Measures,
    measure_text,
    with_interval_text,
)
from credal_gui.panels.evaluation.figure_table import FigureTable, measure_heading
from credal_gui.panels.evaluation.page import CHART_PAUSE_MILLISECONDS, Page
from credal_gui.plots.bar_chart import Bar, BarChart
from credal_gui.widgets.grid import Cell, Heading
from credal_gui.widgets.layout import card, hbox, side_by_side, vbox
from credal_gui.widgets.text import ElidedLabel, plain_label

_COLUMNS = ("rows", "accuracy", "determinacy", "single_accuracy", "coverage", "u65", "u80")
_ALONE = Heading(
    "right as the answer", "When this class alone is the answer, how often it is right."
)
_MOST_SIZES = 5
_FEW_CLASSES = 4
_MOST_LETTERS_ACROSS = 110


class _BreakdownPage(Page):
    def refresh(self) -> None:
        shown = self.shown
        if shown.absence:
            self.say(shown.absence)
            return
        wanted = self.wanted_targets()

        def work(job: Job) -> dict[str, Breakdown]:
            decisions = pooled_decisions(shown.repeats, shown.settings, job)
            return {j.target.name: break_down(j, job) for j in decisions if j.target.name in wanted}

        self.work.ask((shown.repeats, shown.settings, wanted), work, self.draw)

    def wanted_targets(self) -> list[str]:
        return [self.shown.target] if self.shown.target else self.shown.targets

    def draw(self, breakdowns: dict[str, Breakdown]) -> None:
        raise NotImplementedError


class HardRowsPage(_BreakdownPage):
    def __init__(self) -> None:
        body = QWidget()
        super().__init__(body, CHART_PAUSE_MILLISECONDS)
        self.accuracy = BarChart("Accuracy of the single best guess", tracks=True)
        self.sizes = BarChart("Set sizes", tracks=True)
        for chart in (self.accuracy, self.sizes):
            chart.heading = chart.accessibleName()
        self.table = FigureTable("Figures for each class")
        charts = hbox(card(self.accuracy), card(self.sizes))
        vbox(charts, (card(self.table), 1), on=body, margins=0)

    def draw(self, breakdowns: dict[str, Breakdown]) -> None:
        parts = list(breakdowns.values())
        noun = "row" if len(parts) == 1 and len(self.shown.repeats) == 1 else "answer"
        if noun == "row" and "cases" in parts[0].measures:
            noun = "case"
        self.accuracy.show_bars(_accuracy_bars(parts, noun))
        self.sizes.show_bars(_size_bars(parts, noun))
        lines = 1 + max(len(self.accuracy.bars), len(self.sizes.bars))
        self.sizes.setMinimumHeight(lines * (self.fontMetrics().height() + 10) + 4)
        if len(parts) == 1:
            self._fill(parts[0].classes, parts[0].by_class, parts[0].answered_alone)
            about = "The table has a line for the rows of each true class."
        else:
            self._fill(list(breakdowns), [part.measures for part in parts])
            about = "The bars add up all targets, and the table has a line for each."
        gain = parts[0].measures.get("hand_over_gain")
        gained = "" if gain is None else f"Hand-over changes accuracy by {100 * gain:+.1f} points."
        self.reveal(gained, self.shown.source, about)

    def _fill(
        self, names: Sequence[str], lines: Sequence[Measures], alone: Sequence[Tally] = ()
    ) -> None:
        def cell(row: int, column: int) -> Cell:
            if column == len(_COLUMNS):
                right, rows = count_text(alone[row].right), count_text(alone[row].rows)
                return Cell(_share_text(alone[row]), f"{right} of {rows}")
            return Cell(measure_text(_COLUMNS[column], lines[row][_COLUMNS[column]]))

        columns = [*map(measure_heading, _COLUMNS), *([_ALONE] if alone else [])]
        self.table.show_cells([Heading(name) for name in names], columns, cell)


class ConfusionPage(_BreakdownPage):
    def __init__(self) -> None:
        title, table = ElidedLabel(role="heading"), FigureTable("Confusion matrix")
        title.setContentsMargins(8, 4, 8, 0)
        self.classes = FigureTable("The best guess in each class")
        about = plain_label(
            f"{self.classes.accessibleName()}, with {INTERVAL}s", "heading", tip=INTERVALS_HELP
        )
        about.setContentsMargins(title.contentsMargins())
        super().__init__(
            side_by_side(card(title, table), card(about, self.classes), 320, 140, down=True)
        )
        self.title, self.table = title, table
        self.measuring = self.add_work(self._stopped)

    def refresh(self) -> None:
        super().refresh()
        if not (shown := self.shown).absence:
            work = partial(reported_measures, shown.repeats, shown.settings)
            self.measuring.ask((shown.repeats, shown.settings, shown.target), work, self._list)

    def _list(self, measures: dict[str, Any]) -> None:
        classes = measures.get("targets", {}).get(self.wanted_targets()[0], measures)["classes"]
        lines, names = list(classes.values()), list(CLASS_MEASURES)
        self.classes.show_cells(
            [*map(Heading, classes)],
            [Heading(each.label, each.help) for each in CLASS_MEASURES.values()],
            lambda row, column: Cell(with_interval_text(names[column], lines[row])),
        )

    def wanted_targets(self) -> list[str]:
        return super().wanted_targets()[:1]

    def draw(self, breakdowns: dict[str, Breakdown]) -> None:
        ((target, part),) = breakdowns.items()
        sets, counts, names = part.confusion.sets, part.confusion.counts, part.set_names
        totals = counts.sum(axis=1)
        numbered = sum(map(len, names)) > _MOST_LETTERS_ACROSS

        def cell(row: int, column: int) -> Cell:
            if not (count := float(counts[row, column])):
                return Cell("")
            members = sets[column]
            tint = "muted" if members is None else "danger"
            if members and row in members:
                tint = "success" if len(members) == 1 else "accent"
            story = f"True class: {part.classes[row]}\nAnswer: {names[column]}"
            return Cell(count_text(count), story, tint, 0.08 + 0.4 * count / totals[row])

        rows = [
            Heading(name, short=f"{place + 1}  {name}" if numbered else "")
            for place, name in enumerate(part.classes)
        ]
        columns = [
            Heading(name, short=_numbers(members) if numbered and members else "")
            for name, members in zip(names, sets, strict=True)
        ]
        line = self.fontMetrics().height()
        height = 3 * line if len(rows) <= _FEW_CLASSES else line + 10
        self.table.verticalHeader().setDefaultSectionSize(height)
        self.table.show_cells(rows, columns, cell)
        of_target = f"{quoted(target)}: " if len(self.shown.targets) > 1 else ""
        others = ". For another target, use the list above." if self.shown.is_joint else ""
        self.title.setText(f"{of_target}True classes down, answers across{others}")
        self.reveal("Green is right, blue holds the true class, red misses it.", self.shown.source)


def _numbers(members: Sequence[int]) -> str:
    return "|".join(str(c + 1) for c in members) if len(members) <= 4 else f"{len(members)} classes"


def _share_text(tally: Tally) -> str:
    return measure_text("accuracy", tally.share)


def _accuracy_bars(parts: Sequence[Breakdown], noun: str) -> list[Bar]:
    def bar(label: str, tally: Tally, meaning: str) -> Bar:
        text = f"{_share_text(tally)} of {counted(tally.rows, noun)}" if tally.rows else "none"
        return Bar.of(label, tally.share or 0, meaning, text)

    bars = [
        bar(
            "Decided",
            total(part.determinate for part in parts),
            "How often an ordinary classifier is right where this one gives a single class.",
        ),
        bar(
            "Undecided",
            total(part.indeterminate for part in parts),
            MEASURES["accuracy_when_indeterminate"].help,
        ),
    ]
    if handed := parts[0].handed_over:
        bars.append(bar("Handed over", handed, "The second model on the undecided rows."))
    return bars


def _size_bars(parts: Sequence[Breakdown], noun: str) -> list[Bar]:
    groups = size_groups(parts, _MOST_SIZES)
    rows = total(groups.values()).rows
    return [
        Bar.of(
            label,
            tally.rows / rows,
            f"{tally.rows / rows:.1%} of all. {_share_text(tally)} of these hold the true class.",
            counted(tally.rows, noun),
        )
        for label, tally in groups.items()
    ]
