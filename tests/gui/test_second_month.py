"""From last month's project to this month's model, with real clicks."""

import pytest

from credal_engine import (
    Plan,
    Project,
    Settings,
    cross_validate,
    load_model,
    prepare,
    read_table,
    save_model,
    save_project,
)
from credal_engine.analysis.scoring import score
from tests.gui.driving import click, wait_until
from tests.review.churn import churn_frame, written

MONTH = churn_frame(700, seed=1, first=2000)
MONTH["churn"] = MONTH["churn"].mask(MONTH["contract"] == "Two years", "Yes")


@pytest.fixture
def folder(tmp_path):
    dataset = prepare(read_table(written(churn_frame(600), tmp_path / "january.csv")))
    run = cross_validate(dataset, Settings(), Plan(folds=3))
    project = Project(dataset, run.settings, run.plan, (run,), current=0)
    save_project(project, tmp_path / "january.credalproj", embed_data=True)
    save_model(run, tmp_path / "old.credal")
    written(MONTH.drop(columns="churn"), tmp_path / "february.csv")
    written(MONTH[["customer_id", "churn"]].sample(650, random_state=0), tmp_path / "outcomes.csv")
    return tmp_path


def turn_to(user, page):
    panel = user.page.evaluation
    click(panel.tabs, panel.tabs.tabRect(panel.pages.indexOf(page)).center())
    wait_until(lambda: not page.busy)


def warning(user):
    """Read the line that shows with no click."""
    wait_until(lambda: not user.window.workbench.findings.busy)
    return user.page.findings.lines[0].label.text() if user.page.findings.isVisible() else ""


def test_the_second_month_takes_at_most_fifteen_actions(user, folder):
    """A click is one action, and so is naming a file."""
    commands, done = user.commands, []

    def press(action, path=None):
        done.append((1 if action in commands.buttons else 2) + bool(path))
        user.press(action, path)

    def go(act, *arguments):
        done.append(1)
        act(*arguments)

    press(commands.open, folder / "january.credalproj")
    press(commands.predict, folder / "february.csv")
    assert user.page.caution.summary.main["expected_accuracy"].isVisible() and not warning(user)
    assert not commands.append.isEnabled()
    press(commands.outcomes, folder / "outcomes.csv")
    assert "worse than expected" in warning(user) and "contract is Two years" in warning(user)
    old_accuracy = user.analysis.outcome.measures["accuracy"]
    go(click, user.page.findings.lines[0].button)
    user.wait()
    go(user.go_to, user.page.evaluation)
    go(turn_to, user, history := user.page.evaluation.history)
    _, old, _, difference, _ = history.table.texts()
    assert old[1] == f"{old_accuracy:.1%}" and difference[1].endswith("▲")
    assert "the same 650 rows" in history.note.text()
    press(commands.save_model, folder / "february.credal")
    assert sum(done) <= 15 and not user.error
    assert load_model(folder / "february.credal").record.rows == 1250

    # The new model has learned February, so the old one still speaks for it.
    turn_to(user, page := user.page.evaluation.over_time)
    _, test, february = page.table.texts()
    assert (test[:2], february[:2]) == (["test of january.csv", "600"], ["february.csv", "650"])
    assert february[3] == old[1] and page.chart.isVisible()


def test_outcomes_outlast_saving_and_follow_their_file(user, folder):
    user.open(folder / "january.credalproj")
    user.press(user.commands.predict, folder / "february.csv")
    user.press(user.commands.outcomes, folder / "january.csv")
    assert "none of its rows is certainly" in user.error
    user.press(user.commands.outcomes, folder / "outcomes.csv")
    user.press(user.commands.save)
    written(MONTH[["customer_id", "churn"]], folder / "outcomes.csv")
    user.open(folder / "january.credalproj")
    assert user.analysis.outcome.measures["rows"] == 650
    user.press(user.commands.reload)
    assert user.analysis.outcome.measures["rows"] == 700
    user.press(user.commands.append)
    assert user.analysis.dataset.training_size == 1300 and user.analysis.stale


def test_a_saved_model_shows_its_test_and_is_compared_with_another(user, folder):
    user.open(folder / "old.credal")
    assert "Tested on 600 rows (3 folds" in user.page.predictions.message.text()
    user.press(user.commands.predict, written(MONTH, folder / "labelled.csv"))
    user.go_to(panel := user.page.evaluation)
    turn_to(user, panel.confusion)
    sensitivity = score(
        load_model(folder / "old.credal"), read_table(folder / "labelled.csv")
    ).measures["classes"]["Yes"]["sensitivity"]
    assert panel.confusion.classes.texts()[2][1].startswith(f"{sensitivity:.1%} (")
    turn_to(user, page := panel.over_time)
    click(page.against)
    user.pick_file(folder / "old.credal")
    wait_until(page.versus.isVisible)
    _, theirs, ours, difference, _ = page.versus.texts()
    assert theirs[1:] == ours[1:] and difference[1] == "+0.0 points"


def test_files_without_outcomes_are_charted_by_what_is_expected(user, folder):
    user.open(folder / "old.credal")
    user.press(user.commands.predict, folder / "february.csv")
    march = written(MONTH[:200].drop(columns="churn"), folder / "march.csv")
    user.press(user.commands.predict, march)
    user.go_to(user.page.evaluation)
    turn_to(user, page := user.page.evaluation.over_time)
    expected = f"{user.analysis.outcome.measures['expected_accuracy']:.1%}"
    assert page.table.texts()[2] == ["march.csv", "0", expected, "–", ""]
    assert page.chart.isVisible() and not page.chart.grab().isNull()


def test_a_month_outlasts_the_next_one_that_takes_its_files(user, folder):
    user.open(folder / "january.credalproj")
    user.press(user.commands.predict, folder / "february.csv")
    user.press(user.commands.outcomes, folder / "outcomes.csv")
    user.press(user.commands.append)
    dataset, files = user.analysis.dataset, user.analysis.desk.files
    march = churn_frame(700, seed=2, first=2000)
    written(march.drop(columns="churn"), folder / "february.csv")
    user.press(user.commands.reload)
    assert user.analysis.dataset is dataset and user.analysis.desk.files == files
    assert 'kept the earlier rows of "february.csv"' in warning(user)
    written(MONTH.drop(columns="churn"), folder / "february.csv")
    written(march[["customer_id", "churn"]], folder / "outcomes.csv")
    user.press(user.commands.reload)
    assert user.analysis.dataset is dataset and user.analysis.desk.files == files
    assert 'kept the earlier rows of "outcomes.csv"' in warning(user)
