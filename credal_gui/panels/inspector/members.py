"""What each member of a forest or a neural network says of the row."""

import numpy as np

from credal_engine.models.ensemble.members import MemberBeliefs
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.plots.members import Cloud, MemberPlot
from credal_gui.widgets.text import plain_label, tooltip

_MEANING = (
    "Each small dot is one member's opinion of this row: one tree, or one neural network. "
    "A tight cloud means that they agree. The large mark is their combined estimate. Under a "
    "hull, filled dots are kept, hollow ones are too far from the centre, and the shaded area "
    "is what the kept ones span."
)


class MemberSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self.count = plain_label("", "muted")
        self.count.setToolTip(tooltip(_MEANING))
        self.add_title("Members", _MEANING, self.count)
        self.plot = MemberPlot()
        self.plot.setToolTip(tooltip(_MEANING))
        self.body.addWidget(self.plot)

    def applies(self, subject: Subject) -> bool:
        has_members = isinstance(subject.explanation.part.beliefs, MemberBeliefs)
        return has_members and subject.pair is not None

    def present(self, subject: Subject) -> None:
        row = subject.explanation
        beliefs, place = row.part.beliefs, np.array([row.place])
        assert isinstance(beliefs, MemberBeliefs)
        points, kept = (
            row.part.widen(beliefs.members(place)[0]),
            beliefs.kept(place, row.settings)[0],
        )
        triangle, hull = len(row.classes) == 3, beliefs.aggregate == "hull"
        shown = [0, 1, 2] if triangle else subject.leading()
        self.plot.show_cloud(Cloud(subject.ranges(shown), points[:, shown], kept, hull, triangle))
        if hull:
            self.count.setText(f"{kept.sum():,} of {len(kept):,} kept")
        else:
            agree = (points[:, row.best_guess] == points.max(axis=1)).sum()
            self.count.setText(f"{agree:,} of {len(kept):,} back the best guess")
