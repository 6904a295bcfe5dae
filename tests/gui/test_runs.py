"""The Evaluation tab in the window, its history, and what is made from a run."""

import threading

import numpy as np
from PySide6.QtWidgets import QLabel

from credal_engine import Dag, Settings, cross_validate
from credal_engine.analysis.evaluation import provisional, validation
from credal_engine.predicting.training.plan import Plan
from credal_gui.panels.evaluation.history_page import NAME_COLUMN, REMOVE_COLUMN, RETURN_COLUMN
from credal_gui.panels.label_next import LabelNextDialog
from tests.gui.driving import choose, click, type_into, wait_until
from tests.gui.user import CLINIC, PENGUINS


def press_in_history(user, place, column):
    panel = user.page.evaluation
    user.go_to(panel)
    click(panel.tabs, panel.tabs.tabRect(panel.pages.indexOf(panel.history)).center())
    runs = panel.history.list
    click(runs.indexWidget(runs.model().index(place, column)))
    user.wait()


def test_the_plan_marks_results_stale_and_training_follows_it(trained):
    user, panel = trained, trained.page.evaluation
    user.plan(seed=5)
    assert user.page.stale.isVisible()
    user.plan(seed=0)
    assert not user.page.stale.isVisible()
    choose(panel.plan_bar.method, "Hold-out")
    user.plan(holdout=40, seed=2)
    click(panel.plan_bar.button)
    user.wait()
    expected = cross_validate(user.analysis.dataset, Settings(), Plan(holdout=0.4, seed=2))
    assert np.array_equal(
        user.analysis.predictions.forecasts[0].probabilities,
        expected.predictions.forecasts[0].probabilities,
    )
    assert panel.isVisible() and not user.page.stale.isVisible()
    user.open(PENGUINS.path)
    assert user.analysis.plan == Plan(folds=10) and not user.analysis.history.runs


def test_returning_to_a_run_restores_its_columns_settings_and_results(trained):
    user, analysis = trained, trained.analysis
    user.pick("rule", "Interval dominance")
    user.type_caution("0.2")
    forecast, sets = analysis.predictions.forecasts[0], analysis.outcome.decisions[0].sets
    user.pick_target("soil")
    user.pick("model", "Credal tree")
    user.plan(folds=3)
    user.train()
    user.pick("rule", "Maximin")

    press_in_history(user, 0, RETURN_COLUMN)
    assert (
        analysis.predictions.forecasts[0] is forecast
        and (analysis.outcome.decisions[0].sets == sets).all()
    )
    assert user.page.form.target.currentText() == CLINIC.target
    assert user.editor("rule").currentText() == "Interval dominance"
    assert user.page.caution.field.text() == "0.2"
    assert user.page.evaluation.plan_bar.fields["folds"].value() == 10
    assert not user.page.stale.isVisible()

    press_in_history(user, 0, REMOVE_COLUMN)
    assert (analysis.dataset.targets, analysis.settings["rule"]) == (("soil",), "maximin")
    press_in_history(user, 0, REMOVE_COLUMN)
    assert analysis.results is None and not user.commands.export.isEnabled()


def test_the_history_is_bounded_and_keeps_no_repeats(trained, monkeypatch):
    monkeypatch.setattr("credal_gui.state.results.MAX_RUNS", 2)
    user = trained

    def seeds_after(seed):
        user.plan(seed=seed)
        user.train()
        return [run.plan.seed for run in user.analysis.history.runs]

    assert [seeds_after(seed) for seed in (0, 1, 2)] == [[0], [0, 1], [1, 2]]
    assert "History was full" in user.window.workbench.findings.listed[0].text
    press_in_history(user, 0, NAME_COLUMN)
    type_into(user.page.evaluation.history.list.marks[0][0], "Keeper")
    monkeypatch.setattr("credal_gui.state.results.MAX_PROBABILITIES", 1)
    assert seeds_after(3) == [1, 3] and seeds_after(1) == [1]
    assert [(run.name, run.pinned) for run in user.analysis.history.runs] == [("Keeper", True)]


def test_runs_that_start_by_themselves_replace_one_another(trained, monkeypatch):
    monkeypatch.setattr("credal_gui.state.results.MAX_RUNS", 1)
    history = trained.analysis.history
    (own,) = history.runs
    for child in ("soil", "humidity_percent"):
        trained.page.network.document.settings_edited.emit(
            {"structure": Dag([("diagnosis", child)])}
        )
        trained.wait()
        first, drawn = history.runs
        assert first.predictor.models is own.predictor.models
        assert drawn.predictor.graph.children("diagnosis") == (child,)


def test_a_row_to_label_is_shown_in_the_predictions(user, tmp_path):
    path = tmp_path / "some.csv"
    path.write_text("size,kind\n" + "big,a\nsmall,b\n" * 8 + "big,\nodd,\n")
    user.open(path)
    user.train()
    user.go_to(user.page.data)
    user.press(user.commands.label_next)
    dialog = user.window.findChild(LabelNextDialog)
    wait_until(lambda: dialog.queue is not None)
    grid = dialog.table
    click(grid.viewport(), grid.visualRect(grid.model().index(0, 0)).center())
    assert user.table.isVisible() and user.table.view.row == 17
    user.train()
    assert not user.window.findChildren(LabelNextDialog)


def test_a_labelled_table_says_where_rows_to_label_come_from(trained):
    trained.press(trained.commands.label_next)
    dialog = trained.window.findChild(LabelNextDialog)
    wait_until(lambda: "Use Predict file…" in dialog.status.text())
    click(dialog.dismiss)


def test_the_status_bar_counts_the_rows_behind_the_figures(trained):
    assert "figures from" not in trained.window.status.description.text()
    trained.go_to(trained.page.evaluation)
    choose(trained.page.evaluation.plan_bar.method, "Hold-out")
    trained.train()
    scored = trained.analysis.predictions.forecasts[0].scored.sum()
    assert trained.window.status.description.text().endswith(f"figures from {scored} of them")


def test_markup_and_formulas_stay_text_in_a_project_and_its_report(user, tmp_path):
    path, project = tmp_path / "odd.csv", tmp_path / "odd.credalproj"
    path.write_text("<i>f</i>,<b>y</b>\n" + "=1+1,<b>x</b>\n-2,=1+1\n" * 8)
    user.open(path)
    user.pick("model", "Credal tree")
    user.train()
    user.press(user.commands.save, project)
    user.open(project)
    assert set(user.analysis.predictions.forecasts[0].classes) == {"<b>x</b>", "=1+1"}
    user.go_to(user.page.family)
    marked = [label for label in user.window.findChildren(QLabel) if "<b>x</b>" in label.text()]
    assert marked and {label.textFormat().name for label in marked} == {"PlainText"}
    user.press(user.commands.report, tmp_path / "report")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>x</b>" not in page and "=1+1" in page
    user.press(user.commands.export, tmp_path / "out.csv")
    assert ",=1+1" not in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_slow_training_shows_provisional_figures_until_it_ends(user, monkeypatch):
    go_on, train = threading.Event(), validation.train
    monkeypatch.setattr(provisional, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(validation, "train", lambda *given: go_on.wait(60) and train(*given))
    user.open_sample(CLINIC)
    bar = user.page.caution
    click(user.commands.buttons[user.commands.train])
    wait_until(lambda: "10 of 10 folds" in bar.provisional.text())
    so_far, labelled = bar.summary.main["accuracy"].text(), bar.provisional.isVisible()
    go_on.set()
    user.wait()
    assert labelled and not bar.provisional.isVisible()
    assert so_far == bar.summary.main["accuracy"].text() != "–"
