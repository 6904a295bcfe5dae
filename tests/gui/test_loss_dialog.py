import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from credal_engine.credal.loss import Loss
from credal_gui.panels.loss_dialog import LossDialog
from tests.gui.driving import click, wait_until
from tests.gui.file_picking import pick_file

CLASSES = ("no", "<b>yes</b>")
COSTLY = Loss.of([[0, 2.5], [1, 0]], CLASSES)


@pytest.fixture
def dialog(qtbot):
    dialog = LossDialog(CLASSES, None, None)
    qtbot.addWidget(dialog)
    dialog.show()
    wait_until(dialog.isActiveWindow)
    return dialog


def start_typing(dialog, row, column, text):
    grid = dialog.grid
    click(grid.viewport(), grid.visualRect(grid.model().index(row, column)).center())
    QTest.keyClick(grid, text[0])
    editor = next(each for each in grid.findChildren(QLineEdit) if each.isVisible())
    QTest.keyClicks(editor, text[1:])
    return editor


def paste(dialog, text):
    QApplication.clipboard().setText(text)
    QTest.keyClick(dialog.grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)


def test_a_cost_still_being_typed_counts(dialog):
    start_typing(dialog, 1, 0, "2,5")
    click(dialog.ok_button)
    assert dialog.result() == dialog.DialogCode.Accepted
    assert dialog.loss() == COSTLY


def test_a_typo_is_named_and_holds_the_dialog_open(dialog):
    QTest.keyClick(start_typing(dialog, 1, 0, "high"), Qt.Key.Key_Return)
    wait_until(dialog.message.isVisible)
    assert dialog.message.text() == 'Row "<b>yes</b>", column "no": "high" is not a number.'
    assert dialog.isVisible()
    assert not dialog.ok_button.isEnabled()
    click(dialog.reset_button)
    assert dialog.ok_button.isEnabled()
    assert dialog.loss() is None


@pytest.mark.parametrize(
    "text",
    [
        "0\t1\r\n2,5\t0\r\n",
        "0\n2.5",
        "\t<b>yes</b>\tno\n<b>yes</b>\t0\t2.5\nno\t1\t0\n",
        "predicted \\ true\t<b>yes</b>\tno\n<b>yes</b>\t0\t1\nno\t2.5\t0\n",
    ],
)
def test_pasting_from_a_spreadsheet(dialog, text):
    paste(dialog, text)
    assert dialog.loss() == COSTLY


def test_a_block_that_does_not_fit_changes_nothing(dialog):
    paste(dialog, "5\t6\t7")
    assert "1 × 3 cells" in dialog.message.text()
    assert dialog.loss() is None


def test_saving_and_loading(dialog, tmp_path):
    path = tmp_path / "costs.csv"
    paste(dialog, "0\n2.5")
    click(dialog.save_button)
    pick_file(dialog, path)
    assert path.read_text(encoding="utf-8-sig").splitlines()[1] == "no,0,2.5"
    click(dialog.reset_button)
    click(dialog.load_button)
    pick_file(dialog, path)
    assert dialog.loss() == COSTLY
    path.write_text("0,1\n1,0\n")
    click(dialog.load_button)
    pick_file(dialog, path)
    assert "no class labels" in dialog.message.text()
    assert dialog.loss() == COSTLY


def test_it_opens_on_the_loss_in_force_in_the_order_of_the_classes(qtbot):
    dialog = LossDialog(CLASSES[::-1], COSTLY, None)
    qtbot.addWidget(dialog)
    assert dialog.loss().costs == ((0, 1), (2.5, 0))
