"""A decision goes to its own row or to none. Each frame's index says which row is which."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine import Review
from credal_engine.data.table import table_from_frame
from tests.review.churn import churn_frame, written

VARIED = churn_frame(60).drop(columns="customer_id")
ALIKE = VARIED[["contract", "support", "churn"]]
NEW_ROW = churn_frame(1, 5).set_axis([900])
ROWS = list(range(5, 55, 5))
FORMS = pytest.mark.parametrize("form", ["{}", "T-{:03}"])


def numbered(frame, form="{}", first=1):
    return frame.assign(ticket=[form.format(first + k) for k in range(len(frame))])


def with_a_row(frame, at=3):
    return pd.concat([frame[:at], NEW_ROW[frame.columns], frame[at:]])


def reviewed(frame, rows=ROWS, table=None):
    review = Review(table or table_from_frame(frame), ("ticket",) * ("ticket" in frame))
    for row in rows:
        review = review.decided(row, {"churn": "Yes"}).noted(row, str(frame.index[row]))
    return review


def kept(review, frame):
    """The rows that have their decision. None may have another's, and none may be lost."""
    own = sorted(frame.index[row] for row in review.verdicts)
    assert [review.note(row) for row in review.verdicts] == [
        str(frame.index[row]) for row in review.verdicts
    ]
    assert bool(review.notes) == bool(review.strays)
    return own


def moved(review, frame):
    """Twice, since what waits must not be placed at the second attempt either."""
    again = review.moved_to(table_from_frame(frame)).moved_to(table_from_frame(frame))
    assert len(again.everything) == len(review.everything)
    return again


@FORMS
def test_decisions_follow_their_rows_when_a_counter_is_renumbered_and_sorted(form):
    later = numbered(with_a_row(VARIED), form).sort_values("charges")
    assert kept(moved(reviewed(numbered(VARIED, form)), later), later) == ROWS


@FORMS
def test_rows_that_only_a_renumbered_counter_told_apart_wait_until_it_is_back(form):
    first, later = numbered(ALIKE, form), numbered(with_a_row(ALIKE)[::-1], form)
    waiting = moved(reviewed(first), later)
    assert kept(waiting, later) == []
    assert f'10 decisions (made on "{form.format(6)}"' in waiting.notes[0]
    assert kept(moved(waiting, first), first) == ROWS


