"""Choosing the target from a list, or ticking several."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QToolButton,
    QWidget,
)

from credal_engine.data.columns.column import MOST_GRADES
from credal_engine.data.text import counted, fold
from credal_gui.panels.model.editors import FormCombo
from credal_gui.panels.model.order_dialog import OrderDialog
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.controls import TICKS, CheckList, sheet_menu, tool_button
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import paragraph, plain_label, set_or_hide, tooltip


class TargetPicker(QWidget):
    """The picker follows the analysis. A column chosen in `combo` becomes the only target."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self._shown: object = self
        self.combo = FormCombo()
        self.combo.setAccessibleName("Target")
        self.combo.setPlaceholderText("Choose a column")
        self.combo.activated.connect(self._choose)
        self.ticks = TargetTicks(analysis)
        self.several = self._several_button()
        self.facts, self.problem = paragraph("muted"), paragraph("error")
        meaning = "Put the classes in order, if they are grades such as mild, moderate and severe."
        self.order = tool_button("", self._ask_for_order, meaning, "mdi6.sort-ascending")
        self.order.setAccessibleName("Order of the classes")
        line = hbox((self.combo, 1), self.order, self.several, spacing=0)
        vbox(line, self.facts, self.problem, on=self, margins=0, spacing=4)
        self.setFocusProxy(self.combo)
        analysis.changed.connect(self._refresh)
        analysis.data.settled.connect(self._show)

    def _several_button(self) -> QToolButton:
        menu = sheet_menu(self.ticks, self)
        menu.aboutToShow.connect(self.ticks.start)
        meaning = "Tick several columns, to predict them together."
        button = tool_button("", menu, meaning, "mdi6.format-list-checks")
        button.setAccessibleName("Several targets")
        return button

    def _ask_for_order(self) -> None:
        dialog = OrderDialog(self._analysis.targets[0], self.window())
        dialog.accepted.connect(lambda: self._analysis.data.order_classes(dialog.order))
        dialog.open()

    def _choose(self) -> None:
        if (name := self.combo.currentData()) is not None:
            self._analysis.data.choose_target(name)

    def _refresh(self) -> None:
        analysis = self._analysis
        data = analysis.dataset if analysis.dataset is not None else analysis.targets
        if data != self._shown:
            self._shown = data
            self._show()

    def _show(self) -> None:
        dataset, targets = self._analysis.dataset, self._analysis.targets
        names = [target.name for target in targets]
        self.combo.clear()
        if len(names) > 1:
            self.combo.add(counted(len(names), "target"), None, "\n".join(names))
        for column in targets if dataset is None else dataset.columns:
            self.combo.add(column.name, column.name, column.name)
        place = self.combo.findData(names[0]) if len(names) == 1 else 0 if names else -1
        self.combo.setCurrentIndex(place)
        self.setEnabled(dataset is not None)
        # One order serves every target.
        classes = {frozenset(target.levels) for target in targets}
        self.order.setEnabled(len(classes) == 1 and 2 <= len(targets[0].levels) <= MOST_GRADES)
        problem = next(filter(None, map(dataset.target_problem, names)), "") if dataset else ""
        self.facts.setText(self._facts())
        self.facts.setToolTip(tooltip("\n".join(names)))
        self.facts.setVisible(not problem)
        set_or_hide(self.problem, problem)
        if self.ticks.isVisible():
            self.ticks.show_ticks()

    def _facts(self) -> str:
        features = counted(len(self._analysis.features), "feature")
        sizes = sorted({len(target.levels) for target in self._analysis.targets})
        if not sizes:
            return features
        span = f"{sizes[0]:,}" + (f"–{sizes[-1]:,}" if len(sizes) > 1 else "")
        each = " each" if len(self._analysis.targets) > 1 else ""
        noun = "grades" if all(target.ordered for target in self._analysis.targets) else "classes"
        return f"{span} {'class' if sizes == [1] else noun}{each} · {features}"


class TargetTicks(QWidget):
    """Every column has a tick box here, which Space or a click anywhere on its line turns."""

    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self._analysis = analysis
        self.search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        self.search.textChanged.connect(self._narrow)
        self.columns = CheckList("Targets")
        self.columns.setUniformItemSizes(True)
        self.columns.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.columns.itemClicked.connect(self._turn)
        space = QShortcut(QKeySequence(Qt.Key.Key_Space), self.columns)
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._turn(self.columns.currentItem()))
        self.refusal = plain_label(role="error", wrap=True)
        self.setFixedSize(320, 380)
        title = plain_label("Tick the columns to predict", "heading")
        vbox(title, self.search, self.columns, self.refusal, on=self)

    def start(self) -> None:
        dataset = self._analysis.dataset
        self.columns.clear()
        self.search.clear()
        self.refusal.hide()
        for column in dataset.columns if dataset is not None else ():
            item = QListWidgetItem(column.name, self.columns)
            item.setToolTip(tooltip(column.name))
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
        self.show_ticks()
        first = next(
            (item for item in self.columns.entries if item.checkState() == TICKS[True]), None
        )
        if first:
            self.columns.scrollToItem(first, QListWidget.ScrollHint.PositionAtCenter)
        self.search.setFocus()

    def show_ticks(self) -> None:
        names = {target.name for target in self._analysis.targets}
        self.columns.tick(names.__contains__)

    def _narrow(self, typed: str) -> None:
        for item in self.columns.entries:
            item.setHidden(fold(typed) not in fold(item.text()))

    def _turn(self, item: QListWidgetItem | None) -> None:
        if item is None or (dataset := self._analysis.dataset) is None:
            return
        ticked = item.checkState() != TICKS[True]
        problem = dataset.target_problem(item.text()) if ticked else None
        set_or_hide(self.refusal, f"{problem}." if problem else "")
        if not problem:
            item.setCheckState(TICKS[ticked])
            self._analysis.data.tick_target(item.text(), ticked)
