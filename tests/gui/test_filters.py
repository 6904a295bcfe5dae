"""Filtering by a column, sorting by risk, and scrolling sideways."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_engine import Condition
from tests.gui.driving import choose, click, wait_until
from tests.review.churn import churn_frame, written

FRAME = churn_frame()


@pytest.fixture
def analyst(user, tmp_path):
    user.open(written(FRAME, tmp_path / "churn.csv"))
    user.train()
    return user


def test_values_and_ranges_filter_the_rows_and_give_their_figures(analyst):
    user, selection = analyst, analyst.table.selection
    editor = selection.editor
    click(user.table.filters.by_column)
    choose(editor.column, "contract")
    user.wait()
    line = editor.values.visualItemRect(editor.values.item(0))
    click(editor.values.viewport(), QPoint(10, line.center().y()))
    choose(editor.column, "tenure")
    user.wait()
    QTest.keyClicks(editor.high, "24")
    QTest.keyClick(editor.high, Qt.Key.Key_Return)
    user.wait()
    wanted = FRAME.query("contract == 'Monthly' and tenure <= 24")
    assert user.rows == wanted.index.tolist() and not editor.isVisible()
    guesses = np.array(user.analysis.predictions.forecasts[0].classes)[
        user.analysis.outcome.decisions[0].best_guess
    ]
    right = np.mean(guesses[wanted.index] == wanted["churn"])
    figures = selection.figures.text()
    assert figures.startswith(f"{len(wanted)} rows") and f"{right:.1%}" in figures

    user.plan(seed=1)
    user.train()
    user.go_to(user.page.predictions)
    click(selection.chips[0])
    user.wait()
    assert user.rows == FRAME.query("tenure <= 24").index.tolist()
    user.page.show_rows([Condition("region", ("East",))])
    user.wait()
    assert user.rows == FRAME.query("region == 'East'").index.tolist()


def test_rows_sort_by_one_class_and_keep_their_answer_in_view(analyst):
    user, view = analyst, analyst.table.view
    risk = user.analysis.predictions.forecasts[0].probabilities[:, 1]
    user.sort_by("Probability of Yes")
    assert (np.diff(risk[user.rows]) <= 0).all()
    wait_until(lambda: bool(user.cell(0, "Probability of Yes")))
    low, high = map(float, user.cell(0, "Probability of Yes").split("–"))
    assert low <= risk.max() <= high

    header = view.horizontalHeader()
    at = QPoint(header.sectionViewportPosition(user.column("Probability of Yes")) + 9, 9)
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at)
    QApplication.sendEvent(header.viewport(), asked)
    menu = QApplication.activePopupWidget()
    (action,) = [each for each in menu.actions() if each.text() == "Probability of No"]
    click(menu, menu.actionGeometry(action).center())
    user.wait()
    assert (np.diff(risk[user.rows]) >= -1e-12).all()

    user.cell(0, "Probability of No")
    count, edge = view.frozen.extent()
    start = QRect(0, 0, edge - 1, 200)
    before, bar = view.viewport().grab(start).toImage(), view.horizontalScrollBar()
    bar.setValue(bar.maximum())
    assert count == user.column("Prediction") + 1 and view.frozen.isVisible()
    assert view.viewport().grab(start).toImage() == before
    click(view.viewport(), QPoint(20, 70))
    QTest.keyClick(view, Qt.Key.Key_Down)
    assert bar.value() == bar.maximum() > 0
    click(view.frozen.viewport(), QPoint(view.frozen.sectionPosition(1) + 9, 9))
    user.wait()
    assert user.rows == FRAME.sort_values("customer_id").index.tolist()
