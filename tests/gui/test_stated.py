"""Stating the order of the classes, and how common they are."""

import pytest

from credal_engine.output.storage.project_file import load_project
from credal_gui.panels.caution.prevalence_dialog import PrevalenceDialog
from credal_gui.panels.model.order_dialog import OrderDialog
from tests.gui.driving import click, type_into
from tests.stated.test_class_order import GRADES, patients
from tests.stated.test_prevalence import clinic


def test_ordering_the_classes_on_the_target(user, tmp_path):
    frame = patients()
    frame.loc[0, "grade"] = either = "|".join(GRADES[:2])
    frame.to_csv(tmp_path / "p.csv", index=False)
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
    assert user.cell(0, "Truth") == either
    user.filter("Undecided")
    user.select(user.rows[0])
    assert " to " in user.cell(0, "Prediction")
    user.press(user.commands.save, tmp_path / "p.credalproj")
    assert load_project(tmp_path / "p.credalproj").dataset.column("grade").ordered
    click(user.page.form.targets.order)
    click(user.window.findChild(OrderDialog).no_order)
    user.wait()
    assert user.analysis.stale and not user.analysis.targets[0].ordered


def test_stating_a_prevalence_beside_the_costs(user, tmp_path):
    clinic(100, 0.4).to_csv(tmp_path / "c.csv", index=False)
    user.open(tmp_path / "c.csv")
    user.pick("model", "Averaged networks")
    user.train()
    bar, models = user.page.caution, user.analysis.predictor.models
    places = [each.geometry() for each in (bar.slider, bar.costs)]
    click(bar.prevalence)
    dialog = user.window.findChild(PrevalenceDialog)
    type_into(dialog.fields["sick"][1], "20")
    assert dialog.isVisible() and "lower end" in dialog.message.text()
    dialog.fields["sick"][1].clear()
    type_into(dialog.fields["sick"][0], "150")
    assert dialog.isVisible() and "100%" in dialog.message.text()
    type_into(dialog.fields["sick"][0], "5")
    user.wait()
    assert user.analysis.outcome.measures["cases"] == pytest.approx(100)
    assert user.analysis.predictions.forecasts[0].probabilities[:, 0].mean() < 0.2
    assert user.analysis.predictor.models is models and not user.analysis.stale
    assert bar.prevalence.isChecked() and '"sick" is 5%' in user.notes
    assert places == [each.geometry() for each in (bar.slider, bar.costs)]
    user.analysis.change(review_cost=0.4)
    user.wait()
    assert user.window.width() == 1366
    user.press(user.commands.save, tmp_path / "c.credalproj")
    project = load_project(tmp_path / "c.credalproj")
    assert project.runs[0].measures() == user.analysis.results.run.measures()
    click(bar.prevalence)
    click(user.window.findChild(PrevalenceDialog).reset_button)
    user.wait()
    assert user.analysis.shown_settings["prevalence"] is None and not bar.prevalence.isChecked()
