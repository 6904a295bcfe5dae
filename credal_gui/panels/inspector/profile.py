"""The profile-likelihood curve, and the choice of its two classes."""

from PySide6.QtWidgets import QCheckBox

from credal_engine.credal_sets.profile import PairProfile
from credal_engine.prediction.fold import FoldBeliefs
from credal_gui.panels.inspector.pair_choice import PairChoice
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.plots.profile import ProfilePlot
from credal_gui.plots.ratio_axis import LN10, ratio_text
from credal_gui.widgets.layout import hbox
from credal_gui.widgets.text import plain_label, tooltip

_MEANING = (
    "How well the data support each ratio of two classes' probabilities: 1 is the best fit. "
    "The shaded α-cut holds the ratios that reach the α line. One class rules the other out when "
    "the whole cut lies on its side of the dashed line, where they tie: that happens above the "
    "critical α. Drag the α line to see. Heights are stretched so that a small α shows."
)


class ProfileSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._profile: PairProfile | None = None
        self._drawn: tuple[FoldBeliefs, int, tuple[int, int], float] | None = None
        self.cut = plain_label(
            role="muted", tip="The α-cut: the ratios that the data allow at this caution."
        )
        self.add_title("Profile likelihood", _MEANING, self.cut)
        self.choice = PairChoice()
        self.choice.picked.connect(self.pair_picked)
        self.samples = QCheckBox("Samples")
        self.samples.setToolTip(
            tooltip("A Monte Carlo check: 2,000 random models. None should lie above the curve.")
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
        self.plot.show_alpha(alpha, draggable, decisive=row.has_critical_alphas)
        low, high = (ratio_text(end / LN10) for end in profile.cut(alpha))
        self.cut.setText(f"ratio {low} to {high}")

    def forget(self) -> None:
        self._drawn = None

    def _draw_samples(self) -> None:
        profile = self._profile if self.samples.isChecked() else None
        self.plot.show_samples(profile.sample() if profile else None)
