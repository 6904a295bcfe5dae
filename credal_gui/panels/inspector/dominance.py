"""Which class rules out which."""

from itertools import permutations

from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.plots.dominance import Arc, DominancePlot
from credal_gui.widgets.text import plain_label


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
            Arc(u, v, row.rules_out(u, v), row.critical_alpha(u, v))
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
