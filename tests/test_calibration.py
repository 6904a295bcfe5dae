import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    InputError,
    Plan,
    Settings,
    cross_validate,
    load_model,
    prepare,
    read_table,
    save_model,
    train,
)
from credal_engine.data.table import table_from_frame
from credal_engine.output.export import export_frames
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.ladder import caution_grid
from credal_engine.predicting.measures.decisions import measure
from tests import builders
from tests.builders import categorical, choice_on, forecast_of, random_table, rows_of, with_truth
from tests.support import SAMPLES

LEVELS = [3] * 8


@pytest.fixture(scope="module")
def clinic():
    return prepare(read_table(SAMPLES / "plant_clinic.csv"))


def held_out(size, **given):
    codes, labels = random_table(np.random.default_rng(0), 40 + size, LEVELS, 3)
    forecast, settings = forecast_of(codes[:40], labels[:40], codes[40:], LEVELS, 3, **given)
    return with_truth(forecast, labels[40:]), settings


def measured(forecast, settings, choice):
    decision = forecast.decide(settings.replace(**{choice.setting: choice.value}))
    return measure(decision)


def test_alpha_is_the_conformal_quantile():
    forecast, settings = held_out(99)
    choice = choice_on([forecast], settings.replace(coverage=0.95))
    assert choice.value == pytest.approx(
        np.sort(forecast.plausibility[np.arange(99), forecast.truth])[4]
    )
    assert (choice.reached, choice.exact) == (True, False)
    assert "approximate" in choice.note


def test_too_few_rows_are_named():
    forecast, settings = held_out(18)
    choice = choice_on([forecast], settings.replace(coverage=0.95))
    assert not choice.reached
    assert "takes 19 held-out rows, and there are 18" in choice.note


@pytest.mark.parametrize(
    "given", [{"estimator": "idm"}, {"estimator": "ncc"}, {"rule": "bayes-set"}]
)
def test_other_cautions_are_searched_for_the_least_that_covers(given):
    forecast, settings = held_out(199, **given)
    choice = choice_on([forecast], settings.replace(coverage=0.9))
    assert 180 <= round(199 * measured(forecast, settings, choice)["coverage"]) <= 183


def test_tuning_takes_the_best_value():
    forecast, settings = held_out(200)
    choice = choice_on([forecast], settings.replace(tune="u80"))
    scores = [
        measure(forecast.decide(settings.replace(alpha=alpha)))["u80"]
        for alpha in caution_grid(settings.caution)
    ]
    assert measured(forecast, settings, choice)["u80"] == max(scores) > min(scores)


def test_a_held_out_split_covers_new_rows_at_the_stated_rate():
    settings = Settings(coverage=0.9, calibrate_on="holdout", structure="naive")
    target, levels, covered = categorical("y", 3), LEVELS[:4], []
    for seed in range(60):
        codes, labels = random_table(np.random.default_rng(seed), 456, levels, 3)
        fold = builders.fitted(rows_of(codes[:156], levels), labels[:156], target, settings)
        forecast = Forecast.by(fold, target, rows_of(codes[156:], levels), settings)
        covered.append(forecast.decide(settings).covers(labels[156:]).mean())
    assert fold.chosen.exact
    assert 0.885 < np.mean(covered) < 0.93


