"""The Bayesian neural network: whether its sampler settled, and its draws for one row."""

import math
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QWidget

from credal_engine.core.arrays import Floats
from credal_engine.models.families.neural.diagnostics import CHECKED_ROWS, SamplerCheck
from credal_engine.models.families.neural.model import NeuralModel
from credal_engine.models.members import MemberBeliefs
from credal_engine.models.options.scale import round_ticks
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.plots.chart import Chart, Limits
from credal_gui.widgets.layout import Card, card, hbox, vbox
from credal_gui.widgets.text import plain_label, set_role, tooltip
from credal_gui.widgets.theme import class_color, theme

_LEAST_SPAN = 0.002


@dataclass(frozen=True, eq=False)
class Trace:
    """A trace has `values` by chain and draw, for the class at `position` among all."""

    title: str
    position: int
    values: Floats


class TracePlot(Chart):
    """This plot shows the chains side by side, on one scale. Chain k lies between k and k + 1."""

    def __init__(self) -> None:
        super().__init__("Sampler chains")
        self.setMinimumHeight(140)
        self.left.setGrid(255)
        self.trace: Trace | None = None

    def show_trace(self, trace: Trace | None) -> None:
        self.trace, self.heading = trace, trace.title if trace else ""
        self.redraw(None if trace else "No row to show.")

    def draw(self) -> None:
        assert self.trace is not None
        self.box.clear()
        average = pg.mkPen(theme.colors.text, style=Qt.PenStyle.DashLine)
        for chain, values in enumerate(self.trace.values):
            x, pen = chain + np.linspace(0.02, 0.98, len(values)), class_color(self.trace.position)
            self.box.addItem(pg.PlotCurveItem(x, values, pen=pen, antialias=True))
            self.box.addItem(pg.PlotCurveItem(x[[0, -1]], [values.mean()] * 2, pen=average))

    def arrange(self, area: QRectF) -> None:
        assert self.trace is not None
        values = self.trace.values
        low = min(float(values.min()), 1 - _LEAST_SPAN)
        span = max(float(values.max()) - low, _LEAST_SPAN)
        area.adjust(self.width_of("0.00000") + 10, 4, -2, -self.fontMetrics().height() - 6)
        self.frame(area, (0, len(values)), (low - span / 80, low + span * 81 / 80))

    def annotate(self, across: Limits, up: Limits) -> None:
        self.left.setTicks([round_ticks(up, self.box.height() // 36, "{:.5g}")])
        names = ((k + 0.5, f"Chain {k + 1}") for k in range(math.ceil(across[1])))
        self.bottom.setTicks([list(self.spaced(names))])

    def describe(self, at: QPointF) -> str:
        if self.trace is None or not 0 <= (chain := math.floor(at.x())) < len(self.trace.values):
            return ""
        values = self.trace.values[chain]
        draw = round(float(np.interp(at.x() - chain, (0.02, 0.98), (0, len(values) - 1))))
        return (
            f"Chain {chain + 1}: one run of the sampler, from its own random start.\n"
            f"Its {len(values):,} networks give from {values.min():.3f} to {values.max():.3f}, "
            f"and {values.mean():.3f} on average.\nNetwork {draw + 1:,} gives {values[draw]:.3f}."
        )


class CheckCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.name = plain_label(role="heading")
        self.figure = plain_label(role="figure")
        self.verdict = plain_label()
        self.meaning = plain_label(role="muted", wrap=True)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        vbox(self.name, hbox(self.figure, (self.verdict, 1)), (self.meaning, 1), on=self)

    def show_finding(self, finding: SamplerCheck) -> None:
        self.name.setText(finding.name)
        self.figure.setText(finding.figure)
        self.verdict.setText(f"{'Poor' if finding.warning else 'Good'} (aim: {finding.aim})")
        set_role(self.verdict, "warning" if finding.warning else "muted")
        self.meaning.setText(finding.meaning)
        self.setToolTip(tooltip(finding.warning or finding.meaning))


class NeuralView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.heading = plain_label(
            role="heading",
            wrap=True,
            tip="Many settings of the weights fit the training rows. A sampler (NUTS) draws "
            "networks in proportion to how plausible they are, in separate runs called "
            "chains. Where the networks disagree, the model is unsure.",
        )
        self.cards = (CheckCard(), CheckCard(), CheckCard())
        self.verdict = plain_label(wrap=True)
        self.plot = TracePlot()
        cards = hbox(*((each, 1) for each in self.cards))
        reading = (
            "Settled chains look like the same noise around the same dashed average. "
            "A slow drift, or a chain that sits apart, calls for more draws."
        )
        advice = plain_label(reading, "muted", wrap=True)
        vbox(self.heading, cards, self.verdict, (card(self.plot), 1), advice, on=self, spacing=10)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
        """Show the sampler's checks. With no row selected, the plot shows the model's first row."""
        model = fold.model
        assert isinstance(model, NeuralModel)
        checks = model.diagnostics
        self.heading.setText(_description(model, fold.origin))
        for each, finding in zip(self.cards, checks.findings, strict=True):
            each.show_finding(finding)
        scope = f"The first two figures are the worst over up to {CHECKED_ROWS} training rows."
        self.verdict.setText("\n".join(checks.warnings) or f"No sign of trouble. {scope}")
        set_role(self.verdict, "warning" if checks.warnings else "muted")
        self.plot.show_trace(_trace(fold, place or 0, checks.chains) if len(fold.source) else None)


def _description(model: NeuralModel, origin: str) -> str:
    units, chains = model.networks.unit_count, model.diagnostics.chains
    return (
        f"{model.member_count:,} networks with {units} hidden unit{'s' * (units > 1)}, "
        f"drawn in {chains} chain{'s' * (chains > 1)}{f' ({origin})' if origin else ''}"
    )


def _trace(fold: Fold, place: int, chains: int) -> Trace:
    assert isinstance(fold.beliefs, MemberBeliefs)
    (members,) = fold.beliefs.members(np.array([place]))
    likeliest = members.mean(axis=0).argmax()
    position = int(fold.model.known[likeliest])
    title = (
        f"Row {fold.source[place] + 1:,}: each network's probability of {fold.classes[position]}"
    )
    return Trace(title, position, members[:, likeliest].reshape(chains, -1))
