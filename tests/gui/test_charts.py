"""Hover, zoom and saving of the line, bar and histogram charts."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QTextDocumentFragment, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from credal_gui.plots.bar_chart import Bar, BarChart, Distribution, DistributionPlot
from credal_gui.plots.canvas import save_picture
from credal_gui.plots.line_chart import Axis, Line, LineChart
from credal_gui.widgets.layout import card
from credal_gui.widgets.theme import class_color, theme
from tests.gui.driving import click, drag, wait_until

POINTS = np.array([0.1, 0.5, 0.9])
AXIS = Axis("said", POINTS, ["low", "middle", "high"])
LINE = Line("<b>x</b>", "help", np.array([0.2, 0.7, 0.8]), ["20%", "70%", "80%"])


@pytest.fixture
def show(qtbot):
    holder = card()
    qtbot.addWidget(holder)

    def show(widget):
        holder.layout().addWidget(widget)
        holder.resize(500, 300)
        holder.show()
        qtbot.waitExposed(holder)
        return widget

    yield show
    QToolTip.hideText()
    wait_until(lambda: not QToolTip.isVisible())


@pytest.fixture(params=["lines", "bars", "histogram"])
def case(request, show):
    """A chart, a point of it in the first class's colour, and what is said of that point."""
    if request.param == "lines":
        chart = show(LineChart("Lines", dotted=True))
        chart.show_lines(AXIS, [LINE])
        return chart, (0.5, 0.7), "middle\n<b>x</b>: 70%"
    plot, edges = show(DistributionPlot()), np.arange(3.0) if request.param == "histogram" else None
    groups, counts = (("<b>x</b>", 0), ("y", 1)), np.array([[1, 2], [6, 3]])
    plot.show_distribution(Distribution(("a", "b"), groups, counts, edges, (0.7,)))
    return plot.currentWidget(), (3, 1) if edges is None else (1.5, 3), "b: 9\n<b>x</b>: 6\ny: 3"


def hover(chart, x, y):
    for shift in (1, 0):
        QTest.mouseMove(chart.viewport(), chart.point(x, y).toPoint() + QPoint(shift, 0))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def turn_wheel(chart, x, y, notches):
    at, held = chart.point(x, y), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    turn = (QPoint(), QPoint(0, 120 * notches), *held, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(chart.viewport(), QWheelEvent(at, chart.mapToGlobal(at), *turn))


def color_at(chart, x, y):
    return chart.grab().toImage().pixelColor(chart.point(x, y).toPoint())


def test_hover_names_the_values_as_plain_text(case):
    chart, point, text = case
    assert hover(chart, *point) == text


def test_the_wheel_zooms_and_show_all_goes_back(case):
    chart, point, text = case
    whole = np.array(chart.box.viewRange())
    turn_wheel(chart, *point, -3)
    assert np.allclose(chart.box.viewRange(), whole) and not chart.show_all.isVisible()
    turn_wheel(chart, *point, 2)
    assert np.ptp(chart.box.viewRange()[0]) < 0.7 * np.ptp(whole[0])
    theme.apply("dark")
    assert color_at(chart, *point) == class_color(0) and hover(chart, *point) == text
    assert chart.grab().toImage().pixelColor(1, 1) == QColor(theme.colors.surface)
    assert chart.show_all.isVisible()
    click(chart.show_all)
    assert np.allclose(chart.box.viewRange(), whole) and not chart.show_all.isVisible()


def test_pictures_hold_the_data_and_the_legend(case, tmp_path):
    chart, point, _ = case
    save_picture(chart, tmp_path / "chart.png")
    picture = QImage(str(tmp_path / "chart.png"))
    assert picture.pixelColor((2 * chart.point(*point)).toPoint()) == class_color(0)
    save_picture(chart, tmp_path / "chart.svg")
    drawing = (tmp_path / "chart.svg").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in drawing and "<image" not in drawing


def test_once_zoomed_a_drag_moves_the_marker_or_else_the_view(show):
    chart, places = show(LineChart("Lines", draggable=True)), []
    chart.dragged.connect(places.append)
    chart.show_lines(AXIS, [LINE])
    chart.show_marker(0.5, "here")
    turn_wheel(chart, 0.5, 0.5, 3)
    before = chart.box.viewRange()[0]
    drag(chart.viewport(), chart.point(0.5, 0.5), chart.point(0.6, 0.5))
    assert places[-1] == pytest.approx(0.6, abs=0.005) and chart.box.viewRange()[0] == before
    places.clear()
    drag(chart.viewport(), chart.point(0.4, 0.5), chart.point(0.45, 0.5))
    assert not places and chart.box.viewRange()[0][0] < before[0] - 0.03


def test_interval_bars_and_the_diagonal(show):
    chart = show(LineChart("Calibration", dotted=True, diagonal=True))
    bounds = (LINE.heights - 0.15, LINE.heights + 0.15)
    chart.show_lines(AXIS, [Line("seen", "", LINE.heights, LINE.texts, bounds)])
    image = chart.grab().toImage()

    def is_inked(x, y):
        at = chart.point(x, y).toPoint()
        return min(image.pixelColor(at + QPoint(d, d)).lightness() for d in (-1, 0, 1)) < 230

    assert is_inked(0.5, 0.57) and is_inked(0.5, 0.83) and not is_inked(0.5, 0.9)
    assert is_inked(0.3, 0.3) and not is_inked(0.3, 0.1)


@pytest.mark.parametrize("height", [0.0, 1.0, np.nan])
def test_flat_and_undefined_lines_are_drawn(show, height):
    chart = show(LineChart("Lines", dotted=True))
    chart.show_lines(Axis("", np.zeros(3), AXIS.names), [Line("a", "", np.full(3, height), "–––")])
    low, high = chart.box.viewRange()[1]
    assert -0.1 < low < np.nan_to_num(height) < high < 1.1
    assert hover(chart, 0, low + 1e-3) == "low\na: –"


def test_bars_that_do_not_fit_are_reached_by_dragging(show):
    chart = show(BarChart("Shares"))
    chart.show_bars([Bar.of(f"f{n}", 0.01) for n in range(100)])
    assert chart.describe(QPointF(0, 8)) == "f8: 1.0%" and chart.describe(QPointF(0, 22)) == ""
    drag(chart.viewport(), chart.point(0.005, 14), chart.point(0.005, 2))
    assert hover(chart, 0.005, 22) == "f22: 1.0%" and chart.show_all.isVisible()
