"""Exports of some rows and columns, with reasons and decisions."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import credal_engine as api
from credal_engine.analysis.explaining.reasons import MOST_COLUMNS, OUT_OF_TIME
from tests.review.churn import churn_frame, written

FRAME, NEW = churn_frame(300), churn_frame(90, 1, 500).drop(columns="churn")


@pytest.fixture
def predict(credal, tmp_path):
    written(NEW, tmp_path / "new.csv")
    assert credal("train", written(FRAME, tmp_path / "churn.csv"), "-o", "m.credal").status == 0
    return lambda *flags: credal("predict", "m.credal", "new.csv", "--alpha", 0.05, *flags)


def test_chosen_rows_and_columns_are_those_of_the_whole_export(predict, monkeypatch):
    whole = predict().frame
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 7)
    some = predict("--only", "undecided", "--columns", "CUSTOMER_ID, lower", "--columns", "final")
    expected = whole[whole["set_size"] > 1][["customer_id", "lower:No", "lower:Yes"]]
    assert 0 < len(expected) < len(whole) and "final" not in whole
    pd.testing.assert_frame_equal(some.frame, expected.assign(final="").reset_index(drop=True))
    assert len(predict("--only", "decided").frame) == len(whole) - len(expected)
    assert predict("--only", "wrong").frame.columns.tolist() == whole.columns.tolist()
    assert '"predction"' in predict("--columns", "tenure,predction").refusal


def test_a_workbook_starts_with_the_answer_and_can_be_filtered(predict):
    assert predict("--only", "undecided", "--reasons", "-o", "out.xlsx").status == 0
    header, *rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0).to_python()
    first = ["customer_id", "final", "prediction", "decision", "decision_note", "reasons"]
    assert header[:6] == first and set(NEW) < set(header)
    with zipfile.ZipFile("out.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert 'xSplit="2" ySplit="1"' in sheet
    assert re.search(rf'<autoFilter ref="A1:[A-Z]+{len(rows) + 1}"', sheet)


def test_decisions_typed_into_an_export_come_back(predict, credal, monkeypatch):
    sheet = predict("--only", "undecided").frame[::-1].reset_index(drop=True)
    sheet.loc[:2, ["decision", "decision_note"]] = ["yes ", "called"]
    sheet.to_csv("done.csv", index=False)
    monkeypatch.setattr("credal_engine.cli.predict._CHUNK_ROWS", 40)
    out = predict("--decisions", "done.csv").frame
    decided = out["customer_id"].isin(sheet["customer_id"][:3])
    assert set(out["decision_note"][decided]) == {"called"} and not any(out["decision"][~decided])
    single = out["prediction"].where(out["set_size"] == 1, "")
    assert out["final"].tolist() == single.mask(decided, "Yes").tolist()
    trained = credal("train", "churn.csv", "--decisions", "done.csv", "-o", "more.credal")
    assert "on 303 rows" in trained.err
    tested = credal("evaluate", "churn.csv", "--decisions", "done.csv", "--folds", 2, "--json")
    assert tested.json["rows"] == 300
    assert "has no column" in predict("--decisions", "new.csv").refusal


def test_evaluate_hands_on_several_targets(credal):
    written(FRAME, "churn.csv")
    study = ("evaluate", "churn.csv", "--target", "churn", "--target", "support", "--folds", 2)
    assert "-o" in credal(*study, "--reasons").refusal
    flags = ("--only", "wrong", "--reasons", "--columns", "churn,support,prediction,final")
    assert credal(*study, *flags, "-o", "out.csv").status == 0
    out = pd.read_csv("out.csv", keep_default_na=False)
    kinds = ("prediction", "final", "reasons")
    assert list(out)[2:] == [f"{name}:{kind}" for kind in kinds for name in ("churn", "support")]
    missed = [
        ~out.apply(lambda r, n=n: r[n] in r[f"{n}:prediction"], axis=1) for n in list(out)[:2]
    ]
    assert len(out) and np.any(missed, axis=0).all()


@pytest.mark.parametrize(
    "options",
    [{}, {"model": "aode"}, {"model": "tree"}, {"model": "forest", "trees": 10}],
    ids=str,
)
def test_reasons_name_a_planted_cause_among_many_columns(options, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["a", "b"], (200, MOST_COLUMNS + 6))).add_prefix("noise")
    frame["alarm"] = random.choice(["on", "off"], 200)
    frame["fire"] = np.where((frame["alarm"] == "on") ^ (random.random(200) < 0.03), "Yes", "No")
    table = api.read_table(written(frame, tmp_path / "fires.csv"))
    model = api.train(api.prepare(table), api.Settings(**options))
    path = tmp_path / "out.csv"
    api.export_predictions(model.predict(table), model.settings, path, rows=[9, 2, 5], reasons=True)
    out = pd.read_csv(path)
    assert out["alarm"].tolist() == frame["alarm"][[9, 2, 5]].tolist()
    for alarm, reasons in zip(out["alarm"], out["reasons"], strict=True):
        assert reasons.startswith(f"For {'Yes' if alarm == 'on' else 'No'}: alarm is {alarm}")


def test_reasons_stop_when_their_time_is_up(predict):
    outcome = predict("--reasons-time", 1e-9)
    late = outcome.frame["reasons"] == OUT_OF_TIME
    assert not late[0] and f"{late.sum()} answers got no reasons" in outcome.err
