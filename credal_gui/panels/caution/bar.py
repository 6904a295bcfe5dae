"""The slider for whichever setting makes the sets larger or smaller."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSlider, QVBoxLayout, QWidget

from credal_engine.options.setting import Setting
from credal_gui.panels.caution.choice import ChoiceLine
from credal_gui.panels.caution.scale import place_of, value_at
from credal_gui.panels.caution.summary import Summary
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.number_field import NumberField
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip

_STEPS = 1000
_NO_CAUTION = (
    "No caution to set: this estimator and rule give the single best guess. "
    "For sets, choose an estimator that gives ranges, or the rule “Best set”."
)
_NEVER_ABSTAINS = (
    "No caution to set: every target gets one answer. "
    "To leave the doubtful ones open, change “Abstain”."
)


class CautionBar(QFrame):
    def __init__(self, analysis: Analysis, findings_count: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._analysis = analysis
        self._setting: Setting | None = None
        self.title = plain_label(role="heading")
        self.field = NumberField()
        self.field.setFixedWidth(72)
        self.field.entered.connect(self.set_caution)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 10)
        self.slider.valueChanged.connect(self._slide)
        self._low, self._high = (
            plain_label("more decisive", "muted"),
            plain_label("more cautious", "muted"),
        )
        self._controls = QWidget()
        self.absent = plain_label(role="muted", wrap=True)
        self.choice = ChoiceLine()
        self.summary = Summary()
        self.provisional = plain_label(role="warning")
        self.provisional.hide()
        self._lay_out(findings_count)
        analysis.changed.connect(self._refresh)

    def set_caution(self, value: float | str) -> None:
        if self._setting and value != self._analysis.shown_settings[self._setting.name]:
            self._analysis.change(**{self._setting.name: value})

    def _lay_out(self, findings_count: QWidget) -> None:
        controls = QHBoxLayout(self._controls)
        controls.setContentsMargins(0, 0, 0, 0)
        controls.setSpacing(12)
        for widget in (self.title, self.field, self._low, self.slider, self._high):
            controls.addWidget(widget)
        line = QHBoxLayout()
        line.setSpacing(4)
        line.addWidget(self._controls, 1)
        line.addWidget(self.absent, 1)
        line.addSpacing(24)
        line.addWidget(self.summary)
        line.addWidget(findings_count)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 6, 8, 6)
        column.setSpacing(0)
        # Above the slider, which then stays under the pointer when a drag dismisses this line.
        column.addWidget(self.choice)
        column.addWidget(self.provisional, 0, Qt.AlignmentFlag.AlignRight)
        column.addLayout(line)
        self._name(None)

    def _slide(self, step: int) -> None:
        if self._setting and self._setting.slider:
            self.set_caution(value_at(self._setting.slider, step / _STEPS))

    def _refresh(self) -> None:
        settings, outcome = self._analysis.shown_settings, self._analysis.outcome
        if (setting := settings.caution) is not self._setting:
            self._name(setting)
        if setting is None:
            self.absent.setText(_NEVER_ABSTAINS if settings.decides_jointly else _NO_CAUTION)
        results = self._analysis.results
        self.choice.show_choice(results.choice if results else None, settings.tuning.tune)
        if setting and setting.slider:
            value = settings[setting.name]
            self.field.show_value(float(f"{value:.3g}") if settings.is_tuned else value)
            resting = not self.slider.isSliderDown()
            if resting and value != value_at(setting.slider, self.slider.value() / _STEPS):
                self.slider.blockSignals(True)
                self.slider.setValue(round(_STEPS * place_of(setting.slider, value)))
                self.slider.blockSignals(False)
        so_far = self._analysis.provisional
        set_or_hide(self.provisional, f"{so_far.label} of the new model" if so_far else "")
        self.summary.show_outcome(outcome, so_far.measures if so_far else None)
        self.summary.set_lagging(bool(not so_far and outcome and outcome.settings is not settings))

    def _name(self, setting: Setting | None) -> None:
        self._setting = setting
        self._controls.setVisible(setting is not None)
        self.absent.setVisible(setting is None)
        if setting and setting.slider:
            self.title.setText(setting.label)
            self._controls.setToolTip(tooltip(setting.help))
            self.slider.setAccessibleName(setting.label)
            self.field.setAccessibleName(setting.label)
