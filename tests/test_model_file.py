import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from credal_engine import InputError, Settings, load_model, prepare, read_table, save_model, train
from credal_engine.reporting.export import export_frames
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
