"""Each family, trained from the form and shown in its own tab."""

import pytest
from PySide6.QtCore import Qt

from credal_engine.models.settings.catalog import CATALOG
from credal_engine.predicting.training.plan import Plan
from credal_gui.panels.families.members import AutoView, ForestView
from credal_gui.panels.families.neural import NeuralView
from credal_gui.panels.families.tree import TreeView
from tests.gui.driving import choose, click, type_into, wait_until
from tests.gui.user import CLINIC, PENGUINS, User


def titles(user):
    tabs = user.page.tabs
    return [tabs.tabText(place) for place in range(tabs.count()) if tabs.isTabVisible(place)]


@pytest.mark.parametrize(
    ("label", "title", "view"),
    [
        ("Credal tree", "Tree", TreeView),
        ("Forest", "Forest", ForestView),
        ("Automatic", "Blend", AutoView),
        ("Neural network", "Neural network", NeuralView),
    ],
)
def test_a_family_shows_its_view_when_trained_and_when_opened(user, tmp_path, label, title, view):
    user.open_sample(PENGUINS)
    user.go_to(user.page.network)
    if view is NeuralView:
        pytest.importorskip("numpyro")
    user.pick("model", label)
    tab = user.page.family
    assert titles(user)[:3] == ["Data", title, "Predictions"]
    assert tab.isVisible() and tab.area.message.text().startswith("Train to see")
    assert user.page.form.cost.isVisible() == (view in (NeuralView, AutoView))
    assert ("should take roughly" in user.page.form.cost.text()) == (view is AutoView)
    if view is NeuralView:
        assert user.analysis.plan == Plan(folds=10, holdout=0.25)
        assert "25% hold-out" in user.page.form.cost.text()
        type_into(user.editor("draws"), "50")
    else:
        user.plan(folds=2)
        user.go_to(tab)
    click(tab.area.button)
    user.wait()
    assert not user.error and isinstance(tab.view, view) and tab.isVisible()
    assert user.analysis.outcome.measures["u65"] > 0.8
    assert user.window.minimumSizeHint().height() < 680  # What a screen of 768 leaves for a window.
    user.pick("model", "Network")
    assert user.page.network.isVisible()
    user.press(user.commands.save_model, tmp_path / "kept.credal")
    user.open(tmp_path / "kept.credal")
    user.go_to(tab)
    assert user.analysis.predictions is None and isinstance(tab.view, view)


def test_the_tree_follows_the_selected_row_and_the_slider(trained):
    user = trained
    user.pick("model", "Credal tree")
    user.train()
    rules = []
    for row in (0, 1):
        user.go_to(user.page.predictions)
        user.select(row)
        user.shortcut(Qt.Key.Key_2)
        rules.append(user.page.family.view.rule.text())
    user.drag_slider(0.95)
    assert len({*rules, user.page.family.view.rule.text()}) == 3


def test_several_targets_keep_the_network_tab_beside_the_family(user):
    user.open_sample(CLINIC)
    user.pick("model", "Credal tree")
    user.analysis.data.tick_target("soil", True)
    user.wait()
    assert titles(user)[:4] == ["Data", "Network", "Tree", "Predictions"]
    user.train()
    user.shortcut(Qt.Key.Key_3)
    tab = user.page.family
    for target in user.analysis.targets:
        choose(tab.target, target.name)
        rule = tab.view.rule.text()
        assert any(level in rule.split("then")[-1] for level in target.levels)


def test_a_family_that_is_not_installed_says_how_to_add_it(qtbot, monkeypatch):
    monkeypatch.setattr("credal_engine.models.options.setting.find_spec", lambda name: None)
    user = User(qtbot)
    user.open_sample(PENGUINS)
    combo = user.editor("model")
    entry = combo.model().item(combo.findText("Neural network"))
    assert not entry.isEnabled() and "run.py add bnn" in entry.toolTip()


def test_training_again_after_a_drag_keeps_the_tree(trained):
    def nodes():
        trained.train()
        return len(trained.analysis.results.predictor.models[0].nodes)

    trained.pick("model", CATALOG["model"].choice("tree").label)
    before = nodes()
    trained.type_caution("15")
    assert nodes() == before
    assert not trained.analysis.stale


def test_only_what_a_model_uses_is_offered(trained):
    page = trained.page
    trained.go_to(page.network)
    trained.pick("model", CATALOG["model"].choice("aode").label)
    assert not page.tabs.isTabVisible(page.tabs.indexOf(page.network))
    assert page.tabs.currentWidget() is page.predictions
    trained.open(PENGUINS.path)
    trained.pick_target("species")
    columns = page.data.column_list
    place = trained.analysis.dataset.table.names.index("bill_length_mm")
    click(columns.viewport(), columns.visualRect(columns.model().index(place, 0)).center())
    for model, is_cut in (("tree", False), ("aode", True)):
        trained.pick("model", CATALOG["model"].choice(model).label)
        wait_until(lambda: not page.data.runner.busy)
        assert page.data.editor.cuts.isVisible() == is_cut
        assert bool(page.data.histogram.distribution.cuts) == is_cut


def test_the_slider_redraws_no_view_that_it_cannot_change(user):
    user.open_sample(PENGUINS)
    user.pick("model", "Forest")
    user.plan(folds=2)
    user.train()
    user.go_to(user.page.family)
    bars = user.page.family.view.votes.plot.bars
    user.drag_slider(0.7)
    assert user.page.family.view.votes.plot.bars is bars
