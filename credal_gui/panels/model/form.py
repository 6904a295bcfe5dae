"""The target, and every setting in force."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QToolButton, QVBoxLayout, QWidget

from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.values import Settings
from credal_engine.tables.text import counted
from credal_gui.panels.model.editors import EDITORS, FormCombo
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.icons import icon
from credal_gui.widgets.text import plain_label, tooltip

_TARGET_HELP = "The column that holds the class to predict."


class ModelForm(QFrame):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setMinimumWidth(208)
        self._analysis = analysis
        self._shown_data: object = self
        self._shown_values: object = None
        self.target = FormCombo()
        self.target.setPlaceholderText("Choose a column")
        self.target.activated.connect(
            lambda _: analysis.data.choose_target(self.target.currentText())
        )
        self.target_facts = plain_label(role="muted", wrap=True)
        self.target_problem = plain_label(role="error", wrap=True)
        self.more = _more_button()
        self.more.toggled.connect(self._show_settings)
        self.editors = {name: EDITORS[each.kind](each, analysis) for name, each in CATALOG.items()}
        self._fields = {
            name: _field(CATALOG[name].label, CATALOG[name].help, editor.widget)
            for name, editor in self.editors.items()
        }
        self._lay_out()
        analysis.changed.connect(self._refresh)
        analysis.data.settled.connect(self._show_target)

    def _lay_out(self) -> None:
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(12, 8, 12, 8)
        column.setSpacing(12)
        column.addWidget(
            _field("Target", _TARGET_HELP, self.target, self.target_facts, self.target_problem)
        )
        basic = [field for name, field in self._fields.items() if not CATALOG[name].advanced]
        advanced = [field for name, field in self._fields.items() if CATALOG[name].advanced]
        for widget in (*basic, self.more, *advanced):
            column.addWidget(widget)
        column.addStretch()
        self.scroller = QScrollArea()
        self.scroller.setWidget(content)
        self.scroller.setWidgetResizable(True)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        frame = QVBoxLayout(self)
        frame.setContentsMargins(0, 4, 0, 4)
        frame.addWidget(self.scroller)

    def _refresh(self) -> None:
        analysis = self._analysis
        data = analysis.dataset if analysis.dataset is not None else analysis.targets
        values = (data, self._on_slider, _values_except(analysis.settings, self._on_slider))
        if data != self._shown_data:
            self._shown_data = data
            self._show_target()
        if values != self._shown_values:
            self._shown_values = values
            self._show_settings()

    @property
    def _on_slider(self) -> str | None:
        caution = self._analysis.shown_settings.caution
        return caution.name if caution else None

    def _show_target(self) -> None:
        analysis, dataset = self._analysis, self._analysis.dataset
        targets = analysis.targets
        self.target.clear()
        for column in targets if dataset is None else dataset.columns:
            self.target.add(column.name, None, column.name)
        self.target.setCurrentIndex(self.target.findText(targets[0].name) if targets else -1)
        self.target.setEnabled(dataset is not None)
        problem = dataset.target_problem(targets[0].name) if dataset and targets else None
        facts = [f"{len(t.levels):,} class{'' if len(t.levels) == 1 else 'es'}" for t in targets]
        self.target_facts.setText(" · ".join([*facts, counted(len(analysis.features), "feature")]))
        self.target_facts.setVisible(not problem)
        self.target_problem.setText(problem or "")
        self.target_problem.setVisible(bool(problem))

    def _show_settings(self) -> None:
        analysis, more = self._analysis, self.more.isChecked()
        self.more.setIcon(icon("mdi6.chevron-down" if more else "mdi6.chevron-right"))
        shown = {each.name for each in analysis.settings.in_force() if more or not each.advanced}
        shown.discard(self._on_slider or "")
        for name, field in self._fields.items():
            if name in shown:
                self.editors[name].refresh()
                field.setEnabled(analysis.dataset is not None or CATALOG[name].stage != "fit")
            field.setVisible(name in shown)


def _values_except(settings: Settings, name: str | None) -> dict[str, object]:
    return {each: value for each, value in settings.given.items() if each != name}


def _more_button() -> QToolButton:
    button = QToolButton()
    button.setText("More")
    button.setToolTip(tooltip("The decision rule, the cost of errors and finer settings."))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setProperty("role", "disclosure")
    button.setCheckable(True)
    return button


def _field(title: str, explanation: str, editor: QWidget, *below: QWidget) -> QWidget:
    field = QWidget()
    field.setToolTip(tooltip(explanation))
    editor.setAccessibleName(title)
    column = QVBoxLayout(field)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(4)
    for widget in (plain_label(title, "heading"), editor, *below):
        column.addWidget(widget)
    return field
