import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication, QMenu

from credal_engine import Settings, prepare, train
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.data.table import table_from_frame
from credal_gui.panels.families.members import AutoView, ForestView
from credal_gui.panels.inspector.probabilities import MemberSection
from credal_gui.panels.inspector.section import Subject
from credal_gui.plots.simplex import outline
from tests.gui.driving import click
from tests.gui.file_picking import pick_file

HULL = Settings(model="forest", aggregate="hull", trees=20)


def forecast_of(classes, settings):
    """Synthetic: `size` tells the class, and `noise` does not."""
    random, labels = np.random.default_rng(0), np.arange(160) % classes
    columns = {"noise": random.integers(2, size=160) / 2, "size": random.normal(labels, 0.7)}
    table = table_from_frame(pd.DataFrame({**columns, "y": [f"<b>{c}</b>" for c in labels]}))
    return train(prepare(table, ["y"]), settings).predict(table).forecasts[0]


def subject_of(forecast, settings):
    row = Explanation(forecast, int(forecast.doubt().argmax()), settings)
    return Subject(row, (int(row.ranking[0]), int(row.ranking[1])))


def on_screen(qtbot, widget, width, height):
    qtbot.addWidget(widget)
    widget.resize(width, height)
    widget.show()
    qtbot.waitExposed(widget)
    return widget


@pytest.mark.parametrize(("classes", "drawn"), [(2, 2), (3, 3), (8, 5)])
def test_the_cloud_marks_the_members_that_make_the_intervals(qtbot, classes, drawn):
    section, forecast = on_screen(qtbot, MemberSection(), 376, 200), forecast_of(classes, HULL)
    pictures = []
    for keep, count in ((0, 0), (0.25, 5), (1, 20)):
        subject = subject_of(forecast, HULL.replace(keep=keep))
        assert section.applies(subject)
        section.present(subject)
        cloud = section.plot.cloud
        assert section.count.text() == f"{count} of 20 kept"
        assert cloud.points.shape == (20, drawn) and cloud.triangle == (classes == 3)
        assert cloud.spanned.min(axis=0).tolist() == [shown.lower for shown in cloud.classes]
        assert cloud.spanned.max(axis=0).tolist() == [shown.upper for shown in cloud.classes]
        pictures.append(section.plot.grab().toImage())
        tip = section.plot.describe(QPointF(*section.plot.places(cloud)[0, 3]))
        assert tip.startswith(f"Member 4, {'kept' if cloud.kept[3] else 'left out'}\n<b>")
    assert pictures[0] != pictures[1] != pictures[2]


def test_a_network_has_no_cloud(qtbot):
    section = on_screen(qtbot, MemberSection(), 376, 200)
    assert not section.applies(subject_of(forecast_of(2, Settings()), Settings()))


def test_the_cloud_saves_from_its_menu(qtbot, tmp_path):
    settings = HULL.replace(aggregate="mean")
    section = on_screen(qtbot, MemberSection(), 376, 200)
    section.present(subject_of(forecast_of(3, settings), settings))
    assert section.count.text().endswith("of 20 back the best guess")
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint(9, 9))
    QApplication.sendEvent(section.plot, event)
    menu = section.plot.findChild(QMenu)
    click(menu, menu.actionGeometry(menu.actions()[0]).center())
    pick_file(section.plot, tmp_path / "cloud.png")
    assert QImage(str(tmp_path / "cloud.png")).width() == 2 * section.plot.width()


def test_outlines_of_a_square_a_line_and_a_point():
    def corners(points):
        return set(map(tuple, outline(np.array(points, dtype=float)).round().tolist()))

    assert corners([[0, 0], [9, 0], [4, 4], [9, 9], [0, 9]]) == {(0, 0), (9, 0), (9, 9), (0, 9)}
    assert corners([[0, 0], [5, 5]]) == {(0, 0), (5, 5)}
    assert corners([[3, 3], [3, 3]]) == {(3, 3)}


def test_the_forest_view(qtbot):
    view = on_screen(qtbot, ForestView(), 1080, 600)
    (part,) = forecast_of(3, HULL).folds
    view.show_model(part, None, HULL)
    assert view.heading.text().startswith("Random forest: 20 trees with ")
    assert [bar.name for bar in view.features.plot.bars] == ["size", "noise"]
    assert not view.votes.plot.bars
    view.show_model(part, 4, HULL)
    assert view.votes.title.text() == "Votes on row 5"
    assert sum(float(bar.figure) for bar in view.votes.plot.bars) == pytest.approx(20, abs=0.1)
    assert view.features.plot.describe(QPointF(0, 0)).startswith("size: ")


def test_the_auto_view(qtbot):
    view, settings = on_screen(qtbot, AutoView(), 1080, 600), Settings(model="auto")
    (part,) = forecast_of(3, settings).folds
    view.show_model(part, 7, settings)
    weights, opinions = view.weights.plot.bars, view.opinions.plot.bars
    assert sum(bar.length for bar in weights) == pytest.approx(1)
    assert [bar.name for bar in opinions] == [*(bar.name for bar in weights), "The blend"]
    assert [share for share, _ in opinions[-1].pieces] == part.beliefs.probabilities[7].tolist()
    assert view.opinions.plot.describe(QPointF(0, len(weights))).startswith("The blend: ")
    view.show_model(part, None, settings)
    assert not view.opinions.plot.bars and view.weights.plot.bars
