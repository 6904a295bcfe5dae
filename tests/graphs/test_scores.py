import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.scores import arc_strengths
from tests.graphs.sampling import coded, linked
from tests.graphs.whole_score import Scorer
from tests.support import reference, shared


def by_definition(data, node, parents, score, prior_rows=2):
    """BDeu as a product of predictions, one row at a time; the others from frequencies."""
    places = [data.names.index(name) for name in (*parents, node)]
    rows = list(map(tuple, data.codes[places].T.tolist()))
    *shape, levels = (data.levels[place] for place in places)
    size = math.prod(shape)
    if score == "bdeu":
        seen, total = Counter(), 0.0
        for row in rows:
            hits = seen[row] + Fraction(prior_rows, size * levels)
            total += math.log(hits / (seen[row[:-1]] + Fraction(prior_rows, size)))
            seen.update([row, row[:-1]])
        return total
    seen = Counter(rows) + Counter(row[:-1] for row in rows)
    charge = math.log(len(rows)) / 2 if score == "bic" else 1
    fit = sum(math.log(seen[row] / seen[row[:-1]]) for row in rows)
    return fit - charge * size * (levels - 1)


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu"])
@pytest.mark.parametrize(("levels", "parents"), [(3, 0), (3, 1), (3, 3), (9, 4), (40, 2), (40, 14)])
def test_local_scores_match_their_definitions_in_dense_and_sparse_tables(score, levels, parents):
    data = linked(levels, variables=15, rows=200, levels=levels)
    family = data.names[-1], data.names[:parents]
    expected = by_definition(data, *family, score)
    assert Scorer(data, score, 2).local(*family) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("graph", ["empty", "naive", "tan", "hillclimb_bic"])
def test_scores_match_pgmpy(graph):
    expected = reference("pgmpy_vote")["graphs"][graph]
    frame = pd.read_csv(shared("reference/data/vote_complete.csv"))
    data = coded(**{name: pd.factorize(cells)[0] for name, cells in frame.items()})
    dag = Dag(map(tuple, expected["edges"]))
    assert Scorer(data, "bic").total(dag) == pytest.approx(expected["bic"], rel=1e-10)
    for rows in (1, 10):
        assert Scorer(data, "bdeu", rows).total(dag) == pytest.approx(expected[f"bdeu_{rows}"])


@pytest.mark.parametrize("score", ["bic", "aic", "bdeu"])
def test_a_parent_gains_nothing_by_hiding_rows(score):
    rng = np.random.default_rng(0)
    child, noise = rng.integers(3, size=(2, 2000))
    hiding = np.where(rng.random(2000) < 0.9, -1, noise)
    telling = np.where(hiding < 0, -1, child)
    scorer = Scorer(coded(child=child, hiding=hiding, telling=telling, twin=child), score)
    gains = [scorer.gain("child", [parent]) for parent in ("hiding", "telling", "twin")]
    assert gains[0] < 0 < gains[1] < gains[2] / 5


@pytest.mark.parametrize("levels", [3, 30])
def test_with_gaps_the_gain_is_that_on_the_complete_rows(levels):
    data = linked(1, variables=4, levels=levels, gaps=0.1)
    complete = CodedData(data.names, data.levels, data.codes[:, (data.codes >= 0).all(axis=0)])
    parents = data.names[:3]
    together, alone = (by_definition(complete, "x3", some, "bdeu") for some in (parents, ()))
    assert Scorer(data, "bdeu", 2).gain("x3", parents) == pytest.approx(together - alone)


def test_strength_is_the_information_beyond_the_other_parents():
    data = coded(a=[0, 0, 1, 1], b=[0, 1, 0, 1], copy=[0, 0, 1, 1], odd=[0, 1, 1, 0])
    assert arc_strengths(data, "odd", ["a"]) == pytest.approx({("a", "odd"): 0})
    assert arc_strengths(data, "odd", ["a", "b", "copy"]) == pytest.approx(
        {("a", "odd"): 0, ("b", "odd"): math.log(2), ("copy", "odd"): 0}
    )
