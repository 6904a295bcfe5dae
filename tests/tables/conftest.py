import csv
import io
import json

import numpy as np
import pytest

from credal_engine.data.columns.column import Column
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import ReadOptions


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes as a file."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def table_of(saved):
    def read(content, expected=(), **options):
        return read_table(saved(content), ReadOptions(**options), expected=expected)

    return read


def stored(columns):
    return [Column.from_json(json.loads(json.dumps(each.to_json()))) for each in columns]


@pytest.fixture
def table_with(table_of):
    def make(cells, name="v", separator=","):
        stream = io.StringIO()
        rows = ([cell, "pq"[row % 2]] for row, cell in enumerate(cells))
        csv.writer(stream, delimiter=separator).writerows([[name, "y"], *rows])
        return table_of(stream.getvalue(), header=True, skip_rows=0)

    return make


@pytest.fixture
def data_with(table_with):
    return lambda *cells, **how: prepare(table_with(*cells, **how), ["y"])


@pytest.fixture
def scored(table_with, data_with):
    """New cells' values and flags, under a column that went through a saved file."""

    def score(trained, new, **how):
        rows = encode_rows(table_with(new, **how), stored(data_with(trained).features))
        flags = {note: np.flatnonzero(flagged).tolist() for note, flagged in rows.flags.items()}
        return rows.values[0].tolist(), flags

    return score
