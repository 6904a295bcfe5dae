import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from credal_engine.analysis.explaining.label_next import LabelQueue
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from credal_gui.panels.inspector.case_table import SETTLES, VALUE
from credal_gui.panels.inspector.panel import InspectorPanel
from credal_gui.panels.inspector.probabilities import IntervalSection
from credal_gui.panels.inspector.summary import HeadingSection, SummarySection
from credal_gui.panels.label_next import LabelNextDialog
from tests.gui.driving import choose, click, type_into, wait_until
from tests.gui.file_picking import pick_file

FRAME = pd.DataFrame(
    {
        "size": np.r_[np.arange(60) + 0.5, np.nan],
        "<b>spots</b>": ["none"] * 25 + ["few"] * 10 + ["many"] * 25 + ["few"],
        "y": [*"a" * 25, *"ab" * 5, *"b" * 25, ""],
        "z": [*"01" * 30, ""],
    }
)
OPEN_ROW = 60


def predicted(targets=("y",), table=None, **given):
    table = table or table_from_frame(FRAME if "z" in targets else FRAME.drop(columns="z"))
    predictor = train(prepare(table, list(targets)), Settings(**given))
    return predictor.predict(table), predictor.settings


@pytest.fixture
def panel(qtbot):
    panel = InspectorPanel()
    qtbot.addWidget(panel)
    panel.resize(400, 560)
    panel.show()
    return panel


def open_tab(panel, tab, **given):
    predictions, settings = predicted(**given)
    panel.show_targets(predictions, OPEN_ROW, settings)
    click(panel.tabs, panel.tabs.tabRect(tab).center())
    return predictions, settings


def click_cell(table, row, column):
    click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def editor(table, row, kind):
    click_cell(table, row, VALUE)
    return next(each for each in table.findChildren(kind) if each.isVisible())


def test_pushes_follow_the_slider_and_keep_their_sides(panel):
    predictions, settings = open_tab(panel, 1, structure="naive", estimator="likelihood")
    why = panel.why
    before = why.plot.lines
    assert before[2].label == "<b>spots</b> = few"
    assert why.remark.text().startswith("Fewest examples to go by: 5 of the 30")
    panel.show_targets(predictions, OPEN_ROW, settings.replace(alpha=0.01))
    assert np.ptp(why.plot.lines[2].bounds) > np.ptp(before[2].bounds)
    panel.show_targets(predictions, 0, settings)
    assert (why.plot.names, why.plot.lines[0].estimate < 0) == (("b", "a"), True)
    assert why.summary.text().startswith("a is likelier than b, mainly from ")
    panel.show_targets(predictions, 59, settings)
    assert (why.plot.names, why.plot.lines[0].estimate > 0) == (("b", "a"), True)
    assert why.summary.text().startswith("b is likelier than a, mainly from ")
    assert "<b>spots</b> = many" in why.summary.text()


def test_a_long_value_takes_more_lines_and_three_classes_can_be_paired(panel):
    heights = []
    for value in ("none", "no spots on any leaf " * 8):
        frame = FRAME.drop(columns="z").replace("none", value.strip())
        frame.loc[50:59, "y"] = "c"
        predictions, settings = open_tab(panel, 1, structure="naive", table=table_from_frame(frame))
        panel.show_targets(predictions, 0, settings)
        heights.append(panel.why.plot.height())
    assert heights[1] >= heights[0] + 2 * panel.fontMetrics().height()
    (other,) = {"b", "c"} - {panel.why.choice.second.currentText()}
    choose(panel.why.choice.second, other)
    assert panel.why.plot.names == (other, "a")


def test_a_tree_gets_labelled_pushes_by_omissions(panel, qtbot):
    predictions, settings = open_tab(panel, 1, model="tree")
    panel.show_targets(predictions, 0, settings)
    wait_until(panel.why.plot.isVisible)
    assert panel.why.method.text().startswith("Approximate")
    assert panel.why.plot.lines[1].estimate < 0


