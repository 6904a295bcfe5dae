import numpy as np
import pytest

from credal_engine import Settings, dataset_findings, prepare, read_table
from credal_engine.analysis.findings import opening
from credal_engine.data.table import table_from_frame
from tests.findings.tables import CASES, by_kind, tidy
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


def test_small_classes_are_named_with_their_rows():
    frame = tidy().assign(grade=np.r_[[7] * 2, [12] * 9, np.arange(289) % 2])
    finding = found(frame)["small-class"]
    assert '"7", "12"' in finding.text and finding.rows == tuple(range(11))


def test_a_large_table_is_judged_on_a_sample(monkeypatch):
    monkeypatch.setattr(opening, "_MOST_ROWS", 200)
    frame = tidy(3000).sort_values("grade").assign(copy=lambda each: each["grade"].str.upper())
    assert len(opening._sample(prepare(table_from_frame(frame), ["grade"]), "grade")) == 200
    assert list(found(frame)) == ["leak"]


@pytest.mark.parametrize("command", ["importance", "segments"])
def test_a_study_gives_its_findings_in_json(credal, command):
    outcome = credal(command, CASES / "leak/a.csv", "--target=churned", "--folds=2", "--json")
    assert by_kind(outcome)["leak"]["columns"] == ["account_state"]
