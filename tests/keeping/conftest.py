import pytest

from tests.keeping.awkward import write_awkward


@pytest.fixture
def data_file(tmp_path):
    (tmp_path / "my data").mkdir()
    return write_awkward(tmp_path / "my data" / "it's here.txt")
