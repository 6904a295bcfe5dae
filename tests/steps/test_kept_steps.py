import shlex
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    Append,
    InputError,
    Join,
    Plan,
    Project,
    ReadOptions,
    RenameLevel,
    Review,
    Settings,
    cross_validate,
    load_model,
    load_project,
    prepare,
    read_table,
    save_project,
    train,
    with_decisions,
    with_steps,
)
from credal_engine.cli import predict
from credal_engine.output.reproducing import as_command, as_python
from tests.steps.loans import BRANCHES, FLAGS, loans, shaped

QUICK = ("--estimator", "likelihood")
SETTINGS = Settings(estimator="likelihood")


def new_month(folder):
    return with_steps(read_table(folder / "mar.csv"), [Join(read_table(folder / "branches.csv"))])


def test_a_model_takes_its_own_steps_on_a_streamed_file(credal, folder, monkeypatch):
    assert credal("train", "jan.csv", *FLAGS, *QUICK, "-o", "m.credal").status == 0
    assert "from branches.csv; join such" in credal("predict", "m.credal", "mar.csv").refusal
    monkeypatch.setattr(predict, "_CHUNK_ROWS", 40)
    streamed, new = (
        credal("predict", "m.credal", "mar.csv", "--join", "branches.csv"),
        loans(90, 2000),
    )
    assert f"no match for {(new.branch == 'b5').sum()} rows" in streamed.err

    by_hand = new.merge(BRANCHES, how="left").assign(load=new.debt / new.income)
    by_hand.replace({"lost": "late"}).to_csv(folder / "by_hand.csv", index=False)
    bare = replace(load_model(folder / "m.credal"), steps=())
    (forecast,) = bare.predict(read_table(folder / "by_hand.csv")).forecasts
    np.testing.assert_allclose(
        streamed.frame["probability:late"], forecast.probabilities[:, 0], atol=1e-4
    )
    assert set(streamed.frame["status"]) == {"late", "paid"} and len(streamed.frame) == 90
    with zipfile.ZipFile(folder / "m.credal") as archive:
        assert not any(b"L000" in archive.read(name) for name in archive.namelist())

    new.drop(columns="debt").to_csv(folder / "less.csv", index=False)
    refusal = credal("predict", "m.credal", "less.csv", "--join", "branches.csv").refusal
    assert 'lacks "debt", from which the model derives "load"' in refusal
    assert "branches.csv" in credal("train", "jan.csv", *FLAGS, "-o", "branches.csv").refusal


@pytest.mark.parametrize(
    ("flags", "outside"),
    [
        (["branch is b1"], "branch != 'b1'"),
        (["branch is not b1 and age is 20 to 60"], "branch == 'b1' or age < 20 or age > 60"),
        (["double > 50", "--derive", "double=age*2", "--target", "branch"], "age <= 25"),
        (["age > 30", "--ignore", "age"], "age < 0"),
        (["status is not lost and loan_id is not L00003"], "age < 0"),
    ],
)
def test_rows_of_a_kind_that_was_left_out_get_no_sure_answer(
    credal, folder, monkeypatch, flags, outside
):
    credal(
        "train", "jan.csv", "--target", "status", "--keep-rows", *flags, *QUICK, "-o", "m.credal"
    )
    monkeypatch.setattr(predict, "_CHUNK_ROWS", 40)
    doubted, used = (
        credal("predict", "m.credal", "mar.csv", "--far-values", how)
        for how in ("undecided", "use")
    )
    outside, rows = loans(90, 2000).eval(outside), doubted.frame
    notes = rows.filter(like="notes").astype(str).sum(axis=1)
    assert notes.str.contains("kept for training").tolist() == outside.tolist()
    assert ("learned only from some rows" in doubted.err) == outside.any()
    model = load_model(folder / "m.credal")
    for column, target in zip(rows.filter(regex="(^|:)prediction$"), model.targets, strict=True):
        assert (rows[column][outside].str.count(r"\|") == len(target.levels) - 1).all()
        assert rows[column][~outside].equals(used.frame[column][~outside])
    assert not outside.any() or not rows.equals(used.frame)
    assert "L00003" not in repr(model.scope)


def test_a_condition_that_cannot_be_checked_is_told(credal, folder):
    kept = ("--join", "branches.csv", "--keep-rows", "region is east")
    credal("train", "jan.csv", *kept, *QUICK, "-o", "m.credal")
    assert 'This file has no "region"' in credal("predict", "m.credal", "mar.csv").err


def test_a_test_file_takes_the_steps_too(credal, folder):
    facts = credal("evaluate", "jan.csv", *FLAGS, *QUICK, "--test", "mar.csv", "--json").json
    assert facts["rows"] == (loans(90, 2000).age >= 18).sum() and facts["accuracy"] > 0.75


def test_a_numeric_target_is_cut_into_classes(credal, folder):
    cut = ("--target", "age", "--cut", "age", "25;40", *QUICK)
    assert credal("train", "jan.csv", *cut, "-o", "m.credal").status == 0
    assert set(credal("predict", "m.credal", "mar.csv").frame["age"]) == {
        "up to 25",
        "25 to 40",
        "over 40",
    }
    loans(9).drop(columns="age").to_csv(folder / "less.csv", index=False)
    assert len(credal("predict", "m.credal", "less.csv").frame) == 9


