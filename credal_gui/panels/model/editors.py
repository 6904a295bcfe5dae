"""One editor for each kind of setting."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import QPushButton, QWidget

from credal_engine.core.errors import InputError
from credal_engine.data.text import counted
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.files import read_graph
from credal_engine.models.options.setting import Kind, Setting
from credal_engine.models.settings.summary import value_text
from credal_gui.panels.loss_dialog import ask_for_costs, why_no_costs
from credal_gui.state.analysis import Analysis, in_form_words
from credal_gui.widgets.controls import CheckList, ElidedComboBox, push_button
from credal_gui.widgets.file_dialog import ask_to_open
from credal_gui.widgets.layout import holder, vbox
from credal_gui.widgets.number_field import NumberField
from credal_gui.widgets.text import paragraph, plain_label, tooltip

_DRAWN, _FROM_FILE = "Drawn graph", "From a file…"


class FormCombo(ElidedComboBox):
    """In this list each entry explains itself. It ignores the wheel, which scrolls the form."""

    def __init__(self) -> None:
        super().__init__()
        self._entries = QStandardItemModel(self)
        self.setModel(self._entries)
        self.setMaxVisibleItems(20)

    def add(self, text: str, value: str | None, explanation: str, enabled: bool = True) -> None:
        entry = QStandardItem(text)
        entry.setData(value, Qt.ItemDataRole.UserRole)
        entry.setToolTip(tooltip(explanation))
        entry.setEnabled(enabled)
        self._entries.appendRow(entry)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Editor:
    """An editor shows a setting's value on `refresh`, and hands any edit to the analysis."""

    widget: QWidget

    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        self.setting, self.analysis = setting, analysis

    def refresh(self) -> None:
        raise NotImplementedError

    def commit(self, value: object) -> None:
        self.analysis.change(**{self.setting.name: value})


class ChoiceEditor(Editor):
    widget: FormCombo

    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self.widget = FormCombo()
        self.widget.activated.connect(lambda _: self._activate())

    def refresh(self) -> None:
        self.widget.clear()
        # Families that share a choice may explain it differently.
        own = self.analysis.settings.family.settings.get(self.setting.name, self.setting)
        for choice in self.setting.choices:
            refusal = self.analysis.refusal(self.setting.name, choice.value)
            explanation = (
                f"{in_form_words(refusal)}."
                if refusal
                else (own.choice(choice.value) or choice).help
            )
            self.widget.add(choice.label, choice.value, explanation, enabled=not refusal)
        if choice_made := own.choice(self.analysis.settings[self.setting.name]):
            self.widget.setCurrentText(choice_made.label)
            self.widget.setToolTip(tooltip(f"{self.setting.help}\n\n{choice_made.help}"))

    def _activate(self) -> None:
        if self.widget.currentData() != self.analysis.settings[self.setting.name]:
            self.commit(self.widget.currentData())


class StructureEditor(ChoiceEditor):
    def refresh(self) -> None:
        super().refresh()
        if isinstance(self.analysis.settings[self.setting.name], Dag):
            self.widget.add(_DRAWN, None, "The graph shown in the Network tab.")
            self.widget.setCurrentText(_DRAWN)
            self.widget.setToolTip(tooltip(self.setting.help))
        self.widget.add(_FROM_FILE, None, "A CSV of arcs with the header from,to; BIF or XMLBIF.")

    def _activate(self) -> None:
        if self.widget.currentText() == _FROM_FILE:
            self.refresh()
            dataset = self.analysis.dataset
            source = dataset.table.source if dataset is not None else None
            filters = ["Graphs (*.csv *.bif *.xml *.xmlbif)"]
            folder = source.parent if source else Path()
            ask_to_open(self.widget.window(), "Open a graph", filters, folder, self._read)
        elif self.widget.currentData():
            super()._activate()

    def _read(self, path: Path) -> None:
        names = [column.name for column in (*self.analysis.features, *self.analysis.targets)]
        try:
            self.commit(read_graph(path, names))
        except InputError as error:
            self.analysis.activity.failed.emit(str(error))


class NumberEditor(Editor):
    widget: NumberField

    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self.widget = NumberField()
        self.widget.entered.connect(self.commit)

    def refresh(self) -> None:
        self.widget.show_value(self.analysis.settings[self.setting.name])


class LossEditor(Editor):
    widget: QPushButton

    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self.widget = QPushButton()
        self.widget.clicked.connect(lambda: ask_for_costs(analysis, self.widget.window()))

    def refresh(self) -> None:
        equal = self.analysis.settings[self.setting.name] is None
        usual = "By distance…" if any(t.ordered for t in self.analysis.targets) else "All equal…"
        self.widget.setText(usual if equal else "Your own costs…")
        refusal = why_no_costs(self.analysis)
        self.widget.setEnabled(not refusal)
        self.widget.setToolTip(tooltip(refusal))


class ColumnsEditor(Editor):
    widget: CheckList

    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self.widget = CheckList(setting.label)
        self.widget.setFixedHeight(112)
        self.widget.setProperty("role", "card")
        self.widget.itemChanged.connect(lambda _: self._tick())

    def refresh(self) -> None:
        chosen = self.analysis.settings[self.setting.name]
        names = [column.name for column in self.analysis.features]
        if names != [item.text() for item in self.widget.entries]:
            self.widget.clear()
            self.widget.addItems(names)
        self.widget.tick(lambda name: chosen == "all" or name in chosen)

    def _tick(self) -> None:
        names = self.widget.ticked
        self.commit("all" if len(names) == self.widget.count() else names)


class ArcsEditor(Editor):
    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self.widget = self._label = plain_label(wrap=True)

    def refresh(self) -> None:
        count = counted(len(self.analysis.settings[self.setting.name]), "arc")
        self._label.setText(f"{count}, set in the Network tab")


class DirectionsEditor(Editor):
    def __init__(self, setting: Setting, analysis: Analysis) -> None:
        super().__init__(setting, analysis)
        self._label = paragraph()
        self.clear = push_button("Take back", lambda: self.commit(()))
        self.widget = holder(vbox(self._label, self.clear, margins=0, spacing=4))

    def refresh(self) -> None:
        self._label.setText(value_text(self.setting, self.analysis.settings[self.setting.name]))


EDITORS: dict[Kind, Callable[[Setting, Analysis], Editor]] = {
    "choice": ChoiceEditor,
    "structure": StructureEditor,
    "number": NumberEditor,
    "integer": NumberEditor,
    "loss": LossEditor,
    "columns": ColumnsEditor,
    "arcs": ArcsEditor,
    "directions": DirectionsEditor,
}
