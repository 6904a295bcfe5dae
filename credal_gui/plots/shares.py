"""Named shares as bars, alone or on a card with a title."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, qGray
from PySide6.QtWidgets import QFrame, QVBoxLayout

from credal_gui.plots.canvas import CENTER, RIGHT, Canvas, write
from credal_gui.widgets.text import plain_label
from credal_gui.widgets.theme import class_color, theme

_LINE_LIMITS = (18, 40)
_LEAST_NAMED = 50


@dataclass(frozen=True)
class Bar:
    """Each piece is a share from 0 to 1, and its class's position or None for no class."""

    name: str
    pieces: Sequence[tuple[float, int | None]]
    figure: str
    meaning: str = ""
    classes: Sequence[str] = ()
    """If given, a piece with room for it shows its class's name."""

    @classmethod
    def of(cls, name: str, share: float, meaning: str = "") -> "Bar":
        return cls(name, [(share, None)], f"{share:.1%}", meaning)

    @property
    def length(self) -> float:
        return sum(share for share, _ in self.pieces)


class SharePlot(Canvas):
    """The longest bar fills the width. Bars that do not fit are counted in a last line."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setMinimumSize(200, 10 * _LINE_LIMITS[0])
        self.bars: Sequence[Bar] = ()
        self._message = ""

    def show_bars(self, bars: Sequence[Bar], if_none: str = "") -> None:
        self.bars, self._message = bars, if_none
        self.update()

    def _lines(self) -> tuple[Sequence[Bar], float]:
        """The bars that fit, and the height of each."""
        least, most = _LINE_LIMITS
        step = min(max(self.height() / max(len(self.bars), 1), least), most)
        room = self.height() // least
        return (self.bars if len(self.bars) <= room else self.bars[: room - 1]), step

    def describe(self, at: QPointF) -> str:
        bars, step = self._lines()
        if not 0 <= (line := int(at.y() // step)) < len(bars):
            return ""
        return f"{bars[line].name}: {bars[line].figure}\n{bars[line].meaning}".strip()

    def draw(self, painter: QPainter) -> None:
        colors, advance = theme.colors, painter.fontMetrics().horizontalAdvance
        bars, step = self._lines()
        if not bars:
            write(painter, QRectF(self.rect()), self._message, colors.muted, CENTER)
            return
        left = min(max(advance(bar.name) for bar in bars) + 12, self.width() * 0.4)
        right = min(max(advance(bar.figure) for bar in bars) + 10, self.width() * 0.3)
        scale = (self.width() - left - right) / (max(bar.length for bar in bars) or 1)
        for line, bar in enumerate(bars):
            top, x = line * step, left
            write(painter, QRectF(0, top, left - 8, step), bar.name, colors.text, RIGHT)
            for share, position in bar.pieces:
                color = QColor(colors.accent) if position is None else class_color(position)
                box = QRectF(x, top + step * 0.14, share * scale, step * 0.72)
                painter.fillRect(box, color)
                if bar.classes and position is not None and box.width() > _LEAST_NAMED:
                    ink = "black" if qGray(color.rgb()) > 120 else "white"
                    write(painter, box.adjusted(4, -2, -4, 2), bar.classes[position], ink)
                x = box.right()
            write(painter, QRectF(x + 6, top, self.width() - x - 6, step), bar.figure, colors.muted)
        if hidden := len(self.bars) - len(bars):
            box = QRectF(left, len(bars) * step, self.width() - left, step)
            write(painter, box, f"and {hidden:,} more", colors.muted)


class ShareCard(QFrame):
    def __init__(self, title: str, meaning: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = plain_label(title, "heading")
        self.meaning = plain_label(meaning, "muted", wrap=True)
        self.plot = SharePlot(title)
        column = QVBoxLayout(self)
        column.addWidget(self.title)
        column.addWidget(self.meaning)
        column.addWidget(self.plot, 1)
