"""The target, and every setting in force."""

from PySide6.QtWidgets import QWidget

from credal_engine.data.dataset import Dataset
from credal_engine.models.settings.catalog import CATALOG, MODEL
from credal_engine.models.settings.tuning import CHOOSING
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.plan import Plan, wait_note
from credal_gui.panels.model.editors import EDITORS
from credal_gui.panels.model.target_picker import TargetPicker
from credal_gui.state.analysis import Analysis
from credal_gui.widgets.controls import tool_button
from credal_gui.widgets.layout import STRETCH, Card, holder, scrolling, vbox
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip
from credal_gui.widgets.theme import icon

_TARGET_HELP = "The column that holds the class to predict."
_IN_THE_BAR = {*CHOOSING, "review_cost", "prevalence", "undecided"} - {"calibrate_on"}


class ModelForm(Card):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__()
        self.setMinimumWidth(208)
        self._analysis = analysis
        self._shown_values: object = None
        self.targets = TargetPicker(analysis)
        self.target = self.targets.combo
        meaning = "The decision rule, the cost of errors and finer settings."
        self.more = tool_button(
            "More", self._show_settings, meaning, "mdi6.chevron-right", checkable=True
        )
        self.more.setProperty("role", "disclosure")
        self.editors = {
            name: EDITORS[each.kind](each, analysis)
            for name, each in CATALOG.items()
            if not each.hidden and name not in _IN_THE_BAR
        }
        self.cost = plain_label(role="muted", wrap=True)
        self.method = plain_label(role="muted", wrap=True)
        notes = {MODEL.name: (self.cost,), "estimator": (self.method,)}
        self._fields = {
            name: _field(
                CATALOG[name].label, CATALOG[name].help, editor.widget, *notes.get(name, ())
            )
            for name, editor in self.editors.items()
        }
        self._lay_out()
        analysis.changed.connect(self._refresh)

    def _lay_out(self) -> None:
        basic = [field for name, field in self._fields.items() if not CATALOG[name].advanced]
        advanced = [field for name, field in self._fields.items() if CATALOG[name].advanced]
        fields = (_field("Target", _TARGET_HELP, self.targets), *basic, self.more, *advanced)
        column = vbox(*fields, STRETCH, margins=(12, 8, 12, 8), spacing=12)
        # Or new fields would squeeze the others flat until the scroll area catches up.
        column.setSizeConstraint(column.SizeConstraint.SetMinimumSize)
        self.scroller = scrolling(holder(column))
        vbox(self.scroller, on=self, margins=(0, 4, 0, 4))

    def _refresh(self) -> None:
        analysis = self._analysis
        data = analysis.dataset if analysis.dataset is not None else analysis.targets
        values = (data, self._on_slider, analysis.settings.given | {self._on_slider or "": 0})
        if values != self._shown_values:
            self._shown_values = values
            self._show_settings()
        set_or_hide(self.cost, _wait_note(analysis.dataset, analysis.settings, analysis.plan))

    @property
    def _on_slider(self) -> str | None:
        caution = self._analysis.shown_settings.caution
        return caution.name if caution else None

    def _show_settings(self) -> None:
        analysis, more = self._analysis, self.more.isChecked()
        self.more.setIcon(icon("mdi6.chevron-down" if more else "mdi6.chevron-right"))
        shown = {each.name for each in analysis.settings.in_force() if more or not each.advanced}
        shown.discard(self._on_slider or "")
        own = analysis.settings.family.settings.get("estimator")
        method = own.choice(analysis.settings["estimator"]) if own else None
        self.method.setText(method.help if method else "")
        for name, field in self._fields.items():
            if name in shown:
                self.editors[name].refresh()
                field.setEnabled(analysis.dataset is not None or CATALOG[name].stage != "fit")
            field.setVisible(name in shown)


def _wait_note(dataset: Dataset | None, settings: Settings, plan: Plan) -> str:
    """Say how long the wait will be, or what a slow family's test means for it."""
    if dataset is None:
        return ""
    if not settings.family.is_slow:
        return wait_note(dataset, settings, plan)
    if plan.holdout is not None and plan.repeats == 1:
        how = f"so it is tested on a {plan.holdout:.0%} hold-out"
    elif plan.test is not None:
        how = "and tested on a separate file"
    else:
        how = f"and its test trains it {plan.splits * plan.repeats:,} more times"
    return f"Slow to train, {how}. You can change that in Evaluation."


def _field(title: str, explanation: str, editor: QWidget, *below: QWidget) -> QWidget:
    field = holder(vbox(plain_label(title, "heading"), editor, *below, margins=0, spacing=4))
    field.setToolTip(tooltip(explanation))
    editor.setAccessibleName(title)
    return field
