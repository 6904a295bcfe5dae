"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from tests.support import ROOT, SAMPLES

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(?:python run.py )?credal (.*)", re.M)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [
        (language, block.replace("\\\n", ""))
        for language, block in BLOCK.findall(text_of(page))
        if language == "python" or COMMAND.search(block)
    ]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page))


@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, credal):
    shutil.copytree(SAMPLES, "sample_data")
    names = {}
    for language, block in examples(page):
        if language == "python":
            exec(block, names)
        for command in COMMAND.findall(block):
            outcome = credal(*shlex.split(command, comments=True))
            assert outcome.status == 0, outcome.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_to_one_heading(page):
    for name, anchor in links(page):
        linked = page.parent / name if name else page
        assert linked.exists(), name
        if anchor:
            assert anchors(linked).count(anchor) == 1, f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(MANUAL) <= {ROOT / name for name, _ in links(ROOT / "README.md")}


def test_the_source_names_only_pages_that_exist():
    folders = ("credal_engine", "credal_gui", "installer")
    source = [ROOT / "run.py", *(path for each in folders for path in (ROOT / each).rglob("*.py"))]
    named = {name for path in source for name in re.findall(r"[\w-]+\.md\b", text_of(path))}
    assert {"installing.md"} <= named <= {page.name for page in PAGES}
