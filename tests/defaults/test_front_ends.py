"""The window, the command line and the classes share one set of defaults."""

import inspect
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression

import credal_engine as api
from credal_engine.models.families.registry import FAMILIES
from credal_engine.models.settings.tuning import GOAL_VALUES
from tests.builders import training_seen

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(200, 2)), columns=["a", "b"])
Y = np.where(X["a"] + RANDOM.normal(0, 0.4, 200) > 0, "yes", "no")


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_starts_on_its_alpha_cut(family):
    settings = api.Settings(model=family)
    assert (settings.caution.name, settings["rule"]) == ("alpha", "maximality")


@pytest.mark.parametrize("kind", [api.TreeClassifier, api.AodeClassifier, api.ForestClassifier])
def test_alpha_has_an_effect_on_every_class(kind):
    wide, narrow = (kind(alpha=alpha).fit(X, Y).predict_set(X).sum() for alpha in (1e-6, 0.9))
    assert wide > narrow


@pytest.mark.parametrize(
    ("given", "selected"),
    [
        ({"model": "tree", "s": 2}, {"estimator": "idm"}),
        ({"model": "tree", "s": 2, "alpha": 0.2}, {"estimator": "likelihood"}),
        ({"model": "aode", "prior": "laplace"}, {"estimator": "dirichlet"}),
        ({"epsilon": 0.1}, {"estimator": "idm"}),
        ({"estimator": "ncc", "s": 2}, {"estimator": "ncc"}),
        ({"model": "forest", "keep": 0.5}, {"aggregate": "hull"}),
        ({"model": "forest", "s": 2}, {"aggregate": "votes", "estimator": "idm"}),
        ({"model": "forest", "estimator": "mle"}, {"aggregate": "votes"}),
        ({"model": "forest", "estimator": "likelihood"}, {"aggregate": "cut"}),
        ({"model": "auto", "utility": 0.8}, {"rule": "bayes-set"}),
        ({"model": "forest", "aggregate": "mean", "alpha": 0.2}, {"aggregate": "mean"}),
    ],
)
def test_an_option_selects_the_choice_that_it_has_a_meaning_under(given, selected):
    settings = api.Settings(**given)
    assert {name: settings[name] for name in selected} == selected


def test_a_later_change_selects_too_but_an_earlier_one_never_again():
    mean = api.Settings(model="forest", aggregate="mean", utility=0.7)
    assert mean.replace(alpha=0.2).caution.name == "alpha"
    assert api.Settings(model="tree", alpha=0.2).replace(s=2).caution.name == "s"


@pytest.mark.parametrize(
    ("name", "values"), [("patient_id", np.arange(200) * 7 + 1000), ("ref", range(1, 201))]
)
def test_the_classes_set_identifiers_aside(name, values):
    frame = X.assign(**{name: values})
    with pytest.warns(UserWarning, match="identifier"):
        model = api.ForestClassifier(trees=10).fit(frame, np.arange(200) < 100)
    moved = frame.assign(**{name: frame[name].to_numpy()[::-1]})
    np.testing.assert_array_equal(model.predict_proba(frame), model.predict_proba(moved))


MEMBERS = [
    ("good", LogisticRegression()),
    ("gone", "drop"),
    *((f"poor{k}", DummyClassifier(strategy="constant", constant=0)) for k in range(2)),
]


@pytest.mark.parametrize("aggregate", ["cut", "mean", "votes", "hull"])
def test_a_voting_ensemble_keeps_its_weights(aggregate):
    voting = VotingClassifier(MEMBERS, voting="soft", weights=[9, 50, 0.5, 1]).fit(X, Y)
    credal = api.CredalEnsemble(voting, aggregate=aggregate)
    assert (credal.predict(X) == Y).mean() > 0.85
    if aggregate != "votes":
        np.testing.assert_allclose(credal.predict_proba(X), voting.predict_proba(X))


def test_a_stacked_ensemble_keeps_its_own_probabilities():
    stack = StackingClassifier(MEMBERS).fit(X, Y)
    np.testing.assert_allclose(api.CredalEnsemble(stack).predict_proba(X), stack.predict_proba(X))


CLASSES = {
    "network": api.NetworkClassifier,
    "aode": api.AodeClassifier,
    "tree": api.TreeClassifier,
    "forest": api.ForestClassifier,
    "bnn": api.NeuralClassifier,
    "auto": api.AutoClassifier,
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_signature_shows_the_defaults_of_the_settings_and_documents_each(family):
    kind, settings = CLASSES[family], api.Settings(model=family)
    shown = {name: each.default for name, each in inspect.signature(kind).parameters.items()}
    for name, default in shown.items():
        assert re.search(rf"^{name} : default={default!r}\n    \w", kind.__doc__, re.MULTILINE)
    assert (shown.pop("independent_rows"), shown.pop("class_order")) == (False, None)
    assert shown.pop("level_order", None) is None
    shown = {name.removeprefix("search_"): default for name, default in shown.items()}
    assert shown.keys() >= FAMILIES[family].settings.keys() - {"form"}
    # To give a goal's share sets the goal, so these have none.
    expected = {name: None if name in GOAL_VALUES.values() else settings[name] for name in shown}
    assert shown == {name: None if value == () else value for name, value in expected.items()}


@pytest.mark.parametrize(("rows", "folds"), [(20_000, 10), (20_001, 5), (100_000, 5), (100_001, 3)])
def test_large_tables_get_fewer_folds(rows, folds):
    assert api.Plan().settled(api.Settings(), rows) == api.Plan(folds)
    assert api.Plan(7).settled(api.Settings(model="bnn"), rows) == api.Plan(7)
    assert api.Plan().settled(api.Settings(model="bnn"), rows).holdout == 0.25


@pytest.mark.parametrize(("labelled", "folds"), [(200, 3), (150, 10)])
def test_every_front_end_counts_folds_by_the_labelled_rows(labelled, folds, credal, monkeypatch):
    monkeypatch.setattr("credal_engine.predicting.training.plan._FOLDS_PAST_ROWS", {150: 3})
    y = pd.Series(Y).head(labelled).reindex(X.index)
    X.assign(y=y).to_csv("t.csv", index=False)
    dataset, seen = api.prepare(api.read_table("t.csv")), training_seen(monkeypatch)
    for work in (
        lambda: api.cross_validate(dataset, api.Settings()),
        lambda: api.train(dataset, api.Settings(coverage=0.9)),
        lambda: api.NetworkClassifier(coverage=0.9).fit(X, y),
        lambda: credal("evaluate", "t.csv"),
        lambda: credal("train", "t.csv", "--coverage", 0.9, "-o", "m.credal"),
        lambda: credal("report", "t.csv", "-o", "r.html"),
    ):
        seen.clear()
        work()
        assert len(seen) == folds + 1
    assert f"Tested on {folds} folds" in credal("compare", "t.csv", "--run=", "--run=--s 2").out


def test_runs_are_compared_on_the_test_that_the_slowest_can_afford(credal, monkeypatch):
    monkeypatch.setitem(FAMILIES, "aode", replace(FAMILIES["aode"], is_slow=True))
    X.assign(y=Y).to_csv("t.csv", index=False)
    compared = credal("compare", "t.csv", "--run=", "--run=--model aode", "--json").json
    assert compared["plan"] == "25% hold-out, seed 0"
