import itertools
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.spanning import PairInformation, augmented_graph, tan_graph
from tests.builders import random_table
from tests.support import reference, shared


def links(dag, target):
    return {frozenset(arc) for arc in dag.arcs if target not in arc}


@pytest.mark.parametrize("seed", range(4))
def test_trees_and_forests_are_maximal_and_rooted_at_the_best_feature(seed):
    random = np.random.default_rng(seed)
    levels = [3, 3, 3, 2, 2, 4]
    codes, labels = random_table(random, 200, levels, 2, gaps=0.1)
    for copy, source in ((1, 0), (2, 1), (4, 3)):
        codes[:, copy] = np.where(random.random(200) < 0.6, codes[:, source], codes[:, copy])
    data = CodedData((*"abcdef", "y"), (*levels, 2), np.c_[codes, labels].T.astype("i4", "C"))
    tree, forest = nx.Graph(), nx.Graph()
    for i, j in itertools.combinations(range(6), 2):
        masks = [(codes[:, [i, j]] >= 0).all(axis=1) & (labels == c) for c in range(2)]
        scaled = sum(m.sum() * mutual_info_score(codes[m, i], codes[m, j]) for m in masks)
        tree.add_edge("abcdef"[i], "abcdef"[j], weight=scaled / np.sum(masks))
        if (gain := scaled - 2 * (levels[i] - 1) * (levels[j] - 1)) > 0:
            forest.add_edge("abcdef"[i], "abcdef"[j], weight=gain)
    strength = {
        name: mutual_info_score(column[column >= 0], labels[column >= 0])
        for name, column in zip("abcdef", codes.T, strict=True)
    }
    for dag, graph in ((tan_graph(data), tree), (augmented_graph(data), forest)):
        assert links(dag, "y") == set(map(frozenset, nx.maximum_spanning_tree(graph).edges))
        assert dag.children("y") == tuple("abcdef")
        for component in nx.connected_components(graph):
            roots = [node for node in component if dag.parents(node) == ("y",)]
            assert roots == [max(component, key=strength.get)]


@pytest.mark.parametrize("rows", [60, 400])
def test_sets_of_bits_give_the_information_that_counting_does(rows):
    levels = [3, 2, 9, 4]
    codes, labels = random_table(np.random.default_rng(0), rows, levels, 3, gaps=0.1)
    data = CodedData((*"abcd", "y"), (*levels, 3), np.c_[codes, labels].T.astype("i4", "C"))
    by_bits, by_counting = (
        PairInformation(each, np.arange(4)) for each in (data, replace(data, weights=np.ones(rows)))
    )
    for i in range(4):
        np.testing.assert_allclose(by_bits.with_earlier(i), by_counting.with_earlier(i))


def test_tied_links_go_to_the_first_names():
    copied, labels = np.arange(40) % 4, np.arange(40) // 20
    codes = np.array([copied] * 4 + [labels], dtype=np.int32)
    dag = tan_graph(CodedData((*"cadb", "y"), (4, 4, 4, 4, 2), codes))
    assert dag.children("a") == tuple("bcd")


def test_tan_matches_pgmpy():
    expected = reference("pgmpy_vote")
    frame = pd.read_csv(shared("reference/data/vote_complete.csv"))
    codes = np.array([pd.factorize(frame[name])[0] for name in frame], dtype=np.int32)
    data = CodedData((*expected["features"], "class"), (2,) * 17, codes)
    pairs = PairInformation(data, np.arange(16))
    for i, row in enumerate(expected["cond_mutual_info"]):
        np.testing.assert_allclose(np.divide(*pairs.with_earlier(i)), row[:i], atol=1e-9)
    edges = {frozenset(edge) for edge in expected["graphs"]["tan"]["edges"] if "class" not in edge}
    assert links(tan_graph(data), "class") == edges
