import numpy as np
import pandas as pd
import pytest

from credal_engine import Settings, dataset_findings, prepare, read_table
from credal_engine.findings import labelled
from credal_engine.tables.table import table_from_frame
from tests.findings.tables import CASES, by_kind, saved, tidy
from tests.support import SAMPLES


def found(frame, target="grade"):
    dataset = prepare(table_from_frame(frame), [target])
    return {each.kind: each for each in dataset_findings(dataset)}


@pytest.mark.parametrize("seed", range(5))
def test_a_tidy_table_has_none(seed):
    assert found(tidy(60 + 200 * seed, seed)) == {}


@pytest.mark.parametrize(("name", "target"), [("penguins", "species"), ("wine", None)])
def test_a_tidy_file_has_none_after_training_either(credal, name, target):
    outcome = credal(
        "evaluate", SAMPLES / f"{name}.csv", *["--target", target] * bool(target), "--json"
    )
    assert outcome.json["findings"] == []
    assert all(line.startswith("note: ") for line in outcome.err.splitlines())


@pytest.mark.parametrize(
    ("case", "target", "kind", "columns", "words"),
    [
        ("leak", "churned", "leak", ["account_state"], "--ignore account_state"),
        ("repeated-rows", "result", "repeated-rows", [], "120 of the 180 rows"),
        ("same-subject-rows", "diagnosis", "repeated-identifier", ["patient_id"], "optimistic"),
        ("small-class", "state", "small-class", ["state"], '"cracked" has only 4 rows'),
    ],
)
def test_a_case_is_named_in_json_and_on_standard_error(credal, case, target, kind, columns, words):
    outcome = credal("describe", CASES / case / "a.csv", "--target", target, "--json")
    (finding,) = outcome.json["findings"]
    assert (finding["kind"], finding["columns"]) == (kind, columns)
    assert f"{finding['severity']}: {finding['text']}" in outcome.err and words in outcome.err


@pytest.mark.parametrize(
    ("case", "target", "kind", "low", "high"),
    [
        ("leak", "churned", "leak", 0.3, 0.7),
        ("same-subject-rows", "diagnosis", "repeated-identifier", 0.3, 0.65),
    ],
)
def test_a_remedy_ends_its_finding_as_flags_and_in_python(credal, case, target, kind, low, high):
    path = CASES / case / "a.csv"
    command = ("evaluate", path, "--target", target, "--json")
    mended = credal(*command, *by_kind(credal(*command))[kind]["remedy"]["flags"])
    assert kind not in by_kind(mended) and low < mended.json["accuracy"] < high
    dataset = prepare(read_table(path), [target])
    (finding,) = dataset_findings(dataset)
    assert dataset_findings(*finding.remedy.apply(dataset, Settings())) == ()


@pytest.mark.parametrize("form", ["amount", "noisy code", "gaps"])
def test_leaks_of_other_forms(form):
    frame, random = tidy(), np.random.default_rng(1)
    high = (frame["grade"] == "high").to_numpy()
    frame["Erstattung"] = {
        "amount": np.where(high, random.uniform(5, 900, len(frame)), 0),
        "noisy code": 2 * random.integers(3, size=len(frame)) + (high ^ (frame.index < 3)),
        "gaps": np.where(high, random.normal(size=len(frame)), np.nan),
    }[form]
    assert {kind: each.columns for kind, each in found(frame).items()} == {"leak": ("Erstattung",)}


def subjects(name, codes):
    random = np.random.default_rng(2)
    who = random.permutation(np.repeat(np.arange(30), 6))
    frame = tidy(len(who)).assign(height=random.normal(170, 9, 30).round(1)[who])
    return frame.assign(**{name: codes[who]}, grade=random.choice(["high", "low"], 30)[who])


