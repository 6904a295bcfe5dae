"""Several targets in the window: ticking them, their table, and the slider."""

import json

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_engine.models.graphs.dag import Dag
from credal_engine.predicting.measures.decisions import pooled_measures
from credal_engine.predicting.measures.names import measure_text
from credal_engine.samples import SAMPLES
from tests.gui.driving import choose, click, wait_until
from tests.gui.user import PENGUINS
from tests.support import shared

(DRUGS,) = (sample for sample in SAMPLES if len(sample.targets) > 1)


def turn_ticks(user, *names):
    """Open the list of ticks, and find and click each name. Gives what the list then says."""
    picker, said = user.page.form.targets, []

    def work():
        ticks = picker.ticks
        try:
            for name in names:
                ticks.search.selectAll()
                QTest.keyClicks(ticks.search, name)
                (item,) = ticks.columns.findItems(name, Qt.MatchFlag.MatchExactly)
                ticks.columns.scrollToItem(item)
                click(ticks.columns.viewport(), ticks.columns.visualItemRect(item).center())
            said.append(ticks.refusal.text())
        finally:
            picker.several.menu().close()

    QTimer.singleShot(0, work)
    click(picker.several)
    wait_until(lambda: bool(said))
    user.wait()
    return said[0]


def make_targets(user, names):
    turn_ticks(user, *sorted(set(names) ^ set(user.analysis.dataset.targets)))
    assert set(user.analysis.dataset.targets) == set(names)


@pytest.fixture
def drugs(user):
    user.open_sample(DRUGS)
    assert user.analysis.dataset.targets == DRUGS.targets
    return user


def cells(user, count=12):
    user.cell(0, "Row")
    user.wait()
    return [[user.cell(place, name) for name in DRUGS.targets] for place in range(count)]


def test_ticks_add_targets_and_one_choice_takes_them_away(drugs):
    analysis, picker = drugs.analysis, drugs.page.form.targets
    assert (picker.combo.currentText(), analysis.settings["target_count"]) == ("4 targets", 4)
    drugs.pick("abstain", "When it is cheaper")
    turn_ticks(drugs, "cefotaxime")
    assert analysis.dataset.targets == ("ampicillin", "ciprofloxacin", "gentamicin")
    assert analysis.settings.given == {"target_count": 3, "abstain": "cost"}
    drugs.pick_target("gentamicin")
    assert (analysis.dataset.targets, analysis.settings.given) == (("gentamicin",), {})


def test_a_column_with_one_level_is_not_ticked(user, tmp_path):
    path = tmp_path / "flat.csv"
    path.write_text("x,flat,y\n" + "a,same,p\nb,same,q\n" * 10)
    user.open(path)
    assert "'flat' cannot be the target" in turn_ticks(user, "flat").replace('"', "'")
    assert user.analysis.dataset.targets == ("y",)


def test_roles_add_a_target_and_set_one_aside(user):
    user.open_sample(DRUGS)
    user.pick_target("ampicillin")
    data = user.page.data

    def give_role(name, role):
        index = data.column_list.model().index(user.analysis.dataset.table.names.index(name), 0)
        data.column_list.scrollTo(index)
        click(data.column_list.viewport(), data.column_list.visualRect(index).center())
        choose(data.editor.role, role)
        user.wait()

    give_role("cefotaxime", "Extra target")
    give_role("gentamicin", "Target")
    assert user.analysis.dataset.targets == ("ampicillin", "cefotaxime", "gentamicin")
    give_role("cefotaxime", "Ignored")
    assert user.analysis.dataset.targets == ("ampicillin", "gentamicin")
    assert user.analysis.dataset.column("cefotaxime").role == "ignored"
    user.pick_target("cefotaxime")
    assert user.analysis.dataset.targets == ("cefotaxime",) and not user.error


def test_another_table_opens_after_drawing_one_network_over_the_targets(drugs):
    drugs.pick("form", "One network")
    drugs.analysis.change(structure=Dag([("ampicillin", "ward")]))
    drugs.open(PENGUINS.path)
    assert drugs.analysis.settings.given == {} and not drugs.error


def test_a_loss_for_binary_targets_falls_away_beside_a_wider_one(drugs):
    drugs.pick("abstain", "Never")
    drugs.pick("target_loss", "F-measure")
    turn_ticks(drugs, "ward")
    assert drugs.analysis.settings.given == {"target_count": 5, "abstain": "never"}


