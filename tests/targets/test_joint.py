import itertools

import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    ColumnEdit,
    Dag,
    InputError,
    NetworkClassifier,
    Settings,
    cross_validate,
    load_model,
    prepare,
    save_model,
    train,
)
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.label_vectors import undominated_vectors
from credal_engine.data.rows import Variable
from credal_engine.data.table import table_from_frame
from credal_engine.output.export import export_frames
from credal_engine.predicting.measures.decisions import measures_of
from tests.builders import judged

TARGETS = {"a": "no yes", "b": "p q r", "c": "no yes"}
LEVELS = {name: text.split() for name, text in (TARGETS | {"x": "k l m", "z": "u v"}).items()}
STATES = list(itertools.product(*(LEVELS[name] for name in TARGETS)))
AMONG = Dag([("c", "b"), ("b", "a"), ("c", "a")])


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    hidden = random.integers(6, size=150)
    columns = {}
    for name, levels in LEVELS.items():
        codes = np.where(random.random(150) < 0.6, hidden, random.integers(6, size=150))
        values = np.array(levels, dtype=object)[codes * len(levels) // 6]
        columns[name] = np.where(random.random(150) < 0.08, None, values)
    return pd.DataFrame(columns)


def dataset_of(frame, targets=TARGETS):
    return prepare(table_from_frame(frame), list(targets))


def predictions_of(frame, **given):
    predictor = train(dataset_of(frame), Settings(**given))
    return predictor.predict(table_from_frame(frame[:30])), predictor.settings


def check_against(joint, predictions, settings):
    """`joint` is rows × STATES."""
    joint = (joint / joint.sum(axis=1, keepdims=True)).reshape(-1, 2, 3, 2)
    hamming, subset = (
        predictions.decide(settings.replace(abstain="never", target_loss=loss))
        for loss in ("hamming", "subset")
    )
    for k, forecast in enumerate(predictions.forecasts):
        marginal = joint.sum(axis=tuple({1, 2, 3} - {k + 1}))
        np.testing.assert_allclose(forecast.probabilities, marginal)
        np.testing.assert_allclose(marginal[hamming[k].sets], marginal.max(axis=1))
    chosen = joint[np.arange(len(joint)), *(decision.best_guess for decision in subset)]
    np.testing.assert_allclose(chosen, joint.max(axis=(1, 2, 3)))


def test_a_graph_of_local_models_equals_enumeration(frame):
    predictions, settings = predictions_of(frame, target_graph=AMONG, estimator="idm")
    joint, low, high = np.ones((3, 30, len(STATES)))
    bounds = {name: [] for name in TARGETS}
    for name in TARGETS:
        seen = ["x", "z", *AMONG.parents(name)]
        model = NetworkClassifier(estimator="idm").fit(frame[seen], frame[name])
        for number, state in enumerate(STATES):
            values = dict(zip(TARGETS, state, strict=True))
            cases, own = frame[:30].assign(**values)[seen], LEVELS[name].index(values[name])
            bounds[name].append(interval := model.predict_interval(cases))
            joint[:, number] *= model.predict_proba(cases)[:, own]
            low[:, number] *= interval[:, own, 0]
            high[:, number] *= interval[:, own, 1]
    check_against(joint, predictions, settings)
    for forecast in predictions.forecasts:
        every = np.array(bounds[forecast.target.name])
        lower, upper = forecast.intervals(settings)
        assert (every[..., 0].min(axis=0) - 1e-12 <= lower).all()
        assert (upper <= every[..., 1].max(axis=0) + 1e-12).all()
        assert (lower < forecast.probabilities).all() and (forecast.probabilities < upper).all()
    for row in range(6):
        vectors = undominated_vectors(predictions, row, settings)
        listed = sorted(np.ravel_multi_index(each.classes, (2, 3, 2)) for each in vectors)
        assert listed == np.flatnonzero(high[row] >= low[row].max()).tolist()
    assert predictions.approximations(settings)


@pytest.mark.parametrize("arcs", [[("c", "z")], []])
def test_one_generative_network_equals_enumeration(frame, arcs):
    graph = Dag([*AMONG.arcs, ("a", "x"), ("b", "x"), ("x", "z"), *arcs])
    frame = frame.assign(x=frame["x"].mask(frame.index < 8))
    predictions, settings = predictions_of(
        frame, form="generative", structure=graph, estimator="idm"
    )
    whole = pd.DataFrame(itertools.product(*LEVELS.values()), columns=list(LEVELS))
    weights = np.ones(len(whole))
    for node in graph.nodes:
        family = [*graph.parents(node), node]
        same = whole[family].to_numpy()[:, None] == frame[family].dropna().to_numpy()
        hit, total = same.all(axis=2).sum(axis=1), same[..., :-1].all(axis=2).sum(axis=1)
        weights *= (hit + 1 / len(LEVELS[node])) / (total + 1)
    cases = frame[["x", "z"]][:30].to_numpy()[:, None]
    fits = ((whole[["x", "z"]].to_numpy() == cases) | pd.isna(cases)).all(axis=2)
    check_against((fits * weights).reshape(30, len(STATES), -1).sum(axis=2), predictions, settings)
    assert any("summed out" in note for note in predictions.warnings(settings))
    for forecast in predictions.forecasts:
        lower, upper = forecast.intervals(settings)
        assert (lower < forecast.probabilities).all() and (forecast.probabilities < upper).all()


def test_independent_targets_equal_single_target_models(frame):
    predictions, settings = predictions_of(frame)
    together = pd.concat(export_frames(predictions, settings))
    for name in TARGETS:
        others = dict.fromkeys(TARGETS.keys() - {name}, ColumnEdit(role="ignored"))
        predictor = train(prepare(table_from_frame(frame), [name], others), Settings())
        alone = pd.concat(export_frames(predictor.predict(predictions.table), Settings()))
        for column in alone.columns[len(LEVELS) :]:
            assert together[f"{name}:{column}"].tolist() == alone[column].tolist()


@pytest.mark.parametrize(
    "given",
    [
        {"target_graph": "learned", "abstain_cost": 0.2, "target_loss": "subset"},
        {"target_graph": AMONG, "model": "tree"},
        {"target_graph": AMONG, "model": "forest", "aggregate": "hull"},
        {"form": "generative"},
        {"form": "generative", "structure": "naive", "estimator": "idm"},
    ],
)
def test_saved_models_and_explanations_carry_several_targets(frame, given, tmp_path):
    predictor = train(dataset_of(frame), Settings(**given))
    save_model(predictor, tmp_path / "m.credal")
    table = table_from_frame(frame[:20])
    first, second = (
        pd.concat(export_frames(each.predict(table), each.settings))
        for each in (predictor, load_model(tmp_path / "m.credal"))
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    for forecast in predictor.predict(table).forecasts:
        explanation = Explanation(forecast, 0, predictor.settings)
        assert explanation.in_set.sum() == first[f"{forecast.target.name}:set_size"][0]
        assert forecast.classes[explanation.best_guess] in explanation.sentence()


def many_targets(count):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["no", "yes"], (40, count + 1))).add_prefix("t")
    return frame, list(frame)[1:]


