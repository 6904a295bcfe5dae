"""The slider for whichever setting makes the sets larger or smaller, and the goal that set it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from credal_engine.analysis.evaluation.curves import FLAT_COST
from credal_engine.data.table import MAX_CLASSES
from credal_engine.models.options.scale import cut_level, place_of, value_at
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import CautionChoice
from credal_gui.panels.caution.goal_dialog import GoalDialog
from credal_gui.panels.caution.prevalence_dialog import PrevalenceDialog
from credal_gui.panels.caution.summary import Summary
from credal_gui.panels.loss_dialog import ask_for_costs, why_no_costs
from credal_gui.state.analysis import Analysis
from credal_gui.state.row_budget import RowBudget
from credal_gui.widgets.controls import push_button
from credal_gui.widgets.layout import STRETCH, Card, hbox, holder, vbox
from credal_gui.widgets.number_field import NumberField
from credal_gui.widgets.text import ElidedLabel, plain_label, set_or_hide, tooltip
from credal_gui.widgets.theme import icon

_STEPS = 1000
_WIDEST_VALUE = "8.88e-188"
_GUESSING = "Every row gets its best guess, to stay within it."
_NEVER_ABSTAINS = (
    "No caution to set: every target gets one answer. "
    "To leave the doubtful ones open, change “Abstain”."
)
_STILL_COST = f"The slider does not move the cost. {FLAT_COST} Give a price under Costs…"
_BY_HAND = "Move the slider to set the caution by hand again."
_EXACT = "Exact guarantee", "On average, new rows like these are covered at least this often."
_APPROXIMATE = "Approximate guarantee", "New rows like these should meet the goal about as well."
_OUT_OF_REACH = "Out of reach", "No caution value could be shown to meet this goal."
_BEST = "Chosen from the data", "The value that did best on rows that the model had not seen."
_BUDGET = "Review budget", "The caution follows the rows in hand, so that it is never exceeded."


class CautionBar(Card):
    def __init__(self, analysis: Analysis, findings_count: QWidget) -> None:
        super().__init__()
        self._analysis = analysis
        self._setting: Setting | None = None
        self.title, self.level = plain_label(role="heading"), plain_label(role="muted")
        # A fixed width, or the slider would change length under the pointer.
        self.level.setFixedWidth(self.fontMetrics().horizontalAdvance("≈ 88.8% ranges") + 2)
        self.field = NumberField()
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance(_WIDEST_VALUE) + 20)
        self.field.entered.connect(self.set_caution)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 10)
        self.slider.valueChanged.connect(self._slide)
        low, high = plain_label("more decisive", "muted"), plain_label("more cautious", "muted")
        track = vbox(self.slider, hbox(low, STRETCH, high), spacing=0)
        name = vbox(self.title, self.level, spacing=0)
        self._controls = holder(hbox(name, self.field, (track, 1), margins=0, spacing=8))
        self.absent = plain_label(role="muted", wrap=True)
        self.budget = RowBudget(analysis)
        self.budget.changed.connect(self._refresh)
        self.goal = push_button(
            "Goal…", self._ask_for_goal, "Say how many rows you can review, or how sure to be."
        )
        self.costs = push_button("Costs…", lambda: ask_for_costs(analysis, self.window()))
        # A text would take half of the slider's room in a small window.
        self.prevalence = push_button("", self._ask_for_prevalence)
        self.prevalence.setIcon(icon("mdi6.chart-pie"))
        self.prevalence.setAccessibleName("Prevalence")
        self.prevalence.setCheckable(True)
        self.choice = ChoiceLine()
        self.still_cost = ElidedLabel("muted", _STILL_COST)
        self.still_cost.hide()
        self.summary = Summary()
        self.provisional = plain_label(role="warning")
        self.provisional.hide()
        self.provisional.setAlignment(Qt.AlignmentFlag.AlignRight)
        buttons = hbox(12, self.goal, self.costs, self.prevalence, 12, spacing=8)
        line = hbox(
            (self._controls, 1), (self.absent, 1), buttons, self.summary, findings_count, spacing=4
        )
        # The goal is above the slider, so that a drag which ends the goal does not move it.
        above = (self.choice, self.still_cost, self.provisional)
        vbox(*above, line, on=self, margins=(12, 6, 8, 6), spacing=2)
        self._name(None)
        analysis.changed.connect(self._refresh)

    def set_caution(self, value: float | str) -> None:
        if self._setting and value != self._analysis.shown_settings[self._setting.name]:
            self.budget.end()
            self._analysis.change(tune="none", **{self._setting.name: value})

    def type_caution(self) -> None:
        self.field.setFocus(Qt.FocusReason.ShortcutFocusReason)
        # Only gaining the focus selects the text, and the field may have it already.
        self.field.selectAll()

    def _ask_for_goal(self) -> None:
        GoalDialog(self._analysis, self.budget, self.window()).open()

    def _ask_for_prevalence(self) -> None:
        self._show_prevalence()
        PrevalenceDialog(self._analysis, self.window()).open()

    def _show_prevalence(self) -> None:
        """The button stays down while a prevalence is stated."""
        stated, targets = self._analysis.settings["prevalence"], self._analysis.targets
        is_possible = len(targets) == 1 and 2 <= len(targets[0].levels) <= MAX_CLASSES
        meaning = CATALOG["prevalence"].help if is_possible else "It takes a single target."
        self.prevalence.setChecked(stated is not None)
        self.prevalence.setEnabled(is_possible)
        self.prevalence.setToolTip(tooltip(f"Prevalence. {stated.note if stated else meaning}"))

    def _slide(self, step: int) -> None:
        if self._setting and self._setting.slider:
            self.set_caution(value_at(self._setting.slider, step / _STEPS))

    def _refresh(self) -> None:
        settings, outcome = self._analysis.shown_settings, self._analysis.outcome
        if (setting := settings.caution) is not self._setting:
            self._name(setting)
        if setting is None:
            self.absent.setText(_why_none(settings))
        results = self._analysis.results
        if (guessing := settings["undecided"] != "keep") or self.budget.note:
            self.choice.show_budget(self.budget.note or _GUESSING, guessing)
        else:
            self.choice.show_choices(results.predictor.choices if results else (), settings["tune"])
        is_priced = bool(setting and outcome and outcome.measures["rows"] and settings.has_costs)
        self.still_cost.setVisible(is_priced and settings["review_cost"] is None)
        self._show_prevalence()
        refusal = why_no_costs(self._analysis)
        self.costs.setEnabled(not refusal)
        self.costs.setToolTip(tooltip(refusal or "Say what each error, and a review, costs."))
        if setting and setting.slider:
            value = settings[setting.name]
            self.field.show_value(value if len(f"{value:.10g}") <= 7 else float(f"{value:.3g}"))
            level = cut_level(value, is_short=True) if setting.name == "alpha" else ""
            set_or_hide(self.level, level and f"{level} ranges")
            resting = not self.slider.isSliderDown()
            if resting and value != value_at(setting.slider, self.slider.value() / _STEPS):
                self.slider.blockSignals(True)
                self.slider.setValue(round(_STEPS * place_of(setting.slider, value)))
                self.slider.blockSignals(False)
        so_far = self._analysis.provisional
        set_or_hide(self.provisional, f"{so_far.label} of the new model" if so_far else "")
        self.summary.show_outcome(outcome, settings, so_far.measures if so_far else None)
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


def _why_none(settings: Settings) -> str:
    """Say why there is no slider, naming only controls that the form shows."""
    if settings.decides_jointly:
        return _NEVER_ABSTAINS
    rule = f"“{CATALOG['rule'].label}” under More"
    if settings.is_credal:
        return f"No caution to set: this rule gives one answer. For sets, change {rule}."
    own = (each for each in settings.in_force() if each.name in settings.family.settings)
    ranges = next((each for each in own if each.stage == "estimate"), None)
    either = f"change “{ranges.label}”, or " if ranges else ""
    return f"No caution to set: there is one answer. For sets, {either}take “Best set” as {rule}."


class ChoiceLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict, self.warning = plain_label(role="heading"), plain_label(role="warning")
        self.note = ElidedLabel("muted")
        hbox(self.verdict, self.warning, (self.note, 1), on=self, margins=(0, 2, 0, 0), spacing=12)
        self.hide()

    def show_choices(self, choices: Sequence[CautionChoice], goal: str) -> None:
        """Show how a goal chose the caution. The choices that fell short come first."""
        notes = "\n".join(each.note for each in sorted(choices, key=lambda each: each.reached))
        self._show(_verdict(choices, goal), notes, all(each.reached for each in choices))

    def show_budget(self, note: str, is_guessing: bool) -> None:
        self._show(_BUDGET, note, not is_guessing)

    def _show(self, verdict: tuple[str, str], note: str, is_well: bool) -> None:
        self.setVisible(bool(note))
        for label, in_use in ((self.verdict, is_well), (self.warning, not is_well)):
            label.setText(verdict[0])
            label.setToolTip(tooltip(f"{verdict[1]} {_BY_HAND}"))
            label.setVisible(in_use)
        self.note.setText(note)


def _verdict(choices: Sequence[CautionChoice], goal: str) -> tuple[str, str]:
    if not all(each.reached for each in choices):
        return _OUT_OF_REACH
    if goal not in ("coverage", "accuracy"):
        return _BEST
    return _EXACT if all(each.exact for each in choices) else _APPROXIMATE
