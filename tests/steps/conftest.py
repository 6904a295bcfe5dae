import pytest

from tests.steps.loans import write_files


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path)
    return tmp_path
