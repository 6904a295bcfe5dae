"""What each member of a forest or a neural network says of the row."""

from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.plots.members import Cloud, MemberPlot
from credal_gui.widgets.text import plain_label, tooltip

_MEANING = (
    "Each small dot is one member's opinion of this row: one tree, or one neural network. "
    "A tight cloud means that they agree. The large mark is their combined estimate. Hollow "
    "dots, if any, are left out as too unusual, and the shaded area spans the others."
)


class MemberSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.count = plain_label("", "muted", tip=_MEANING)
        self.add_title("What each member says", _MEANING, self.count)
        self.plot = MemberPlot()
        self.plot.setToolTip(tooltip(_MEANING))
        self.body.addWidget(self.plot)

    def applies(self, subject: Subject) -> bool:
        return subject.pair is not None and subject.explanation.opinions is not None

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        assert row.opinions is not None
        points, kept = row.fold.widen(row.opinions.points), row.opinions.kept
        triangle, hull = len(row.classes) == 3, row.opinions.is_hull
        shown = [0, 1, 2] if triangle else subject.leading()
        self.plot.show_cloud(Cloud(subject.ranges(shown), points[:, shown], kept, hull, triangle))
        if hull:
            self.count.setText(f"{kept.sum():,} of {len(kept):,} kept")
        else:
            agree = (points[:, row.best_guess] == points.max(axis=1)).sum()
            self.count.setText(f"{agree:,} of {len(kept):,} back the best guess")