def test_sixteen_linked_targets_are_exact_and_seventeen_are_refused():
    frame, targets = many_targets(17)
    chain = Dag(itertools.pairwise(targets))
    with pytest.raises(InputError, match=r"131,072 joint states.*65,536"):
        train(dataset_of(frame, targets), Settings(target_graph=chain))
    predictor = train(
        dataset_of(frame, targets[:16]), Settings(target_graph=chain.over(targets[:16]))
    )
    last = predictor.predict(table_from_frame(frame[:3])).forecasts[-1]
    assert last.probabilities.sum(axis=1) == pytest.approx(1)


def test_independent_targets_have_no_such_limit():
    frame, targets = many_targets(70)
    predictor = train(dataset_of(frame, targets), Settings(target_loss="subset"))
    decisions = predictor.predict(table_from_frame(frame)).decide(predictor.settings)
    assert [decision.sizes.max() for decision in decisions] == [1] * 70


def test_a_row_with_a_gap_in_one_target_still_trains_and_scores_the_others(frame):
    measures = cross_validate(dataset_of(frame), Settings()).measures()
    assert measures["rows"] == frame[list(TARGETS)].notna().any(axis=1).sum()
    assert [own["rows"] for own in measures["targets"].values()] == frame.count()[:3].tolist()


def test_joint_measures_by_hand():
    a, b = (Variable(name, "categorical", ("0", "1")) for name in "ab")
    measures = measures_of(
        [
            judged([[0, 1], [1, 1], [1, 0]], [1, 1, 0], [1, 0, 0], a),
            judged([[1, 0], [0, 1], [0, 1]], [0, 1, 1], [1, 1, -1], b),
        ],
        Settings(),
    )
    del measures["targets"]
    assert measures == pytest.approx(
        {
            "rows": 3,
            "hamming_loss": 2 / 5,
            "subset_accuracy": 0,
            "f_measure": (2 / 3 + 2 / 3 + 1) / 3,
            "abstention_rate": 1 / 5,
            "error_on_decided": 1 / 4,
        }
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--target", "same"], "one class"),
        (["--ignore", "a"], "both the target and ignored"),
        (["--target-loss", "rank"], "two classes"),
        (["--form", "generative", "--estimator", "likelihood"], "one class"),
        (["--form", "generative", "--cut", "size", "mdl"], "size: MDL cuts need one class"),
    ],
)
def test_plain_messages(credal, frame, flags, cause):
    frame.assign(same="x", size=np.arange(150) % 40 / 8).to_csv("table.csv", index=False)
    assert (
        cause in credal("evaluate", "table.csv", "--target", "a", "--target", "b", *flags).refusal
    )


def test_the_cost_of_abstaining_needs_no_training(credal, frame):
    frame.to_csv("table.csv", index=False)
    credal("train", "table.csv", "--target", "a", "--target", "c", "-o", "m.credal")
    export = credal("predict", "m.credal", "table.csv", "--abstain-cost", "0.3").frame
    unsure = export["a:probability:yes"].between(0.3, 0.7)
    assert 0 < unsure.mean() < 1
    assert (export["a:prediction"] == "no|yes").equals(unsure)
    ranked = credal("predict", "m.credal", "table.csv", "--target-loss", "rank").frame
    assert (
        (ranked["a:rank"] == 1) == (ranked["a:probability:yes"] >= ranked["c:probability:yes"])
    ).all()
