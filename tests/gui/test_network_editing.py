import random
import re

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.driving import LEFT, choose, drag
from tests.gui.network_tab import NAIVE, Tab, synthetic

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def tab(qtbot, tmp_path):
    return Tab(qtbot, synthetic(tmp_path, flat=False), structure="naive")


def test_the_mouse_draws_reverses_deletes_undoes_and_redoes(tab):
    places = tab.canvas.figure.positions
    tab.link("a", "b")
    assert set(tab.edits[-1]["structure"].arcs) == tab.arcs == NAIVE | {("a", "b")}
    tab.pick(("a", "b"))
    tab.press("reverse")
    assert set(tab.settings["structure"].arcs) == tab.arcs == NAIVE | {("b", "a")}
    tab.press("delete")
    assert tab.arcs == NAIVE
    assert tab.canvas.figure.positions == places
    for expected in ({("b", "a")}, {("a", "b")}, set()):
        tab.press("undo")
        assert tab.arcs == NAIVE | expected
    assert tab.settings["structure"] == "naive"
    assert not tab.panel.commands.named["undo"].isEnabled()
    tab.press("redo")
    assert tab.arcs == NAIVE | {("a", "b")}


def test_the_keyboard_does_the_same(tab):
    tab.key("Down")
    assert tab.canvas.selected_nodes() == ["class"]
    for key in ("Down", "Left", "A", "Right", "Return"):
        tab.key(key)
    assert tab.arcs == NAIVE | {("a", "b")}
    tab.key("R")
    assert tab.arcs == NAIVE | {("b", "a")}
    tab.key("Space")
    assert tab.canvas.selected_arcs() == [("class", "b")]
    tab.key("Delete")
    assert tab.arcs == NAIVE - {("class", "b")} | {("b", "a")}
    tab.key("Z", CTRL)
    tab.key("Z", CTRL)
    assert tab.arcs == NAIVE | {("a", "b")}
    tab.key("Z", CTRL | SHIFT)
    assert tab.arcs == NAIVE | {("b", "a")}
    tab.key("A", CTRL)
    tab.key("Delete")
    assert tab.arcs == set()
    assert tab.panel.details.badge.text() == "Class unlinked"


def test_escape_abandons_an_arc(tab):
    tab.pick("a")
    for key in ("A", "Right", "Escape", "Return"):
        tab.key(key)
    assert (tab.edits, tab.canvas.arc_source) == ([], None)


def test_a_cycle_is_refused_and_shown(tab):
    tab.link("a", "b")
    tab.pick(("class", "b"))
    tab.key("R")
    assert tab.canvas.marks.cycle == ("b", "class", "a", "b")
    assert "cycle: b → class → a → b" in tab.message
    tab.link("a", "class")
    assert tab.canvas.marks.cycle == ("a", "class", "a")
    assert (len(tab.edits), tab.arcs) == (1, NAIVE | {("a", "b")})
    tab.key("Escape")
    assert tab.canvas.marks.cycle == ()


def test_nodes_move_without_changing_the_model_and_arrange_can_be_undone(tab):
    before, start = tab.canvas.figure.positions, tab.at("a")
    drag(tab.canvas, start, start + QPoint(-60, 50))
    assert (tab.at("a") - start - QPoint(-60, 50)).manhattanLength() <= 2
    dragged = tab.canvas.figure.positions["a"]
    tab.key("Right", SHIFT)
    moved = tab.canvas.figure.positions
    assert moved["a"] == pytest.approx((dragged[0] + 12, dragged[1]))
    tab.press("arrange")
    assert tab.canvas.figure.positions == before
    tab.press("undo")
    assert (tab.canvas.figure.positions, tab.edits) == (moved, [])


def test_a_band_selects_nodes_that_then_move_together(tab):
    before = tab.canvas.figure.positions
    QTest.mousePress(tab.canvas, LEFT, SHIFT, tab.at("a") + QPoint(-60, 30))
    QTest.mouseMove(tab.canvas, tab.at("b"))
    QTest.mouseRelease(tab.canvas, LEFT, SHIFT, tab.at("b"))
    drag(tab.canvas, tab.at("a"), tab.at("a") + QPoint(0, 40))
    assert [node for node, at in tab.canvas.figure.positions.items() if at != before[node]] == [
        "a",
        "b",
    ]