@FORMS
@pytest.mark.parametrize("gone", [30, 58, 59])
def test_a_deleted_rows_decision_does_not_go_to_a_similar_row_with_its_number(form, gone):
    visits = VARIED.iloc[np.arange(60) // 20].reset_index(drop=True).assign(pulse=range(60))
    later = numbered(visits.drop(index=gone), form)
    assert kept(moved(reviewed(numbered(visits, form), [2, gone]), later), later) == [2]


@pytest.mark.parametrize("rename", [str.upper, str.title, {"ticket": "Ticket no"}])
def test_a_header_may_change(rename):
    first = numbered(ALIKE)
    later = first[::-1].rename(columns=rename)
    review = moved(reviewed(first), later)
    assert kept(review, later) == ROWS
    row = next(iter(review.verdicts))
    assert review.decision(row, "CHURN") == "Yes"
    assert review.decided(row, {"CHURN": ""}).decision(row, "churn") == ""


@FORMS
@pytest.mark.parametrize("rename", [str, {"ticket": "case"}])
def test_new_tickets_with_the_old_tickets_values_get_no_decision(form, rename):
    review = reviewed(numbered(VARIED, form))
    new = numbered(VARIED.set_axis(range(60, 120)), form, 61)
    for later, expected in ((new, []), (pd.concat([numbered(VARIED, form)[30:], new]), ROWS[5:])):
        assert kept(moved(review, later.rename(columns=rename)), later) == expected


@FORMS
def test_a_corrected_ticket_keeps_its_decision_though_a_new_one_has_its_old_values(form):
    first = numbered(VARIED, form)
    copies = numbered(VARIED.loc[[5, 5]].set_axis([60, 61]), form, 61)
    later = pd.concat([first.assign(tenure=first["tenure"].mask(first.index == 5, 99)), copies])
    assert kept(moved(reviewed(first), later), later) == ROWS


def test_identical_rows_are_told_apart_by_their_place_or_order_or_not_at_all():
    review = reviewed(ALIKE)
    appended = pd.concat([ALIKE, ALIKE.set_axis(range(60, 120))])
    for later in (ALIKE, appended, with_a_row(ALIKE, 0)):
        later = later.assign(contract=later["contract"].mask(later.index == 900, "Other"))
        assert kept(moved(review, later), later) == ROWS
    for later in (ALIKE[::-1], ALIKE.sample(frac=1, random_state=0)):
        assert kept(moved(review, later), later) == []
    same = ALIKE.iloc[[0] * 60].reset_index(drop=True)
    assert kept(moved(reviewed(same), same[1:]), same[1:]) == []


def test_identical_rows_that_were_all_decided_alike_may_be_sorted():
    twins = (ALIKE["contract"] == "Monthly").to_numpy()
    review = Review(table_from_frame(ALIKE))
    for row in np.flatnonzero(twins):
        review = review.decided(row, {"churn": "Yes"})
    assert sorted(moved(review, ALIKE[::-1]).verdicts) == np.flatnonzero(twins[::-1]).tolist()


def test_an_identifier_that_two_rows_had_names_neither():
    first = VARIED.assign(ticket=[f"{k // 2}-visit" for k in range(60)])
    later = first[::2].assign(tenure=0)
    assert kept(moved(reviewed(first), later), later) == []


@pytest.mark.parametrize("seed", range(12))
def test_chunks_give_what_the_whole_table_gives_and_never_a_wrong_row(seed):
    random, frame = np.random.default_rng(seed), (VARIED, ALIKE, VARIED.round(-1))[seed % 3]
    later = with_a_row(frame, random.integers(20)).drop(index=random.choice(60, 3))
    later = later.sample(frac=1, random_state=seed) if seed % 2 else later
    if seed % 4 < 3:
        frame, later = numbered(frame), numbered(later)
    review, table = reviewed(frame), table_from_frame(later)
    chunks = [replace(table, cells=table.cells[k : k + 17]) for k in range(0, 60, 17)]
    assert review.placed_in(chunks) == review.placed_in([table])
    found = kept(review.moved_to(table), later)
    assert seed % 3 or found == [row for row in ROWS if row in later.index]


@pytest.mark.parametrize("embed", [True, False])
def test_a_project_keeps_what_waits_waiting(embed, tmp_path):
    def reopened(review, then=None):
        project = api.Project(api.prepare(review.table), api.Settings(), reviews=(review,))
        api.save_project(project, path := tmp_path / "work.credalproj", embed_data=embed)
        if then is not None:
            written(then, tmp_path / "data.csv")
        return api.load_project(path).reviews[0]

    first, later = numbered(ALIKE), numbered(ALIKE.sort_values("contract", kind="stable")[::-1])
    review = reviewed(first, range(60), api.read_table(written(first, tmp_path / "data.csv")))
    review = reopened(review, later).moved_to(api.read_table(tmp_path / "data.csv"))
    found = kept(review, later)
    assert len(found) < 10 and kept(reopened(review), later) == found
    assert kept(moved(reopened(review), first), first) == list(range(60))


@pytest.mark.parametrize("chunk", [7, 1000])
def test_a_streamed_file_is_judged_whole(chunk, credal, monkeypatch):
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", chunk)
    credal("train", written(VARIED, "old.csv"), "--structure", "naive", "-o", "m.credal")
    first = churn_frame(60).drop(columns="churn").assign(id=range(1, 61))
    sheet = credal("predict", "m.credal", written(first, "new.csv")).frame
    sheet.assign(decision=np.where(sheet.index.isin([2, 40]), "Yes", "")).to_csv("done.csv")
    # One customer now has two rows, far apart, and neither is the one that was decided.
    twice = first.loc[[2, 2]].assign(tenure=[98, 99]).set_axis([900, 901])
    later = pd.concat([twice[:1], first.drop(index=2)[::-1], twice[1:]]).assign(id=range(1, 62))
    outcome = credal("predict", "m.credal", written(later, "new.csv"), "--decisions", "done.csv")
    assert later.index[outcome.frame["decision"] != ""].tolist() == [40]
    assert "no row is certain for 1 decision" in outcome.err


def test_the_command_line_and_python_say_what_waits(credal):
    first = numbered(VARIED.assign(churn=VARIED["churn"].mask(VARIED.index.isin(ROWS))))
    review = reviewed(first, table=api.read_table(written(first, "data.csv")))
    project = api.Project(api.prepare(review.table), api.Settings(), reviews=(review,))
    api.save_project(project, "work.credalproj", embed_data=True)
    written(first.drop(index=ROWS[:3]), "data.csv")
    trained = credal("train", "data.csv", "--decisions", "work.credalproj", "-o", "m.credal")
    assert "certain for 3 decisions" in trained.err and "on 57 rows" in trained.err
    model = api.load_model("m.credal")
    with pytest.warns(UserWarning, match="certain for 3 decisions"):
        predictions = model.predict(api.read_table("data.csv"))
        api.export_predictions(predictions, model.settings, "out.csv", review=review)
