from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import binom

from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.models.families.network.network_data import NetworkData
from credal_engine.models.families.network.node_table import (
    count_node,
    export_network,
    table_estimator,
)
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from tests.graphs.sampling import linked

ROWS = ("d,f,A", "d,g,A", "e,g,A", "d,f,B", "e,g,B", "d,f,C", "e,f,C", "e,g,C", "?,g,C", "e,g,")
GRAPH = Dag([("class", "one"), ("class", "two"), ("one", "two")])


def estimates(counts, settings):
    return table_estimator(settings)[0].cell_estimates(counts)


def intervals(counts, settings):
    estimator, caution = table_estimator(settings)
    return estimator.cell_intervals(counts, caution)


@pytest.fixture
def dataset(tmp_path):
    (tmp_path / "toy.csv").write_text("\n".join(["one,two,class", *ROWS]))
    return prepare(read_table(tmp_path / "toy.csv"), ["class"])


def test_a_table_counts_the_labelled_rows_that_are_complete_on_its_family(dataset):
    data = NetworkData.of(dataset, Settings())
    table = count_node(data.coded, "two", ("class", "one"))
    assert table.counts.tolist() == [[1, 1], [0, 1], [1, 0], [0, 1], [1, 0], [1, 1]]
    assert table.configurations.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1], [2, 0], [2, 1]]
    assert count_node(data.coded, "class", ()).counts.tolist() == [[3, 2, 4]]
    assert [node for node in GRAPH.nodes if data.outgrown(GRAPH, node)] == ["two"]


@pytest.mark.parametrize("structure", ["naive", "tan", "augmented", "search"])
def test_the_graph_shown_is_the_one_that_training_learns(dataset, structure):
    settings = Settings(structure=structure)
    assert NetworkData.of(dataset, settings).graph(settings) == train(dataset, settings).graph


def test_a_huge_table_lists_only_what_occurs():
    data = linked(0, variables=41, rows=50)
    table = count_node(data, "x40", data.names[:40])
    assert (table.possible, table.counts.sum()) == (3**40, 50)
    listed = zip(table.configurations.tolist(), table.counts.argmax(axis=1), strict=True)
    assert sorted([*given, level] for given, level in listed) == sorted(data.codes.T.tolist())


@pytest.mark.parametrize("alpha", [0.9, 0.147, 1e-6])
def test_likelihood_intervals_match_a_grid_search(alpha):
    counts, grid = np.array([[7, 2, 0], [0, 40, 0], [0, 0, 0]]), np.linspace(0, 1, 20_001)
    lower, upper = intervals(counts, Settings(alpha=alpha, zero_counts="none"))
    for (row, level), hits in np.ndenumerate(counts):
        likelihood = binom.pmf(hits, counts[row].sum(), grid)
        cut = grid[likelihood >= alpha * likelihood.max()]
        assert (lower[row, level], upper[row, level]) == pytest.approx(cut[[0, -1]], abs=1e-4)


def test_estimates_and_intervals_follow_the_estimator():
    counts = np.array([[3, 1]])
    laplace = Settings(estimator="dirichlet", prior="laplace")
    assert estimates(counts, laplace)[0] == pytest.approx([4 / 6, 2 / 6])
    assert estimates(counts, Settings(estimator="mle"))[0] == pytest.approx([0.75, 0.25])
    assert estimates(counts, Settings())[0] == pytest.approx([0.7, 0.3])
    assert intervals(counts, laplace) is None
    bounds = intervals(counts, Settings(estimator="idm", s=4, epsilon=0.25))
    assert np.ravel(bounds) == pytest.approx([4 / 8, 2 / 8, 6 / 8, 4 / 8])


def test_an_export_holds_real_levels_and_tables(dataset, tmp_path):
    for name in ("toy.xml", "toy.bif"):
        export_network(dataset, Settings(), GRAPH, tmp_path / name)
    root = ElementTree.parse(tmp_path / "toy.xml")
    assert [each.text for each in root.iterfind(".//VARIABLE[NAME='class']/OUTCOME")] == [*"ABC"]
    table = root.find(".//DEFINITION[FOR='two']")
    assert [each.text for each in table.iter("GIVEN")] == ["class", "one"]
    assert table.findtext("TABLE").startswith("0.5 0.5 0.25 0.75 0.75 0.25 ")
    assert "two | class, one ) {\n  (A, d) 0.5, 0.5;\n  (A, e) 0.25, 0.75;" in (
        (tmp_path / "toy.bif").read_text()
    )
