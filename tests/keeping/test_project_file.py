import hashlib
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from credal_engine import (
    Dag,
    InputError,
    Plan,
    Settings,
    cross_validate,
    load_model,
    prepare,
    read_table,
    save_model,
)
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.data.columns import describing
from credal_engine.data.table import table_from_frame
from credal_engine.models.families.network.gaps.sums import NO_TABLES
from credal_engine.models.model import Model
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.output.storage.project_file import Project, load_project, save_project
from credal_engine.output.storage.stored_tables import DataMoved, fingerprint
from tests.keeping.awkward import (
    DASHED,
    QUOTED,
    READING,
    SECOND,
    TARGET,
    awkward_dataset,
    exported,
    write_awkward,
)
from tests.support import FIXTURES, SAMPLES

DRAWN = Dag([(TARGET, DASHED), (TARGET, QUOTED), (DASHED, QUOTED)])
FEW = Plan(folds=3, seed=2)
VIEW = {"positions": {TARGET: [1.5, -2.0]}}


@pytest.fixture
def project(data_file):
    dataset, settings = awkward_dataset(data_file), Settings(structure=DRAWN)
    return Project(dataset, settings, FEW, (cross_validate(dataset, settings, FEW),), 0, VIEW)


@pytest.fixture
def linked(project, tmp_path):
    assert save_project(project, tmp_path / "a.credalproj", embed_data=False) == ()
    return tmp_path / "a.credalproj"


def exports(project, folder):
    return [exported(each, run.settings, folder) for run in project.runs for each in run.repeats]


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["manifest.json"])
    change(manifest)
    with zipfile.ZipFile(path.with_name("edited"), "w") as archive:
        for name, content in {**entries, "manifest.json": json.dumps(manifest)}.items():
            archive.writestr(name, content)
    return path.with_name("edited")


@pytest.mark.parametrize("embed", [False, True])
def test_every_kind_of_run_opens_the_same_without_training(embed, data_file, tmp_path, monkeypatch):
    one, two = awkward_dataset(data_file), awkward_dataset(data_file, [TARGET, SECOND])
    test = read_table(write_awkward(tmp_path / "test.txt", 20, seed=1), READING)
    runs = (
        cross_validate(one, Settings(coverage=0.8, hand_over="aode"), Plan(2, repeats=2)),
        cross_validate(one, Settings(model="tree"), Plan(holdout=0.3)),
        cross_validate(one, Settings(model="forest", trees=10), Plan(test=test, label_noise=0.2)),
        cross_validate(one, Settings(estimator="likelihood"), Plan(test=test)).with_settings(
            Settings(estimator="idm")
        ),
        cross_validate(two, Settings(target_count=2, form="generative"), FEW),
        cross_validate(two, Settings(target_count=2, abstain="cost"), FEW),
    )
    saved = Project(one, Settings(model="tree", structure=DRAWN), Plan(test=test), runs, 1, VIEW)
    notes = save_project(saved, tmp_path / "p", embed_data=embed)
    assert notes == (() if embed else ("The project holds a copy of test.txt.",))
    (tmp_path / "test.txt").unlink()
    if embed:
        data_file.unlink()
    # An ignored column's values are only in the copies: the test table, and two readings.
    assert (tmp_path / "p").read_bytes().count(b"private 0") == 1 + 2 * embed
    monkeypatch.delattr(Model, "trained")
    opened = load_project(tmp_path / "p")
    assert exports(opened, tmp_path) == exports(saved, tmp_path)
    assert [run.measures() for run in opened.runs] == [run.measures() for run in runs]
    assert [run.notes for run in opened.runs] == [run.notes for run in runs]
    assert (opened.current, opened.view, opened.notes, opened.embedded) == (1, VIEW, (), embed)
    assert opened.settings.given == saved.settings.given
    assert (opened.dataset.columns, opened.dataset.edits) == (one.columns, one.edits)
    assert (opened.dataset.table.options, opened.dataset.notes) == (READING, one.notes)
    assert opened.runs[0].dataset is opened.dataset
    assert opened.runs[3].plan.test is opened.plan.test


