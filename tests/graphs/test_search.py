from contextlib import suppress
from itertools import combinations, permutations, product

import numpy as np
import pytest

from credal_engine.core.errors import Cancelled, InputError
from credal_engine.core.job import Job
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import CycleError, Dag
from credal_engine.models.graphs.files import read_graph
from credal_engine.models.graphs.search import search_graph
from tests.graphs.sampling import coded, linked, sample_bif
from tests.graphs.whole_score import Scorer
from tests.support import shared


def neighbours(dag):
    for arc in permutations(dag.nodes, 2):
        for edit in (dag.without_arc, dag.with_reversed) if arc in dag.arcs else (dag.with_arc,):
            with suppress(CycleError):
                yield edit(*arc)


def every_graph(names):
    for arcs in product(*((None, pair, pair[::-1]) for pair in combinations(names, 2))):
        with suppress(CycleError):
            yield Dag(filter(None, arcs), names)


@pytest.mark.parametrize("seed", range(12))
def test_the_result_obeys_its_constraints_and_no_allowed_move_improves_it(seed):
    data, score = linked(seed, gaps=0.05 * (seed % 2)), ("bic", "aic", "bdeu")[seed % 3]
    free = search_graph(data, score=score)
    require = {("x5", "x0"), ("x3", "x5")}
    forbid = {*free.arcs[:2], *(arc[::-1] for arc in free.arcs[1:])} - require

    def allowed(dag):
        few = all(len(dag.parents(node)) <= 2 for node in dag.nodes)
        return few and require <= set(dag.arcs) and forbid.isdisjoint(dag.arcs)

    found = search_graph(data, score=score, max_parents=2, require=[*require], forbid=[*forbid])
    scorer = Scorer(data, score)
    assert allowed(found)
    assert max(map(scorer.total, filter(allowed, neighbours(found)))) < scorer.total(found) + 1e-5


@pytest.mark.parametrize("seed", range(4))
def test_on_four_variables_it_finds_the_best_of_all_graphs(seed):
    data = linked(seed, variables=4)
    scorer = Scorer(data)
    best = max(map(scorer.total, every_graph(data.names)))
    assert scorer.total(search_graph(data)) == pytest.approx(best)


def test_it_goes_downhill_to_find_a_link_that_no_single_arc_shows():
    a, b = np.random.default_rng(0).integers(2, size=(2, 500))
    found = search_graph(coded(a=a, b=b, odd=a ^ b))
    assert sorted(len(found.parents(node)) for node in found.nodes) == [0, 0, 2]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_columns_and_rows_does_not_matter(seed):
    data, rng = linked(seed, variables=8, gaps=0.02), np.random.default_rng(seed)
    order = rng.permutation(8)
    codes = data.codes[order][:, rng.permutation(600)]
    shuffled = CodedData(tuple(data.names[place] for place in order), data.levels, codes)
    assert search_graph(shuffled) == search_graph(data)


def test_alarm_is_recovered_to_within_one_percent_of_its_score():
    path = shared("data/networks/alarm.bif")
    truth, data = sample_bif(path.read_text(encoding="utf-8"), 20_000, seed=0)
    assert read_graph(path, data.names) == truth
    scorer = Scorer(data)
    assert scorer.total(search_graph(data)) == pytest.approx(scorer.total(truth), rel=0.01)


@pytest.mark.parametrize(
    ("constraints", "cause"),
    [
        ({"require": [("x0", "x1")], "forbid": [("x0", "x1")]}, "x0 → x1 is both required and"),
        ({"require": [("x0", "x1"), ("x1", "x0")]}, "required arcs form a cycle: x. → x. → x."),
        ({"require": [("x0", "x2"), ("x1", "x2")], "max_parents": 1}, "x2 has 2 required parents"),
    ],
)
def test_impossible_constraints_are_named(constraints, cause):
    with pytest.raises(InputError, match=cause):
        search_graph(linked(0), **constraints)


def test_a_lone_variable_gives_a_lone_node():
    assert search_graph(coded(only=[0, 1])) == Dag(nodes=["only"])


def test_it_stops_when_cancelled():
    job = Job(lambda share, _: share > 0.3 and job.cancel())
    with pytest.raises(Cancelled):
        search_graph(linked(0), job=job)
