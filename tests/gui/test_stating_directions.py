"""Stating a direction beside a column's effect, and labels that are sets."""

from PySide6.QtCore import QTimer

from credal_engine.output.storage.project_file import load_project
from credal_gui.panels.model.order_dialog import OrderDialog
from tests.expert.test_directions import awkward
from tests.gui.driving import choose, click, wait_until


def show_column(user, name):
    panel = user.page.network
    user.go_to(panel)
    wait_until(lambda: panel.details.chooser.findData(name) > 0 and not panel.runner.busy)
    choose(panel.details.chooser, name)
    return panel.details.direction


def pick(user, bar, text):
    def entry():
        (action,) = (each for each in bar.menu.actions() if text in each.text())
        click(bar.menu, bar.menu.actionGeometry(action).center())
        bar.menu.close()

    QTimer.singleShot(0, entry)
    click(bar.button)
    user.wait()


def test_stating_keeping_and_taking_back_directions(user, tmp_path):
    awkward(2, 150).to_csv(tmp_path / "a.csv", index=False)
    user.open(tmp_path / "a.csv")
    bar = show_column(user, "x")
    pick(user, bar, 'raises "c0"')
    pick(user, bar, 'raises "c1"')
    assert user.analysis.settings["raises"] == (("x", "c1"),) and "less likely" in bar.label.text()
    assert "take the direction back" in user.analysis.refusal("model", "tree")
    show_column(user, "size")
    pick(user, bar, 'lowers "c1"')
    assert not user.analysis.settings["lowers"]
    pick(user, bar, "in order")
    click(user.window.findChild(OrderDialog).ok_button)
    user.wait()
    pick(user, show_column(user, "size"), 'lowers "c1"')
    user.train()
    user.press(user.commands.save, tmp_path / "p.credalproj")
    project = load_project(tmp_path / "p.credalproj")
    assert (
        project.settings["lowers"] == (("size", "c1"),) and project.dataset.column("size").ordered
    )
    click(user.page.form.editors["raises"].clear)
    assert [each.column for each in user.analysis.settings.directions] == ["size"]
