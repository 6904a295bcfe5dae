import threading

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication

from credal_engine import Plan, Settings
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.data.table import table_from_frame
from credal_engine.models.options.scale import place_of
from credal_engine.predicting.measures.names import measure_text
from credal_gui.panels.evaluation import caution_page, learning_page
from credal_gui.panels.evaluation.history_page import REMOVE_COLUMN, RETURN_COLUMN
from credal_gui.panels.evaluation.panel import EvaluationPanel
from credal_gui.plots.canvas import save_picture
from tests.gui.driving import choose, click, drag, type_into, wait_until, wait_until_still
from tests.gui.file_picking import pick_file
from tests.synthetic import LABELS, synthetic_frame, synthetic_run


class Tab:
    def __init__(self, qtbot):
        self.panel = EvaluationPanel()
        qtbot.addWidget(self.panel)
        self.panel.resize(1080, 600)
        self.panel.show()

    def show(self, run):
        self.panel.show_plan(run.plan)
        self.panel.show_results(run.repeats, run.settings, run)
        self.settle()

    def turn_to(self, page):
        click(self.panel.tabs, self.panel.tabs.tabRect(self.panel.pages.indexOf(page)).center())
        self.settle()
        return page

    def settle(self):
        wait_until(lambda: not self.panel.pages.currentWidget().busy)

    def heard(self, signal):
        values = []
        signal.connect(lambda *value: values.append(value[0] if value else None))
        return values


@pytest.fixture
def tab(qtbot):
    return Tab(qtbot)


@pytest.fixture(scope="module")
def run():
    return synthetic_run()


def lines(table):
    return {line[0]: line[1:] for line in table.texts()}


def message(page):
    assert page.area.message.isVisible()
    return page.area.message.text()


def test_it_says_why_there_is_nothing_to_measure(tab, run):
    page = tab.panel.caution
    assert message(page).startswith("Train a model")
    unlabelled = run.predictor.predict(table_from_frame(synthetic_frame().drop(columns="y")))
    tab.panel.show_results([unlabelled], run.settings, run)
    tab.settle()
    assert "has no labels" in message(page)
    assert "not another file" in message(tab.turn_to(tab.panel.learning))
    tab.show(synthetic_run(estimator="dirichlet"))
    tab.turn_to(page)
    assert "no caution value" in page.curves.message.text() and not page.chart.isVisible()
    assert lines(page.table)["decided"][0] == "100.0%"


def test_dragging_the_marker_moves_the_figures_and_sweeps_once(tab, run, monkeypatch, tmp_path):
    sweeps, sweep = [], caution_page.caution_curves
    monkeypatch.setattr(caution_page, "caution_curves", lambda *a: sweeps.append(1) or sweep(*a))
    tab.show(run)
    panel, chart, slider = tab.panel, tab.panel.caution.chart, run.settings.caution.slider
    values = tab.heard(panel.caution_dragged)
    panel.caution_dragged.connect(
        lambda alpha: panel.show_results(run.repeats, run.settings.replace(alpha=alpha), run)
    )
    drag(chart.viewport(), *(chart.point(place_of(slider, alpha), 0.7) for alpha in (0.5, 0.02)))
    tab.settle()
    assert values[-1] == 0.02 and chart.marker[1] == "α 0.02" and sweeps == [1]
    expected = run.with_settings(run.settings.replace(alpha=0.02)).measures()
    assert lines(panel.caution.table)["u65"][0] == measure_text("u65", expected["u65"])
    assert chart.describe(QPointF(0, 0.7)).startswith("α = 1 (about 0% ranges)\ndecided: 100.0%")
    save_picture(chart, tmp_path / "curves.svg")
    assert "right when decided" in (tmp_path / "curves.svg").read_text(encoding="utf-8")


def test_a_hidden_tab_computes_nothing(tab, run):
    tab.panel.hide()
    tab.panel.show_results(run.repeats, run.settings, run)
    tab.panel.show_history([run], 0)
    wait_until_still(tab.panel)
    pages = list(map(tab.panel.pages.widget, range(tab.panel.pages.count())))
    assert [page.work.key for page in pages] == [None] * len(pages)


