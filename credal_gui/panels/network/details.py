"""The card beside the canvas: the whole network, or the table of the selected node."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QComboBox, QFrame, QHeaderView, QStackedWidget, QWidget

from credal_engine.models.families.network.network_data import NetworkData
from credal_engine.models.families.network.node_table import NodeTable, count_node
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import wording
from credal_gui.panels.network.drawing import Drawing
from credal_gui.panels.network.overview import Overview
from credal_gui.panels.network.table_model import NodeTableModel
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.grid import Grid
from credal_gui.widgets.layout import STRETCH, hbox, vbox
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip
from credal_gui.widgets.theme import theme


class Details(QFrame):
    node_chosen = Signal(object)
    """A node, or None for the whole network."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._nodes: tuple[str, ...] | None = None
        self.chooser = QComboBox(maxVisibleItems=20)
        self.chooser.setToolTip(tooltip("Find a column and see its counts."))
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.chooser.activated.connect(self._choose)
        self.badge = plain_label()
        self.overview, self.node_page = Overview(), NodePage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.overview)
        self._pages.addWidget(self.node_page)
        vbox(hbox((self.chooser, 1), self.badge), self._pages, on=self, margins=8, spacing=8)
        self._style_badge()
        theme.changed.connect(self._style_badge)

    def show_details(
        self, drawing: Drawing, node: str | None, data: NetworkData | None, settings: Settings
    ) -> None:
        if drawing.dag.nodes != self._nodes:
            self._nodes = drawing.dag.nodes
            self.chooser.clear()
            self.chooser.addItem("Whole network")
            for name in sorted(self._nodes, key=str.casefold):
                self.chooser.addItem(name, name)
        self.chooser.setCurrentIndex(0 if node is None else self.chooser.findData(node))
        self.badge.setVisible(bool(drawing.targets))
        if drawing.targets:
            kind, meaning = wording.kind_of(drawing)
            self.badge.setText(kind)
            self.badge.setToolTip(tooltip(meaning))
        if node is None:
            self.overview.show_overview(drawing, settings)
        else:
            self.node_page.show_node(drawing, node, data, settings)
        self._pages.setCurrentIndex(node is not None)

    def _choose(self) -> None:
        self.node_chosen.emit(self.chooser.currentData())

    def _style_badge(self) -> None:
        self.badge.setStyleSheet(
            f"QLabel {{ background: {theme.colors.selection}; color: {theme.colors.text};"
            " border-radius: 10px; padding: 0 10px; font-weight: 600; }"
        )


class NodePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.factor = plain_label(role="heading", wrap=True)
        self.role = plain_label(role="muted", wrap=True, tip=wording.BLANKET)
        self.warning = plain_label(role="warning", wrap=True)
        self.kind = plain_label(role="muted", wrap=True)
        self.grid = Grid()
        self.grid.verticalHeader().hide()
        self.grid.setShowGrid(False)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.grid.setTabKeyNavigation(False)
        self.grid.horizontalHeader().setResizeContentsPrecision(200)
        self.model: NodeTableModel | None = None
        self._no_table = QStandardItemModel(self)
        self.runner = TaskRunner(self)
        self.runner.failed.connect(lambda message: set_or_hide(self.warning, message))
        self._family: tuple[NetworkData, str, tuple[str, ...]] | None = None
        self._settings = Settings()
        labels = (self.factor, self.role, self.warning)
        vbox(*labels, (self.grid, 1), self.kind, STRETCH, on=self, margins=0, spacing=4)
        for label in (self.factor, self.warning):
            label.setMinimumWidth(1)

    def show_node(
        self, drawing: Drawing, node: str, data: NetworkData | None, settings: Settings
    ) -> None:
        self._settings = settings
        counted = node not in drawing.dropped
        self.factor.setText(wording.factor(drawing, node) if counted else node)
        self.role.setText(wording.role_of(drawing, node))
        large = ""
        if data and node in drawing.outgrown:
            large = f"Too many combinations: {wording.table_size(data, drawing.dag, node)}."
        set_or_hide(self.warning, large)
        family = (data, node, data.parents(drawing.dag, node)) if data and counted else None
        self.grid.setVisible(family is not None)
        if family != self._family:
            self._family = family
            self._set_model(None)
            self.runner.cancel()
            if family:
                self.runner.start(lambda _: count_node(family[0].coded, *family[1:]), self._fill)
        self._estimate()

    def _fill(self, table: NodeTable) -> None:
        assert self._family is not None
        model = NodeTableModel(table, self._family[0].levels, self._settings, self)
        self._set_model(model)
        for row in model.heading_rows():
            self.grid.setSpan(row, 0, 1, model.columnCount())
        self.grid.resizeColumnsToContents()
        self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._estimate()

    def _estimate(self) -> None:
        kind = ""
        if self.model:
            self.model.estimate(self._settings)
            hidden = self.model.intervals is None
            if hidden != self.grid.isColumnHidden(3):
                self.grid.setColumnHidden(3, hidden)
                self.grid.resizeColumnToContents(3)
            kind, listed = wording.table_kind(self._settings), len(self.model.table.counts)
            if listed < self.model.table.possible:
                kind += f" Only the {listed:,} commonest combinations of the parents are listed."
        set_or_hide(self.kind, kind)

    def _set_model(self, model: NodeTableModel | None) -> None:
        if model is self.model:
            return
        self.grid.clearSpans()
        old = (self.model, self.grid.selectionModel())
        self.model = model
        self.grid.setModel(model or self._no_table)
        for each in filter(None, old):
            each.deleteLater()
