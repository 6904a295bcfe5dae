"""The sections that picture a row's probabilities: ranges, members, the simplex and dominance."""

from itertools import permutations

from PySide6.QtWidgets import QCheckBox

from credal_gui.panels.inspector.section import LEADING, Section, Subject
from credal_gui.plots.dominance import Arrow, DominancePlot
from credal_gui.plots.intervals import IntervalPlot
from credal_gui.plots.simplex import Cloud, MemberPlot, SimplexPlot
from credal_gui.widgets.text import plain_label, set_or_hide, tooltip

_MEMBERS = (
    "Each small dot is one member's opinion of this row: one tree, or one neural network. "
    "A tight cloud means that they agree. The large mark is their combined estimate. Hollow "
    "dots, if any, are left out as too unusual, and the shaded area spans the others."
)


class IntervalSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
        self.outer = plain_label(
            "may be too wide",
            "muted",
            tip="These ranges contain the exact ones, and may be somewhat wider.",
        )
        self.level = plain_label(role="muted", wrap=True)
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
        self.body.addWidget(self.level)

    def present(self, subject: Subject) -> None:
        self._subject = subject
        row = subject.explanation
        self.outer.setVisible(row.has_outer_bounds)
        set_or_hide(self.level, row.settings.level_note)
        self.show_all.setText(f"All {len(row.ranking):,} classes")
        self.show_all.setVisible(len(row.ranking) > LEADING)
        every = self.show_all.isChecked()
        shown = subject.in_order(row.ranking.tolist()) if every else subject.leading()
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


class MemberSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.count = plain_label("", "muted", tip=_MEMBERS)
        self.add_title("What each member says", _MEMBERS, self.count)
        self.plot = MemberPlot()
        self.plot.setToolTip(tooltip(_MEMBERS))
        self.body.addWidget(self.plot)

    def applies(self, subject: Subject) -> bool:
        return subject.pair is not None and subject.explanation.opinions is not None

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        assert row.opinions is not None
        points, kept = row.fold.in_use(row.opinions.points), row.opinions.kept
        triangle, hull = len(row.classes) == 3, row.opinions.is_hull
        shown = [0, 1, 2] if triangle else subject.leading()
        self.plot.show_cloud(Cloud(subject.ranges(shown), points[:, shown], kept, hull, triangle))
        if hull:
            self.count.setText(f"{kept.sum():,} of {len(kept):,} kept")
        else:
            agree = (points[:, row.best_guess] == points.max(axis=1)).sum()
            self.count.setText(f"{agree:,} of {len(kept):,} back the best guess")


class DominanceSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.remark = plain_label(role="muted")
        self.add_title(
            "Which beats which",
            "An arrow runs from a class to one that it rules out. A dashed arrow would do so with "
            "less caution. Its number is the α at which that tips. Click an arrow to compare its "
            "two classes. This is also called dominance.",
            self.remark,
        )
        self.plot = DominancePlot()
        self.plot.pair_picked.connect(self.pair_picked)
        self.body.addWidget(self.plot, 1)

    def applies(self, subject: Subject) -> bool:
        return subject.pair is not None

    def present(self, subject: Subject) -> None:
        row, shown = subject.explanation, subject.leading()
        pairs = (
            Arrow(u, v, row.rules_out(u, v), row.critical_alpha(u, v))
            for u, v in permutations(shown, 2)
        )
        arcs = [
            a for a in pairs if a.holds or (a.critical_alpha is not None and a.critical_alpha < 1)
        ]
        self.plot.show_graph(subject.ranges(shown), arcs, set(subject.pair or ()))
        if len(shown) < len(row.ranking):
            self.remark.setText(f"{len(shown)} of {len(row.ranking):,} classes")
        else:
            self.remark.setText("" if arcs else "no arrows")
