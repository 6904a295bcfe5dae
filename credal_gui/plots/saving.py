"""Saving any plot as PNG or SVG."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QMenu, QMessageBox, QWidget

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_gui.widgets.file_dialog import ask_to_save
from credal_gui.widgets.theme import theme

_PNG_SCALE = 2


def offer_saving(plot: QWidget, name: str) -> None:
    """Give a plot a context menu that saves it. `name` is the file name to suggest."""
    plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    _SaveMenu(plot, name)


def save_picture(plot: QWidget, path: str | Path) -> None:
    """The suffix, .png or .svg, sets the format."""
    suffix = Path(path).suffix.lower()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setSize(plot.size())
        drawing.setViewBox(plot.rect())
        drawing.setResolution(plot.logicalDpiX())
        _draw(plot, QPainter(drawing))
    elif suffix == ".png":
        image = QImage(plot.size() * _PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(_PNG_SCALE)
        _draw(plot, QPainter(image))
        image.save(buffer, "PNG")  # type: ignore[call-overload]
    else:
        raise InputError(f"{path}: the name must end in .png or .svg")
    with atomic_write(path) as stream:
        stream.write(buffer.data().data())


def _draw(plot: QWidget, painter: QPainter) -> None:
    with painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(plot.rect(), theme.colors.surface)
        if isinstance(plot, QGraphicsView):
            # A cached item would be drawn as pixels.
            modes = [(item, item.cacheMode()) for item in plot.items()]
            for item, _ in modes:
                item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            plot.render(painter, QRectF(plot.rect()), plot.viewport().rect())
            for item, mode in modes:
                item.setCacheMode(mode)
        else:
            plot.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


class _SaveMenu(QMenu):
    def __init__(self, plot: QWidget, name: str) -> None:
        super().__init__(plot)
        self._name = name
        self.addAction("Save as PNG…", self._save_png)
        self.addAction("Save as SVG…", self._save_svg)
        plot.customContextMenuRequested.connect(self._open)

    def _open(self, at: QPoint) -> None:
        self.popup(self._plot.mapToGlobal(at))

    @property
    def _plot(self) -> QWidget:
        plot = self.parentWidget()
        assert plot is not None
        return plot

    def _save_png(self) -> None:
        ask_to_save(self._plot, "Save plot", ["PNG picture (*.png)"], Path(self._name), self._save)

    def _save_svg(self) -> None:
        ask_to_save(self._plot, "Save plot", ["SVG picture (*.svg)"], Path(self._name), self._save)

    def _save(self, path: Path) -> None:
        try:
            save_picture(self._plot, path)
        except InputError as error:
            box = QMessageBox(QMessageBox.Icon.Warning, "Not saved", str(error), parent=self._plot)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()
