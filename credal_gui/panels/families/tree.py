"""The view of a credal tree, with the selected row's path and rule."""

from itertools import islice

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QToolBar, QWidget

from credal_engine.models.families.tree.model import TreeBeliefs, TreeModel, row_text
from credal_engine.models.families.tree.nodes import LEAF
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.panels.families.tree_canvas import TreeCanvas
from credal_gui.panels.families.tree_cards import Cards
from credal_gui.panels.inspector.tree_rule import RULE_MEANING
from credal_gui.plots.saving import offer_saving
from credal_gui.widgets.card import card
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.icons import icon
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label, tooltip
from credal_gui.widgets.viewport import ZOOM_STEP

_PATHS = 8
"""How many paths are highlighted for a row with gaps."""
_NO_ROW = "Select a row in Predictions to see its path and its rule."


class TreeView(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.canvas = TreeCanvas()
        offer_saving(self.canvas, "tree")
        self.summary = ElidedLabel("muted")
        self.rule = plain_label(_NO_ROW, wrap=True, selectable=True, tip=RULE_MEANING)
        self.rule.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.rule.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.commands: dict[str, QAction] = {}
        self.toolbar = self._toolbar()
        top = hbox(self.toolbar, (self.summary, 1))
        vbox(top, (card(self.canvas, margin=2), 1), self.rule, on=self)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
        beliefs = fold.beliefs
        assert isinstance(beliefs, TreeBeliefs)
        model, bounds = beliefs.model, beliefs.node_bounds(settings.model_caution)
        leaves = {} if place is None else model.leaves(beliefs.rows, place)
        self.summary.setText(_summary(model, fold.origin))
        self.rule.setText(row_text(model, leaves, bounds, most=1) if leaves else _NO_ROW)
        cards = Cards(model, fold.model.known, bounds)
        self.canvas.show_tree(cards, list(islice(leaves, _PATHS)))

    def _toolbar(self) -> QToolBar:
        bar, canvas = QToolBar(), self.canvas
        zoom_in, zoom_out = lambda: canvas.zoom(ZOOM_STEP), lambda: canvas.zoom(1 / ZOOM_STEP)
        bar.setIconSize(QSize(18, 18))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        for label, picture, meaning, slot in (
            ("Open all", "expand-all-outline", "Show every node.", canvas.open_all),
            ("Close all", "collapse-all-outline", "Keep the row's path open.", canvas.close_all),
            ("Zoom in", "magnify-plus-outline", "Or turn the wheel.", zoom_in),
            ("Zoom out", "magnify-minus-outline", "Or turn the wheel.", zoom_out),
            ("Fit", "fit-to-screen-outline", "Show all that stays readable.", canvas.fit),
            ("Save…", "image-outline", "Save what is in view as a picture.", self._offer_formats),
        ):
            action = self.commands[label] = bar.addAction(icon(f"mdi6.{picture}"), label)
            action.setToolTip(tooltip(f"{label.rstrip('…')}. {meaning}"))
            action.triggered.connect(slot)
        return bar

    def _offer_formats(self) -> None:
        corner = self.toolbar.actionGeometry(self.commands["Save…"]).bottomLeft()
        at = self.canvas.mapFromGlobal(self.toolbar.mapToGlobal(corner))
        self.canvas.customContextMenuRequested.emit(at)


def _summary(model: TreeModel, origin: str) -> str:
    leaves = int((model.nodes.feature == LEAF).sum())
    size = f"{leaves:,} leaves. Click a node to open or close it." if leaves > 1 else "one leaf."
    return f"Tree of {origin or 'all training rows'}: {size}"
