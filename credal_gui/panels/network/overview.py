"""The whole network in words: where it came from, its formula, and how to read the drawing."""

import html

from PySide6.QtWidgets import QFrame, QTextBrowser, QWidget

from credal_engine.data.text import counted
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network import wording
from credal_gui.panels.network.drawing import Drawing
from credal_gui.widgets.layout import vbox
from credal_gui.widgets.text import plain_label
from credal_gui.widgets.theme import theme


class Overview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._drawing = Drawing()
        self.size_label = plain_label(role="heading")
        self.origin = plain_label(role="muted", wrap=True)
        heading = plain_label(
            "As a formula",
            "heading",
            tip="The model multiplies one probability for each column. P(A | B) is the share of A "
            "among the rows with B, and a small raised number is how much it counts. "
            "Lines in grey have no effect on predictions.",
        )
        self.formula = QTextBrowser()
        self.formula.setFrameShape(QFrame.Shape.NoFrame)
        self.formula.document().setDocumentMargin(0)
        self.legend = plain_label(role="muted", wrap=True, tip=wording.BLANKET)
        items = (self.size_label, self.origin, 8, heading, (self.formula, 1), 4, self.legend)
        vbox(*items, on=self, margins=(4, 0, 4, 0), spacing=4)
        theme.changed.connect(self._write_formula)

    def show_overview(self, drawing: Drawing, settings: Settings) -> None:
        self.origin.setText(wording.origin(settings, drawing))
        if drawing != self._drawing:
            self._drawing = drawing
            nodes, arcs = len(drawing.dag.nodes), len(drawing.dag.arcs)
            self.size_label.setText(f"{counted(nodes, 'column')}, {counted(arcs, 'arc')}")
            self.legend.setText(wording.legend(drawing))
            self._write_formula()

    def _write_formula(self) -> None:
        drawing = self._drawing
        dag, targets = drawing.counted, drawing.targets
        matters = {
            n: (not targets or not targets.isdisjoint((n, *dag.parents(n))))
            and drawing.weights.get(n) != 0
            for n in dag.order()
        }
        whole = "targets | features" if drawing.only_targets else "row"
        left = "Score of a class" if drawing.weights else f"P({whole})"
        lines = [f'<p style="margin: 0">{left} =</p>']
        for node in sorted(matters, key=lambda node: not matters[node]):
            ink = theme.colors.text if matters[node] else theme.colors.muted
            term = ("× " if len(lines) > 1 else "") + html.escape(wording.factor(drawing, node))
            if node in drawing.weights:
                term += f"<sup>{drawing.weights[node]:.2f}</sup>"
            style = f"margin: 2px 0 0 24px; text-indent: -14px; color: {ink}"
            lines.append(f'<p style="{style}">{term}</p>')
        self.formula.setHtml("".join(lines))
