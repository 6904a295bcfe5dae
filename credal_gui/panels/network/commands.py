"""The graph editor's commands: its tool bar, context menu and keys, and the search's dialog."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFormLayout,
    QMenu,
    QSizePolicy,
    QSpinBox,
    QToolBar,
    QToolButton,
    QWidget,
)

from credal_engine.analysis.explaining.model_graph import graph_settings
from credal_engine.data.text import counted
from credal_engine.models.graphs.files import SUFFIXES_WITH_TABLES
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network.editor import PENS, GraphEditor
from credal_gui.panels.network.exchange import FORMATS, Exchange
from credal_gui.plots.viewport import ZOOM_STEP
from credal_gui.widgets.controls import dialog_buttons, tool_button
from credal_gui.widgets.text import plain_label, tooltip
from credal_gui.widgets.theme import icon

# name: label, icon, keys, meaning
_COMMANDS = {
    "undo": ("Undo", "undo", "Ctrl+Z", "Take back the last edit."),
    "redo": ("Redo", "redo", "Ctrl+Shift+Z Ctrl+Y", "Make the edit again."),
    "arc": ("Add an arc from here", "vector-line", "A", "Then choose its other end."),
    "next": ("Select the next arc", "debug-step-over", "Space", "Among this box's arcs."),
    "reverse": ("Reverse", "swap-horizontal", "R", "Turn the selected arc round."),
    "delete": (
        "Delete",
        "trash-can-outline",
        "Del Backspace",
        "The selected arcs, or all of a box's.",
    ),
    "clear": ("Clear the graph", "broom", "Shift+Del", "Remove every arc. Undo brings them back."),
    "require": ("Require", "check-circle-outline", "Q", "Search must keep the selected arcs."),
    "forbid": ("Forbid", "cancel", "X", "Search must avoid the selected arcs."),
    "free": ("Clear required and forbidden arcs", "eraser", "", ""),
    "all": ("Select all", "select-all", "Ctrl+A", ""),
    "arrange": ("Arrange", "sitemap-outline", "L", "Lay the boxes out in layers."),
    "out": ("Zoom out", "magnify-minus-outline", "-", "Or turn the wheel."),
    "in": ("Zoom in", "magnify-plus-outline", "+ =", "Or turn the wheel."),
    "fit": ("Fit", "fit-to-screen-outline", "F", "Show the whole graph."),
    "import": ("Import…", "tray-arrow-down", "", "Take the arcs from a CSV, BIF or XMLBIF file."),
}


class GraphCommands(QToolBar):
    learn_asked = Signal(str, str)
    """It carries a setting's name and its value."""

    def __init__(self, editor: GraphEditor, exchange: Exchange) -> None:
        super().__init__()
        self._editor, canvas = editor, editor.canvas
        self.setIconSize(QSize(18, 18))
        slots: dict[str, Callable[[], object]] = {
            "undo": lambda: editor.attempt(editor.document.undo),
            "redo": lambda: editor.attempt(editor.document.redo),
            "arc": canvas.start_arc,
            "next": canvas.next_arc,
            "reverse": editor.reverse,
            "delete": editor.delete,
            "clear": editor.clear,
            "require": editor.require,
            "forbid": editor.forbid,
            "free": editor.free_all,
            "all": lambda: canvas.select([*canvas.figure.boxes, *canvas.figure.routes]),
            "arrange": editor.arrange,
            "out": lambda: canvas.zoom(1 / ZOOM_STEP),
            "in": lambda: canvas.zoom(ZOOM_STEP),
            "fit": canvas.fit,
            "import": exchange.ask_import,
        }
        self.named = {name: self._action(name, slot) for name, slot in slots.items()}
        self._learning: dict[tuple[str, str], QAction] = {}
        self.learn_menu, self.export_menu = self._learn_menu(), QMenu(self)
        self.exports = {
            suffix: self.export_menu.addAction(f"{label}…", partial(exchange.ask_export, suffix))
            for suffix, label in FORMATS.items()
        }
        self.pen = QComboBox()
        self.pen.addItems(list(PENS))
        self.pen.setToolTip(
            tooltip("What a drag between boxes adds: an arc (an arrow), or a rule for Search.")
        )
        self.pen.currentTextChanged.connect(editor.choose_pen)
        self._fill_bar()
        self.context_menu = QMenu(self)
        for group in ("arc next all", "reverse delete clear", "require forbid free", "arrange fit"):
            self._add_group(self.context_menu, group)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._open_menu)
        canvas.selection_changed.connect(self.refresh)
        editor.shown.connect(self.refresh)

    def refresh(self) -> None:
        canvas, document, drawing = self._editor.canvas, self._editor.document, self._editor.drawing
        editable, has_data = canvas.editable, document.dataset is not None
        is_open = has_data and bool(graph_settings(document.settings))
        arcs, nodes = canvas.selected_arcs(), canvas.selected_nodes()
        linked = any(drawing.dag.parents(node) or drawing.dag.children(node) for node in nodes)
        searchable = not drawing.only_targets
        enabled = {
            "undo": document.done,
            "redo": document.undone,
            "arc": editable and len(nodes) == 1,
            "next": drawing.arcs,
            "reverse": editable and len(arcs) == 1 and arcs[0] in drawing.real_arcs,
            "delete": editable and (arcs or linked),
            "clear": editable and drawing.dag.arcs,
            "require": editable and arcs and searchable,
            "forbid": editable and arcs and searchable,
            "free": is_open and (document.settings["require"] or document.settings["forbid"]),
            "import": is_open and drawing.dag.nodes,
        }
        for name, state in enabled.items():
            self.named[name].setEnabled(bool(state))
        self.learn.setEnabled(is_open)
        self.pen.setEnabled(is_open and searchable)
        if not searchable:
            self.pen.setCurrentIndex(0)
        for suffix, action in self.exports.items():
            action.setEnabled(
                editable if is_open else has_data or suffix not in SUFFIXES_WITH_TABLES
            )

    def _action(self, name: str, slot: Callable[[], object]) -> QAction:
        label, picture, keys, meaning = _COMMANDS[name]
        action = QAction(icon(f"mdi6.{picture}"), label, self)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.setShortcutVisibleInContextMenu(True)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(tooltip(f"{label} ({key})\n{meaning}" if key else meaning))
        action.triggered.connect(lambda: slot())
        self._editor.canvas.addAction(action)
        return action

    def _learn_menu(self) -> QMenu:
        menu = QMenu(self, toolTipsVisible=True)
        for name, lead in (("structure", ""), ("target_graph", "Among targets: ")):
            for choice in CATALOG[name].choices:
                label = lead + choice.label + "…" * (choice.value == "search")
                action = menu.addAction(label, partial(self.learn_asked.emit, name, choice.value))
                action.setToolTip(tooltip(choice.help))
                self._learning[name, choice.value] = action
            menu.addSeparator()
        menu.aboutToShow.connect(self._offer_learning)
        menu.addAction(self.named["free"])
        return menu

    def _offer_learning(self) -> None:
        settings = self._editor.document.settings
        for (name, value), action in self._learning.items():
            action.setVisible(
                name in graph_settings(settings) and not settings.refusal(name, value)
            )

    def _fill_bar(self) -> None:
        meaning = "Work the graph out from the data."
        self.learn = tool_button("Learn", self.learn_menu, meaning, "mdi6.auto-fix")
        self.addWidget(self.learn)
        self._add_group(self, "undo redo")
        self.addSeparator()
        self.addWidget(self.pen)
        self.addActions(
            [self.named[name] for name in ("reverse", "delete", "clear", "require", "forbid")]
        )
        self._add_group(self, "arrange out in fit")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.addAction(self.named["import"])
        self.addWidget(tool_button("Export graph", self.export_menu, picture="mdi6.tray-arrow-up"))
        for name in ("arrange", "import"):
            button = self.widgetForAction(self.named[name])
            assert isinstance(button, QToolButton)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def _add_group(self, holder: QMenu | QToolBar, names: str) -> None:
        holder.addSeparator()
        holder.addActions([self.named[name] for name in names.split()])

    def _open_menu(self, at: QPoint) -> None:
        self.context_menu.popup(self._editor.canvas.mapToGlobal(at))


