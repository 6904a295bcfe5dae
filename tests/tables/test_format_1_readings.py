"""Links and columns as format 1 stored them, of synthetic files that are read otherwise today."""

import json

import pytest

from credal_engine.core.job import UNWATCHED
from credal_engine.core.plain import from_plain
from credal_engine.data.io.reading import read_table
from credal_engine.output.storage.migrations import migrate_link
from credal_engine.output.storage.stored_tables import Link, fingerprint
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_1_readings"
LINKS = json.loads((FOLDER / "links.json").read_text())


@pytest.mark.parametrize("name", LINKS)
def test_a_linked_file_is_still_unchanged(name):
    migrate_link(LINKS[name])
    link = from_plain(Link, LINKS[name])
    assert "cp1252" in name or fingerprint(read_table(FOLDER / name)) != link.sha256
    assert fingerprint(link.unchanged(FOLDER / name, UNWATCHED)) == link.sha256