def test_each_fold_chooses_without_its_test_rows(clinic):
    run = cross_validate(clinic, Settings(coverage=0.9), Plan(folds=3))
    forecast = run.predictions.forecasts[0]
    sets, of_truth = forecast.decide(run.settings).sets, forecast.plausibility
    of_truth = of_truth[np.arange(len(forecast)), forecast.truth]

    def quantile(plausibilities):
        return pytest.approx(np.sort(plausibilities)[(len(plausibilities) + 1) // 10 - 1])

    for fold in forecast.folds[:3]:
        assert fold.chosen.value == quantile(np.delete(of_truth, fold.source))
        assert (
            sets[fold.source] == (forecast.plausibility[fold.source] >= fold.chosen.value)
        ).all()
    assert run.settings["alpha"] == run.predictor.choices[0].value == quantile(of_truth)


def test_a_tested_model_with_a_hold_out_chooses_from_its_training_rows(clinic):
    run = cross_validate(clinic, Settings(coverage=0.9), Plan(holdout=0.3))
    forecast = run.predictions.forecasts[0]
    labels = forecast.truth.copy()
    labels[forecast.folds[0].source] = -1
    alone = builders.fitted(clinic.rows(), labels, forecast.target, run.settings)
    assert alone.chosen == forecast.folds[0].chosen


def test_tuning_on_shuffled_labels_stays_at_chance():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(300, 8))).assign(y=random.permutation(300) % 2)
    dataset = prepare(table_from_frame(frame), ["y"])
    run = cross_validate(dataset, Settings(tune="u65", cuts="width"), Plan(folds=5))
    assert run.measures()["accuracy"] < 0.58


def test_the_slider_takes_over_from_tuning_without_training(clinic):
    predictor = train(clinic, Settings(tune="u65"))
    moved = predictor.with_settings(predictor.settings.adjusted(alpha=0.123))
    assert (moved.settings["tune"], moved.settings["alpha"]) == ("none", 0.123)
    with pytest.raises(InputError, match="trained again"):
        predictor.with_settings(predictor.settings.replace(tune="u80"))
    with pytest.raises(InputError, match="no caution value"):
        Settings(estimator="mle", coverage=0.9)


def test_a_saved_model_keeps_its_choice_until_a_flag_overrides_it(credal):
    table = SAMPLES / "plant_clinic.csv"
    assert "90% coverage" in credal("train", table, "--coverage", "0.9", "-o", "m.credal").err
    for flags, alpha in (([], load_model("m.credal").settings["alpha"]), (["--alpha", 1], 1)):
        export = credal("predict", "m.credal", table, *flags).frame
        kept = (export.filter(like="plausibility:") >= alpha - 1e-9).sum(axis=1)
        assert export["set_size"].equals(kept)


def test_hand_over_picks_within_the_set_and_is_measured(clinic, tmp_path):
    plain, second, run = (
        cross_validate(clinic, Settings(**given), Plan(folds=3))
        for given in ({}, {"model": "aode"}, {"hand_over": "aode"})
    )
    export = pd.concat(export_frames(run.predictions, run.settings))
    sets = plain.predictions.decide(plain.settings)[0].sets
    picks = np.where(sets, second.predictions.forecasts[0].probabilities, -1).argmax(axis=1)
    assert export["best_guess"].tolist() == [clinic.classes(clinic.targets[0])[c] for c in picks]
    assert export["handed_over"].tolist() == (sets.sum(axis=1) > 1).tolist()
    gain = run.measures()["accuracy"] - plain.measures()["accuracy"]
    assert run.measures()["hand_over_gain"] == pytest.approx(gain)
    save_model(run.predictor, tmp_path / "m.credal")
    first, again = (
        each.predict(clinic.table).decide(run.settings)[0].best_guess
        for each in (run.predictor, load_model(tmp_path / "m.credal"))
    )
    assert (first == again).all()


def test_a_separate_test_file(credal):
    frame = pd.read_csv(SAMPLES / "penguins.csv")
    frame[::2].to_csv("train.csv", index=False)
    frame[1::2].to_csv("test.csv", index=False)
    flags = ("train.csv", "--target", "species", "--test", "test.csv", "--json")
    measures = credal("evaluate", *flags).json
    credal("train", *flags[:3], "-o", "m.credal")
    export = credal("predict", "m.credal", "test.csv").frame
    assert measures["accuracy"] == (export["best_guess"] == export["species"]).mean()
    frame.drop(columns="species").to_csv("test.csv", index=False)
    assert "no labels" in credal("evaluate", *flags).refusal
