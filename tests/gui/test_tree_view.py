import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QWheelEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from credal_engine import train
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame
from credal_engine.models.settings.values import Settings
from credal_gui.panels.families.tree import TreeView
from credal_gui.panels.inspector.section import Subject
from credal_gui.panels.inspector.summary import TreeRuleSection
from credal_gui.widgets.theme import theme
from tests.gui.driving import click, drag
from tests.gui.file_picking import pick_file

TREE = Settings(model="tree", estimator="idm")
BANDS = pd.DataFrame(
    {"<b>x</b>": [*np.arange(30.0), np.nan], "y": ["low"] * 10 + ["mid"] * 10 + ["top"] * 11}
)
RULE = "If 9.5 < <b>x</b> ≤ 19.5, then y is mid with probability 90.9% to 100.0%"


def forecast_of(frame, settings=TREE, rows=slice(30)):
    predictor = train(
        prepare(
            table_from_frame(frame[rows]),
            ["y"],
            dict.fromkeys(frame.columns.drop("y"), ColumnEdit(role="feature")),
        ),
        settings,
    )
    return predictor.predict(table_from_frame(frame)).forecasts[0]


@pytest.fixture
def view(qtbot):
    view = TreeView()
    qtbot.addWidget(view)
    view.resize(1080, 600)
    view.show()
    return view


@pytest.fixture
def bands(view):
    forecast = forecast_of(BANDS)
    view.show_model(*forecast.locate(15), TREE)
    QApplication.processEvents()
    return forecast


def on_screen(canvas, node):
    return canvas.transform().mapRect(canvas.places.box(node)).toRect()


def press(view, label):
    click(view.toolbar.widgetForAction(view.commands[label]))


def is_highlighted(canvas, node):
    spot = on_screen(canvas, node).bottomLeft() + QPoint(40, -3)
    return canvas.grab().toImage().pixelColor(spot) == QColor(theme.colors.selection)


def test_the_rows_path_is_highlighted_and_written(view, bands):
    assert view.rule.text().startswith(RULE)
    assert view.rule.textFormat() == Qt.TextFormat.PlainText
    assert [node for node in range(5) if is_highlighted(view.canvas, node)] == [0, 2, 3]
    view.show_model(*bands.locate(30), TREE)
    assert "blends 3 leaves" in view.rule.text()
    assert all(is_highlighted(view.canvas, node) for node in range(5))
    view.show_model(bands.locate(0)[0], None, TREE)
    assert view.rule.text().startswith("Select a row")
    assert not any(is_highlighted(view.canvas, node) for node in range(5))


def test_a_click_closes_and_opens_a_node_and_the_slider_leaves_it(view, bands):
    canvas = view.canvas
    before = on_screen(canvas, 2)
    click(canvas, before.center())
    picture = canvas.grab().toImage()
    view.show_model(*bands.locate(15), TREE.replace(s=10))
    assert canvas.places.shown.tolist() == [0, 1, 2]
    assert on_screen(canvas, 2) == before
    assert "50.0% to 100.0%" in view.rule.text()
    assert canvas.grab().toImage() != picture
    click(canvas, before.center())
    assert len(canvas.places.shown) == 5


def test_dragging_pans_and_the_wheel_zooms(view, bands):
    canvas = view.canvas
    start, scale = on_screen(canvas, 2).center(), canvas.scale
    drag(canvas, start, start + QPoint(-80, 40))
    spot = on_screen(canvas, 2).center()
    assert (spot, len(canvas.places.shown)) == (start + QPoint(-80, 40), 5)
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    turn = QWheelEvent(QPointF(spot), QPointF(spot), QPoint(), QPoint(0, 240), *keys, False)
    QApplication.sendEvent(canvas, turn)
    assert canvas.scale > scale
    assert canvas.node_at(QPointF(spot)) == 2
    press(view, "Fit")
    assert on_screen(canvas, 2).center() == start
    press(view, "Zoom out")
    assert canvas.scale < scale


def test_a_tooltip_lists_every_class_as_text(view, bands):
    spot = on_screen(view.canvas, 3).center()
    QApplication.sendEvent(view.canvas, QHelpEvent(QEvent.Type.ToolTip, spot, spot))
    assert "&lt;b&gt;x" in QToolTip.text()
    assert "top: 0 rows, 0.0% to 9.1%" in QToolTip.text()
    for widget in QApplication.topLevelWidgets():
        widget.hide()


def test_in_thousands_of_nodes_the_rows_leaf_is_in_sight(view):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(list("abcd"), (6000, 9)), columns=list("mnopqrsty"))
    settings = TREE.replace(split="entropy", pruning="none")
    forecast, canvas = forecast_of(frame, settings, slice(None)), view.canvas
    for row in range(4):
        part, place = forecast.locate(row)
        view.show_model(part, place, settings)
        (leaf,) = part.model.leaves(part.beliefs.rows, place)
        assert canvas.rect().contains(on_screen(canvas, leaf))
        assert len(canvas.places.shown) < 50
    press(view, "Open all")
    assert len(canvas.places.shown) == len(part.model.nodes) > 3000
    assert is_highlighted(canvas, leaf)
    assert all(canvas.places.cards_in(canvas.places.box(n)).tolist() == [n] for n in range(200))
    press(view, "Close all")
    assert leaf in canvas.places.shown
    assert len(canvas.places.shown) < 50


def test_a_tree_of_one_leaf(view):
    view.show_model(*forecast_of(BANDS, TREE.replace(min_leaf=99)).locate(0), TREE)
    for label in ("Open all", "Close all"):
        press(view, label)
    click(view.canvas)
    assert view.canvas.places.shown.tolist() == [0]
    assert view.rule.text().startswith("Over all rows")


@pytest.mark.parametrize("kind", ["PNG", "SVG"])
def test_saving(view, bands, tmp_path, kind):
    press(view, "Save…")
    menu = view.canvas.findChild(QMenu)
    (action,) = [each for each in menu.actions() if kind in each.text()]
    click(menu, menu.actionGeometry(action).center())
    path = tmp_path / f"tree.{kind.lower()}"
    pick_file(view, path)
    if kind == "SVG":
        assert QSvgRenderer(str(path)).isValid()
        assert "All rows" in path.read_text(encoding="utf-8")
    else:
        spot = on_screen(view.canvas, 3).bottomLeft() + QPoint(40, -3)
        assert QImage(str(path)).pixelColor(spot * 2) == QColor(theme.colors.selection)


def test_the_inspector_words_the_rule_of_a_tree_only(qtbot):
    section = TreeRuleSection()
    qtbot.addWidget(section)
    subject = Subject(Explanation(forecast_of(BANDS), 15, TREE), None)
    assert section.applies(subject)
    section.present(subject)
    assert section.rule.text().startswith(RULE)
    network = Explanation(forecast_of(BANDS, Settings()), 15, Settings())
    assert not section.applies(Subject(network, None))