def test_hard_rows_and_confusion(tab):
    run = synthetic_run(hand_over="aode", alpha=0.05)
    tab.show(run)
    page, measures = tab.turn_to(tab.panel.hard_rows), run.measures()
    determinate, _, handed = page.accuracy.bars
    assert determinate.length == measures["single_accuracy"]
    assert handed.length == measures["accuracy_when_indeterminate"]
    assert page.sizes.bars[0].length == measures["determinacy"]
    counts = run.dataset.class_counts("y")
    assert {label: int(lines(page.table)[label][0]) for label in LABELS} == counts
    table = tab.turn_to(tab.panel.confusion).table
    assert {c: sum(int(n or 0) for n in lines(table)[c]) for c in LABELS} == counts
    table.copy_all.trigger()
    assert QApplication.clipboard().text().startswith("\t<b>x</b>\t'=1+1\tplain\t")
    tip = table.model().headerData(0, Qt.Orientation.Vertical, Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;" in tip


def test_calibration_of_any_class_and_target(tab, run):
    tab.show(run)
    page = tab.turn_to(tab.panel.calibration)
    choose(page.choice, "plain")
    tab.settle()
    (forecast,) = run.predictions.forecasts
    rows = [int(line[1]) for line in page.table.texts()[1:]]
    predicted, observed = page.chart.lines
    assert "plain" in page.verdict.text() and predicted.bounds is not None
    assert observed.heights @ rows == pytest.approx(run.dataset.class_counts("y")["plain"])
    assert sum(rows) == forecast.scored.sum()
    tab.show(synthetic_run(targets=("y", "z"), estimator="dirichlet"))
    choose(tab.panel.target, "z")
    tab.settle()
    assert page.choice.currentText() == "yes" and "yes" in page.verdict.text()
    assert page.chart.lines[0].bounds is None


def test_several_targets_together_and_alone(tab, run):
    joint = synthetic_run(targets=("y", "z"), abstain_cost=0.3)
    tab.show(joint)
    panel, page = tab.panel, tab.panel.caution
    assert page.trade_off.isVisible() and "best guesses wrong" in lines(page.table)
    assert panel.rect().contains(panel.target.geometry())
    choose(panel.target, "z")
    tab.settle()
    own = joint.measures()["targets"]["z"]
    assert lines(page.table)["u65"][0] == measure_text("u65", own["u65"])
    assert not page.trade_off.isVisible()
    assert list(lines(tab.turn_to(panel.confusion).table)) == ["", "no", "yes"]
    choose(panel.target, "All targets")
    assert list(lines(tab.turn_to(panel.hard_rows).table)) == ["", "y", "z"]
    tab.show(run)
    assert not panel.target.isVisible() and "plain" in lines(panel.hard_rows.table)


def test_the_learning_curve_is_made_on_request_and_can_be_cancelled(tab, run, monkeypatch):
    tab.show(run)
    page = tab.turn_to(tab.panel.learning)

    def endless(run, job):
        while True:
            job.check()
            threading.Event().wait(0.01)

    with monkeypatch.context() as patch:
        patch.setattr(learning_page, "learning_curve", endless)
        click(page.area.button)
        wait_until(page.training.cancel.isVisible)
        click(page.training.cancel)
    assert message(page) == "Cancelled."
    click(page.area.button)
    tab.settle()
    assert page.chart.isVisible()
    for alpha in (0.5, 0.01):
        moved = run.with_settings(run.settings.replace(alpha=alpha))
        tab.show(moved)
        assert page.chart.lines[0].heights[-1] == moved.measures()["determinacy"]
    tab.show(synthetic_run())
    assert message(page).startswith("Would more data help?")


def test_editing_the_plan(tab, run, tmp_path):
    tab.show(run)
    bar, plans = tab.panel.plan_bar, tab.heard(tab.panel.plan_edited)
    requests = tab.heard(tab.panel.run_requested)
    assert tab.panel.stale.text() == ""
    type_into(bar.fields["seed"], "7")
    assert not bar.fields["label_noise"].isVisible()
    click(bar.noise)
    type_into(bar.fields["label_noise"], "10")
    click(bar.noise)
    assert bar.fields["label_noise"].isVisible()
    choose(bar.method, "Hold-out")
    assert plans[-1] == Plan(3, seed=7, holdout=0.25, label_noise=0.1) and len(plans) == 3
    assert "3 folds, seed 0" in tab.panel.stale.text() and not bar.fields["folds"].isVisible()
    (tmp_path / "empty.csv").touch()
    choose(bar.method, "Test file…")
    pick_file(bar, tmp_path / "empty.csv")
    wait_until(bar.banner.isVisible)
    assert "empty.csv" in bar.banner.label.text() and bar.method.currentText() == "Hold-out"
    synthetic_frame(1).to_csv(tmp_path / "later.csv", index=False)
    choose(bar.method, "Test file…")
    pick_file(bar, tmp_path / "later.csv")
    wait_until(lambda: len(plans) == 4)
    assert (plans[-1].test.name, plans[-1].holdout) == ("later.csv", None)
    click(bar.button)
    assert len(requests) == 1 and not bar.banner.isVisible()


def test_the_history_compares_on_the_same_folds(tab, run):
    panel, page = tab.panel, tab.panel.history
    runs = [run, synthetic_run(Plan(folds=4), alpha=0.01), synthetic_run(targets=("z",))]
    panel.show_plan(run.plan)
    panel.show_history(runs, 2)
    tab.turn_to(page)
    assert "different targets" in message(page)
    box = page.list.boxes[2]
    click(box, QPoint(16, box.height() // 2))
    tab.settle()
    assert "different plans" in message(page)
    click(page.area.button)
    tab.settle()
    expected = compare([run, synthetic_run(alpha=0.01)]).differences[0]["u65"].texts("u65")
    assert page.table.isVisible() and lines(page.table)["    95% interval"][4] == expected[1]
    choose(page.baseline, "Run 2")
    tab.settle()
    assert list(lines(page.table))[1:4] == ["Run 2", "Run 1", "    minus run 2"]
    chosen, removed = tab.heard(panel.run_chosen), tab.heard(panel.run_removed)
    for row, column in ((1, RETURN_COLUMN), (0, REMOVE_COLUMN)):
        click(page.list.indexWidget(page.list.model().index(row, column)))
    assert (chosen, removed) == ([1], [0])
    panel.show_history(runs[1:], 0)
    assert page.list.ticked == [0]
    panel.show_history([], None)
    panel.show_results([], Settings(), None)
    tab.settle()
    assert message(page).startswith("Each training is kept")
