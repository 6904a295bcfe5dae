"""Links as format 2 stored them, to synthetic files that are read otherwise today."""

import json
import shutil

import pytest

from credal_engine import load_project, save_project
from credal_engine.core.job import UNWATCHED
from credal_engine.core.plain import from_plain
from credal_engine.data.io.reading import read_table
from credal_engine.output.storage.migrations import migrate_link
from credal_engine.output.storage.stored_tables import Link, fingerprint
from tests.support import FIXTURES

FOLDER = FIXTURES / "format_2_readings"
LINKS = json.loads((FOLDER / "links.json").read_text())
# Over 2 MB, where that format went by the last rows' names alone.
LARGE = "g,n,x\n" + f"{'a' * 200},1,2\nb,2,7\nTotal,3,9\n" * 12_000 + "Max,1,\n"


@pytest.mark.parametrize("name", LINKS)
def test_a_linked_file_is_still_unchanged(saved, name):
    migrate_link(LINKS[name])
    link, path = from_plain(Link, LINKS[name]), saved(LARGE) if name == "large" else FOLDER / name
    assert fingerprint(read_table(path)) != link.sha256
    assert fingerprint(link.unchanged(path, UNWATCHED)) == link.sha256


def test_a_project_keeps_its_run_and_its_link_until_the_file_changes(tmp_path):
    data = shutil.copy(FIXTURES / "cases/blank-means-same/a.csv", tmp_path)
    project = load_project(FOLDER / "carriers.credalproj", data_path=data)
    assert not save_project(project, tmp_path / "again.credalproj", embed_data=False)
    for each in (project, load_project(tmp_path / "again.credalproj")):
        assert (len(each.runs), each.notes, each.dataset.column("carrier").missing) == (1, (), 114)
    with (tmp_path / "a.csv").open("a") as stream:
        stream.write(",3,late\n")
    changed = load_project(tmp_path / "again.credalproj")
    assert (changed.runs, changed.dataset.column("carrier").missing) == ((), 0)
