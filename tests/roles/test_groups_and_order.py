import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    ColumnEdit,
    InputError,
    Plan,
    Project,
    Settings,
    TreeClassifier,
    cross_validate,
    load_project,
    prepare,
    read_table,
    save_project,
    train,
)
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.analysis.evaluation.curves import learning_curve
from credal_engine.data.splitters import RandomHoldout, StratifiedFolds, StratifiedHoldout
from credal_engine.data.table import table_from_frame
from credal_engine.models.model import Model
from credal_engine.output.reproducing import as_command, as_python
from tests.builders import training_seen
from tests.roles.synthetic_tables import dataset_of, drifting, subjects, weighted

MEMORISER = ("--model", "forest", "--trees", 10, "--folds", 5, "--target", "y", "--json")
SHUFFLED = (*MEMORISER, "--independent-rows")


def test_noise_with_repeated_subjects_scores_at_chance(credal):
    subjects().to_csv("t.csv", index=False)
    assert credal("evaluate", "t.csv", *SHUFFLED, "--ignore", "subject").json["accuracy"] > 0.95
    honest = credal("evaluate", "t.csv", *MEMORISER, "--group", "subject").json
    assert honest["rows"] == 1000
    assert honest["accuracy"] == pytest.approx(0.5, abs=0.1)


def test_a_drifting_series_scores_at_chance(credal):
    drifting().to_csv("t.csv", index=False)
    assert credal("evaluate", "t.csv", *SHUFFLED).json["accuracy"] > 0.9
    honest = credal("evaluate", "t.csv", *MEMORISER, "--order-by", "day", "-o", "out.csv").json
    assert honest["rows"] == 750
    assert honest["accuracy"] == pytest.approx(0.5, abs=0.1)
    notes = pd.read_csv("out.csv").sort_values("day")["notes"].fillna("")
    assert notes.str.contains("too early to test").tolist() == [True] * 150 + [False] * 750


@pytest.mark.parametrize("roles", [["group"], ["order"], ["group", "order"]])
@pytest.mark.parametrize("seed", range(4))
def test_no_split_shares_a_group_or_looks_ahead(roles, seed):
    random = np.random.default_rng(seed)
    frame = weighted(150, seed).assign(
        group=random.integers(5 + 20 * seed, size=150),
        order=random.integers(3 + 9 * seed, size=150),
    )
    gaps = random.random((150, 3)) < 0.1
    frame[["group", "order", "y"]] = frame[["group", "order", "y"]].mask(gaps)
    data = dataset_of(frame, weight="w", **{role: role for role in roles}).rows_with_labels()
    usable = frame.index[frame["y"].notna() & (frame["w"] > 0)]
    for splitter in (StratifiedHoldout(0.3), RandomHoldout(0.25), StratifiedFolds(4)):
        splits = splitter.splits(data, random)
        tested = np.concatenate([split.test for split in splits])
        assert len(set(tested)) == len(tested)
        for split in splits:
            earlier, later = frame.iloc[split.train], frame.iloc[split.test]
            assert len(earlier) and len(later)
            assert {*split.train, *split.test} <= set(usable)
            if "group" in roles:
                assert set(earlier["group"].dropna()).isdisjoint(later["group"].dropna())
            if "order" in roles:
                assert earlier["order"].max(skipna=False) < later["order"].min(skipna=False)
    if roles == ["group"]:
        assert sorted(tested) == list(usable)


def test_the_groups_of_a_rare_class_are_spread_over_the_folds():
    frame = subjects(50).assign(y="common")
    frame.loc[frame.drop_duplicates("subject").index[:5], "y"] = "rare"
    splits = Plan(folds=5).divide(dataset_of(frame, group="subject").rows_with_labels(), 0)
    assert [(frame["y"][split.test] == "rare").sum() for split in splits] == [1] * 5


@pytest.mark.parametrize("calibrate_on", ["folds", "holdout"])
def test_the_caution_is_chosen_on_other_groups_and_later_rows(calibrate_on, monkeypatch):
    seen = training_seen(monkeypatch)
    settings = Settings(coverage=0.8, calibrate_on=calibrate_on)
    assert not train(dataset_of(subjects(40), group="subject"), settings).choices[0].exact
    assert len(seen[0]) < 200
    assert all(set(np.unique_counts(each.groups).counts) == {5} for each in seen)
    seen.clear()
    dataset = dataset_of(drifting(30), order="day")
    train(dataset, settings)
    assert len(seen[0]) < 180
    assert all(sorted(each.order) == sorted(dataset.order)[: len(each)] for each in seen)


