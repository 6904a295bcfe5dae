"""A saved model holds no training row, and no rare level."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import credal_engine as api
from credal_engine.data.table import table_from_frame
from credal_engine.models.footprint import similar_groups

FAMILIES = ("network", "aode", "tree", "forest", "auto")


def staff(size, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.uniform(20, 65, size).round(3),
            "salary": random.lognormal(11, 0.4, size).round(2),
            "hours": random.normal(40, 6, size).round(3),
        }
    )
    left = np.where(frame["age"] + random.normal(0, 8, size) < 40, "yes", "no").astype(object)
    left[:2] = "retired", "moved"
    return frame.assign(left=left)


def saved(frame, tmp_path, **settings):
    """The manifest's text and the arrays."""
    dataset = api.prepare(table_from_frame(frame), [frame.columns[-1]])
    api.save_model(api.train(dataset, api.Settings(**settings)), tmp_path / "m.credal")
    with zipfile.ZipFile(tmp_path / "m.credal") as archive:
        arrays = {n: np.load(io.BytesIO(archive.read(n))) for n in archive.namelist()[1:]}
        return archive.read("manifest.json").decode(), arrays


def points_in(text, arrays):
    """Every stored point in the space of the three columns, back in the columns' own units."""
    model = json.loads(text)["classifiers"][0]["model"]
    for name, array in arrays.items():
        if name.endswith("anchors.npy"):
            centres, scales = (arrays[name.replace("anchors", k)] for k in ("centres", "scales"))
            yield array * scales + centres
        elif name.endswith("discriminant/means.npy"):
            _, _, origins, scales = zip(*model["designs"][0]["columns"], strict=True)
            order = arrays[name.replace("means", "columns")]
            drawn_out = 4 * np.arctanh(np.clip(array[:, np.argsort(order)] / 4, -0.9999, 0.9999))
            yield drawn_out * scales + origins


@pytest.mark.parametrize("size", [23, 200])
@pytest.mark.parametrize("family", FAMILIES[1:])
def test_no_stored_point_is_a_training_row(family, size, tmp_path):
    frame = staff(size)
    rows = frame.iloc[:, :3].to_numpy()
    points = np.concatenate(list(points_in(*saved(frame, tmp_path, model=family))))
    assert np.abs(points[:, None] / rows - 1).max(axis=2).min() > 1e-3


@pytest.mark.parametrize("family", FAMILIES)
def test_the_manifest_quotes_no_cell(family, tmp_path):
    frame = staff(21).astype({"hours": object})
    frame.loc[4, "hours"] = "ask Dr Okafor"
    text, _ = saved(frame, tmp_path, model=family)
    assert "Okafor" not in text
    assert not [cell for cell in frame["salary"] if repr(cell) in text]


def test_a_summary_still_spans_the_training_rows():
    frame = staff(300).assign(year=np.resize([2019, 2021, 2024], 300))[["salary", "year", "left"]]
    salary, year = api.train(api.prepare(table_from_frame(frame)), api.Settings()).summaries
    low, high = frame["salary"].min(), frame["salary"].max()
    assert 0.9 * low < salary.marks[0] < low and high < salary.marks[-1] < 1.1 * high
    assert (year.marks[0], year.marks[-1]) == (2019, 2024)


@pytest.mark.parametrize("seed", range(5))
def test_every_group_has_five_rows_or_more(seed):
    random = np.random.default_rng(seed)
    points = random.standard_cauchy((random.integers(5, 300), 3)).round(seed)
    assert np.bincount(similar_groups(points, 100)).min() >= 5


def towns(size=600):
    random = np.random.default_rng(0)
    town = np.array([f"town {k}" for k in random.integers(18, size=size)], dtype=object)
    town[:40] = [f"hamlet {k // 2}" for k in range(40)]
    return pd.DataFrame({"town": town, "kind": np.where(np.arange(size) < 40, "rural", "urban")})


@pytest.mark.parametrize("family", FAMILIES)
def test_rare_levels_of_many_are_one_level_which_unseen_ones_join(family, tmp_path):
    text, _ = saved(towns(), tmp_path, model=family)
    assert "town 17" in text and "hamlet" not in text
    model = api.load_model(tmp_path / "m.credal")
    new = table_from_frame(pd.DataFrame({"town": ["hamlet 3", "never heard of", "town 3"]}))
    (forecast,) = model.predict(new).forecasts
    assert forecast.probabilities[:, 0].round().tolist() == [1, 1, 0]
    np.testing.assert_allclose(*forecast.probabilities[:2])


def test_a_tested_run_keeps_every_level_for_its_filters_and_opens_again(tmp_path):
    dataset = api.prepare(table_from_frame(towns()))
    run = api.cross_validate(dataset, api.Settings(), api.Plan(folds=3))
    assert api.Condition("town", ("hamlet 3",)).rows(dataset).sum() == 2
    project = api.Project(dataset, run.settings, run.plan, (run,), 0)
    api.save_project(project, tmp_path / "p.credalproj", embed_data=True)
    (again,) = api.load_project(tmp_path / "p.credalproj").runs
    assert again.measures() == run.measures() and run.measures()["accuracy"] == 1
