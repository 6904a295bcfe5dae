"""A widget that looks at a figure from some place and distance."""

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QResizeEvent, QTransform, QWheelEvent

from credal_engine.models.graphs.layout import Point
from credal_gui.plots.canvas import Canvas

ZOOM_STEP = 1.25
_MARGIN = 14
_SMALLEST, _LARGEST = 0.02, 5.0


class Viewport(Canvas):
    """A viewport keeps the whole figure in view until the user zooms or pans."""

    resized = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setMouseTracking(True)
        self.scale = 1.0
        self.fitted = True
        self._centre = QPointF()
        self.setMinimumSize(240, 160)

    def room(self) -> Point:
        return self.width() - 2 * _MARGIN, self.height() - 2 * _MARGIN

    def transform(self) -> QTransform:
        """Give the map from the figure's coordinates to the widget's."""
        shift = QRectF(self.rect()).center() - self._centre * self.scale
        return QTransform(self.scale, 0, 0, self.scale, shift.x(), shift.y())

    def to_figure(self, point: QPointF) -> QPointF:
        return self._centre + (point - QRectF(self.rect()).center()) / self.scale

    def fit(self) -> None:
        """Show the whole figure, and set `fitted`."""
        raise NotImplementedError

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        still = self._centre if around is None else self.to_figure(around)
        scale = min(max(self.scale * factor, _SMALLEST), _LARGEST)
        self._look(still + (self._centre - still) * (self.scale / scale), scale)

    def pan(self, pixels: QPointF) -> None:
        self._look(self._centre - pixels / self.scale, self.scale)

    def reveal(self, box: QRectF) -> None:
        if not QRectF(self.rect()).contains(self.transform().mapRect(box)):
            self._look(box.center(), self.scale)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.fitted:
            self.fit()
        self.resized.emit()

    def _look(self, centre: QPointF, scale: float) -> None:
        self._centre, self.scale, self.fitted = centre, scale, False
        self.update()
