"""Stating the order of the classes, and how common they are."""

from credal_engine.output.storage.project_file import load_project
from credal_gui.panels.model.order_dialog import OrderDialog
from tests.gui.driving import click
from tests.stated.test_class_order import GRADES, patients


def test_ordering_the_classes_on_the_target(user, tmp_path):
    patients().to_csv(tmp_path / "p.csv", index=False)
    user.open(tmp_path / "p.csv")
    user.pick("model", "Credal tree")
    click(user.page.form.targets.order)
    dialog = user.window.findChild(OrderDialog)
    click(dialog.levels.viewport(), dialog.levels.visualItemRect(dialog.levels.item(2)).center())
    for _ in range(3):
        click(dialog.up)
    click(dialog.ok_button)
    user.wait()
    user.train()
    assert user.analysis.predictions.forecasts[0].classes == tuple(GRADES)
    assert user.page.form.targets.facts.text().startswith("4 grades")
    user.filter("Undecided")
    assert " to " in user.cell(0, "Prediction")
    user.press(user.commands.save, tmp_path / "p.credalproj")
    assert load_project(tmp_path / "p.credalproj").dataset.column("grade").ordered
    click(user.page.form.targets.order)
    click(user.window.findChild(OrderDialog).no_order)
    user.wait()
    assert user.analysis.stale and not user.analysis.targets[0].ordered
