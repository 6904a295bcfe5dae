from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from credal_engine.analysis.explaining.model_graph import drawing_of, export_network, saved_drawing
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.drawing import count_node, table_estimator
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
    settings = Settings(structure=GRAPH, estimator="likelihood")
    drawing = drawing_of(dataset, settings)
    table = drawing.detail("two", settings)
    assert table.counts.tolist() == [[1, 1], [0, 1], [1, 0], [0, 1], [1, 0], [1, 1]]
    assert table.given == ["A · d", "A · e", "B · d", "B · e", "C · d", "C · e"]
    assert drawing.detail(("one", "two"), settings).counts is table.counts
    assert drawing.detail("class", settings).counts.tolist() == [[3, 2, 4]]
    assert drawing.outgrown == {"two"}


@pytest.mark.parametrize("structure", ["naive", "tan", "augmented", "search"])
@pytest.mark.parametrize("estimator", ["conditional", "likelihood"])
def test_the_graph_shown_is_the_one_that_training_learns(dataset, structure, estimator):
    settings = Settings(structure=structure, estimator=estimator)
    assert drawing_of(dataset, settings).dag == train(dataset, settings).graph


def test_a_huge_table_lists_only_what_occurs():
    data = linked(0, variables=41, rows=50)
    seen, counts = count_node(data, "x40", data.names[:40])
    assert counts.sum() == 50
    listed = zip(seen.tolist(), counts.argmax(axis=1), strict=True)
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


def test_a_column_with_further_features_is_one_node():
    random = np.random.default_rng(0)
    label = random.random(400) < 0.5
    frame = pd.DataFrame(
        {
            # The one says nothing but by being blank, and the other by its values too.
            "ticked": np.where(label ^ (random.random(400) < 0.1), "x", ""),
            "dose": np.where(~label & (random.random(400) < 0.5), np.nan, random.normal(2 * label)),
            "class": np.where(label, "yes", "no"),
        }
    )
    dataset = prepare(table_from_frame(frame), ["class"], {"ticked": ColumnEdit(role="feature")})
    trained = train(dataset, settings := Settings(structure="naive", feature_weights="learned"))
    assert {"ticked (entry)", "dose (entry)"} < trained.feature_weights.keys()
    drawing = drawing_of(dataset, settings)
    assert (
        drawing.dag == saved_drawing(trained).dag == Dag([("class", "dose"), ("class", "ticked")])
    )
    assert drawing.weights.keys() == set(frame) and not drawing.unused
    assert drawing.weights["ticked"] == trained.feature_weights["ticked (entry)"] > 0
    table = drawing.detail("ticked", settings)
    assert table.counts.tolist() == pd.crosstab(label, frame["ticked"] == "").to_numpy().tolist()


def test_a_huge_table_says_that_it_lists_only_some():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(list("abcdefgh"), (300, 5)), columns=[*"pqrs", "class"])
    settings = Settings(structure=[(name, "class") for name in "pqrs"], estimator="likelihood")
    table = drawing_of(prepare(table_from_frame(frame), ["class"]), settings).detail(
        "class", settings
    )
    assert f"Only the {len(frame[[*'pqrs']].drop_duplicates())} commonest" in table.note
