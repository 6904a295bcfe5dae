import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.explaining.label_next import label_queue, split_doubt
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED
from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from tests.builders import forecast_of, random_table
from tests.support import FIXTURES

# "mixed" is common and overlaps, "rare" has little data, and "clear" has neither trouble.
KINDS = ["mixed"] * 200 + ["clear"] * 60 + ["=rare"] * 2 + ["mixed", "clear", "=rare"]
LABELS = list("ab" * 100 + "a" * 60 + "ab") + [""] * 3
FRAME = pd.DataFrame({"rank": KINDS, "y": LABELS})


def queue_of(frame, targets, **given):
    table = table_from_frame(frame)
    predictor = train(prepare(table, targets), Settings(**given))
    return label_queue(predictor.predict(table), predictor.settings)


@pytest.mark.parametrize("counts", [(1, 1), (3, 0), (7, 2), (40, 45)])
def test_the_likelihoods_degrees_equal_a_search_over_a_coin(counts):
    codes, labels = [[0]] * sum(counts) + [[1]] * 2, [0] * counts[0] + [1] * counts[1] + [0, 1]
    given = {"structure": Dag([("x0", "y")], ["x0", "y"]), "zero_counts": "none"}
    forecast, settings = forecast_of(codes, labels, [[0]], [2], 2, **given)
    p = np.linspace(0, 1, 200_001)
    likelihood = p ** counts[0] * (1 - p) ** counts[1]
    support = [np.minimum(likelihood / likelihood.max(), s * (2 * p - 1)).max() for s in (1, -1)]
    degrees, _ = split_doubt(forecast.folds[0], np.array([0]), settings, UNWATCHED)
    assert degrees[0] == pytest.approx([min(support), 1 - max(support)], abs=1e-4)


def test_members_disagree_by_their_mutual_information():
    codes, labels = random_table(np.random.default_rng(0), 60, [2, 3, 3], 3)
    forecast, settings = forecast_of(codes, labels, codes[:5], [2, 3, 3], 3, model="forest")
    part, places = forecast.folds[0], np.arange(5)
    members = part.beliefs.members(places)
    information = entropy(members, members.mean(axis=1, keepdims=True), base=3, axis=2)
    lack, overlap = split_doubt(part, places, settings, UNWATCHED)[0].T
    assert lack == pytest.approx(information.mean(axis=1), abs=1e-6)
    assert overlap == pytest.approx(entropy(members, base=3, axis=2).mean(axis=1), abs=1e-6)


@pytest.mark.parametrize("given", [{}, {"estimator": "idm"}, {"model": "forest"}])
def test_thin_data_comes_before_overlap(given):
    queue = queue_of(FRAME, ["y"], **given)
    assert queue.rows[0] == 264
    assert sorted(queue.rows) == [262, 263, 264]
    assert queue.rows[queue.overlap.argmax()] == 262


def test_cross_validation_ranks_the_unlabelled_rows_too():
    run = cross_validate(prepare(table_from_frame(FRAME), ["y"]), Settings())
    assert label_queue(run.predictions, run.settings).rows.tolist() == [264, 262, 263]


def test_several_targets_count_only_where_they_are_lacking():
    other = ["" if row in (0, 264) else "uv"[row % 3 == 0] for row in range(len(FRAME))]
    frame = FRAME.assign(z=other)
    both, alone = queue_of(frame, ["y", "z"]), queue_of(FRAME, ["y"])
    assert sorted(both.rows) == [0, 262, 263, 264]
    assert both.lack_of_data[both.rows == 262] == alone.lack_of_data[alone.rows == 262]
    assert {"y:prediction", "z:prediction"} <= set(next(both.frames()))


def test_a_precise_model_and_a_fully_labelled_table_say_so():
    with pytest.raises(InputError, match="single probabilities"):
        queue_of(FRAME, ["y"], estimator="mle")
    with pytest.raises(InputError, match="no unlabelled row"):
        queue_of(FRAME[:262], ["y"])


def test_the_command_writes_the_same_list(credal, tmp_path):
    FRAME.to_csv("plants.csv", index=False)
    assert credal("train", "plants.csv", "--target", "y", "-o", "m.credal").status == 0
    outcome = credal("label-next", "m.credal", "plants.csv")
    listed, queue = outcome.frame, queue_of(FRAME, ["y"])
    assert listed["row"].tolist() == (queue.rows + 1).tolist()
    assert listed["lack_of_data"].to_numpy() == pytest.approx(queue.lack_of_data)
    assert listed["rank (2)"][0] == "'=rare"
    assert credal("label-next", "m.credal", "plants.csv", "-o", "next.csv").status == 0
    assert (tmp_path / "next.csv").read_text() == outcome.out
    assert (
        "also an input"
        in credal("label-next", "m.credal", "plants.csv", "-o", "plants.csv").refusal
    )


def test_a_model_at_no_caution_still_ranks_rows(credal):
    data = FIXTURES / "format_1" / "data"
    targets = [f"--target={name}" for name in ("ampicillin", "cefotaxime")]
    unknown = [f"--ignore={name}" for name in ("ciprofloxacin", "gentamicin")]
    credal(
        "train", data / "drugs.csv", *targets, *unknown, "--target-graph=learned", "-o", "m.credal"
    )
    usual, bold = (
        credal("label-next", "m.credal", data / "drugs_new.csv", *flags).frame
        for flags in ([], ["--alpha=1"])
    )
    assert (
        bold["lack_of_data"].max() > 0
        and (bold["lack_of_data"] > 0).sum() == (usual["lack_of_data"] > 0).sum()
    )
