"""The profile-likelihood curve, and the choice of its two classes."""

import math

from PySide6.QtWidgets import QCheckBox

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.data.text import quoted
from credal_engine.models.options.scale import ratio_text
from credal_engine.predicting.fold import Fold, errors_differ
from credal_gui.panels.inspector.section import PairChoice, Section, Subject
from credal_gui.plots.profile import LN10, ProfilePlot
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip

_LONGEST_NAME = 12
_CUT_MEANING = "How many times as likely the likelier class could be as the other."
_MEANING = (
    "Across: how many times as likely the first class is as the second. Up: how well that fits the "
    "training rows. The shaded part is still believable at this caution. If it crosses the dashed "
    "line, where the two classes tie, neither can be dropped. Drag the α line to see. "
    "This curve is also called the profile likelihood."
)


class ProfileSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._profile: PairProfile | None = None
        self._drawn: tuple[Fold, int, tuple[int, int], float] | None = None
        self.cut = plain_label(role="muted")
        self.add_title("How close a call", _MEANING, self.cut)
        self.choice = PairChoice()
        self.choice.picked.connect(self.pair_picked)
        self.samples = QCheckBox("Check")
        self.samples.setToolTip(
            tooltip("Plot 2,000 random trials. If the curve is right, none lies above it.")
        )
        self.samples.toggled.connect(self._draw_samples)
        self.plot = ProfilePlot()
        self.plot.alpha_dragged.connect(self.caution_dragged)
        self.body.addLayout(hbox((self.choice, 1), self.samples, spacing=8))
        self.body.addWidget(self.plot, 1)

    def applies(self, subject: Subject) -> bool:
        return subject.pair is not None and subject.explanation.profile(*subject.pair) is not None

    def present(self, subject: Subject) -> None:
        row, pair = subject.explanation, subject.pair
        assert pair is not None
        profile, alpha = row.profile(*pair), row.settings["alpha"]
        assert profile is not None
        if (wanted := (row.fold, row.place, pair, profile.threshold)) != self._drawn:
            self._drawn, self._profile = wanted, profile
            self.plot.show_profile(profile, (row.classes[pair[0]], row.classes[pair[1]]), alpha)
            self._draw_samples()
        self.choice.show_pair(subject)
        caution = row.settings.caution
        draggable = caution is not None and caution.name == "alpha"
        self.plot.show_alpha(alpha, draggable, decisive=_tips_on_curve(row, pair, profile))
        self.cut.setText(_cut_text(*profile.cut(alpha), [row.classes[each] for each in pair]))
        self.cut.setToolTip(tooltip(f"{_CUT_MEANING} {row.settings.level_note}"))

    def forget(self) -> None:
        self._drawn = None

    def _draw_samples(self) -> None:
        profile = self._profile if self.samples.isChecked() else None
        self.plot.show_samples(profile.sample() if profile else None)


def _tips_on_curve(row: Explanation, pair: tuple[int, int], profile: PairProfile) -> bool:
    """Say whether the pair's curve shows where it tips. Costs can bring in a third class."""
    is_moved = errors_differ(row.settings, row.fold.target) or row.fold.prevalence
    if not (is_moved and row.has_critical_alphas):
        return row.has_critical_alphas
    tips = (row.critical_alpha(*pair), row.critical_alpha(*pair[::-1]))
    return any(
        tip is not None and math.isclose(tip, profile.critical_alpha, rel_tol=1e-3, abs_tol=1e-6)
        for tip in tips
    )


def _cut_text(low: float, high: float, names: list[str]) -> str:
    if low < 0 < high:
        return "either could be likelier"
    least, most = (ratio_text(size / LN10) for size in sorted((abs(low), abs(high))))
    return f"{least} to {most} times for {quoted(names[int(low < 0)], _LONGEST_NAME)[1:-1]}"