@pytest.mark.parametrize("role", ["group", "order"])
def test_noise_that_a_subject_repeats_gets_little_feature_weight(role):
    frame = subjects(60, visits=8)
    frame = pd.DataFrame(
        {
            "ward": frame["subject"].str[1:].astype(int).mod(15).map("W{}".format),
            "number": frame["a"],
            "y": frame["y"],
        }
    )

    def weight(role):
        edits = {"number": ColumnEdit(role=role)}
        dataset = prepare(table_from_frame(frame), ["y"], edits, independent_rows=True)
        predictor = train(dataset, Settings(estimator="likelihood"))
        return predictor.feature_weights["ward"]

    assert weight(role) < 0.3 < 0.7 < weight("ignored")


def test_training_rows_of_one_time_can_still_choose_their_caution():
    frame = weighted().assign(year=np.arange(120) % 2)
    run = cross_validate(dataset_of(frame, order="year"), Settings(coverage=0.8))
    assert run.measures()["rows"] == 60
    assert "The times allow 1 fold, since equal times stay together." in run.notes


def test_a_learning_curve_grows_by_groups_or_back_in_time(monkeypatch):
    plan = Plan(holdout=0.2)
    grouped = cross_validate(dataset_of(subjects(100), group="subject"), Settings(), plan)
    ordered = cross_validate(dataset_of(drifting(50), order="day"), Settings(), plan)
    seen = training_seen(monkeypatch)
    learning_curve(grouped)
    assert [len(set(each.groups)) for each in seen] == [3, 5, 10, 20, 40]
    seen.clear()
    learning_curve(ordered)
    days = np.sort(ordered.dataset.order)
    assert [sorted(np.searchsorted(days, each.order)) for each in seen] == [
        list(range(240 - size, 240)) for size in (8, 15, 30, 60, 120)
    ]


def test_a_comparison_counts_groups_and_periods_once():
    def compared(dataset, plan):
        models = (Settings(), Settings(model="tree"))
        return compare([cross_validate(dataset, each, plan) for each in models])

    frame = subjects(60)
    grouped = dataset_of(frame, group="subject")
    runs = [
        cross_validate(grouped, Settings(model=m), Plan(holdout=0.5)) for m in ("network", "tree")
    ]
    (forecast,) = runs[0].predictions.forecasts
    first, second = (r.predictions.decide(r.settings)[0].best_guess == forecast.truth for r in runs)
    gains = pd.Series(1.0 * second - first)[forecast.scored].groupby(frame["subject"]).mean()
    found = compare(runs).differences[0]["accuracy"]
    assert found.high - found.estimate == pytest.approx(2.045 * gains.sem(), rel=1e-3)  # t(29)
    plain = cross_validate(dataset_of(frame), Settings(), Plan(holdout=0.5))
    with pytest.raises(InputError, match="different groups"):
        compare([runs[0], plain])

    ordered = dataset_of(drifting(40), order="day")
    once, thrice = (compared(ordered, Plan(folds=4, repeats=n)).differences[0] for n in (1, 3))
    assert thrice["accuracy"].high == pytest.approx(once["accuracy"].high)


def test_gaps_in_groups_and_dates_are_said():
    frame = drifting(20).assign(site=[None, None, "a1", "A1", "b", "c"] * 20)
    frame.loc[:2, "day"] = [None, "NA", None]
    dataset = dataset_of(frame, group="site")
    assert len(set(dataset.groups)) == 3 + 40
    assert "site: missing in 40 rows; each is a group of its own." in dataset.notes
    run = cross_validate(dataset_of(frame, order="day"), Settings(), Plan(folds=2))
    assert any("no date or number in 3 rows" in note for note in run.dataset.notes)
    notes = run.predictions.forecasts[0].notes(np.arange(3))
    assert all(note.startswith("no place in the time order") for note in notes)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--group", "same"], "testing by groups takes at least two"),
        (["--order-by", "same"], "two times or more"),
        (["--order-by", "shade"], "on line 2 is not a date"),
        (["--group", "y"], "both the target and the group"),
        (["--group", "x", "--weight", "x"], "both group and weight"),
        (["--group", "x", "--group", "shade"], "only one column can be the group"),
        (["--order-by", "when"], 'no column is called "when"'),
    ],
)
def test_roles_that_cannot_serve_are_refused(credal, flags, cause):
    weighted().assign(same=7).to_csv("t.csv", index=False)
    assert cause in credal("evaluate", "t.csv", "--target", "y", *flags).refusal


