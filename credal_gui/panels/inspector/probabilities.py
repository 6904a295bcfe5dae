"""Each class's probability: as bars, and for three classes in the simplex."""

from PySide6.QtWidgets import QCheckBox

from credal_gui.panels.inspector.section import LEADING, Section, Subject
from credal_gui.plots.intervals import IntervalPlot
from credal_gui.plots.simplex import SimplexPlot
from credal_gui.widgets.text import plain_label, tooltip


class IntervalSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self.outer = plain_label(
            "may be too wide",
            "muted",
            tip="These ranges contain the exact ones, and may be somewhat wider.",
        )
        self.show_all = QCheckBox()
        self.show_all.toggled.connect(self._refresh)
        self.add_title(
            "Probability",
            "The dot is the single best estimate. Where the model is cautious, the bar is the "
            "range that the data allow. A hollow marker is a class that is ruled out.",
            self.outer,
            self.show_all,
        )
        self.plot = IntervalPlot()
        self.body.addWidget(self.plot)

    def present(self, subject: Subject) -> None:
        self._subject = subject
        row = subject.explanation
        self.outer.setVisible(row.has_outer_bounds)
        self.show_all.setText(f"All {len(row.ranking):,} classes")
        self.show_all.setVisible(len(row.ranking) > LEADING)
        shown = row.ranking.tolist() if self.show_all.isChecked() else subject.leading()
        self.plot.show_ranges(subject.ranges(shown), precise=not row.settings.is_credal)

    def forget(self) -> None:
        self._subject = None

    def _refresh(self) -> None:
        if self._subject:
            self.present(self._subject)


class SimplexSection(Section):
    def __init__(self) -> None:
        super().__init__()
        meaning = (
            "Each point of the triangle is one way to share the probability among three classes: "
            "the nearer a corner, the more probable that class. The dot is the best estimate, "
            "the shaded area is what the ranges above allow, and on a dashed line two classes tie. "
            "This picture is also called the simplex."
        )
        self.add_title("All three classes", meaning)
        self.plot = SimplexPlot()
        self.plot.setToolTip(tooltip(meaning))
        self.body.addWidget(self.plot, 1)

    def applies(self, subject: Subject) -> bool:
        return len(subject.explanation.classes) == 3

    def present(self, subject: Subject) -> None:
        self.plot.show_ranges(subject.ranges(range(3)))
