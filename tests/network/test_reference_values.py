import numpy as np
import pandas as pd
import pytest

from credal_engine import Settings, prepare, read_table, train
from credal_engine.core.job import UNWATCHED
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.likelihood_cut import LikelihoodCuts, plausibility
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.blanket import Blanket
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.naive_credal import NaiveCredalBeliefs
from credal_engine.models.graphs.coded import CodedData
from tests.support import SAMPLES, reference, shared


def worked(query, **given):
    dataset = prepare(read_table(SAMPLES / "worked_example.arff"))
    settings = Settings(structure="naive", **{"estimator": "likelihood"} | given)
    names = [column.name for column in dataset.features]
    table = table_from_frame(pd.DataFrame([query.split(",")], columns=names))
    return train(dataset, settings).predict(table).forecasts[0], settings


def test_worked_example_by_hand():
    forecast, settings = worked("d,f", estimator="mle")
    assert forecast.probabilities[0] == pytest.approx(np.array([4, 3, 4]) / 11)
    assert forecast.decide(settings).sets.tolist() == [[True, False, True]]
    forecast, settings = worked("d,f", estimator="idm")
    lower, upper = forecast.intervals(settings)
    assert (lower[0, 0], upper[0, 0]) == pytest.approx((0.120047252, 0.708754273))
    forecast, settings = worked("d,g")
    assert forecast.plausibility[0] == pytest.approx([1, 0.81075103, 0.721543565])


def test_undefined_row_keeps_every_class_whatever_the_loss():
    forecast, settings = worked("e,h", estimator="mle", loss=[[0, 1, 9], [1, 0, 1], [2, 1, 0]])
    assert forecast.decide(settings).sets.all()
    assert "undefined" in forecast.notes(np.arange(1))[0]


@pytest.mark.parametrize(("prior", "a"), [("jeffreys", 0.5), ("laplace", 1), ("haldane", 0)])
def test_priors(prior, a):
    n, d, f = np.array([3, 2, 3]), np.array([2, 1, 1]), np.array([1, 1, 2])
    weights = (n + a) * (d + a) / (n + 2 * a) * (f + a) / (n + 3 * a)
    forecast, _ = worked("d,f", estimator="dirichlet", prior=prior)
    assert forecast.probabilities[0] == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("query", ["d,f", "d,g", "e,h"])
def test_worked_example(query):
    expected = reference("worked_example")["queries"][query]

    def same(actual, wanted):
        np.testing.assert_allclose(actual[0], wanted, atol=1e-6, rtol=0)

    for estimator, key in (("mle", "mle_joint"), ("dirichlet", "perks_joint")):
        joint = np.array(expected[key])
        forecast, _ = worked(query, estimator=estimator)
        same(forecast.probabilities, joint / joint.sum() if joint.any() else [1 / 3] * 3)
    forecast, settings = worked(query, estimator="idm")
    for bound, key in zip(forecast.intervals(settings), ("lower", "upper"), strict=True):
        same(bound, expected["idm_s1_eps0.01"][key])
    same(worked(query, zero_counts="em")[0].probabilities, expected["em_weights"])
    for method, values in expected["likelihood"].items():
        forecast, settings = worked(query, zero_counts=method)
        same(forecast.plausibility, values["plausibility"])
        if method != "none":
            lower, upper = forecast.intervals(settings)
            same(lower, values["lower_at_0.5"])
            same(upper, values["upper_at_0.5"])


def test_likelihood_pairs():
    for case in reference("likelihood_pairs")["cases"]:
        arrays = (np.array([case[key]], dtype=float) for key in ("n", "hit", "total"))
        counts = Counts(*arrays, np.full(len(case["hit"][0]), 2.0))
        profile = PairProfile(counts, 0, 1).log_likelihood(np.array([-1.0, 0, 1]))
        assert profile == pytest.approx(case["log_profile_at_-1_0_1"], abs=1e-6)
        critical = pytest.approx(case["critical_alpha"], abs=1e-6)
        assert LikelihoodCuts(counts, 0.5).critical_alphas(np.zeros(2))[0, 0, 1] == critical
        assert plausibility(counts, np.zeros(2))[0, 1] == critical


def jncc2_sets(case):
    """Counts are made here, since JNCC2 keeps constant columns and classes with no rows."""
    path = shared(f"reference/{case['data']}")
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    domains = reference("data/domains")[path.stem.removesuffix("_complete")]
    codes = np.array([pd.Index(domains[name]).get_indexer(frame[name]) for name in frame], "i4")
    levels = tuple(len(domains[name]) for name in frame)
    data = CodedData(tuple(frame), levels, codes.take(case["train_rows"], axis=1))
    families = [(), *((m,) for m in range(len(data.features)))]
    blanket = Blanket([CountTable.count(data, family) for family in families], levels)
    side = case["missing_mode"].removeprefix("nonMAR_")
    settings = Settings(
        estimator="ncc",
        missing="cautious",
        cautious_training="all" if side in ("train", "both") else (),
        cautious_new="all" if side in ("test", "both") else (),
    )
    beliefs = NaiveCredalBeliefs(
        blanket, codes[:-1], data.features, settings.options.counting, UNWATCHED
    )
    sets = beliefs.credal_sets(np.array(case["test_rows"]), settings.model_caution).maximal(
        1 - np.eye(levels[-1])
    )
    return [np.flatnonzero(row).tolist() for row in sets]


@pytest.mark.parametrize("number", range(14))
def test_jncc2_sets(number):
    case = reference("jncc2_sets")["cases"][number]
    answers = zip(jncc2_sets(case), case["jncc2_sets"], case["own_formula_sets"], strict=True)
    for position, (ours, theirs, formula) in enumerate(answers):
        if position not in case["near_tie_positions"]:
            assert ours == (formula if isinstance(theirs, str) else theirs), position
