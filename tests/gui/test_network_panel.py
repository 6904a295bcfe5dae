import threading
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from credal_engine.analysis.explaining import model_graph
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing, NodeTable
from credal_engine.models.graphs.files import read_graph
from credal_engine.models.graphs.layout import layered_layout
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from credal_gui.panels.network import panel as panel_module
from credal_gui.panels.network.commands import SearchDialog
from credal_gui.panels.network.figure import Figure, node_widths
from credal_gui.state.document import Step
from tests.gui.driving import choose, click, drag, wait_until
from tests.gui.network_tab import NAIVE, Tab, synthetic

COUNTING = {"estimator": "likelihood"}
# With learned weights, a number with no useful cut stays in the graph.
AUGMENTED = NAIVE | {("a", "b"), ("class", "flat")}


@pytest.fixture
def tab(qtbot, tmp_path):
    return Tab(qtbot, synthetic(tmp_path), structure="naive", **COUNTING)


def test_before_training_it_shows_the_graph_of_the_settings_with_constants_marked(tab):
    assert (tab.arcs, tab.edits) == (NAIVE, [])
    assert tab.canvas.figure.labels["flat"] == "flat (unused)"
    assert tab.drawing.strengths["class", "a"] > tab.drawing.strengths["class", "b"] > 0


def test_a_cleared_graph_claims_no_learning_and_can_be_had_back(tab):
    tab.learn("Augmented")
    tab.press("clear")
    assert tab.arcs == set()
    assert not tab.panel.commands.named["clear"].isEnabled()
    assert "learned" not in tab.message + tab.panel.details.overview.origin.text()
    tab.link("class", "a")
    assert "optimistic" not in tab.message
    tab.press("undo")
    tab.press("undo")
    assert tab.arcs == AUGMENTED


def test_learning_emits_a_name_and_an_edit_of_the_result_is_called_optimistic(tab):
    tab.link("a", "c")
    assert "optimistic" not in tab.message
    tab.learn("Augmented")
    assert (tab.edits[-1], tab.arcs) == ({"structure": "augmented"}, AUGMENTED)
    assert "optimistic" not in tab.message
    tab.pick(("a", "b"))
    tab.press("reverse")
    assert "optimistic" in tab.message
    tab.press("undo")
    assert "optimistic" not in tab.message


def test_learned_weights_are_shown_and_outlast_an_edit(qtbot, tmp_path):
    tab = Tab(qtbot, synthetic(tmp_path), **COUNTING)
    trained = train(tab.dataset, tab.settings)
    weights = trained.feature_weights
    assert tab.drawing.weights == weights
    assert tab.canvas.figure.labels["a"] == f"a · {weights['a']:.2f}"
    assert weights["c"] == 0 and "c" not in tab.drawing.relevant
    tab.pick("a")
    assert f"weight {weights['a']:.2f}" in tab.panel.details.item_page.role.text()
    tab.pick(("a", "b"))
    tab.press("delete")
    assert tab.settings["feature_weights"] == "learned"
    assert tab.drawing.weights["b"] < tab.drawing.weights["a"] != weights["a"]
    tab.change({"estimator": "conditional"})
    tab.settle()
    tab.press("undo")
    assert (tab.settings["estimator"], tab.settings["structure"]) == ("conditional", "augmented")
    tab.panel.show_network(None, trained.settings, trained)
    tab.settle()
    assert tab.drawing.weights == weights


def test_the_search_takes_a_score_and_a_parent_limit(tab):
    tab.learn("Search")
    dialog = tab.panel.findChild(SearchDialog)
    choose(dialog.score, "AIC")
    dialog.max_parents.setValue(1)
    click(dialog.start)
    tab.settle()
    assert [tab.settings[n] for n in ("structure", "score", "max_parents")] == ["search", "aic", 1]
    assert {frozenset(arc) for arc in tab.arcs} == {frozenset("ab"), frozenset(("a", "class"))}


def test_cancelling_leaves_graph_and_settings_alone(tab, qtbot, monkeypatch):
    def endless(*arguments):
        while True:
            arguments[-1].report(0.5)
            threading.Event().wait(0.01)

    monkeypatch.setattr(panel_module, "drawing_of", endless)
    tab.choose(tab.panel.commands.learn_menu, "Tree")
    wait_until(tab.panel.status.progress.cancel.isVisible)
    wait_until(lambda: tab.panel.status.progress.bar.value() == 50)
    click(tab.panel.status.progress.cancel)
    assert (tab.busy, tab.edits, tab.arcs, tab.canvas.editable) == (False, [], NAIVE, True)


def test_a_selected_node_shows_its_table_which_follows_the_caution(tab):
    page = tab.panel.details.item_page.by_kind[NodeTable]
    choose(tab.panel.details.chooser, "c")
    tab.settle()
    assert tab.canvas.selected_nodes() == ["c"]

    def column(place):
        cells = page.grid.model()
        return [cells.index(row, place).data() for row in range(cells.rowCount())]

    rows = tab.dataset.table.cells
    first = rows[rows["class"] == "v0"]["c"].value_counts()
    for level, shown in zip(column(0)[1:27], column(1)[1:27], strict=True):
        count = first[level]
        assert shown == ("empty" if count == 0 else f"thin {count}" if count < 5 else str(count))
    narrow = column(3)[1]
    tab.change({"alpha": 0.01})
    assert not tab.panel.runner.busy
    tab.settle()
    assert "likelihood, α = 0.01" in page.note.text()
    assert column(3)[1].split("–")[1] > narrow.split("–")[1]
    tab.change({"estimator": "mle"})
    tab.settle()
    assert page.grid.model().columnCount() == 3