def test_the_copied_command_and_script_agree(credal, folder):
    dataset = prepare(shaped(folder), ["status"])
    recipe = (dataset, SETTINGS, Plan(), train(dataset, SETTINGS).predict(new_month(folder)).table)
    exec(as_python(*recipe), {})
    from_python = (folder / "predictions.csv").read_text()
    (folder / "predictions.csv").unlink()
    for command in as_command(*recipe, shell="posix").split("&&"):
        words = shlex.split(command.replace("\\\n", ""))
        start = next(k for k, word in enumerate(words) if word in ("train", "predict"))
        assert credal(*words[start:]).status == 0
    assert (folder / "predictions.csv").read_text() == from_python and "load" in from_python


def test_the_report_lists_the_steps(credal, folder):
    assert credal("report", "jan.csv", *FLAGS, *QUICK, "--folds", 2, "-o", "r.html").status == 0
    assert "Step 3: Derive load = [debt]/[income]" in (folder / "r.html").read_text("utf-8")


@pytest.mark.parametrize("embedded", [True, False])
def test_a_project_keeps_its_steps_and_their_tables(folder, embedded):
    dataset, path = prepare(shaped(folder), ["status"]), folder / "p.credalproj"
    run = cross_validate(dataset, SETTINGS, Plan(2, test=read_table(folder / "mar.csv")))
    file = run.predictor.predict(new_month(folder)).table
    save_project(Project(dataset, SETTINGS, runs=(run,), files=(file,)), path, embed_data=embedded)
    for name in ("feb.csv", "branches.csv", "mar.csv"):
        (folder / name).unlink()
    project = load_project(path)
    table, (again,) = project.dataset.table, project.runs
    assert [*map(str, table.steps)] == [*map(str, dataset.table.steps)]
    assert table.cells.equals(dataset.table.cells) and project.embedded == embedded
    assert again.predictor.predict(project.files[0]).table is project.files[0]
    assert project.files[0].cells.equals(file.cells) and not project.notes


def test_changed_linked_data_keeps_the_steps_that_still_fit(folder):
    path = folder / "p.credalproj"
    save_project(Project(prepare(shaped(folder), ["status"]), SETTINGS), path, embed_data=False)
    loans(300).drop(columns="debt").to_csv(folder / "jan.csv", index=False)
    project = load_project(path)
    assert len(project.dataset.table.steps) == 4 and len(project.dataset.table.as_read) == 300
    assert "A step no longer fits, and was removed. Derive load" in project.notes[-1]


def test_a_table_in_hand_is_not_taken_for_the_file_of_its_name(folder):
    more, path = replace(read_table(folder / "feb.csv"), source=None), folder / "p.credalproj"
    dataset = prepare(with_steps(read_table(folder / "jan.csv"), [Append(more)]))
    save_project(Project(dataset, SETTINGS), path, embed_data=True)
    assert load_project(path).dataset.table.steps[0].table.source is None
    with pytest.raises(InputError, match="in no file"):
        as_command(dataset, SETTINGS, Plan())


def test_decisions_follow_merged_classes_and_gain_derived_columns(folder):
    loans(5, 3000).drop(columns="status").assign(region="east").to_csv(
        folder / "x.csv", index=False
    )
    review = Review(read_table(folder / "x.csv"), ("loan_id",)).decided(2, {"status": "lost"})
    (part,) = with_decisions(prepare(shaped(folder), ["status"]), [review]).decided
    assert "load" in part.names and part.rows[0][-1] == "late"


def test_decisions_stay_with_their_rows_through_steps(folder):
    plain = read_table(folder / "jan.csv")
    young, old = (int(np.flatnonzero(rows)[-1]) for rows in (loans().age < 18, loans().age > 60))
    review = Review(plain, ("loan_id",)).noted(young, "young").noted(old, "old")
    moved = review.moved_to(table := shaped(folder))
    assert [table.cells["loan_id"][row] for row in moved.verdicts] == [f"L{old:05}"]
    back = moved.moved_to(with_steps(plain, [RenameLevel("branch", "b1", "first")]))
    assert (back.note(young), back.note(old)) == ("young", "old")


def test_a_database_opens_like_a_workbook(credal, folder):
    path = folder / "bank ?#1.db"
    with closing(sqlite3.connect(path)) as database:
        BRANCHES.to_sql('the "branches"', database, index=False)
        loans().to_sql("loans", database, index=False)
        database.executescript(
            "CREATE VIEW v AS SELECT 1; CREATE TABLE odd (a, b); CREATE TABLE empty (a);"
            "INSERT INTO odd VALUES (1, x'ff'), ('one', NULL), (2.5, 9007199254740993)"
        )
    before, table = path.read_bytes(), read_table(path)
    assert table.sheets == ('the "branches"', "loans", "odd", "empty")
    pd.testing.assert_series_equal(pd.to_numeric(table.cells.income.astype(str)), loans().income)
    odd = read_table(path, ReadOptions(sheet="ODD")).cells.to_numpy().tolist()
    assert odd == [["1", "ff"], ["one", ""], ["2.5", "9007199254740993"]]
    for named in ('the "branches"', f'{path}#the "branches"'):
        columns = credal("describe", path, "--join", named, "--json").json["columns"]
        assert columns[-1]["name"] == "region"
    assert "no table is called" in credal("describe", path, "--sheet", "v").refusal
    assert "no rows" in credal("describe", path, "--sheet", "empty").refusal
    assert path.read_bytes() == before
    path.write_bytes(before[:150])
    assert "not a readable SQLite file" in credal("describe", path).refusal
