"""The editor of the costs. As in the confusion matrix, the true classes run down."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QDialog,
    QLineEdit,
    QWidget,
)

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.credal.loss import Loss, distances, zero_one
from credal_engine.credal.loss_file import CORNER, loss_from_grid, read_loss, write_loss
from credal_engine.data.columns.numbers import (
    decimal_evidence,
    is_number,
    number_text,
    parse_number,
)
from credal_engine.data.text import quoted
from credal_engine.models.settings.catalog import CATALOG
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.controls import dialog_buttons, push_button
from credal_gui.widgets.file_dialog import ask_to_open, ask_to_save
from credal_gui.widgets.grid import (
    ALIGN_CENTER,
    Cell,
    CellModel,
    Grid,
    Heading,
    Index,
    ItemRole,
)
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.number_field import typed_number
from credal_gui.widgets.text import plain_label, set_or_hide

_LONGEST_LABEL = 24


def _decimal_of(texts: Sequence[str]) -> str:
    return decimal_evidence(texts)[0] or "."


class _Costs(CellModel):
    """This model holds `costs[true, predicted]`, and in `typos` the cells that are not numbers."""

    def __init__(self, classes: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.classes = classes
        self.costs = zero_one(len(classes))
        self.typos: dict[tuple[int, int], str] = {}
        names = [(quoted(label, _LONGEST_LABEL)[1:-1], label) for label in classes]
        columns = [
            Heading(f"Predicted\n{short}", label, align=ALIGN_CENTER) for short, label in names
        ]
        self.show([Heading(f"Truly {short}", label) for short, label in names], columns, self._cell)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def _cell(self, row: int, column: int) -> Cell:
        if (row, column) in self.typos:
            return Cell(self.typos[row, column], tint="danger", opacity=0.25)
        return Cell(
            number_text(self.costs[row, column]), tint="window" * (row == column), opacity=1
        )

    def setData(self, index: Index, value: Any, role: int = ItemRole.EditRole) -> bool:
        self.put([[str(value)]], index.row(), index.column())
        return True

    def put(self, texts: Sequence[Sequence[str]], top: int, left: int) -> None:
        decimal = _decimal_of([text for row in texts for text in row])
        for row, cells in enumerate(texts, top):
            for column, text in enumerate(cells, left):
                if math.isnan(cost := parse_number(text, decimal)):
                    self.typos[row, column] = text
                else:
                    self.typos.pop((row, column), None)
                    self.costs[row, column] = cost
        self.announce()

    def fill(self, costs: Floats) -> None:
        self.costs, self.typos = costs, {}
        self.announce()

    def problem(self) -> str:
        if not self.typos:
            return ""
        (row, column), text = min(self.typos.items())
        cause = f"{quoted(text)} is not a number" if text.strip() else "the cost is empty"
        return f"Row {quoted(self.classes[row])}, column {quoted(self.classes[column])}: {cause}."


class LossDialog(QDialog):
    def __init__(
        self,
        classes: Sequence[str],
        loss: Loss | None = None,
        parent: QWidget | None = None,
        review_cost: float | None = None,
        ordered: bool = False,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Costs")
        self._classes = tuple(classes)
        self._usual = (distances if ordered else zero_one)(len(classes))
        self._model = _Costs(self._classes, self)
        self.grid = Grid("Costs", self._model)
        self.grid.setCurrentIndex(self._model.index(0, 0))
        self.grid.horizontalHeader().setMinimumSectionSize(80)
        # Qt would shorten a two-line title as if it were one line.
        self.grid.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.grid.horizontalHeader().setResizeContentsPrecision(0)
        self.grid.resizeColumnsToContents()
        self.review = QLineEdit("" if review_cost is None else number_text(review_cost))
        self.review.setFixedWidth(84)
        self.review.setAccessibleName("Price of a review")
        self.review.textChanged.connect(self._validate)
        self.message = plain_label(role="error", wrap=True)
        buttons, self.ok_button = dialog_buttons(self)
        usual = "An error costs 1 for each grade off." if ordered else "Every error costs 1."
        self.reset_button = push_button("Reset", self._reset, usual)
        self.paste_button = push_button(
            "Paste", self._paste, "Cells from a spreadsheet, labelled or not."
        )
        meaning = "A table labelled by class. In a file, predictions run down."
        self.load_button = push_button("Load…", self._ask_to_load, meaning)
        self.save_button = push_button(
            "Save…", self._ask_to_save, "As a CSV file labelled by class."
        )
        tools = (self.reset_button, self.paste_button, self.load_button, self.save_button)
        self._model.dataChanged.connect(self._validate)
        guide = "What each answer costs, for each true class."
        if len(classes) == 2:
            guide += " Type a cost, then Enter to finish or Tab for the next."
            self.grid.itemDelegate().closeEditor.connect(self._finish_on_enter)
        heading, bottom = plain_label(guide, "muted", wrap=True), hbox(*tools, 16, (buttons, 1))
        priced = plain_label("Reviewing one undecided row costs")
        review = hbox(priced, self.review, plain_label("(optional)", "muted"), STRETCH, spacing=8)
        vbox(heading, (self.grid, 1), review, self.message, bottom, on=self, spacing=8)
        self._fit_to_grid()
        try:
            self._model.fill(loss.matrix(self._classes).T if loss else self._usual.copy())
        except InputError as error:
            self._complain(str(error))

    def loss(self) -> Loss | None:
        """Give the costs, or None where they are the default ones."""
        if np.array_equal(self._model.costs, self._usual):
            return None
        return Loss.of(self._model.costs.T, self._classes)

    def review_cost(self) -> float | None:
        return typed_number(self.review.text()) if self.review.text().strip() else None

    def start_at(self, true: int, predicted: int) -> None:
        self.grid.setCurrentIndex(self._model.index(true, predicted))
        self.grid.setFocus()

    def accept(self) -> None:
        if still_typed := self.grid.indexWidget(self.grid.currentIndex()):
            self.grid.commitData(still_typed)
        if not self._problem():
            super().accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._paste()
        else:
            super().keyPressEvent(event)

    def _finish_on_enter(self, _: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and self.isVisible():
            self.accept()

    def _fit_to_grid(self) -> None:
        side, top = self.grid.verticalHeader(), self.grid.horizontalHeader()
        width = side.sizeHint().width() + top.length() + 48
        self.resize(min(max(width, 560), 1100), min(side.length() + 220, 640))

    def _problem(self) -> str:
        price, (low, high) = self.review_cost(), CATALOG["review_cost"].limits
        if price is not None and not low <= price <= high:
            return "The price of a review must be a number from 0, or empty."
        return self._model.problem()

    def _validate(self) -> None:
        problem = self._problem()
        self._complain(problem)
        self.ok_button.setEnabled(not problem)
        self.save_button.setEnabled(not problem)

    def _complain(self, problem: str) -> None:
        set_or_hide(self.message, problem)

    def _reset(self) -> None:
        self._model.fill(self._usual.copy())

    def _paste(self) -> None:
        try:
            text = io.StringIO(QApplication.clipboard().text(), newline=None)
            self._take([row for row in csv.reader(text, delimiter="\t") if row])
        except (InputError, csv.Error) as error:
            self._complain(str(error))

    def _take(self, rows: list[list[str]]) -> None:
        """Paste a whole matrix at the corner, or a smaller block at the current cell."""
        if not rows:
            raise InputError("The clipboard holds no cells.")
        size, height, width = len(self._classes), len(rows), max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
        if height == width == size + 1 and not is_number(rows[0][0]):
            decimal = _decimal_of([cell for row in rows[1:] for cell in row[1:]])
            places = [f"row {number}" for number in range(1, height + 1)]
            loss = loss_from_grid(rows, self._classes, decimal, "The clipboard", places)
            # Cells land as they lie, unless their corner is that of a saved file.
            as_read = loss.matrix(self._classes)
            self._model.fill(as_read.T if rows[0][0].strip() == CORNER else as_read)
            return
        at = self.grid.currentIndex()
        top, left = (0, 0) if height == width == size else (at.row(), at.column())
        if top + height > size or left + width > size:
            raise InputError(
                f"The clipboard holds {height} × {width} cells, which do not fit here."
            )
        self._model.put(rows, top, left)

    def _ask_to_load(self) -> None:
        ask_to_open(self, "Load costs", ["Tables (*.csv *.tsv *.txt *.xlsx)"], Path(), self._load)

    def _ask_to_save(self) -> None:
        ask_to_save(self, "Save costs", ["CSV (*.csv)"], Path("costs"), self._save)

    def _load(self, path: Path) -> None:
        try:
            self._model.fill(read_loss(path, self._classes).matrix(self._classes).T)
        except InputError as error:
            self._complain(str(error))

    def _save(self, path: Path) -> None:
        try:
            write_loss(Loss.of(self._model.costs.T), self._classes, path)
            self._complain("")
        except InputError as error:
            self._complain(str(error))


def why_no_costs(analysis: Analysis) -> str:
    """Say why no costs can be set, or give an empty text."""
    class_lists = {frozenset(target.levels) for target in analysis.targets}
    if len(class_lists) > 1:
        return "One table of costs serves every target, so they must have the same classes."
    if analysis.settings.decides_jointly:
        return "Costs of errors need each target to get its own answer: change “Abstain”."
    return "" if class_lists else "Choose a target first."


def ask_for_costs(analysis: Analysis, parent: QWidget) -> None:
    """Open the costs, at the one that is most often raised: that of missing the rarest class."""
    target, settings = analysis.targets[0], analysis.settings
    loss, review = settings["loss"], settings["review_cost"]
    dialog = LossDialog(target.levels, loss, parent, review, target.ordered)
    counts = {} if analysis.dataset is None else analysis.dataset.class_counts(target.name)
    by_size = np.argsort([-counts.get(label, 0) for label in target.levels], kind="stable")
    dialog.start_at(int(by_size[-1]), int(by_size[0]))
    dialog.accepted.connect(
        lambda: analysis.change(loss=dialog.loss(), review_cost=dialog.review_cost())
    )
    dialog.open()