def test_zoom_keeps_the_point_under_the_pointer_and_fit_undoes_a_pan(tab):
    start, scale = tab.at("a"), tab.canvas.scale
    turn = (QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(QPointF(start), QPointF(), *turn, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(tab.canvas, wheel)
    zoomed = tab.at("a")
    assert (zoomed - start).manhattanLength() <= 2
    assert tab.canvas.scale == pytest.approx(scale * 1.25)
    drag(tab.canvas, QPoint(5, 5), QPoint(105, 55))
    assert tab.at("a") == zoomed + QPoint(100, 50)
    tab.key("F")
    assert (tab.at("a"), tab.canvas.scale) == (start, scale)


def test_badge_blanket_and_formula_follow_the_graph(tab):
    details = tab.panel.details
    assert details.badge.text() == "Class → columns"
    tab.pick(("class", "a"))
    tab.key("R")
    assert details.badge.text() == "Both ways"
    for node in "bc":
        tab.pick(node)
        tab.key("Delete")
    tab.key("Escape")
    assert details.badge.text() == "Columns → class"
    assert tab.drawing.relevant == {"class", "a", ("a", "class")}
    assert re.fullmatch(
        r".*\nhow common it is\n\+ a \(.*\)", details.overview.formula.toPlainText()
    )
    tab.change({"estimator": "likelihood"})
    tab.settle()
    assert "P(class | a)\n× P(a)" in details.overview.formula.toPlainText()


def test_a_warning_comes_before_a_table_outgrows_the_data(tab):
    said = []
    for parent in "ab":
        tab.link(parent, "c", each_step=lambda: said.append(tab.message))
    assert not tab.drawing.outgrown and "too many" not in "".join(said)
    tab.change({"estimator": "likelihood", "structure": "naive"})
    tab.settle()
    tab.link("b", "c", each_step=lambda: said.append(tab.message))
    assert "too many" not in said[-1]
    tab.link("a", "c", each_step=lambda: said.append(tab.message))
    assert "c gets too many combinations to count well: 208 cells for 200 rows" in said[-1]
    assert tab.drawing.outgrown == {"c"}


def test_constraints_are_set_in_the_editor_and_obeyed_by_the_search(tab):
    tab.change({"structure": "search"})
    tab.settle()
    (linked,) = tab.arcs & {("a", "b"), ("b", "a")}
    tab.pick(linked)
    tab.key("X")
    assert tab.edits[-1] == {"forbid": (linked,)}
    assert linked not in tab.arcs
    choose(tab.panel.commands.pen, "Draw required")
    tab.link("c", "class")
    assert tab.settings["structure"] == "search"
    assert ("c", "class") in tab.arcs
    tab.link("class", "c")
    assert "cycle" in tab.message
    assert tab.settings["require"] == (("c", "class"),)
    tab.pick(linked)
    tab.press("delete")
    assert tab.edits[-1] == {"forbid": ()}


def test_undo_brings_back_an_estimator_that_an_arc_ruled_out(qtbot, tmp_path):
    tab = Tab(qtbot, synthetic(tmp_path, flat=False), estimator="ncc")
    tab.link("a", "b")
    assert tab.message.startswith("Probability method is now Fitted together")
    tab.press("undo")
    assert (tab.settings["estimator"], tab.arcs) == ("ncc", NAIVE)


def test_undo_brings_back_a_drawn_graph_that_the_form_replaced(tab):
    tab.link("b", "a")
    tab.change({"structure": "tan"})
    tab.settle()
    tab.press("undo")
    assert tab.arcs == NAIVE | {("b", "a")}


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_gestures_can_be_undone(tab, seed):
    rng, start = random.Random(seed), tab.canvas.figure.positions
    keys = ["A", "Return", "Left", "Right", "Down", "Space", "R", "Delete", "Q", "X", "L", "Escape"]
    for _ in range(60):
        if rng.random() < 0.15:
            tab.link(*rng.sample(tab.drawing.dag.nodes, 2))
        else:
            tab.key(rng.choice(keys))
        structure = tab.settings["structure"]
        assert tab.arcs == (NAIVE if structure == "naive" else set(structure.arcs))
        assert set(tab.settings["require"]).isdisjoint(tab.settings["forbid"])
    assert tab.edits
    while tab.panel.commands.named["undo"].isEnabled():
        tab.key("Z", CTRL)
    assert [tab.settings[name] for name in ("structure", "require", "forbid")] == ["naive", (), ()]
    assert tab.canvas.figure.positions == start
