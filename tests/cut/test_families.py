"""Every family's α-cut, from the classes, the command line and saved files."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import rel_entr
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

import credal_engine as credal
from credal_engine import CredalEnsemble, CredalMembers, InputError, Plan, Settings
from credal_engine.analysis.explaining.label_next import label_queue
from credal_engine.analysis.explaining.similar import SimilarRows
from credal_engine.credal.sets.counts import Counts
from credal_engine.data.table import table_from_frame
from credal_engine.models.evidence import BLIND, ESTIMATED, FAR
from credal_engine.models.families.network.doubt import doubt_between
from credal_engine.output.export import export_frames
from tests.support import FIXTURES, SAMPLES

FRAME = pd.read_csv(SAMPLES / "penguins.csv").dropna().iloc[::3].reset_index(drop=True)
X, Y = FRAME[["bill_length_mm", "bill_depth_mm", "body_mass_g"]], FRAME["species"]
TABLE = table_from_frame(X.assign(species=Y))
GENERAL = [[0, 1, 4], [2, 0, 1], [3, 1, 0]]
GIVEN = {
    "auto": {"model": "auto"},
    "forest": {"model": "forest", "trees": 30},
    "extra": {"model": "forest", "trees": 30, "members": "extra-trees"},
    "bagged": {"model": "forest", "trees": 10, "members": "credal-trees"},
    "aode": {"model": "aode", "estimator": "likelihood"},
    "tree": {"model": "tree", "estimator": "likelihood"},
}
each_family = pytest.mark.parametrize("name", GIVEN)


@cache
def trained(name):
    return credal.train(credal.prepare(TABLE, ["species"]), Settings(alpha=0.3, **GIVEN[name]))


def export(predictor, table=TABLE, **changes):
    predictor = predictor.with_settings(predictor.settings.replace(**changes))
    return pd.concat(export_frames(predictor.predict(table), predictor.settings))


def columns(frame, kind):
    return frame.filter(regex=f"^{kind}:").to_numpy()


@each_family
def test_the_export_is_the_cut_of_its_own_probabilities_and_evidence(name):
    frame = export(trained(name))
    p, evidence = columns(frame, "probability"), frame["evidence"].to_numpy()[:, None]
    assert ((evidence > 0) & (evidence <= len(X))).all() and (frame["notes"] == "").all()
    upper = columns(frame, "upper")
    reached = evidence * (rel_entr(p, upper) + rel_entr(1 - p, 1 - upper))
    np.testing.assert_allclose(reached[upper < 1 - 1e-6], -np.log(0.3), rtol=1e-6)
    assert (frame["best_guess"] == Y).mean() > 0.9 and (frame["set_size"] == 1).mean() > 0.7


@each_family
@pytest.mark.parametrize("loss", [None, GENERAL])
def test_sets_are_plausibility_against_alpha_under_any_loss(name, loss):
    frame = export(trained(name), loss=loss, alpha=0.01)
    sets = columns(frame, "in_set") == 1
    assert (sets == (columns(frame, "plausibility") >= 0.01)).all()
    inner, outer = (
        columns(export(trained(name), loss=loss, alpha=0.01, rule=rule), "in_set") == 1
        for rule in ("e-admissibility", "interval-dominance")
    )
    assert inner.any(axis=1).all() and (inner <= sets).all() and (sets <= outer).all()


@each_family
def test_far_rows_lose_their_evidence_after_saving_too(name, tmp_path):
    credal.save_model(trained(name), tmp_path / "m.credal")
    reopened = credal.load_model(tmp_path / "m.credal")
    pd.testing.assert_frame_equal(export(reopened), export(trained(name)), check_exact=True)
    for far in (X * 50, X.assign(body_mass_g=X["body_mass_g"] * 50), -X):
        frame = export(reopened, table_from_frame(far), far_values="use")
        assert (frame["set_size"] == 3).all() and frame["notes"].str.endswith(FAR).all()
        assert frame["evidence"].max() < 0.1


def test_a_trees_evidence_grows_with_its_leafs_rows():
    x = pd.DataFrame({"x": ["a"] * 30 + ["b"] * 10})
    model = credal.TreeClassifier(missing="ignore").fit(x, [0] * 30 + [1] * 10)
    found = model.predict_evidence(pd.DataFrame({"x": ["a", "b", None]}))
    sizes = np.array([30, 10, 1 / (0.75 / 31 + 0.25 / 11) - 1])
    np.testing.assert_allclose(found, 1 + sizes / (15 + 2 * sizes / 40**0.25))
    assert model.predict_interval(x)[0, 0, 0] == pytest.approx(0.5 ** (1 / found[0]))


def test_format_1_models_can_be_cut_and_say_what_they_lack():
    cut = set()
    for path in sorted((FIXTURES / "format_1" / "models").glob("*.credal")):
        predictor = credal.load_model(path)
        settings = predictor.settings
        if settings["model"] == "network" or settings.is_tuned or len(predictor.targets) > 1:
            continue
        settings = settings.replace(alpha=0.5, rule="maximality")
        blank = pd.DataFrame({each.name: [None] for each in predictor.features})
        predictions = predictor.with_settings(settings).predict(table_from_frame(blank))
        assert 0 < predictions.forecasts[0].evidence[0] < np.inf
        assert BLIND in predictions.approximations(settings)[0]
        cut.add(settings["model"])
    assert cut == {"aode", "tree", "forest", "bnn", "auto"}


def test_alpha_selects_the_cut_when_predicting(credal):
    data = SAMPLES / "penguins.csv"
    common = [data, "--target", "species", "--model", "forest", "--trees", "20"]
    credal("train", *common, "--aggregate", "mean", "-o", "mean.credal")
    credal("train", *common, "--alpha", "0.2", "-o", "cut.credal")
    later = credal("predict", "mean.credal", data, "--alpha", "0.2")
    assert later.out == credal("predict", "cut.credal", data).out and ESTIMATED in later.err
    assert {"evidence", "plausibility:Adelie"} <= set(later.frame)
    assert "evidence" not in credal("predict", "mean.credal", data).frame
    tuned = credal(
        "evaluate", *common, "--aggregate", "cut", "--coverage", "0.99", "--folds", "2", "--json"
    )
    assert tuned.json["coverage"] > 0.97 and ESTIMATED in tuned.err


def test_the_classes_take_alpha_after_fitting():
    model = credal.ForestClassifier(trees=20, aggregate="mean").fit(X, Y)
    assert model.approximations_ == ()
    with pytest.raises(InputError, match="α-cut"):
        model.predict_plausibility(X)
    model.set_params(aggregate="cut", alpha=0.05)
    assert (model.predict_set(X) == (model.predict_plausibility(X) >= 0.05)).all()
    assert model.approximations_ == (ESTIMATED,)


@pytest.mark.parametrize(
    "kind", [RandomForestClassifier(20), HistGradientBoostingClassifier(max_iter=20)]
)
@pytest.mark.parametrize("rows", [X, X.to_numpy()])
def test_any_fitted_ensemble_can_be_cut(kind, rows):
    cut = CredalEnsemble(kind.fit(rows, Y), alpha=0.5, trained_on=rows)
    np.testing.assert_allclose(cut.predict_proba(rows), kind.predict_proba(rows))
    assert (cut.predict_set(rows) == (cut.predict_plausibility(rows) >= 0.5)).all()
    assert (cut.predict_set(rows).sum(axis=1) == 1).mean() > 0.8
    assert cut.predict_set(rows * 50).all() and cut.approximations_ == (ESTIMATED,)
    assert BLIND in CredalEnsemble(kind, alpha=0.5).approximations_[0]


def test_draws_from_a_dirichlet_give_back_its_count():
    draws = np.random.default_rng(0).dirichlet([20, 12, 8], (2, 4000))
    found = CredalMembers(draws, alpha=0.5, training_rows=10**12).predict_evidence()
    np.testing.assert_allclose(found, 41, rtol=0.06)


def test_a_forest_has_far_rows_labelled_first():
    predictor, new = trained("forest"), pd.concat([X, X.iloc[:1] * 50], ignore_index=True)
    predictions = predictor.predict(table_from_frame(new))
    assert label_queue(predictions, predictor.settings).rows[0] == len(X)


def test_far_rows_are_labelled_first_and_doubt_is_a_networks():
    new = pd.concat([X, X.iloc[:1] * 50], ignore_index=True)
    predictor = trained("aode")
    predictions = predictor.predict(table_from_frame(new))
    assert label_queue(predictions, predictor.settings).rows[0] == len(X)
    beliefs, rows = predictions.forecasts[0].folds[0].beliefs, np.arange(len(new))
    n, none = beliefs.probabilities * beliefs.evidence[:, None], np.empty((len(new), 3, 0))
    expected = doubt_between(Counts(n, none, none, np.empty(0)), n.argsort(axis=1)[:, -2:])
    np.testing.assert_allclose(beliefs.doubt(rows), expected, atol=1e-6)


@pytest.mark.parametrize("graph", [{}, {"target_graph": [("species", "sex")]}])
def test_several_targets(graph):
    table = table_from_frame(X.assign(species=Y, sex=FRAME["sex"]))
    settings = Settings(model="forest", trees=20, alpha=0.5, target_count=2, **graph)
    predictor = credal.train(credal.prepare(table, ["species", "sex"]), settings)
    near, far = (export(predictor, table_from_frame(X * n), far_values="use") for n in (1, 50))
    assert "species:evidence" in near and (near["sex:set_size"] == 1).any()
    assert (far["sex:set_size"] == 2).all()


@pytest.mark.parametrize("plan", [Plan(folds=3), Plan(holdout=0.3)])
def test_similar_rows_are_the_nearest_that_the_rows_model_trained_on(plan):
    run = credal.cross_validate(credal.prepare(TABLE, ["species"]), Settings(model="tree"), plan)
    (forecast,), search = run.predictions.forecasts, SimilarRows(run)
    scaled = (
        X / X.clip(*X.quantile([0.01, 0.99], interpolation="nearest").to_numpy(), axis=1).std()
    ).to_numpy()
    for fold in forecast.folds:
        for row in fold.source[:8]:
            away = np.linalg.norm(scaled - scaled[row], axis=1)
            away[fold.source if fold.fair else row] = np.inf
            found = search.of(forecast, row)
            np.testing.assert_allclose(away[[each.row for each in found]], np.sort(away)[:3], 1e-4)
            assert [each.label for each in found] == [Y[each.row] for each in found]
    twin = search.of(run.predictor.predict(TABLE).forecasts[0], 5)[0]
    assert (twin.row, twin.differences) == (5, ())