def test_dates_in_another_spelling_give_the_same_folds(credal):
    frame, flags = drifting(20), ("--target", "y", "--order-by", "day", "--folds", 3, "--json")
    frame.loc[0, "day"] = None
    frame.to_csv("iso.csv", index=False)
    days = pd.to_datetime(frame["day"]).dt.strftime("%d.%m.%Y").fillna("offen")
    frame.assign(day=days).to_csv("t.csv", index=False, sep=";", decimal=",")
    assert '"offen" on line 2' in credal("evaluate", "t.csv", *flags).refusal
    found = credal("evaluate", "t.csv", *flags, "--missing-markers", "day", "offen").json
    expected = credal("evaluate", "iso.csv", *flags).json
    assert (found["rows"], found["log_loss"]) == (expected["rows"], expected["log_loss"])


def test_a_test_file_that_overlaps_training_is_said(credal):
    frame = subjects(30).assign(day=np.arange(150))
    frame[:100].to_csv("t.csv", index=False)
    frame[95:].assign(subject=[*frame["subject"][:2], *["new"] * 53]).to_csv("u.csv", index=False)
    flags = ("--target", "y", "--group", "subject", "--order-by", "day", "--test", "u.csv")
    said = credal("evaluate", "t.csv", *flags).err
    assert '"subject" of 2 rows is also in' in said and '"day" of 5 rows is not later' in said


def test_roles_are_described_saved_and_copied(credal, tmp_path):
    weighted().assign(who=np.arange(120) // 3, when=np.arange(120)).to_csv("t.csv", index=False)
    roles = {"w": "weight", "who": "group", "when": "order"}
    facts = credal(
        "describe", "t.csv", "--weight", "w", "--group", "who", "--order-by", "when", "--json"
    ).json
    assert facts["target"] == "y"
    assert {each["name"]: each["role"] for each in facts["columns"]}.items() >= roles.items()
    edits = {name: ColumnEdit(role=role) for name, role in roles.items()}
    run = cross_validate(prepare(read_table("t.csv"), ["y"], edits), Settings(), Plan(folds=3))
    assert not roles.keys() & {column.name for column in run.predictor.features}
    save_project(
        Project(run.dataset, run.settings, run.plan, (run,), 0), "p.credalproj", embed_data=False
    )
    (opened,) = load_project("p.credalproj").runs
    assert (opened.measures(), opened.notes) == (run.measures(), run.notes)
    words = shlex.split(as_command(run.dataset, run.settings, run.plan))
    repeated = credal(*words[words.index("evaluate") :], "--json").json
    assert repeated == {**run.measures(), "findings": repeated["findings"]}
    script = {}
    exec(as_python(run.dataset, run.settings, run.plan), script)
    assert script["run"].measures() == run.measures()


def test_a_role_moves_to_another_column():
    dataset = dataset_of(subjects(10), group="a").edited("b", ColumnEdit(role="group"))
    assert [dataset.column(name).role for name in "ab"] == ["ignored", "group"]


def test_a_classifier_takes_groups_and_dates():
    frame = subjects(60)
    X, y = frame[list("abcde")], frame["y"]
    model = TreeClassifier(
        estimator="idm", coverage=0.9, pruning="none", split="gini", independent_rows=True
    )
    assert model.fit(X, y, groups=frame["subject"]).caution_ > model.fit(X, y).caution_
    frame = drifting(40)
    X, y, days = frame[list("abc")], frame["y"], pd.to_datetime(frame["day"])
    forms = (days, frame["day"].tolist(), days.rank(), days.dt.to_period("D"))
    (chosen,) = {model.fit(X, y, order=each).caution_ for each in forms}
    assert chosen > model.fit(X, y).caution_
    with pytest.raises(InputError, match="groups must have one value for each of 240 rows"):
        model.fit(X, y, groups=[1, 2])


def test_a_family_refuses_what_it_cannot_honour_before_any_work(monkeypatch):
    from credal_engine.models.families.registry import FAMILIES

    monkeypatch.setitem(FAMILIES, "aode", replace(FAMILIES["aode"], cannot_honour=("order",)))
    monkeypatch.delattr(Model, "trained")
    for settings in (Settings(model="aode"), Settings(hand_over="aode")):
        with pytest.raises(InputError, match="aode cannot honour a time order column"):
            cross_validate(dataset_of(drifting(10), order="day"), settings)
