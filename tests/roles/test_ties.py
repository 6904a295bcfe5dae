"""With no option set, rows that are tied to each other cannot flatter a test."""

import json
import shlex
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.analysis.evaluation.comparison import compare
from credal_engine.data.review import DecidedRows
from credal_engine.data.table import table_from_frame
from credal_engine.data.ties import pairs
from credal_engine.data.ties.found import Ties
from credal_engine.output.reproducing import as_command, as_python
from credal_engine.predicting.training.own_decisions import rows_to_learn
from tests.builders import training_seen
from tests.findings.tables import by_kind, saved, tidy
from tests.roles.synthetic_tables import drifting
from tests.support import shared

FOREST = ("--model", "forest", "--trees", 10, "--folds", 4, "--target", "y", "--json")


def random(seed=0):
    return np.random.default_rng(seed)


def noise(size, seed=0):
    frame = pd.DataFrame(random(seed).normal(size=(size, 4)).round(3), columns=list("abcd"))
    return frame.assign(y=random(seed + 50).choice(["ja", "nein"], size))


def levels(size, columns, count):
    frame = pd.DataFrame(random().choice(list("pqrstuvw")[:count], (size, columns)))
    return frame.add_prefix("c").assign(y=random(1).choice(["ja", "nein"], size))


def visits(name, code, count=150, each=4):
    """A subject's measurements vary a little between visits, so no two rows are equal."""
    who = random().permutation(np.arange(count).repeat(each))
    frame = noise(count).iloc[who].reset_index(drop=True)
    frame[list("abcd")] += noise(len(who), 1)[list("abcd")] / 30
    return frame.assign(**{name: [code(n) for n in who]})


