import pytest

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
