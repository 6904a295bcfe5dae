"""The main job, from the start page to the exported file."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from credal_engine import Settings, cross_validate, prepare, read_table, train
from credal_engine.models.graphs.dag import Dag
from credal_gui.panels.inspector.probabilities import DominanceSection
from credal_gui.panels.loss_dialog import LossDialog
from credal_gui.plots.profile import ProfilePlot
from tests.gui.driving import choose, click, drag, wait_until
from tests.gui.user import CLINIC, PENGUINS


def clinic():
    return prepare(read_table(CLINIC.path), [CLINIC.target])


def engine_forecast(settings):
    return train(clinic(), settings).predict(read_table(CLINIC.to_predict)).forecasts[0]


def assert_exported(path, forecast, settings):
    exported = pd.read_csv(path)

    def columns(prefix):
        return exported[[f"{prefix}:{label}" for label in forecast.classes]].to_numpy()

    lower, upper = forecast.intervals(settings)
    assert (columns("in_set") == forecast.decide(settings).sets).all()
    assert columns("probability") == pytest.approx(forecast.probabilities, abs=1e-6)
    assert columns("lower") == pytest.approx(lower, abs=1e-6)
    assert columns("upper") == pytest.approx(upper, abs=1e-6)


def pixels_painted_by(item, widget):
    def picture():
        image = widget.grab().toImage()
        return np.frombuffer(image.constBits(), np.uint32).copy()

    with_item = picture()
    item.hide()
    without = picture()
    item.show()
    return np.count_nonzero(with_item != without)


def test_open_train_inspect_drag_predict_and_export(user, tmp_path):
    user.open_sample(CLINIC)
    user.pick_target("soil")
    assert user.analysis.dataset.targets == ("soil",)
    user.pick_target("diagnosis")
    user.train()
    expected = cross_validate(clinic(), Settings()).predictions.forecasts[0]
    sizes = expected.decide(Settings()).sizes
    described = user.window.status.description.text()
    assert described == "Predictions for unseen rows, in 10 folds · 200 rows"
    assert sizes[user.table.view.row] > 1

    user.filter("Undecided")
    assert user.rows == np.flatnonzero(sizes > 1).tolist()
    row = next(row for row in user.rows[3:] if sizes[row] == 2 and expected.doubt()[row] < 0.9)
    user.select(row)
    inspector = user.page.predictions.inspector
    plot, graph = inspector.findChild(ProfilePlot), inspector.findChild(DominanceSection).plot
    assert pixels_painted_by(plot.curve, plot) > plot.width() / 2

    pair = {node.position for node in graph.nodes[:2]}

    def pair_is_decided():
        return any(arc.holds for arc in graph.arcs if {arc.winner, arc.loser} == pair)

    assert not pair_is_decided()
    counts = []
    user.drag_slider(0, each_step=lambda: counts.append(user.count("Undecided")))
    wait_until(pair_is_decided)
    assert counts == sorted(counts, reverse=True) and len(set(counts)) > 3
    assert user.table.view.row == row
    assert "|" not in user.cell(user.rows.index(row), "Prediction")

    user.drag_slider(0.4)
    settings = Settings(alpha=user.analysis.settings["alpha"])
    assert settings["alpha"] == pytest.approx(0.1, rel=0.1)
    user.press(user.commands.predict, CLINIC.to_predict)
    user.press(user.commands.export, tmp_path / "new")
    assert_exported(tmp_path / "new.csv", engine_forecast(settings), settings)
    assert user.window.status.note.text() == "Exported new.csv"

    choose(user.table.filters.source, "Training rows")
    user.press(user.commands.export, tmp_path / "folds.csv")
    assert_exported(tmp_path / "folds.csv", expected, settings)


def test_a_saved_model_works_without_its_table(trained, tmp_path):
    user = trained
    user.pick("estimator", "Counts (likelihood)")
    user.train()
    user.type_caution("0,2")
    user.press(user.commands.save_model, tmp_path / "clinic")
    user.open(PENGUINS.path)
    user.open(tmp_path / "clinic.credal")
    assert user.analysis.dataset is None and not user.commands.train.isEnabled()
    assert user.page.caution.field.text() == "0.2"
    assert not user.editor("structure").isEnabled()
    tabs = user.page.tabs
    assert not tabs.isTabVisible(tabs.indexOf(user.page.evaluation))

    click(user.page.predictions.button)
    user.pick_file(CLINIC.to_predict)
    user.wait()
    assert tabs.isTabVisible(tabs.indexOf(user.page.evaluation))
    user.pick("estimator", "Imprecise Dirichlet")
    user.pick("rule", "Interval dominance")
    user.type_caution("3")
    user.press(user.commands.export, tmp_path / "out.csv")
    settings = Settings(estimator="idm", rule="interval-dominance", s=3)
    assert_exported(tmp_path / "out.csv", engine_forecast(settings), settings)
    assert user.page.predictions.inspector.findChild(DominanceSection).isVisible()

    user.go_to(user.page.network)
    wait_until(lambda: bool(user.page.network.canvas.figure.boxes))
    assert (
        user.page.network.canvas.figure.drawing.dag.arcs
        == train(clinic(), Settings(estimator="likelihood")).graph.arcs
    )


def test_rule_loss_and_counting_estimators_never_retrain(trained):
    user, analysis = trained, trained.analysis
    user.pick("estimator", "Counts (likelihood)")
    user.train()
    models, forecast, before = (
        analysis.results.predictor.models,
        analysis.predictions.forecasts[0],
        analysis.outcome,
    )
    user.pick("rule", "Interval dominance")
    assert analysis.outcome.decisions[0].sets.sum() > before.decisions[0].sets.sum()
    user.pick("rule", "Maximality")

    click(user.editor("loss"))
    dialog = user.window.findChild(LossDialog)
    grid = dialog.grid
    click(grid.viewport(), grid.visualRect(grid.model().index(1, 0)).center())
    QTest.keyClicks(grid, "9")
    QTest.keyClick(grid.findChild(QLineEdit), Qt.Key.Key_Tab)
    click(dialog.ok_button)
    user.wait()
    assert analysis.shown_settings["loss"].costs[0][1] == 9
    assert (analysis.outcome.decisions[0].sets != before.decisions[0].sets).any()
    assert analysis.predictions.forecasts[0] is forecast

    user.pick("estimator", "Imprecise Dirichlet")
    assert (
        analysis.predictions.forecasts[0] is not forecast
        and user.page.caution.title.text() == "Caution s"
    )
    assert analysis.results.predictor.models is models and not user.page.stale.isVisible()


@pytest.mark.parametrize("quick", [True, False])
def test_an_arc_drawn_in_the_network_tab_changes_the_predictions(trained, monkeypatch, quick):
    monkeypatch.setattr("credal_gui.state.analysis.QUICK_TRAINING_SECONDS", 1e9 if quick else 0)
    user, network = trained, trained.page.network
    before = user.analysis.predictions.forecasts[0].probabilities
    user.go_to(network)
    wait_until(lambda: network.canvas.editable and not network.activity.busy)
    canvas = network.canvas
    drag(
        canvas, *(canvas.transform().map(canvas.figure.boxes[n].center()) for n in ("soil", "stem"))
    )
    user.wait()
    assert user.page.stale.isVisible() != quick
    assert user.page.tabs.currentWidget() is network
    assert user.editor("structure").currentText() == "Drawn graph"
    if not quick:
        click(user.page.stale.button)
        user.wait()
    graph = user.analysis.shown_settings["structure"]
    assert isinstance(graph, Dag) and ("soil", "stem") in graph.arcs
    assert not np.allclose(user.analysis.predictions.forecasts[0].probabilities, before)


def test_stale_results_follow_the_slider_and_export_as_they_were_made(trained, tmp_path):
    user, forecast = trained, trained.analysis.predictions.forecasts[0]
    user.pick("missing", "Always a value")
    user.pick("estimator", "Dirichlet (precise)")
    assert user.page.stale.isVisible()
    user.type_caution("0.05")
    user.press(user.commands.export, tmp_path / "out.csv")
    assert_exported(tmp_path / "out.csv", forecast, Settings(alpha=0.05))
    user.pick("estimator", "Fitted together")
    user.pick("missing", "Learn from them")
    assert not user.page.stale.isVisible() and user.analysis.predictions.forecasts[0] is forecast
