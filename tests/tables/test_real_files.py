"""Files from the wild, against model-labelled readings."""

import json
from collections import Counter

import pytest

from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_labels, encode_rows
from credal_engine.data.io.reading import read_table
from tests.support import shared


def in_any_case(counts):
    return sum((Counter({label.lower(): count}) for label, count in counts.items()), Counter())


def test_wild_files_are_read_as_their_readings_say(subtests):
    readings = json.loads(shared("data/wild/readings.json").read_text(encoding="utf-8"))
    for name, right in readings.items():
        with subtests.test(name):
            data = prepare(read_table(shared(f"data/wild/{name}")), right["targets"])
            assert len(data.table) == right["rows"]
            assert list(data.table.names) == right["column_names"]
            for target, counts in right["class_counts"].items():
                assert in_any_case(data.class_counts(target)) == in_any_case(counts)
            gaps = {column.name: column.missing for column in data.columns if column.missing}
            assert gaps == right["missing_by_column"]
            assert [each.name for each in data.columns if each.role == "id"] == right["id_columns"]
            numeric = {each.name for each in data.columns if each.kind == "numeric"}
            either = {*right["id_columns"], *right["number_coded_categories"]}
            assert numeric - either == set(right["numeric"])
            assert not any(data.target_problem(each) for each in data.targets)


def test_a_damaged_line_is_named():
    data = prepare(read_table(shared("data/wild/algerian_forest_fires.csv")))
    assert any(note.startswith("DC") and "line 171" in note for note in data.notes)


def test_only_constants_are_ignored():
    data = prepare(read_table(shared("data/wild/penguins_raw.csv")), ["Species"])
    ignored = {column.name for column in data.columns if column.role == "ignored"}
    assert ignored == {"Region", "Stage"}
    assert prepare(data.table).targets == ("Sex",)


def test_benchmarks_lose_no_real_feature():
    paths = sorted(shared("data/uci").glob("*.csv"))
    assert len(paths) >= 16
    for path in paths:
        data = prepare(read_table(path))
        assert data.targets == data.table.names[-1:]
        assert len(data) == len(path.read_text(encoding="utf-8").splitlines()) - 1
        for column in data.columns:
            if column.role in ("id", "ignored") and column.name != "animal":
                assert len(set(data.table.cells[column.name]) - {""}) == 1, (path, column.name)


@pytest.mark.parametrize("name", ["contact-lenses", "heart-c", "iris", "soybean", "vote", "zoo"])
def test_arff_files_agree_with_their_csv_twins(name):
    arff = prepare(read_table(shared(f"data/arff/{name}.arff")))
    twin = prepare(read_table(shared(f"data/uci/{name}.csv")))
    assert arff.class_counts(*arff.targets) == twin.class_counts(*twin.targets)
    assert [each.missing for each in arff.columns] == [each.missing for each in twin.columns]


def test_a_file_to_predict_is_read_with_the_stored_columns():
    data = prepare(read_table(shared("data/wild/titanic_train.csv")), ["survived"])
    new = read_table(shared("data/wild/titanic_test.csv"), expected=data.table.names)
    rows = encode_rows(new, data.features)
    gaps = {each.name: int(rows.missing(at).sum()) for at, each in enumerate(rows.variables)}
    assert gaps == {
        **dict.fromkeys(["Pclass", "Sex", "SibSp", "Parch", "Embarked"], 0),
        **{"Age": 86, "Fare": 1},
    }
    assert encode_labels(new, data.column("Survived")) is None
