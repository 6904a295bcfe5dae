"""The Bayesian neural network: whether its sampler settled, and its draws for one row."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from credal_engine.core.arrays import Floats
from credal_engine.families.neural.diagnostics import CHECKED_ROWS, Finding
from credal_engine.families.neural.model import NeuralModel
from credal_engine.models.members import MemberBeliefs
from credal_engine.prediction.fold import FoldBeliefs
from credal_engine.settings.values import Settings
from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, pen, small_font, write
from credal_gui.plots.histogram import round_ticks
from credal_gui.widgets.text import plain_label, set_role, tooltip
from credal_gui.widgets.theme import class_color, theme

_LEAST_SPAN = 0.002


@dataclass(frozen=True, eq=False)
class Trace:
    """`values` is chains × draws; `position` is the class's place among all classes."""

    title: str
    position: int
    values: Floats


class TracePlot(Canvas):
    """The chains side by side, on one scale."""

    def __init__(self) -> None:
        super().__init__("Sampler chains")
        self.setMinimumHeight(140)
        self.trace: Trace | None = None
        self._lanes: list[QRectF] = []

    def show_trace(self, trace: Trace | None) -> None:
        self.trace = trace
        self.update()

    def describe(self, at: QPointF) -> str:
        chain = next((n for n, lane in enumerate(self._lanes) if lane.contains(at)), None)
        if self.trace is None or chain is None or chain >= len(self.trace.values):
            return ""
        values = self.trace.values[chain]
        return (
            f"Chain {chain + 1}: one run of the sampler, from its own random start.\n"
            f"Its {len(values):,} networks give from {values.min():.3f} to {values.max():.3f}, "
            f"and {values.mean():.3f} on average."
        )

    def draw(self, painter: QPainter) -> None:
        self._lanes = []
        if (trace := self.trace) is None:
            write(painter, QRectF(self.rect()), "No row to show.", theme.colors.muted, CENTER)
            return
        line = painter.fontMetrics().height()
        write(painter, QRectF(0, 0, self.width(), line), trace.title, theme.colors.text)
        painter.setFont(small_font(self.font()))
        left = painter.fontMetrics().horizontalAdvance("0.0000") + 10
        area = QRectF(self.rect()).adjusted(left, 1.8 * line, -2, -line - 6)
        low = min(float(trace.values.min()), 1 - _LEAST_SPAN)
        high = max(float(trace.values.max()), low + _LEAST_SPAN)

        def y_of(value: float) -> float:
            return area.bottom() - (value - low) / (high - low) * area.height()

        for tick in round_ticks(low, high, int(area.height() // 36)):
            painter.setPen(pen(theme.colors.border, 0.6))
            painter.drawLine(QPointF(left, y_of(tick)), QPointF(area.right(), y_of(tick)))
            box = QRectF(0, y_of(tick) - line / 2, left - 6, line)
            write(painter, box, f"{tick:.4g}", theme.colors.muted, RIGHT)
        width = area.width() / len(trace.values)
        for chain, values in enumerate(trace.values):
            lane = QRectF(left + chain * width + 7, area.top(), width - 14, area.height())
            self._lanes.append(lane)
            across = np.linspace(lane.left(), lane.right(), len(values))
            points = [QPointF(x, y_of(value)) for x, value in zip(across, values, strict=True)]
            painter.setPen(pen(class_color(trace.position)))
            painter.drawPolyline(QPolygonF(points))
            mean = y_of(values.mean())
            painter.setPen(pen(theme.colors.text, 1.2, dashed=True))
            painter.drawLine(QPointF(lane.left(), mean), QPointF(lane.right(), mean))
            box = QRectF(lane.left(), lane.bottom() + 4, lane.width(), line)
            write(painter, box, f"Chain {chain + 1}", theme.colors.muted, CENTER)


class FindingCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.name = plain_label(role="heading")
        self.figure = plain_label(role="figure")
        self.verdict = plain_label()
        self.meaning = plain_label(role="muted", wrap=True)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        line = QHBoxLayout()
        line.addWidget(self.figure)
        line.addWidget(self.verdict, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.name)
        column.addLayout(line)
        column.addWidget(self.meaning, 1)

    def show_finding(self, finding: Finding) -> None:
        self.name.setText(finding.name)
        self.figure.setText(finding.figure)
        self.verdict.setText(f"{'Poor' if finding.warning else 'Good'} (aim: {finding.aim})")
        set_role(self.verdict, "warning" if finding.warning else "muted")
        self.meaning.setText(finding.meaning)
        self.setToolTip(tooltip(finding.warning or finding.meaning))


class NeuralView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[FoldBeliefs, int | None] | None = None
        self.heading = plain_label(role="heading", wrap=True)
        self.heading.setToolTip(
            tooltip(
                "Many settings of the weights fit the training rows. A sampler (NUTS) draws "
                "networks in proportion to how plausible they are, in separate runs called "
                "chains. Where the networks disagree, the model is unsure."
            )
        )
        self.cards = (FindingCard(), FindingCard(), FindingCard())
        self.verdict = plain_label(wrap=True)
        self.plot = TracePlot()
        cards = QHBoxLayout()
        for card in self.cards:
            cards.addWidget(card, 1)
        reading = (
            "Settled chains look like the same noise around the same dashed average. "
            "A slow drift, or a chain that sits apart, calls for more draws."
        )
        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addWidget(self.heading)
        column.addLayout(cards)
        column.addWidget(self.verdict)
        column.addWidget(self.plot, 1)
        column.addWidget(plain_label(reading, "muted", wrap=True))

    def show_model(self, fold: FoldBeliefs, place: int | None, settings: Settings) -> None:
        """With no row selected, the plot shows the model's first."""
        if self._shown == (fold, place):
            return
        self._shown = (fold, place)
        model = fold.classifier.model
        assert isinstance(model, NeuralModel)
        checks = model.diagnostics
        self.heading.setText(_description(model, fold.origin))
        for card, finding in zip(self.cards, checks.findings, strict=True):
            card.show_finding(finding)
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


def _trace(fold: FoldBeliefs, place: int, chains: int) -> Trace:
    assert isinstance(fold.beliefs, MemberBeliefs)
    (members,) = fold.beliefs.members(np.array([place]))
    likeliest = members.mean(axis=0).argmax()
    position = int(fold.classifier.known[likeliest])
    title = (
        f"Row {fold.source[place] + 1:,}: each network's probability of {fold.classes[position]}"
    )
    return Trace(title, position, members[:, likeliest].reshape(chains, -1))
