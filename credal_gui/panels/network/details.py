"""The card beside the canvas: the whole network in words, or the selected node or arc."""

import html

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QStackedWidget, QTextBrowser, QWidget

from credal_engine.data.text import counted
from credal_engine.models.graphs.drawing import Detail, Drawing, Item
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import wording
from credal_gui.panels.network.direction import DirectionBar
from credal_gui.panels.network.painters import PAINTERS
from credal_gui.tasks import TaskRunner
from credal_gui.widgets.layout import STRETCH, Card, hbox, vbox
from credal_gui.widgets.text import paragraph, plain_label, set_or_hide, tooltip
from credal_gui.widgets.theme import theme


class Details(Card):
    node_chosen = Signal(object)
    """It carries a node, or None for the whole network."""

    def __init__(self) -> None:
        super().__init__()
        self._nodes: tuple[str, ...] | None = None
        self.chooser = QComboBox(maxVisibleItems=20)
        self.chooser.setToolTip(tooltip("Find a column, and see what the model learned of it."))
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.chooser.activated.connect(lambda: self.node_chosen.emit(self.chooser.currentData()))
        self.badge = plain_label(role="badge")
        self.overview, self.item_page = Overview(), ItemPage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.overview)
        self._pages.addWidget(self.item_page)
        self.direction = DirectionBar()
        top = hbox((self.chooser, 1), self.badge)
        vbox(top, (self._pages, 1), self.direction, on=self, margins=8, spacing=8)

    def show_details(self, drawing: Drawing, item: Item | None, settings: Settings) -> None:
        node = item[1] if isinstance(item, tuple) else item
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
        if item is None or node is None:
            self.overview.show_overview(drawing, settings)
        else:
            self.item_page.show_item(drawing, item, node, settings)
        self._pages.setCurrentIndex(item is not None)


class ItemPage(QWidget):
    """This page asks the drawing for an item's detail, and hands it to the painter of its kind."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.warning = paragraph("heading"), paragraph("warning")
        self.role = plain_label(role="muted", wrap=True, tip=wording.BLANKET)
        self.by_kind = {kind: make() for kind, make in PAINTERS.items()}
        self.runner = TaskRunner(self)
        self.runner.failed.connect(lambda message: set_or_hide(self.warning, message))
        self._subject: tuple[Drawing, Item] | None = None
        self._settings = Settings()
        labels, painters = (self.title, self.role, self.warning), self.by_kind.values()
        vbox(*labels, *((each, 1) for each in painters), STRETCH, on=self, margins=0, spacing=4)

    def show_item(self, drawing: Drawing, item: Item, node: str, settings: Settings) -> None:
        earlier, self._subject = self._subject, (drawing, item)
        is_same, moved_on = earlier == self._subject, settings is not self._settings
        self._settings = settings
        if not is_same:
            self.title.setText(drawing.title(item))
            set_or_hide(self.role, wording.role_of(drawing, node) if item == node else "")
            excess = drawing.excess(node)
            set_or_hide(self.warning, excess and f"Too many combinations: {excess}.")
            if not earlier or earlier[0].title(earlier[1]) != self.title.text():
                self._paint(None)
        # Restarting at each step of a drag would never let a result through.
        if not is_same or (moved_on and not self.runner.busy):
            self._ask(drawing, item)

    def _ask(self, drawing: Drawing, item: Item) -> None:
        settings = self._settings

        def arrive(detail: Detail | None) -> None:
            self._paint(detail)
            if settings is not self._settings:
                self._ask(drawing, item)

        self.runner.start(lambda _: drawing.detail(item, settings), arrive)

    def _paint(self, detail: Detail | None) -> None:
        for kind, painter in self.by_kind.items():
            painter.setVisible(isinstance(detail, kind))
            if isinstance(detail, kind):
                painter.show_detail(detail)


class Overview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._drawing = Drawing()
        self.size_label = plain_label(role="heading")
        self.origin = plain_label(role="muted", wrap=True)
        self._heading = plain_label("As a formula", "heading")
        self.formula = QTextBrowser()
        self.formula.setFrameShape(QFrame.Shape.NoFrame)
        self.formula.document().setDocumentMargin(0)
        self.legend = plain_label(role="muted", wrap=True, tip=wording.BLANKET)
        items = (self.size_label, self.origin, 8, self._heading, (self.formula, 1), 4, self.legend)
        vbox(*items, on=self, margins=(4, 0, 4, 0), spacing=4)
        theme.changed.connect(self._write_formula)

    def show_overview(self, drawing: Drawing, settings: Settings) -> None:
        self.origin.setText(wording.origin(settings, drawing))
        if drawing != self._drawing:
            self._drawing = drawing
            nodes, arcs = len(drawing.dag.nodes), len(drawing.dag.arcs)
            self.size_label.setText(f"{counted(nodes, 'column')}, {counted(arcs, 'arc')}")
            self.legend.setText(wording.legend(drawing))
            self._write_formula()

    def _write_formula(self) -> None:
        lines: list[str] = []
        for text, power, matters in self._drawing.formula():
            ink = theme.colors.text if matters else theme.colors.muted
            indent = "margin: 2px 0 0 24px; text-indent: -14px" if lines else "margin: 0"
            lines.append(
                f'<p style="{indent}; color: {ink}">{html.escape(text)}<sup>{power}</sup></p>'
            )
        self.formula.setHtml("".join(lines))
        self._heading.setVisible(bool(lines))
        grey = "Lines in grey have no effect on predictions."
        self._heading.setToolTip(tooltip(f"{self._drawing.formula_meaning} {grey}"))
