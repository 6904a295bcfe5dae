"""Saving any plot as PNG or SVG."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QMenu, QWidget

from credal_engine.core.atomic import atomic_write
from credal_engine.core.errors import InputError
from credal_gui.widgets.file_dialog import ask_to_save
from credal_gui.widgets.theme import theme

_PNG_SCALE = 2


def offer_saving(plot: QWidget, name: str) -> None:
    """Give a plot a context menu that saves it. `name` is the file name to suggest."""
    plot.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    plot.customContextMenuRequested.connect(partial(_open_menu, plot, name))


def _open_menu(plot: QWidget, name: str, at: QPoint) -> None:
    menu = QMenu(plot)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for kind in ("PNG", "SVG"):
        filters, save = [f"{kind} picture (*.{kind.lower()})"], partial(save_picture, plot)
        ask = partial(ask_to_save, plot, "Save plot", filters, Path(name), save)
        menu.addAction(f"Save as {kind}…", ask)
    menu.popup(plot.mapToGlobal(at))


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