class SearchDialog(QDialog):
    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Search for a graph")
        self.score = QComboBox()
        for place, choice in enumerate(CATALOG["score"].choices):
            self.score.addItem(choice.label, choice.value)
            self.score.setItemData(place, tooltip(choice.help), Qt.ItemDataRole.ToolTipRole)
        self.score.setCurrentIndex(self.score.findData(settings["score"]))
        self.sample_size = QDoubleSpinBox(decimals=3)
        self.sample_size.setRange(*CATALOG["sample_size"].limits)
        self.sample_size.setValue(settings["sample_size"])
        self.max_parents = QSpinBox()
        self.max_parents.setRange(*map(int, CATALOG["max_parents"].limits))
        self.max_parents.setValue(settings["max_parents"])
        buttons, self.start = dialog_buttons(self, "Search")
        form = QFormLayout(self)
        form.setSpacing(8)
        for name in ("score", "sample_size", "max_parents"):
            field = getattr(self, name)
            field.setToolTip(tooltip(CATALOG[name].help))
            form.addRow(CATALOG[name].label, field)
        required = counted(len(settings["require"]), "required arc")
        forbidden = counted(len(settings["forbid"]), "forbidden arc")
        form.addRow(plain_label(f"With {required} and {forbidden}.", "muted"))
        form.addRow(buttons)
        self.score.currentIndexChanged.connect(self._follow_score)
        self._follow_score()

    def changes(self) -> dict[str, Any]:
        return {
            "structure": "search",
            "score": self.score.currentData(),
            "sample_size": self.sample_size.value(),
            "max_parents": self.max_parents.value(),
        }

    def _follow_score(self) -> None:
        self.sample_size.setEnabled(self.score.currentData() == "bdeu")
