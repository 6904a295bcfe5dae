"""The graph among several targets, and the one network that holds them with the features."""

import pytest

from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import EffectList, NodeTable
from credal_engine.models.graphs.files import read_graph
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from tests.gui.network_tab import Tab
from tests.gui.test_several_targets import DRUGS

ARC = ("ampicillin", "gentamicin")


@pytest.fixture(scope="module")
def dataset():
    return prepare(read_table(DRUGS.path), DRUGS.targets)


def trained_arcs(tab):
    return set(train(tab.dataset, tab.settings).graph.arcs)


@pytest.mark.parametrize("model", ["network", "tree"])
def test_arcs_among_targets_are_drawn_learned_and_undone(qtbot, dataset, model):
    tab = Tab(qtbot, dataset, target_count=4, model=model)
    assert tab.drawing.dag == Dag(nodes=DRUGS.targets)
    tab.link(*ARC)
    assert tab.edits == [{"target_graph": Dag([ARC], DRUGS.targets)}]
    assert tab.arcs == trained_arcs(tab) == {ARC}
    tab.learn("Among targets: Learned")
    assert tab.arcs == trained_arcs(tab)
    assert {"ampicillin", "cefotaxime"} in map(set, tab.arcs)
    tab.press("undo")
    assert tab.arcs == {ARC}


def test_the_whole_network_is_edited_but_no_feature_is_a_targets_parent(qtbot, dataset):
    given = {"form": "generative", "structure": "naive", "target_graph": "independent"}
    tab = Tab(qtbot, dataset, target_count=4, **given)
    tab.link(*ARC)
    assert tab.settings["structure"] == "naive"
    tab.pick("ward")
    tab.press("delete")
    tab.link("ward", "gentamicin")
    assert "no feature is a target's parent" in tab.message
    tab.link("ward", "catheter")
    assert {arc for arc in tab.arcs if "ward" in arc} == {("ward", "catheter")}
    assert ARC in tab.arcs
    assert tab.arcs == trained_arcs(tab)


def test_a_group_past_the_state_limit_is_refused(qtbot, tmp_path):
    path = tmp_path / "wide.csv"
    path.write_text("x,a,b,c\n" + "".join(f"x{n % 2}{f',v{n % 41}' * 3}\n" for n in range(410)))
    tab = Tab(qtbot, prepare(read_table(path), ["a", "b", "c"]), target_count=3)
    tab.link("a", "b")
    tab.link("b", "c")
    assert "68,921 joint states" in tab.message
    assert tab.arcs == {("a", "b")}


@pytest.mark.parametrize("form", ["discriminative", "generative"])
@pytest.mark.parametrize("file", ["graph.csv", "graph.xmlbif"])
def test_the_command_writes_the_trained_graph(credal, dataset, tmp_path, form, file):
    flags = [word for name in DRUGS.targets for word in ("--target", name)]
    path = tmp_path / file
    credal("structure", DRUGS.path, *flags, "--form", form, "--target-graph", "learned", "-o", path)
    graph = train(dataset, Settings(target_count=4, form=form, target_graph="learned")).graph
    assert read_graph(path, dataset.table.names).arcs == graph.arcs != ()


def test_a_target_shows_its_effects_and_an_arc_that_of_the_other_target(qtbot, dataset):
    tab = Tab(qtbot, dataset, target_count=4)
    tab.link(*ARC)
    trained, painter = train(dataset, tab.settings), tab.panel.details.item_page.by_kind[EffectList]
    (wanted,) = trained.effects(ARC[0], target=ARC[1])
    assert painter.plot.shown[0].scores == pytest.approx(wanted.scores)
    assert tab.drawing.strengths[ARC] == wanted.strength
    tab.pick("cefotaxime")
    assert painter.parts.count() == len(trained.effects(target="cefotaxime")) > 1
    tab.change({"estimator": "likelihood"})
    tab.settle()
    assert tab.panel.details.item_page.by_kind[NodeTable].isVisible() and not painter.isVisible()