def test_frames_and_arff_keep_their_declarations(tmp_path):
    frame = pd.DataFrame({"x": np.arange(12) / 2, "y": pd.Categorical(list("ba" * 6), ["b", "a"])})
    for table in (table_from_frame(frame), read_table(SAMPLES / "worked_example.arff")):
        save_project(Project(prepare(table), Settings()), tmp_path / "p", embed_data=False)
        opened = load_project(tmp_path / "p").dataset
        pd.testing.assert_frame_equal(opened.table.cells, table.cells)
        assert (opened.table.declared, opened.notes) == (table.declared, prepare(table).notes)


def test_later_guesses_and_defaults_leave_a_project_alone(project, linked, tmp_path, monkeypatch):
    expected, alpha = exports(project, tmp_path), project.settings["alpha"]
    monkeypatch.setattr(describing, "guess_kind", lambda contents: "numeric")
    monkeypatch.setitem(CATALOG, "alpha", replace(CATALOG["alpha"], default=0.01))
    misread = rewritten(linked, lambda m: m["tables"][0]["link"]["options"].update(header=False))
    opened = load_project(misread)
    assert exports(opened, tmp_path) == expected
    assert opened.settings.given == {"structure": DRAWN, "alpha": alpha}
    assert opened.dataset.column("spare").kind == "categorical"


def test_moved_data_is_found_again_or_asked_for(project, linked, data_file, tmp_path):
    expected = exports(project, tmp_path)
    (moved := tmp_path / "moved").mkdir()
    linked = linked.rename(moved / linked.name)
    assert load_project(linked).dataset.table.source == data_file.resolve()
    data_file = data_file.parent.rename(moved / data_file.parent.name) / data_file.name
    assert load_project(linked).dataset.table.source == data_file.resolve()
    data_file = data_file.rename(moved / data_file.name)
    assert load_project(linked).dataset.table.source == data_file.resolve()
    renamed = data_file.rename(tmp_path / "renamed.txt")
    with pytest.raises(DataMoved, match="has moved") as caught:
        load_project(linked)
    assert caught.value.name == "it's here.txt"
    opened = load_project(linked, data_path=renamed)
    assert (exports(opened, tmp_path), opened.notes) == (expected, ())
    with pytest.raises(InputError, match=r"^[^(]*no such file$"):
        load_project(linked, data_path=tmp_path / "absent.txt")


def test_other_line_endings_are_no_change(linked, data_file):
    data_file.write_bytes(b"\xef\xbb\xbf" + data_file.read_bytes().replace(b"\r\n", b"\n"))
    opened = load_project(linked)
    assert (len(opened.runs), opened.notes) == (1, ())


def test_changed_data_keeps_the_choices_and_the_model(project, linked, data_file, tmp_path):
    write_awkward(data_file, 70, seed=3)
    opened = load_project(linked)
    assert (opened.runs, opened.current, len(opened.dataset)) == ((), None, 70)
    assert (opened.dataset.edits, opened.settings["structure"]) == (project.dataset.edits, DRAWN)
    assert "has changed" in opened.notes[0]
    assert "1 run no longer match" in opened.notes[1]
    save_project(opened, linked, embed_data=False)
    models = (load_project(linked).model, project.runs[0].predictor)
    new, old = (exported(m.predict(opened.dataset.table), m.settings, tmp_path) for m in models)
    assert new == old


def test_what_names_a_lost_column_is_dropped(linked, data_file):
    data_file.write_bytes(data_file.read_bytes().replace(b"\t-x\t", b"\tnew\t"))
    opened = load_project(linked)
    assert opened.settings["structure"].arcs == ((TARGET, QUOTED),)
    assert (DASHED in opened.dataset.edits, opened.model) == (False, None)
    assert 'It no longer has "-x".' in opened.notes