def test_editing_a_value_changes_the_answer_until_reset(panel, qtbot):
    predictions, settings = open_tab(panel, 2, structure="naive", estimator="likelihood")
    page, table = panel.what_if, panel.what_if.table
    heading = page.findChild(HeadingSection).heading
    assert heading.text() == "Row 61 · y: a or b"
    wait_until(lambda: "the network: size" in page.advice.text())
    assert table.model().index(0, SETTLES).data().endswith("%")
    type_into(editor(table, 0, QLineEdit), "big")
    wait_until(page.problem.isVisible)
    assert not page.mark.isVisible()
    type_into(editor(table, 0, QLineEdit), "55,5")
    wait_until(page.mark.isVisible)
    panel.show_targets(predictions, OPEN_ROW, settings.replace(alpha=0.4))
    assert heading.text() == "Edited row 61 · y: b"
    assert np.isnan(predictions.forecasts[0].rows.values[0][OPEN_ROW])
    click(page.reset)
    assert (heading.text(), page.mark.isVisible()) == ("Row 61 · y: a or b", False)


def test_a_new_case_starts_blank_and_takes_levels(panel):
    predictions, settings = open_tab(panel, 2, structure="naive", estimator="likelihood")
    page, table = panel.what_if, panel.what_if.table
    heading, bars = page.findChild(HeadingSection).heading, page.findChild(IntervalSection).plot
    click(page.new)
    assert [shown.estimate for shown in bars.ranges] == pytest.approx([0.5, 0.5])
    choose(editor(table, 1, QComboBox), "many")
    assert heading.text() == "New case · y: b"
    click_cell(table, 1, 0)
    QTest.keyClick(table, Qt.Key.Key_Delete)
    assert heading.text() == "New case · y: a or b"
    panel.show_targets(predictions, 0, settings)
    assert heading.text() == "Row 1 · y: a"


@pytest.mark.parametrize("given", [{}, {"abstain": "cost", "abstain_cost": 0.2}])
def test_several_targets_show_abstentions_and_open_in_full(panel, given):
    predictions, settings = predicted(("y", "z"), **given)
    panel.show_targets(predictions, 0, settings)
    page = panel.targets
    assert [line.answer for line in page.plot.lines] == ["a", None]
    assert page.heading.text() == "Row 1 · abstains on 1 of 2 targets"
    assert {line.split("\t")[1] for line in page.vectors.text().splitlines()} == {"a · 0", "a · 1"}
    click(page.plot, page.plot.box(1).center().toPoint())
    panel.show_targets(predictions, 1, settings)
    assert panel.overview.findChild(SummarySection).heading.text().startswith("Row 2 · z")
    assert not page.isVisible()
    click(panel.back)
    assert page.isVisible()
    assert not panel.tabs.isVisible()


def test_the_rows_to_label_are_listed_chosen_and_exported(qtbot, tmp_path):
    source = tmp_path / "plants.csv"
    FRAME.drop(columns="z").to_csv(source, index=False)
    dialog = LabelNextDialog(*predicted(table=read_table(source)), None, LabelQueue.export)
    qtbot.addWidget(dialog)
    dialog.show()
    wait_until(dialog.export.isEnabled)
    with qtbot.waitSignal(dialog.row_chosen) as chosen:
        click_cell(dialog.table, 0, 1)
    assert chosen.args == [OPEN_ROW]
    click(dialog.export)
    pick_file(dialog, tmp_path / "next")
    assert pd.read_csv(tmp_path / "next.csv")["row"].tolist() == [OPEN_ROW + 1]


def test_a_precise_model_says_why_there_is_no_list(qtbot):
    dialog = LabelNextDialog(*predicted(estimator="mle"), None, LabelQueue.export)
    qtbot.addWidget(dialog)
    dialog.show()
    wait_until(lambda: "single probabilities" in dialog.status.text())
    assert not dialog.export.isEnabled()
