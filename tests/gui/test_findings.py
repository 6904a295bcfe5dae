import threading

from credal_engine import Settings
from credal_engine.analysis.findings.finding import Finding, Remedy
from credal_gui.state import findings as state
from tests.findings.tables import CASES
from tests.gui.driving import click, wait_until
from tests.gui.user import PENGUINS


def kinds(user):
    return [line.finding.kind for line in user.findings().lines]


def apply(user, kind):
    (line,) = (line for line in user.findings().lines if line.finding.kind == kind)
    click(line.button)
    user.wait()


def test_a_tidy_file_takes_no_room_and_starts_no_trial(user):
    user.open_sample(PENGUINS)
    user.train()
    panel = user.page.findings
    assert not user.window.workbench.findings.trial.busy
    assert kinds(user) == [] and panel.count.text() == "No findings"
    click(panel.count)
    assert not panel.isVisible()


def test_the_worst_is_in_view_and_a_click_mends_it_and_trains_again(user):
    user.open(CASES / "leak/a.csv")
    assert kinds(user) == ["leak"]
    user.train()
    panel = user.page.findings
    click(panel.count)
    assert panel.isVisible() and len(panel.lines) == 1 and panel.count.text() == "1 finding"
    apply(user, "leak")
    assert "leak" not in kinds(user) and user.analysis.outcome.measures["accuracy"] < 0.7


def test_a_remedy_changes_a_columns_role(user):
    user.open(CASES / "leak/a.csv")
    user.pick_target("churned")
    apply(user, "leak")
    assert user.analysis.dataset.column("account_state").role == "ignored"
    assert kinds(user) == [] and user.analysis.results is None


def test_a_predicted_file_has_findings_of_its_own(user):
    user.open(CASES / "far-outside-training-range/a.csv")
    user.train()
    user.press(user.commands.predict, CASES / "far-outside-training-range/a.new.csv")
    assert kinds(user) == ["other-units"] and user.count("Undecided") == 60
    apply(user, "other-units")
    assert user.count("Undecided") == 0 and user.findings().lines[0].button is None


def test_an_offer_comes_without_holding_anything_up(user, monkeypatch, qtbot):
    answered, jobs = threading.Event(), []

    def verdict(trial, job):
        jobs.append(job)
        while not answered.wait(0.01):
            job.check()
        return Finding(
            "better-model", "advice", "Better.", remedy=Remedy.by_settings("Switch", model="auto")
        )

    monkeypatch.setattr(state, "verdict_in_spare_time", verdict)
    user.open_sample(PENGUINS)
    findings = user.window.workbench.findings
    findings._tries_better_model = True
    user.train()
    user.drag_slider(0.3)
    wait_until(lambda: len(jobs) == 1)
    assert findings.trial.busy and not user.window.activity.busy
    answered.set()
    wait_until(lambda: not findings.trial.busy)
    trainings = []
    with monkeypatch.context() as patch:
        patch.setattr(user.analysis, "train", lambda: trainings.append(user.analysis.settings))
        apply(user, "better-model")
    assert [each["model"] for each in trainings] == ["auto"]

    answered.clear()
    user.pick("model", Settings().family.label)
    user.train()
    wait_until(lambda: len(jobs) == 2)
    user.window.close_without_asking()
    assert jobs[1].cancelled