def test_a_loss_for_binary_targets_cannot_be_chosen_for_a_wider_one(drugs):
    turn_ticks(drugs, "ward")
    assert drugs.window.status.note.text() == ""
    assert not drugs.editor("loss").isEnabled()
    drugs.pick("abstain", "Never")
    drugs.train()
    combo = drugs.editor("target_loss")
    choose(combo, "Rank")
    assert combo.currentText() == "Wrong answers" and not drugs.error
    assert "two classes" in combo.model().item(combo.findText("Rank")).toolTip()
    assert "change “Abstain”" in drugs.page.caution.absent.text()


def test_cells_filters_and_summary_follow_the_cost_of_abstaining(drugs):
    drugs.pick("abstain", "When it is cheaper")
    drugs.train()
    forecasts = drugs.analysis.predictions.forecasts
    risk = np.array([1 - each.probabilities.max(axis=1) for each in forecasts]).T
    guess = np.array([each.probabilities.argmax(axis=1) for each in forecasts]).T
    truth = np.array([each.truth for each in forecasts]).T
    counts = []
    for place in (0.5, 0.3):
        drugs.filter("All")
        drugs.drag_slider(place)
        drugs.table.view.scrollToTop()
        abstains = risk > drugs.analysis.settings["abstain_cost"]
        wrong = ~abstains & (truth >= 0) & (guess != truth)
        for (row, k), text in np.ndenumerate(np.array(cells(drugs))):
            mark = "" if truth[row, k] < 0 else "✗ " if wrong[row, k] else "✓ "
            answer = mark + forecasts[k].classes[guess[row, k]]
            assert text == ("? abstains" if abstains[row, k] else answer)
        for name, marked in (("Undecided", abstains), ("Wrong", wrong)):
            drugs.filter(name)
            assert drugs.rows == np.flatnonzero(marked.any(axis=1)).tolist()
        pooled = pooled_measures([drugs.analysis.predictions], drugs.analysis.shown_settings)
        shown = {n: f.text() for n, f in drugs.page.caution.summary.main.items() if f.isVisible()}
        names = ("abstention_rate", "error_on_decided", "hamming_loss")
        assert shown == {name: measure_text(name, pooled[name]) for name in names}
        counts.append(abstains.sum())
    assert counts[0] > counts[1] > 0


def test_ranks_sorting_and_copying(drugs):
    drugs.pick("abstain", "Never")
    drugs.pick("target_loss", "Rank")
    drugs.train()
    drugs.sort_by("Doubt")
    forecasts = drugs.analysis.predictions.forecasts
    assert (np.diff(np.mean([each.doubt() for each in forecasts], axis=0)[drugs.rows]) <= 0).all()
    row, (texts,) = drugs.rows[0], cells(drugs, 1)
    resistant = np.array([f.probabilities[row, f.classes.index("resistant")] for f in forecasts])
    ranks = [int(text.split("#")[1][0]) for text in texts]
    assert ranks == [1 + (resistant > each).sum() for each in resistant]
    drugs.select(row)
    drugs.shortcut(Qt.Key.Key_C)
    titles, values = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert (titles[2:6], values[2:6]) == (list(DRUGS.targets), texts)


def test_a_row_can_be_selected_from_outside_past_the_filter(trained, qtbot):
    panel = trained.page.predictions
    trained.filter("Wrong")
    hidden = next(row for row in range(200) if row not in trained.rows)
    with qtbot.waitSignal(panel.row_changed, timeout=0):
        panel.table.select_row(hidden)
    assert panel.table.view.row == hidden in trained.rows


@pytest.mark.parametrize("name", ["flags", "solar-flare", "bridges", "emotions"])
def test_real_sets_run_from_the_window(user, name):
    targets = json.loads(shared("data/multi/targets.json").read_text())[name]
    user.open(shared(f"data/multi/{name}.csv"))
    make_targets(user, targets)
    user.train()
    assert not user.error
    assert set(user.analysis.outcome.measures["targets"]) == set(targets)
    before = user.count("Undecided")
    user.drag_slider(0.9)
    assert user.count("Undecided") > before
    user.table.view.scrollToTop()
    user.cell(0, "Row")
    user.wait()
    assert all(user.cell(0, target) for target in targets)
