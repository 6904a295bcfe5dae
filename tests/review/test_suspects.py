"""Suspect labels: their ranking, and corrections that train and are never scored."""

import numpy as np
import pytest

import credal_engine as api
from credal_engine import InputError, Plan, Review, Settings, read_table
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.cli.main import main
from credal_engine.data.shaping import with_steps
from credal_engine.data.steps import RenameLevel
from tests.review.churn import churn_frame, written

RIGHT = churn_frame(200)
RIGHT["churn"] = np.where(RIGHT["contract"] == "Monthly", "Yes", "No")
FLIPPED = [3, 40, 41, 97, 150, 188]
FRAME = RIGHT.copy()
FRAME.loc[FLIPPED, "churn"] = RIGHT["churn"][FLIPPED].map({"Yes": "No", "No": "Yes"})
PLAN = Plan(folds=3)


@pytest.fixture
def prepared(tmp_path):
    def prepare(frame, name="churn.csv", targets=("churn",)):
        return api.prepare(read_table(written(frame, tmp_path / name)), targets)

    return prepare


def corrections(table):
    review = Review(table, ("customer_id",))
    for row in FLIPPED:
        review = review.corrected(row, {"churn": RIGHT["churn"][row]})
    return review


def probabilities(model, dataset):
    return model.predict(dataset.table).forecasts[0].probabilities


@pytest.mark.parametrize("targets", [["churn"], ["support", "churn"]])
def test_the_least_likely_labels_come_first(prepared, targets):
    frame = FRAME.copy()
    frame.loc[0, "churn"] = None
    predictions = api.cross_validate(prepared(frame, targets=targets), Settings(), PLAN).predictions
    chances = {}
    for forecast in predictions.forecasts:
        for row, label in frame[forecast.target.name].dropna().items():
            own = dict(zip(forecast.classes, forecast.probabilities[row], strict=True))
            if own[label] < max(own.values()):
                chances[row] = min(own[label], chances.get(row, 1))
    ranked = api.suspect_labels(predictions).tolist()
    assert ranked == sorted(sorted(chances), key=chances.get)
    assert sorted(ranked[:6]) == FLIPPED


def test_a_prevalence_makes_no_label_suspect(prepared):
    run = api.cross_validate(prepared(FRAME), Settings(), PLAN)
    rare = run.with_settings(run.settings.adjusted(prevalence={"Yes": 0.001}))
    assert np.array_equal(*(api.suspect_labels(each.predictions) for each in (run, rare)))


def test_corrections_train_and_are_never_scored(prepared, tmp_path):
    dataset = prepared(FRAME)
    corrected = api.with_decisions(dataset, [review := corrections(dataset.table)])
    plain, run = (api.cross_validate(each, Settings(), PLAN) for each in (dataset, corrected))
    mended = api.train(prepared(RIGHT, "right.csv"), Settings())
    assert probabilities(run.predictor, dataset) == pytest.approx(probabilities(mended, dataset))
    before, after = (each.predictions.forecasts[0] for each in (plain, run))
    assert [f.source.tolist() for f in before.folds] == [f.source.tolist() for f in after.folds]
    assert (after.probabilities.max(axis=1) > before.probabilities.max(axis=1)).all()
    assert (plain.measures()["rows"], plain.measures()["accuracy"]) == (200, 0.97)
    assert (run.measures()["rows"], run.measures()["accuracy"]) == (194, 1)
    assert "6 rows: churn: corrected, so not scored" in run.predictions.warnings(run.settings)
    assert [each["accuracy"] for each in compare([plain, run]).values] == [1, 1]
    goal = api.train(corrected, Settings(coverage=0.9, calibrate_on="folds"), plan=PLAN)
    assert "194 held-out rows" in goal.chosen[0].note

    project = api.Project(dataset, run.settings, PLAN, (run,), 0, reviews=(review,))
    api.save_project(project, path := tmp_path / "work.credalproj", embed_data=True)
    again = api.load_project(path)
    assert again.runs[0].dataset.corrected_count == 6 and again.runs[0].measures() == run.measures()
    assert again.reviews[0].verdicts == review.verdicts


def test_only_a_label_that_was_disputed_is_replaced(prepared):
    dataset = prepared(FRAME)
    review = corrections(dataset.table).decided(5, {"churn": "No"}).decided(6, {"churn": "Yes"})
    review = review.corrected(7, {"churn": FRAME["churn"][7]}).decided(3, {"churn": ""})
    assert api.with_decisions(dataset, [review]).corrected_count == 5
    later = FRAME.copy()
    later.loc[40, "churn"] = "Paused"
    (part,) = api.with_decisions(prepared(later[::-1]), [review]).decided
    assert part.corrects == tuple(199 - row for row in FLIPPED[:1:-1])
    renamed = with_steps(dataset.table, [RenameLevel("churn", "Yes", "Left")])
    assert api.with_decisions(api.prepare(renamed), [review.moved_to(renamed)]).corrected_count == 5
    with pytest.raises(InputError, match='the decision "Maybe"'):
        api.with_decisions(dataset, [review.corrected(9, {"churn": "Maybe"})])


@pytest.mark.parametrize(
    ("left_out", "flags"),
    [
        ([], []),
        (["customer_id"], []),
        ([], ["--columns", "customer_id,decision"]),
    ],
)
def test_the_list_goes_out_and_comes_back_on_the_command_line(prepared, tmp_path, left_out, flags):
    dataset = prepared(FRAME.drop(columns=left_out))
    data, out, model = dataset.table.source, tmp_path / "list.xlsx", tmp_path / "m.credal"
    assert not main(f"evaluate {data} --folds 3 --only suspect -o {out}".split() + flags)
    sheet = read_table(out, expected=["decision"]).cells
    assert sorted(sheet["suspect_label"]) == sorted(FRAME["churn"][FLIPPED])
    sheet["decision"] = sheet["suspect_label"].map({"Yes": "no", "No": "yes"})
    sheet.to_excel(out, index=False)
    assert not main(f"train {data} --decisions {out} -o {model}".split())
    mended = api.train(prepared(RIGHT, "right.csv"), Settings())
    dataset = prepared(FRAME)
    assert probabilities(api.load_model(model), dataset) == pytest.approx(
        probabilities(mended, dataset)
    )


def test_a_correction_may_be_a_set_that_leaves_the_label_out(prepared):
    frame = FRAME[["tenure", "churn", "contract"]]
    dataset = prepared(frame, targets=["contract"])
    first, second = np.flatnonzero(frame["contract"] == "Monthly")[:2]
    review = Review(dataset.table).corrected(first, {"contract": "One year|Two years"})
    review = review.corrected(second, {"contract": "Monthly|Two years"})
    mended = frame.copy()
    mended.loc[first, "contract"] = "One year|Two years"
    got, expected = (
        probabilities(api.train(each, Settings()), dataset)
        for each in (api.with_decisions(dataset, [review]), prepared(mended, "m.csv", ["contract"]))
    )
    assert got == pytest.approx(expected)
