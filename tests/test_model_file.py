import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from credal_engine import InputError, Settings, load_model, prepare, read_table, save_model, train
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.output.export import export_frames
from credal_engine.output.storage import migrations
from credal_engine.output.storage.archive import read_archive, write_archive
from credal_engine.output.storage.model_file import MODEL_FORMAT
from tests.support import FIXTURES, SAMPLES

PENGUINS = read_table(SAMPLES / "penguins.csv")
SAVED = FIXTURES / "model_v1.credal"


def export(predictor):
    return pd.concat(export_frames(predictor.predict(PENGUINS), predictor.settings))


@pytest.mark.parametrize(
    "given",
    [
        {"missing": "category", "alpha": 0.1},
        {"estimator": "ncc", "missing": "cautious", "cautious_new": ["sex"]},
        {"model": "aode", "loss": [[0, 1, 2], [1, 0, 1], [2, 1, 0]]},
        {"structure": [(name, "species") for name in PENGUINS.names[1:]], "cuts": "width"},
    ],
)
def test_a_saved_model_predicts_the_same(given, tmp_path):
    predictor = train(prepare(PENGUINS, ["species"]), Settings(**given))
    save_model(predictor, tmp_path / "m.credal")
    reopened = load_model(tmp_path / "m.credal")
    pd.testing.assert_frame_equal(export(reopened), export(predictor), check_exact=True)


def test_format_1_still_opens():
    row = export(load_model(SAVED)).iloc[3]
    assert row["prediction"] == "Adelie"
    # Only the island is known: 52 Adelie penguins and no others live on Torgersen.
    weights = np.array(
        [(152 + 1 / 3) * (52 + 1 / 3) / 153, (68 + 1 / 3) / 207, (124 + 1 / 3) / 375]
    )
    assert row["probability:Adelie"] == pytest.approx(weights[0] / weights.sum())
    assert row["lower:Adelie"] == pytest.approx(0.944123528)


def rewritten(path, change):
    with zipfile.ZipFile(SAVED) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        entries = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(entries["manifest.json"])
        change(manifest, entries)
        for name, content in {**entries, "manifest.json": json.dumps(manifest)}.items():
            copy.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest, entries: manifest.update(version=99), "newer release"),
        (lambda manifest, entries: manifest.update(format="other"), "is not a"),
        (lambda manifest, entries: manifest["features"].pop(0), "damaged"),
        (lambda manifest, entries: manifest["features"][0]["levels"].pop(), "damaged"),
        (lambda manifest, entries: entries.pop("0/model/counts.npy"), "damaged"),
        (lambda manifest, entries: entries.update({"x.npy": bytes(10**8)}), "expands"),
    ],
)
def test_bad_files_are_named(change, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_model(rewritten(tmp_path / "m.credal", change))


def test_any_damage_gives_a_model_or_a_message(tmp_path):
    random, whole, refused = np.random.default_rng(0), SAVED.read_bytes(), 0
    for attempt in range(150):
        content = bytearray(whole if attempt % 5 else whole[: random.integers(1, len(whole))])
        content[-1 - random.integers(min(len(content), 900))] = random.integers(256)
        (tmp_path / "m.credal").write_bytes(content)
        try:
            load_model(tmp_path / "m.credal")
        except InputError:
            refused += 1
    assert refused > 50


def test_stored_trees_part_neighbouring_values_as_before():
    """Halfway between two close single-precision numbers, rounding could go either way."""
    values = (np.float32(1000).view(np.int32) + np.arange(200, dtype=np.int32)).view(np.float32)
    matrix, labels = values[:, None], np.arange(200) % 2
    trees = PackedTrees.of_tree(DecisionTreeClassifier().fit(matrix, labels).tree_, np.arange(2))
    reopened = PackedTrees.restore(trees.store(), 1, 2)
    assert reopened.totals(matrix, 2).argmax(axis=1).tolist() == labels.tolist()


@pytest.mark.parametrize(("period", "is_smaller"), [(200, True), (1, False)])
def test_arrays_are_compressed_only_as_far_as_a_reader_allows(period, is_smaller, tmp_path):
    array = np.random.default_rng(0).integers(period, size=3_000_000)
    write_archive(tmp_path / "m", MODEL_FORMAT, {}, {"a": array})
    with read_archive(tmp_path / "m", MODEL_FORMAT) as (_, arrays):
        assert np.array_equal(arrays["a"], array)
    assert ((tmp_path / "m").stat().st_size < array.nbytes) == is_smaller


def test_an_older_forest_may_hold_a_few_thresholds_that_no_value_is_above():
    random = np.random.default_rng(0)
    matrix, labels = random.random((200, 2), np.float32), random.integers(2, size=200)
    trees = PackedTrees.of_tree(DecisionTreeClassifier().fit(matrix, labels).tree_, np.arange(2))
    trees.thresholds[1] = np.nan
    arrays = dict(vars(trees))
    migrations._fold_trees("", arrays)
    reopened = PackedTrees.restore(arrays, 2, 2)
    for each in (reopened, PackedTrees.restore(reopened.store(), 2, 2)):
        assert np.array_equal(each.totals(matrix, 2), trees.totals(matrix, 2))
