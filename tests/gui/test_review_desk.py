"""The case in view, suspect labels, a colleague's decisions, and reopening where one left off."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt

from credal_engine import Condition, suspect_labels
from credal_engine.data.io.reading import read_table
from credal_engine.predicting.training.own_decisions import rows_to_learn
from credal_engine.predicting.training.plan import Plan
from tests.gui.driving import click, type_into, wait_until
from tests.gui.test_review import FRAME, NEW, decisions, keys
from tests.review.churn import written

Key = Qt.Key


def trained_on(user, frame, tmp_path):
    user.window.open(written(frame, tmp_path / "churn.csv"))
    user.wait()
    user.analysis.change_plan(Plan(folds=2))
    user.train()
    return user


@pytest.fixture
def analyst(user, tmp_path):
    return trained_on(user, FRAME, tmp_path)


def test_the_case_is_in_view_by_weight_with_its_text(user, tmp_path):
    letters = [f"<b>Dear team</b>, this is letter {n} about my last bill." for n in range(300)]
    trained_on(user, FRAME.assign(letter=letters), tmp_path)
    user.shortcut(Key.Key_D)
    keys(user, "1")
    case, row = user.table.reviewing.case, user.table.view.row
    assert case.text.isVisible() and case.text.toPlainText() == f"letter: {letters[row]}"
    click(
        user.page.predictions.inspector.tabs,
        user.page.predictions.inspector.tabs.tabRect(1).center(),
    )
    why = [
        each.label.replace(" = ", ": ") for each in user.page.predictions.inspector.why.plot.lines
    ]
    values = [value.text for _, value in case.lines]
    assert values[:2] == [label for label in why if label in values][:2]
    assert f"region: {FRAME['region'][row]}" in values
    assert case.values.viewport().height() >= 6 * case.values.rowHeight(0)
    assert user.window.size().toTuple() == (1366, 768)

    user.pick("model", "Credal tree")
    user.train()
    wait_until(lambda: "(approximate)" in case.heading.text())
    assert "×" in case.lines[0][0].text


def test_suspect_labels_are_corrected_by_the_same_keys(analyst):
    user, ranked = analyst, suspect_labels(analyst.analysis.predictions).tolist()
    user.page.review(np.array(ranked[:1]))
    keys(user, "1")
    user.press(user.commands.suspects)
    assert user.rows == ranked and user.table.view.row == ranked[0]
    labels = FRAME["churn"][ranked[:3]].tolist()
    assert f"is labelled {labels[0]}" in user.table.reviewing.case.heading.text()
    same, other = {"No": "1", "Yes": "2"}, {"No": "2", "Yes": "1"}
    keys(user, other[labels[0]], same[labels[1]], other[labels[2]], Key.Key_Up, Key.Key_Delete)
    keys(user, Key.Key_Backspace)
    assert ["→" in user.cell(k, "Decision") for k in range(3)] == [True, False, True]
    click(user.table.reviewing.train)
    user.wait()
    assert user.analysis.results.run.dataset.corrected_count == 2 and user.rows == ranked
    assert user.analysis.outcome.measures["rows"] == 298 and "correction of 2 rows" in user.notes


def test_a_colleagues_workbook_is_loaded(analyst, tmp_path):
    user, book = analyst, tmp_path / "open.xlsx"
    user.press(user.commands.predict, written(NEW, tmp_path / "new.csv"))
    user.press(user.commands.export_undecided, book)
    user.shortcut(Key.Key_D)
    keys(user, "1")
    sheet = read_table(book).cells.astype(object)
    ids = sheet["customer_id"].tolist()
    sheet.loc[:2, "decision"] = ["yes", "No", "Perhaps"]
    sheet.loc[0, "decision_note"] = "rang them"
    sheet[::-1].to_excel(book, index=False)
    user.press(user.commands.load_decisions, book)
    assert '"Perhaps" is no class' in user.error and len(decisions(user)) == 1
    sheet.loc[2, ["customer_id", "tenure", "decision"]] = ["stranger", 999, "Yes"]
    sheet[::-1].to_excel(book, index=False)
    for _ in range(2):
        user.press(user.commands.load_decisions, book)
        assert decisions(user) == {ids[0]: {"churn": "Yes"}, ids[1]: {"churn": "No"}}
        assert user.cell(0, "Decision") == "Yes · was No · rang them"

    user.press(user.commands.save, project := tmp_path / "work.credalproj")
    user.open(project)
    (line,) = [each for each in user.findings().lines if "stranger" in each.finding.text]
    assert "1 decision" in line.finding.text
    click(line.button)
    user.answer("Keep them")
    assert user.analysis.desk.waiting_notes
    click(line.button)
    user.answer("Give them up")
    assert not any("stranger" in each.finding.text for each in user.findings().lines)
    assert user.window.isWindowModified() and len(decisions(user)) == 2
    assert not user.table.view.predictions.sheet.review.strays


def test_a_project_opens_where_it_was_left(analyst, tmp_path):
    def state():
        table = user.table
        return (
            (user.page.tabs.currentIndex(), table.view.row, user.rows, table.filters.chosen),
            (table.reviewing.isHidden(), table.reviewing.left.text(), table.list_title),
        )

    def reopen():
        before = state()
        user.press(user.commands.save, None if project.exists() else project)
        user.open(project)
        assert state() == before and not user.window.isWindowModified()

    user, project = analyst, tmp_path / "work.credalproj"
    user.press(user.commands.suspects)
    keys(user, "1 2")
    reopen()
    keys(user, "1")
    assert len(decisions(user)) == 3
    user.press(user.commands.predict, written(NEW, tmp_path / "new.csv"))
    user.page.show_rows([Condition("tenure", low=5)])
    type_into(user.table.filters.search, "Monthly")
    user.filter("Undecided")
    user.sort_by("charges")
    user.select(user.rows[2])
    user.go_to(user.page.evaluation)
    reopen()
    assert user.table.view.predictions.sheet.table.name == "new.csv"


def test_costs_move_no_control_and_wait_for_their_target_in_a_project(analyst, tmp_path):
    user, bar = analyst, analyst.page.caution
    before = bar.goal.mapTo(user.window, bar.goal.rect().center())
    assert not bar.still_cost.isVisible()
    user.analysis.change(loss=np.array([[0, 5], [1, 0]]), structure=[("churn", "tenure")])
    user.wait()
    assert bar.goal.mapTo(user.window, bar.goal.rect().center()) == before
    assert bar.still_cost.isVisible()
    given = user.analysis.settings.given
    user.pick_target("support")
    user.press(user.commands.save, project := tmp_path / "work.credalproj")
    user.open(project)
    assert user.analysis.settings["loss"] is None
    user.pick_target("churn")
    assert user.analysis.settings.given == given


def test_ruling_a_class_out_decides_for_the_classes_left(user, tmp_path):
    frame = FRAME.drop(columns="churn").rename(columns={"region": "class"})
    frame.loc[:2, "class"] = [None, None, "East|North|South"]
    trained_on(user, frame, tmp_path)
    user.page.review(np.arange(3))
    keys(user, "x1")
    assert [each.isChecked() for each in user.table.reviewing.classes[:4]] == [0, 1, 1, 1]
    keys(user, "x3", " ", "x1x2x4", "x2")
    expected = ["North|West", "South", "East|South"]
    assert [user.cell(k, "Decision") for k in range(3)] == expected
    user.press(user.commands.export, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["decision"][:3].tolist() == expected
    click(user.table.reviewing.train)
    user.wait()
    learned = rows_to_learn(user.analysis.results.run.dataset)
    sets = learned.possible["class"][learned.has_set].astype(int)
    assert sets.tolist() == [[0, 1, 0, 1], [1, 0, 1, 0]]
    assert user.analysis.outcome.measures["rows"] == 297