@pytest.mark.parametrize(
    ("name", "codes", "role"),
    [
        ("Kunde", np.array([f"K-{n:04}" for n in range(30)]), "id"),
        ("subject", np.arange(30) * 7 + 100, "id"),
        ("deviceId", np.array([f"{n * 2654435761:x}z" for n in range(30)]), "id"),
        (
            "vaca",
            np.array([f"{a}{b}" for a in ("Lu", "Mo", "Pi") for b in "abcdefghij"]),
            "feature",
        ),
    ],
)
def test_repeating_identifiers_of_other_forms(credal, name, codes, role):
    outcome = credal(
        "describe", saved(subjects(name, codes), sep=";"), "--target", "grade", "--json"
    )
    assert {each["name"]: each["role"] for each in outcome.json["columns"]}[name] == role
    assert by_kind(outcome)["repeated-identifier"]["remedy"]["flags"] == ["--group", name]


def test_a_few_codes_are_a_category_and_a_restarted_numbering_is_no_subject():
    frame = tidy().assign(region_id=np.arange(300) % 4, sample_number=np.arange(300) % 150)
    dataset = prepare(table_from_frame(frame), ["grade"])
    assert [dataset.column(name).role for name in ("region_id", "sample_number")] == [
        "feature",
        "id",
    ]
    assert dataset_findings(dataset) == ()


def test_a_pasted_block_is_found_though_its_identifiers_differ():
    frame = pd.concat([tidy(), tidy()[:40]], ignore_index=True)
    (finding,) = found(frame.assign(id=[f"r{n}" for n in frame.index])).values()
    assert (finding.kind, finding.rows) == ("repeated-rows", tuple(range(300, 340)))


@pytest.mark.parametrize(("columns", "size"), [(3, 500), (6, 400), (12, 300)])
def test_rows_that_coincide_by_nature_are_no_repeats(columns, size):
    random = np.random.default_rng(3)
    leaning = random.random((size, 1)) < 0.5
    frame = pd.DataFrame(leaning ^ (random.random((size, columns + 1)) < 0.12)).astype(str)
    assert frame.duplicated().mean() > 0.2
    assert found(frame, str(columns)) == {}


def test_small_classes_are_named_with_their_rows():
    frame = tidy().assign(grade=np.r_[[7] * 2, [12] * 9, np.arange(289) % 2])
    finding = found(frame)["small-class"]
    assert '"7", "12"' in finding.text and finding.rows == tuple(range(11))


def test_a_large_table_is_judged_on_a_sample(monkeypatch):
    monkeypatch.setattr(labelled, "_MOST_ROWS", 200)
    frame = tidy(3000).sort_values("grade").assign(copy=lambda each: each["grade"].str.upper())
    assert (
        len(labelled.Labelled.of(prepare(table_from_frame(frame), ["grade"]), "grade").rows) == 200
    )
    assert list(found(frame)) == ["leak"]


@pytest.mark.parametrize("layout", ["alternating", "sorted"])
def test_a_numbering_of_uneven_batches_is_no_subject_though_it_follows_the_class(layout):
    number = np.concatenate([np.arange(1, size + 1) for size in (130, 110, 60)])
    high = number % 2 == 0 if layout == "alternating" else number > 40
    frame = tidy().assign(record_no=number, grade=np.where(high, "high", "low"))
    assert prepare(table_from_frame(frame), ["grade"]).column("record_no").role == "id"
    assert "repeated-identifier" not in found(frame)


@pytest.mark.parametrize("visits", [(60, 60, 60), (60, 45, 20)])
def test_subjects_listed_again_at_each_visit_are_found(visits):
    who = np.concatenate([np.arange(size) for size in visits])
    # Where nobody drops out, even subjects that are numbered class by class.
    high = np.arange(60) < 30 if visits[1] == 60 else np.random.default_rng(0).random(60) < 0.5
    frame = tidy(len(who)).assign(patient_id=who + 1, grade=np.where(high[who], "high", "low"))
    assert found(frame)["repeated-identifier"].columns == ("patient_id",)


@pytest.mark.parametrize("command", ["importance", "segments"])
def test_a_study_gives_its_findings_in_json(credal, command):
    outcome = credal(command, CASES / "leak/a.csv", "--target=churned", "--folds=2", "--json")
    assert by_kind(outcome)["leak"]["columns"] == ["account_state"]
