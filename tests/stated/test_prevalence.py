"""A stated prevalence, against brute force and against tables that really have it."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import credal_engine as api
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.why import Why
from credal_engine.analysis.findings.training import run_findings
from credal_engine.credal.sets.reweighted import reweighted_intervals
from credal_engine.data.table import table_from_frame
from credal_engine.output.reproducing import as_command, as_python
from credal_engine.predicting.forecast import TRIED_RANGE
from credal_engine.predicting.measures.decisions import calibration_error
from tests.stated.test_class_order import patients
from tests.support import FIXTURES

FAMILIES = [
    {},
    {"estimator": "likelihood"},
    {"model": "aode", "estimator": "idm"},
    {"model": "tree"},
    {"model": "forest", "trees": 10, "aggregate": "hull"},
]


def clinic(size, share, seed=0):
    random = np.random.default_rng(seed)
    sick = np.arange(size) < share * size
    x, z = random.normal(size=(2, size)) + np.outer([1.5, 0.8], sick)
    return pd.DataFrame({"x": x, "z": z, "state": np.where(sick, "sick", "well")}).sample(
        frac=1, random_state=seed
    )


def trained(frame, **given):
    return api.train(
        api.prepare(table_from_frame(frame), [frame.columns[-1]]), api.Settings(**given)
    )


def asked(model, frame, **changes):
    model = model.with_settings(model.settings.replace(**changes))
    return model.predict(table_from_frame(frame)).forecasts[0], model.settings


def test_trained_at_a_half_and_used_at_a_twentieth_the_probabilities_hold():
    model, new = trained(clinic(600, 0.5)), clinic(6000, 0.05, 1)
    (plain, _), (stated, _) = asked(model, new), asked(model, new, prevalence={"sick": 0.05})
    odds = logit(plain.probabilities[:, 0]) + logit(0.05)
    assert stated.probabilities[:, 0] == pytest.approx(expit(odds))
    assert calibration_error(stated.probabilities, stated.truth) <= 0.02
    gaps = [pd.Series(each.probabilities[:, 0] - (each.truth == 0)) for each in (stated, plain)]
    errors = [each.groupby(pd.qcut(odds, 10, labels=False)).mean().abs().mean() for each in gaps]
    assert errors[0] <= 0.02 and errors[1] > 0.1


def test_a_prevalence_moves_even_the_pure_leaves_of_a_tree():
    model, new = trained(clinic(600, 0.5), model="tree"), clinic(6000, 0.05, 1)
    (plain, _), (stated, _) = asked(model, new), asked(model, new, prevalence={"sick": 0.05})
    assert plain.probabilities.max() == 1 > stated.probabilities.max()
    assert calibration_error(stated.probabilities, stated.truth) <= 0.02


@pytest.mark.parametrize("given", FAMILIES, ids=str)
def test_a_range_is_the_union_over_a_grid_and_each_point_is_a_scaled_loss(given):
    model, new = trained(patients(120), **given), patients(16, 1)
    new.loc[:3, "site"] = "unseen"
    shares = model.models[0].shares
    # Any prevalence softens a tree's leaves, even that of training.
    as_trained = {"mild": shares[0]} if given.get("model") == "tree" else None
    plain, usual = asked(model, new, prevalence=as_trained)
    whole, settings = asked(model, new, prevalence={"mild": (0.02, 0.7)})
    sets, lowers, uppers = [], [], []
    for share in np.linspace(0.02, 0.7, 7):
        one, own = asked(model, new, prevalence={"mild": share})
        weights = np.where(np.arange(4) == 0, share / shares[0], (1 - share) / (1 - shares[0]))
        sets.append(one.decide(own).sets)
        assert (sets[-1] == plain.decide(usual.replace(loss=(1 - np.eye(4)) * weights)).sets).all()
        low, high = one.intervals(own)
        lowers.append(low), uppers.append(high)
    assert (whole.decide(settings).sets == np.any(sets, axis=0)).all()
    assert np.allclose(whole.intervals(settings), [np.min(lowers, 0), np.max(uppers, 0)])
    if whole.plausibility is not None:
        assert ((whole.plausibility >= 0.5) == np.any(sets, axis=0)).all()


@pytest.mark.parametrize("rule", ["bayes", "bayes-set", "maximin", "interval-dominance"])
def test_other_rules_and_costs_take_a_labelled_grid(rule):
    loss = np.random.default_rng(0).uniform(1, 3, (4, 4)) * (1 - np.eye(4))
    model, new = trained(patients(120), model="aode", rule=rule, loss=loss), patients(30, 1)
    whole, settings = asked(model, new, prevalence={"mild": (0.02, 0.7)})
    grid = (
        asked(model, new, prevalence={"mild": p})
        for p in expit(np.linspace(*logit([0.02, 0.7]), 17))
    )
    assert (whole.decide(settings).sets == np.any([f.decide(s).sets for f, s in grid], 0)).all()
    assert TRIED_RANGE in whole.approximations(settings)


def test_reweighted_intervals_are_those_of_the_corners():
    random = np.random.default_rng(0)
    for weights in ([0.1, 1, 1, 1], [3, 0.2, 1, 1], [1, 2, 3, 4]):
        points = random.dirichlet(np.full(4, 0.7), (5, 3))
        lower, upper = points.min(axis=1), points.max(axis=1)
        found = np.array(reweighted_intervals(lower, upper, np.array(weights)))
        for row in range(5):
            corners = []
            for order in itertools.permutations(range(4)):
                corner = lower[row].copy()
                for c in order:
                    corner[c] += min(upper[row, c] - corner[c], 1 - corner.sum())
                corners.append(corner * weights / (corner @ weights))
            assert np.allclose(found[:, row], [np.min(corners, 0), np.max(corners, 0)])


def test_figures_and_goals_are_reweighted():
    frame, stated = clinic(400, 0.5), {"sick": 0.05}
    dataset = api.prepare(table_from_frame(frame), ["state"])
    run = api.cross_validate(dataset, api.Settings(model="aode"), api.Plan(4))
    run = run.with_settings(run.settings.replace(prevalence=stated, coverage=0.97))
    (decision,), measures = run.predictions.decide(run.settings), run.measures()
    by_class = (
        pd.DataFrame(
            {"accuracy": decision.best_guess == decision.truth, "coverage": decision.covered}
        )
        .groupby(frame["state"].to_numpy())
        .mean()
    )
    for name, values in by_class.items():
        assert measures[name] == pytest.approx(values @ [0.05, 0.95])
    assert measures["coverage"] == pytest.approx(0.97, abs=0.012)
    assert measures["baseline_accuracy"] == pytest.approx(0.95)
    low, high = measures["intervals"]["accuracy"]
    assert low < measures["accuracy"] < high
    plain = run.with_settings(run.settings.replace(prevalence=None))
    assert [each["accuracy"] for each in compare([plain, run]).values][1] == pytest.approx(
        measures["accuracy"]
    )
    assert compare([plain, run]).values[0]["accuracy"] != pytest.approx(
        plain.measures()["accuracy"]
    )
    # 200 sick rows can promise this, though they count as only 20.
    each = run.with_settings(run.settings.replace(coverage_by="class"))
    assert each.predictor.choices[0].reached
    assert each.measures()["classes"]["sick"]["coverage"] > 0.95
    assert 0 < api.column_importance(run.predictions, run.settings).columns[0].importance < 0.3


def test_a_test_file_is_reweighted_and_a_file_in_use_is_not():
    dataset, other = (
        api.prepare(table_from_frame(clinic(60, 0.5))),
        table_from_frame(clinic(40, 0.25, 1)),
    )
    settings = api.Settings(model="aode", prevalence={"sick": 0.05})
    run = api.cross_validate(dataset, settings, api.Plan(test=other))
    assert run.measures()["classes"]["sick"]["cases"] == pytest.approx(2)
    assert run.predictor.predict(other).weights is None


@pytest.mark.parametrize("given", FAMILIES[:2], ids=str)
def test_why_adds_up_with_the_shift_in_its_base(given):
    model, new = trained(clinic(200, 0.5), **given), clinic(3, 0.5, 1)
    whys = []
    for prevalence in (None, {"sick": (0.02, 0.08)}):
        forecast, settings = asked(model, new, prevalence=prevalence)
        row = Explanation(forecast, 0, settings)
        whys.append(why := Why.of(row, (0, 1)).contributions(row))
        assert sum(line.estimate for line in why.lines) == pytest.approx(why.total.estimate)
        assert why.total.estimate == pytest.approx(logit(row.probabilities[0]))
        assert why.total.bounds == pytest.approx(logit(row.bounds([0])[:, 0]), abs=1e-4)
    assert whys[1].lines[0].estimate - whys[0].lines[0].estimate == pytest.approx(logit(0.05))
    before, after = ({line.label: line.estimate for line in why.lines[1:]} for why in whys)
    assert after == pytest.approx(before)


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        ({"sick": 5}, "below 1"),
        ({"sick": (0.2, 0.1)}, "lower end"),
        ({"sick": "often"}, "a share, or a range"),
        ({"ill": 0.1}, 'names "ill"'),
        ({"sick": 0.1, "well": 0.5}, "add up"),
    ],
)
def test_bad_shares_are_refused(stated, words):
    with pytest.raises(api.InputError, match=words):
        trained(clinic(20, 0.5), prevalence=stated)


def test_a_saved_model_takes_it_and_keeps_it(credal):
    clinic(120, 0.5).to_csv("c.csv", index=False)
    dataset = api.prepare(api.read_table("c.csv"), ["state"])
    settings = api.Settings(model="aode", prevalence={"sick": (0.02, 0.2)})
    api.export_predictions(api.train(dataset, settings).predict(dataset.table), settings, "own.csv")
    flag = ("--prevalence", "Sick", "2:20%")
    for training, using in ((flag, ()), ((), flag)):
        assert credal("train", "c.csv", "--model", "aode", *training, "-o", "m.credal").status == 0
        assert "2% to 20%" in credal("predict", "m.credal", "c.csv", *using, "-o", "p.csv").err
        assert pd.read_csv("p.csv").equals(pd.read_csv("own.csv"))
    assert "--prevalence sick 0.02:0.2" in as_command(dataset, settings, api.Plan())
    exec(as_python(dataset, settings, api.Plan(), dataset.table), {})
    assert pd.read_csv("predictions.csv").equals(pd.read_csv("own.csv"))


def test_old_files_find_their_shares_or_refuse():
    found = set()
    for path in sorted(FIXTURES.glob("format_*/*.credal")):
        model = api.load_model(path)
        if len(model.targets) > 1:
            continue
        settings = model.settings.replace(tune="none", prevalence={model.targets[0].levels[0]: 0.1})
        found.add((shares := model.models[0].shares) is None)
        if shares is None:
            with pytest.raises(api.InputError, match="trained again for a prevalence"):
                model.with_settings(settings)
        else:
            counts = shares * model.training_rows
            assert model.weight or np.allclose(counts, counts.round())
            assert model.with_settings(settings).settings["prevalence"]
    assert found == {True, False}


def test_the_classes_take_it_without_a_new_fit():
    frame = clinic(100, 0.5)
    X, fitted = frame[["x", "z"]], api.AodeClassifier().fit(frame[["x", "z"]], frame["state"])
    plain = fitted.predict_proba(X)[:, 0]
    stated = fitted.set_params(prevalence={"sick": 0.2}).predict_proba(X)[:, 0]
    assert logit(stated) == pytest.approx(logit(plain) + logit(0.2))
    members = api.CredalMembers([[[0.5, 0.5]]], prevalence={0: 0.1}, training_shares=[30, 10])
    assert members.predict_proba()[0] == pytest.approx([1 / 28, 27 / 28])
    with pytest.raises(api.InputError, match="training_shares"):
        api.CredalMembers([[[0.5, 0.5]]], prevalence={0: 0.1})


def test_a_rare_prevalence_does_not_condemn_probabilities_that_tell_the_classes_apart():
    dataset = api.prepare(table_from_frame(clinic(150, 0.5)), ["state"])
    run = api.cross_validate(dataset, api.Settings(prevalence={"sick": 0.01}), api.Plan(folds=3))
    assert [each.kind for each in run_findings(run)] == ["only-probabilities-help"]
