"""Decisions: finding their rows again, keeping them, and training on them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine import ColumnEdit, InputError, Plan, Review, Settings, read_table
from credal_engine.data.splitters import RandomHoldout
from credal_engine.predicting.training.own_decisions import rows_to_learn
from tests.review.churn import churn_frame, written

FRAME = churn_frame(120)
NAIVE = Settings(structure="naive")


@pytest.fixture
def read(tmp_path):
    return lambda frame, name="churn.csv": read_table(written(frame, tmp_path / name))


def reviewed(table, rows, ids=(), label="Yes"):
    review = Review(table, ids)
    for row in rows:
        review = review.decided(row, {"churn": label}).noted(row, f"row {row}")
    return review


@pytest.mark.parametrize("identifier", ["lasting", "running", "none"])
def test_decisions_follow_their_rows_through_sorting_adding_and_resaving(identifier, read):
    def saved(frame):
        frame = frame.drop(columns=[] if identifier == "lasting" else "customer_id")
        return frame.assign(customer_id=range(len(frame))) if identifier == "running" else frame

    review = reviewed(read(saved(FRAME)), [0, 7, 50, 119], ("customer_id",))
    later = pd.concat([churn_frame(40, 1, 500).set_axis(range(500, 540)), FRAME.drop(index=50)])
    later = later.sample(frac=1, random_state=0).assign(extra="x", churn="No")
    later["charges"] = later["charges"].map("{:.3f}".format)
    moved = review.moved_to(read(saved(later)))
    assert {later.index[row]: moved.note(row) for row in moved.verdicts} == {
        row: f"row {row}" for row in (0, 7, 119)
    }
    assert "1 decision" in moved.notes[0]
    assert set(moved.moved_to(review.table).verdicts) == {0, 7, 50, 119}


def test_a_corrected_row_is_known_only_by_a_lasting_identifier(read):
    review = reviewed(read(FRAME), [5], ("customer_id",))
    corrected = read(FRAME.assign(tenure=FRAME["tenure"] + 1)[::-1])
    assert list(review.moved_to(corrected).verdicts) == [114]
    assert not replace(review, ids=()).moved_to(corrected).verdicts


def test_decisions_train_as_labels_would_and_are_never_tested(read):
    own, new = FRAME.copy(), churn_frame(30, 1, 500)
    own.loc[:9, "churn"] = None
    dataset = api.prepare(read(own))
    reviews = [
        reviewed(dataset.table, [0, 1, 2, 40]),
        reviewed(read(new.drop(columns="churn"), "new.csv"), range(5), label="no"),
    ]
    decided = api.with_decisions(dataset, reviews)
    assert decided.decided_count == 8
    own.loc[:2, "churn"] = "Yes"
    labelled = api.prepare(read(pd.concat([own, new[:5].assign(churn="No")]), "all.csv"))
    plain, run = (api.cross_validate(each, NAIVE, Plan(folds=3)) for each in (dataset, decided))
    got, expected = (
        model.predict(dataset.table).forecasts[0].probabilities
        for model in (run.predictor, api.train(labelled, NAIVE))
    )
    assert got == pytest.approx(expected, abs=1e-6)
    before, after = (each.predictions.forecasts[0] for each in (plain, run))
    assert run.measures()["rows"] == 110 and np.array_equal(before.scored, after.scored)
    assert [f.source.tolist() for f in before.folds] == [f.source.tolist() for f in after.folds]
    assert not np.allclose(before.probabilities[10:], after.probabilities[10:])
    data = rows_to_learn(decided).labelled()
    (inner,) = RandomHoldout(0.9).inner_splits(data, np.random.default_rng(0))
    assert not data.decided[inner.test].any() and data.decided[inner.train].sum() == 8


@pytest.mark.parametrize(("role", "name"), [("group", "region"), ("order", "tenure")])
def test_a_decision_does_not_leak_into_the_test_of_its_group_or_its_past(role, name, read):
    dataset = api.prepare(read(FRAME), ["churn"], {name: ColumnEdit(role=role)})
    new = churn_frame(40, 1, 500).drop(columns="churn")
    data = rows_to_learn(api.with_decisions(dataset, [reviewed(read(new), range(40))]))
    values = pd.concat([FRAME[name], new[name]]).to_numpy()
    for split in Plan(folds=4).divide(data, 0):
        tested, added = values[split.test], np.arange(120, 160)
        allowed = values[added] < tested.min() if role == "order" else ~np.isin(new[name], tested)
        assert split.train[split.train >= 120].tolist() == added[allowed].tolist()


def test_a_decided_row_that_has_since_got_its_label_is_not_added(read):
    new = read(FRAME[:10].drop(columns="churn"), "new.csv")
    review = reviewed(new, range(10), ("customer_id",))
    assert api.with_decisions(api.prepare(read(FRAME[4:])), [review]).decided_count == 4


def test_a_decision_that_is_no_class_is_refused(read):
    review = reviewed(read(FRAME.drop(columns="churn"), "new.csv"), [3], label="Maybe")
    with pytest.raises(InputError, match=r'new.csv, line 5: the decision "Maybe"'):
        api.with_decisions(api.prepare(read(FRAME)), [review])


def test_a_project_keeps_files_decisions_and_names_when_its_data_changes(read, tmp_path):
    dataset = api.prepare(read(FRAME))
    new = read(churn_frame(30, 1, 500).drop(columns="churn"), "new.csv")
    reviews = (reviewed(dataset.table, [3], ("customer_id",)), reviewed(new, [1, 2]))
    run = api.cross_validate(api.with_decisions(dataset, reviews), NAIVE, Plan(folds=2))
    run = replace(run, name="First", pinned=True)
    project = api.Project(dataset, NAIVE, run.plan, (run,), 0, files=(new,), reviews=reviews)
    api.save_project(project, path := tmp_path / "work.credalproj", embed_data=False)
    new.source.unlink()
    again = api.load_project(path)
    (kept,) = again.runs
    assert (kept.name, kept.pinned, kept.dataset.decided) == ("First", True, run.dataset.decided)
    assert [each.verdicts for each in again.reviews] == [each.verdicts for each in reviews]
    assert again.reviews[1].table is again.files[0] and len(again.files[0]) == 30
    read(FRAME[::-1])
    assert api.load_project(path).reviews[0].note(116) == "row 3"