def cows():
    return visits("vaca", lambda n: "Lu" + "abcdefghijklmno"[n % 15] + "qrstuvwxyz"[n // 15])


def traits(**sizes):
    who = random().permutation(np.arange(150).repeat(random().integers(2, 8, 150)))
    own = {name: random(size).integers(size, size=150)[who] for name, size in sizes.items()}
    pulse = random(2).integers(50, 110, len(who))
    return pd.DataFrame({**own, "pulse": pulse, "y": noise(150)["y"].to_numpy()[who]})


def twice(frame, counter=None):
    frame = pd.concat([frame, frame], ignore_index=True)
    return frame.assign(**{counter: 3 * frame.index + 1001}) if counter else frame


def spells(spelling="%Y-%m-%d", name="when"):
    frame = drifting(100)
    return frame.assign(**{name: pd.to_datetime(frame.pop("day")).dt.strftime(spelling)})


def in_file_order():
    return spells().sort_values("when").drop(columns="when")


def with_words_among_dates():
    frame = spells("%d.%m.%Y")
    return frame.assign(when=frame["when"].mask(frame.index % 40 == 0, "offen"))


def prepared(frame, targets=("y",), **roles):
    edits = {name: api.ColumnEdit(role=role) for name, role in roles.items()}
    return api.prepare(table_from_frame(frame), list(targets), edits)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: visits("patient_id", "P{:03}".format), "patient_id: taken to name a subject"),
        (lambda: visits("Kundennummer", lambda n: 7 * n * n), "Kundennummer: taken to name"),
        (lambda: visits("Tier", lambda n: n + 1), "Tier: set aside, since it acts as an"),
        (cows, "vaca: set aside, since it acts as an identifier"),
        (lambda: traits(age=60, height=40, sex=2, job=9), '"age", "height", "sex", "job" seem'),
        (lambda: traits(Gehalt=90_000), '"Gehalt" seem to be one case'),
        (lambda: twice(noise(300)), "600 rows are copies"),
        (lambda: twice(levels(300, 6, 3)).sample(frac=1, random_state=0), "600 rows are copies"),
        (lambda: twice(noise(300), "Zeile"), '"a", "b", "c", "d" seem to be one case'),
        (lambda: twice(levels(300, 8, 4), "lfd"), "seem to be one case"),
        (spells, '"when" share their class'),
        (lambda: spells("%b %d, %Y"), '"when" share their class'),
        (lambda: spells("%Y%m%d", "kayit"), '"kayit" share their class'),
        (with_words_among_dates, '"when" share their class'),
        (in_file_order, "in the file share their class"),
        (lambda: twice(in_file_order()), "in the file share their class"),
        (lambda: twice(spells()), "1,200 rows are copies"),
        (lambda: twice(cows()), "Some rows are copies"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_noise_scores_at_chance_unless_rows_are_called_independent(credal, make, said):
    path = saved(make())
    honest = credal("evaluate", path, *FOREST)
    assert honest.json["accuracy"] < 0.61 and said in honest.err
    shuffled = credal("evaluate", path, *FOREST, "--independent-rows")
    assert shuffled.json["accuracy"] > 0.65 and said not in shuffled.err


def coded(name, sureness, size):
    """A hundred codes that tell the class, each with a place of its own."""
    frame, code = noise(size), random().integers(100, size=size)
    leaning = (code * 37 % 11 < 5) ^ (random(1).random(size) > sureness)
    return frame.assign(**{name: code}, a=frame["a"].to_numpy()[code], y=leaning)


def graded():
    return tidy(600).rename(columns={"grade": "y"})


def days(numbers):
    return pd.to_datetime(numbers, unit="D").strftime("%d/%m/%Y")


def agreeing(columns, size):
    leaning = random(3).random((size, 1)) < 0.5
    frame = pd.DataFrame(leaning ^ (random(4).random((size, columns + 1)) < 0.12)).astype(str)
    return frame.rename(columns={columns: "y"})


def factorial():
    frame = pd.DataFrame(np.indices((4, 4, 4, 3, 3)).reshape(5, -1).T)
    return frame.assign(y=frame.sum(axis=1) > 6)


def priced():
    price, count = random().integers(30, size=(2, 200))
    return pd.DataFrame({"p": price, "n": count, "sum": price * count, "y": price * count > 200})


def numbered_batches():
    number = np.concatenate([np.arange(1, size + 1) for size in (260, 220, 120)])
    return graded().assign(record_no=number, y=number % 2)


UNTIED = {
    "sorted by class": lambda: graded().sort_values(["y", "mass"]),
    "sorted by site and mass": lambda: graded().sort_values(["site", "mass"]),
    "dates that tell nothing": lambda: graded().assign(d=days(random().integers(400, size=600))),
    "few dates, sorted": lambda: graded().assign(d=days(np.arange(600) % 20)).sort_values("y"),
    "birth dates": lambda: (frame := graded()).assign(born=days(frame["mass"].to_numpy(int))),
    "a few stray copies": lambda: pd.concat([graded(), graded()[:6]]),
    "a count of staff": lambda: graded().assign(Mitarbeiter=random().integers(40, size=600)),
    "a numbering of batches": numbered_batches,
    "a category's code": lambda: coded("sub_category_id", 1, 800),
    "an area's code, sorted": lambda: coded("from_area_id", 0.9, 800).sort_values("from_area_id"),
    "a code of many rows": lambda: coded("route_id", 0.85, 3000),
    "counts": lambda: agreeing(4, 2000),
    "votes": lambda: agreeing(12, 300),
    "a factorial": factorial,
    "a factorial run thrice": lambda: pd.concat([factorial()] * 3).assign(
        y=noise(1728)["y"].values
    ),
    "a product of two columns": priced,
}


@pytest.mark.parametrize("name", UNTIED)
def test_an_ordinary_table_has_no_ties(name):
    assert prepared(UNTIED[name]()).ties == Ties()


def test_of_the_classic_sets_only_one_has_ties():
    tables = [api.read_table(path) for path in shared("data/uci").glob("*.csv")]
    tied = [each.name for each in tables if api.prepare(each, each.names[-1:]).ties != Ties()]
    assert tied == ["audiology.csv"]


def test_agreement_is_cohens_kappa_where_both_sides_are_alike():
    from sklearn.metrics import cohen_kappa_score

    codes = random().integers(3, size=200)
    codes[1::4] = codes[::4]
    both_ways = np.array([np.arange(200), np.arange(200) ^ 1])
    assert pairs.agreement(codes[None], both_ways) == pytest.approx(
        cohen_kappa_score(*codes[both_ways])
    )


def test_a_sample_of_a_large_table_shows_its_ties(monkeypatch):
    monkeypatch.setattr(pairs, "_MOST_ROWS", 1000)
    assert prepared(drifting(1000)).ties == Ties(time="day")
    assert prepared(visits("Tier", "t{}".format, 1500)).ties == Ties(("Tier",))


def test_subjects_and_time_are_honoured_together_with_weights_and_several_targets():
    frame = spells().assign(customer_id=np.arange(600) % 250, w=2.0, z=noise(600)["y"])
    dataset = prepared(frame, ("z", "y"), w="weight")
    for split in api.Plan(folds=3).divide(dataset.rows_with_labels(), 0):
        earlier, later = frame.iloc[split.train], frame.iloc[split.test]
        assert set(earlier["customer_id"]).isdisjoint(later["customer_id"])
        assert earlier["when"].max() < later["when"].min()


@pytest.mark.parametrize(
    ("make", "column"), [(cows, "vaca"), (spells, "when"), (lambda: twice(noise(99)), "a")]
)
def test_runs_share_their_folds_whatever_is_ignored(make, column):
    whole, plan = prepared(make()), api.Plan(holdout=0.3)
    edited = whole.edited(column, api.ColumnEdit(role="ignored"))
    datasets = (whole, edited, prepared(make(), **{column: "ignored"}))
    runs = [api.cross_validate(each, api.Settings(), plan) for each in datasets]
    assert len({tuple(run.predictions.folds[0][0].source) for run in runs}) == 1
    assert ("groups" in compare(runs).method) == (column != "when")
    assert set(runs[0].notes) >= set(whole.ties.notes(whole.groups)) != set()


def test_the_users_roles_win():
    frame = cows().assign(farm=np.arange(600) % 3)
    assert "vaca" not in [each.name for each in prepared(frame).features]
    kept = prepared(frame, vaca="feature")
    assert kept.groups is None and kept.column("vaca") in kept.features
    assert (prepared(frame, farm="group").groups == frame["farm"]).all()
    assert (prepared(spells(), a="order").order == spells()["a"]).all()


@pytest.mark.parametrize("make", [cows, lambda: twice(noise(99))])
def test_a_decided_row_stays_out_of_the_fold_that_tests_its_subject_or_copy(make):
    frame = make()
    row = DecidedRows("new", ".", tuple(frame), (tuple(map(str, frame.iloc[5])),))
    data = rows_to_learn(replace(prepared(frame), decided=(row,)))
    splits = api.Plan(folds=3).divide(data, 0)
    assert [len(frame) in each.train for each in splits] == [5 not in each.test for each in splits]


@pytest.mark.parametrize(("make", "role"), [(cows, "group"), (spells, "order")])
def test_inner_folds_follow_in_train_and_in_the_classes(make, role, monkeypatch):
    seen = training_seen(monkeypatch)
    frame, goal = make(), {"coverage": 0.8, "calibrate_on": "holdout"}
    X, y = frame.drop(columns="y"), frame["y"]
    (choice,) = api.train(prepared(frame), api.Settings(**goal)).choices
    assert not choice.exact and "related to each other" in choice.note
    api.NetworkClassifier(**goal).fit(X, y).predict(X)
    api.NetworkClassifier(**goal, independent_rows=True).fit(X, y)
    assert [each.roles for each in seen] == [(role,), (role,), ()]
    assert ["vaca" in [v.name for v in each.variables] for each in seen[:2]] == [False] * 2


@pytest.mark.parametrize("independent", [False, True])
def test_the_choice_is_saved_and_copied(credal, independent):
    dataset = api.prepare(api.read_table(saved(cows())), ["y"], independent_rows=independent)
    run = api.cross_validate(dataset, api.Settings(), api.Plan(folds=2))
    project = api.Project(dataset, run.settings, run.plan, (run,), 0)
    api.save_project(project, "p.credalproj", embed_data=False)
    opened = api.load_project("p.credalproj")
    assert (opened.runs[0].measures(), opened.runs[0].notes) == (run.measures(), run.notes)
    assert (opened.dataset.independent_rows, opened.dataset.ties) == (independent, dataset.ties)
    words = shlex.split(as_command(dataset, run.settings, run.plan))
    assert (
        credal(*words[words.index("evaluate") :], "--json").json.items() >= run.measures().items()
    )
    script = {}
    exec(as_python(dataset, run.settings, run.plan), script)
    assert script["run"].measures() == run.measures()


def test_an_older_projects_runs_keep_their_folds_and_the_next_is_honest(tmp_path):
    dataset = prepared(cows()).with_independent_rows(True)
    run = api.cross_validate(dataset, api.Settings(estimator="likelihood"), api.Plan(folds=2))
    project = api.Project(dataset, run.settings, run.plan, (run, run), 0)
    api.save_project(project, tmp_path / "new", embed_data=True)
    with zipfile.ZipFile(tmp_path / "new") as new, zipfile.ZipFile(tmp_path / "old", "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name.endswith(".json"):
                manifest = json.loads(content)
                for owner in (manifest, *manifest["runs"]):
                    del owner["dataset"]["ties"], owner["dataset"]["independent_rows"]
                content = json.dumps(manifest | {"version": 2})
            old.writestr(name, content)
    opened = api.load_project(tmp_path / "old")
    assert opened.runs[0].measures() == run.measures()
    assert compare(opened.runs) == compare([run, run])
    assert opened.dataset.ties == Ties(("vaca",))


@pytest.mark.parametrize(
    ("frame", "trained", "tested", "copied"),
    [
        (noise(400), slice(300), slice(270, None), 30),
        (levels(400, 12, 4), slice(300), slice(None, 100), 100),
        (noise(400), slice(300), slice(300, None), 0),
        (agreeing(8, 600), slice(400), slice(400, None), 0),
    ],
)
def test_a_test_file_that_copies_training_rows_is_a_finding(credal, frame, trained, tested, copied):
    test = saved(frame[tested].iloc[:, ::-1], "b.csv", sep=";", decimal=",")
    found = by_kind(
        credal("evaluate", saved(frame[trained]), "--target=y", "--test", test, "--json")
    )
    assert found.get("repeated-rows", {"rows": []})["rows"] == list(range(1, copied + 1))


def test_a_test_file_that_shares_a_found_subject_is_a_finding(credal):
    flags = ("--target=y", "--test", saved(cows()[500:], "b.csv"), "--json")
    assert (
        "vaca" in by_kind(credal("evaluate", saved(cows()[:500]), *flags))["test-overlap"]["text"]
    )