@pytest.mark.parametrize("label", ["Arcs", "Network with tables (BIF", "Network with tables (XML"])
def test_an_exported_graph_can_be_imported(tab, tmp_path, label):
    tab.link("b", "a")
    tab.choose(tab.panel.commands.export_menu, label)
    tab.answer(tmp_path / "graph")
    (path,) = tmp_path.glob("graph.*")
    assert set(read_graph(path, tab.drawing.dag.nodes).arcs) == NAIVE | {("b", "a")}
    tab.press("undo")
    tab.press("import")
    tab.answer(path)
    assert set(tab.settings["structure"].arcs) == tab.arcs == NAIVE | {("b", "a")}


def test_bad_files_get_a_message_and_lose_nothing(tab, tmp_path):
    (tmp_path / "bad.csv").write_text("from,to\na,z\n")
    tab.press("import")
    tab.answer(tmp_path / "bad.csv")
    assert tab.message.startswith('bad.csv: no column is called "z"')
    assert (tab.edits, tab.arcs) == ([], NAIVE)


def test_pictures_and_labels_keep_names_as_text(qtbot, tmp_path):
    tab = Tab(
        qtbot,
        synthetic(tmp_path, **{"<b>x</b>": np.arange(200) % 2}),
        structure="naive",
        **COUNTING,
    )
    assert "P(<b>x</b> | class)" in tab.panel.details.overview.formula.toPlainText()
    for name in ("graph.svg", "graph.png"):
        tab.panel.exchange.export(tmp_path / name)
    texts = {
        text.strip() for text in ElementTree.parse(tmp_path / "graph.svg").getroot().itertext()
    }
    assert {"<b>x</b>", "class", "flat (unused)"} <= texts
    assert QImage(str(tmp_path / "graph.png")).width() > tab.canvas.figure.bounds().width()


def test_an_opened_model_is_read_only(qtbot, tmp_path):
    tab = Tab(qtbot, None, train(synthetic(tmp_path), Settings(structure="naive", **COUNTING)))
    tab.link("a", "b")
    tab.pick(("class", "c"))
    tab.key("Delete")
    assert (tab.edits, tab.arcs) == ([], NAIVE)
    assert tab.panel.details.badge.text() == "Class → columns"
    assert not tab.panel.commands.learn.isEnabled()


def test_a_trained_model_is_asked_in_place_of_a_new_fit_only_while_it_is_current(tab, monkeypatch):
    settings = Settings(structure="augmented", **COUNTING)
    trained, fit, fits = train(tab.dataset, settings), model_graph.fit_models, []
    monkeypatch.setattr(model_graph, "fit_models", lambda *a: fits.append(a) or fit(*a))
    tab.settings = settings
    tab.panel.show_network(tab.dataset, settings, trained)
    tab.settle()
    assert (tab.arcs, fits) == (AUGMENTED, [])
    tab.panel.show_network(tab.dataset, Settings(structure="naive", **COUNTING), trained)
    tab.settle()
    assert (tab.arcs, len(fits)) == (NAIVE, 1)


def test_editing_goes_on_while_a_slow_model_is_fitted(tab, monkeypatch):
    go_on, fit = threading.Event(), model_graph.fit_models
    monkeypatch.setattr(model_graph, "fit_models", lambda *a: go_on.wait(300) and fit(*a))
    for parent, child in ("ab", "bc"):
        drag(tab.canvas, tab.at(parent), tab.at(child), steps=3)
    arcs, strengths = tab.arcs, tab.drawing.strengths
    go_on.set()
    assert arcs == NAIVE | {("a", "b"), ("b", "c")} and ("a", "b") not in strengths
    tab.settle()
    assert tab.drawing.strengths["a", "b"] > 0


def test_a_model_with_no_single_graph_says_so(tab):
    tab.change({"model": "aode"})
    assert "has no single graph" in tab.panel.message.text()
    assert tab.panel.message.isVisible()
    assert not tab.canvas.isVisible()


def test_nothing_is_worked_out_while_hidden(tab):
    tab.panel.hide()
    tab.panel.show_network(tab.dataset, Settings(structure="augmented", **COUNTING), None)
    assert (tab.busy, tab.arcs) == (False, NAIVE)
    tab.panel.show()
    tab.settle()
    assert tab.arcs == AUGMENTED


def test_positions_can_be_restored(tab):
    tab.panel.document.restore(Step(positions={"a": (300, 0), "b": (0, 40), "gone": (1, 1)}))
    shown = tab.canvas.figure.positions
    assert (shown["a"], shown["b"]) == ((300, 0), (0, 40))
    assert min(shown[node][1] for node in ("class", "c", "flat")) > 40


@pytest.mark.parametrize("links", [0, 15, 60])
@pytest.mark.parametrize("hub", [True, False])
def test_seventy_nodes_are_laid_out_apart_in_order_and_large_enough(links, hub):
    rng, names = np.random.default_rng(links), [f"feature {n}" for n in range(69)]
    arcs = [(names[rng.integers(n)], names[n]) for n in rng.integers(1, 69, size=links)]
    drawing = Drawing(Dag(arcs + [("class", name) for name in names] * hub, names))
    figure = Figure(drawing, layered_layout(drawing.dag, node_widths(drawing), (720, 490)))
    assert not any(a.intersects(b) for a, b in combinations(figure.boxes.values(), 2))
    assert all(figure.boxes[a].bottom() < figure.boxes[b].top() for a, b in drawing.dag.arcs)
    assert min(720 / figure.bounds().width(), 490 / figure.bounds().height()) > 0.75
