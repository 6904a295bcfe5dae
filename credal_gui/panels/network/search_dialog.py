"""The options of a search for a graph."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QSpinBox,
    QWidget,
)

from credal_engine.data.text import counted
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_gui.widgets.text import plain_label, tooltip


class SearchDialog(QDialog):
    def __init__(self, settings: Settings, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Search for a graph")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = buttons.addButton("Search", QDialogButtonBox.ButtonRole.AcceptRole)
        self.start.setProperty("role", "primary")
        self.start.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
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