def test_a_file_changed_since_reading_is_not_linked(project, data_file, tmp_path):
    write_awkward(data_file, seed=3)
    (note,) = save_project(project, tmp_path / "p", embed_data=False)
    assert "has changed or moved since it was read" in note
    assert exports(load_project(tmp_path / "p"), tmp_path) == exports(project, tmp_path)


def test_a_failed_save_loses_nothing(project, linked, data_file):
    before = (linked.read_bytes(), data_file.read_bytes(), set(linked.parent.iterdir()))
    with pytest.raises(TypeError):
        save_project(replace(project, view={"no JSON": {1}}), linked, embed_data=True)
    (job := Job()).cancel()
    with pytest.raises(Cancelled):
        save_project(project, linked, embed_data=True, job=job)
    with pytest.raises(InputError, match="is the data"):
        save_project(project, data_file, embed_data=True)
    assert (linked.read_bytes(), data_file.read_bytes(), set(linked.parent.iterdir())) == before


def test_other_files_are_told_apart(project, linked, data_file, tmp_path):
    save_model(project.runs[0].predictor, tmp_path / "m")
    with pytest.raises(InputError, match="is a model file, not a project file"):
        load_project(tmp_path / "m")
    with pytest.raises(InputError, match="is a project file, not a model file"):
        load_model(linked)
    with pytest.raises(InputError, match="is not a Credal Classifier project file"):
        load_project(data_file)
    with pytest.raises(InputError, match="newer release"):
        load_project(rewritten(linked, lambda manifest: manifest.update(version=99)))
    with pytest.raises(InputError, match="is damaged"):
        load_project(rewritten(linked, lambda manifest: manifest["runs"][0].pop("folds")))


def test_damaged_bytes_give_the_same_result_or_a_message(project, tmp_path):
    path, random = tmp_path / "p", np.random.default_rng(0)
    save_project(project, path, embed_data=True)
    whole, expected, refused = path.read_bytes(), exports(project, tmp_path), 0
    for trial in range(120):
        damaged = np.frombuffer(whole, np.uint8).copy()
        # The zip's directory, at the end, has no checksum.
        start = len(whole) - 3000 if trial % 2 else 0
        damaged[random.integers(start, len(whole), 2)] = random.integers(256, size=2)
        path.write_bytes(damaged[: random.integers(len(whole)) if trial % 10 == 0 else None])
        try:
            assert exports(load_project(path), tmp_path) == expected
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 60


def test_the_first_format_still_opens():
    opened = load_project(FIXTURES / "project_v1.credalproj")
    (run,) = opened.runs
    fresh = cross_validate(opened.dataset, opened.settings, opened.plan)
    assert (opened.dataset.targets, len(opened.dataset), opened.view) == ((TARGET,), 60, VIEW)
    assert (opened.plan, opened.settings["structure"]) == (FEW, DRAWN)
    assert run.measures()["rows"] == 59
    stored, trained = (each.predictions.forecasts[0] for each in (run, fresh))
    # A model that is trained anew sums out the gaps that the stored one flags.
    whole = [NO_TABLES not in note for note in stored.notes()]
    assert sum(whole) == 54
    np.testing.assert_allclose(stored.plausibility[whole], trained.plausibility[whole], atol=1e-9)


@pytest.mark.parametrize("rows", [4, 150_000])
def test_the_hash_of_linked_data_never_changes(rows, tmp_path):
    # Old projects would take their data for changed. Long columns are held in another way.
    numbers = [f"{row * 7919 % 1_000_003 / 100:.2f}" for row in range(rows)]
    lines = [f"{number},{'ba'[row % 2]}" for row, number in enumerate(numbers)]
    (tmp_path / "t.csv").write_text("\n".join(["x,y", *lines]))
    expected = hashlib.sha256(b'[["x", "y"], []]')
    for texts in (numbers, ["b", "a"]):
        expected.update(json.dumps(texts).encode())
        expected.update((np.arange(rows) % len(texts)).astype("<i8").tobytes())
    assert fingerprint(read_table(tmp_path / "t.csv")) == expected.hexdigest()
