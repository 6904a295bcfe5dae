"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from tests.support import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_EXAMPLES = [
    "README.md",
    "docs/tutorial.md",
    "docs/command-line.md",
    "docs/python.md",
    "docs/reference.md",
    "docs/review.md",
    "docs/findings.md",
]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples_run(page, credal):
    shutil.copytree(SAMPLES, "sample_data")
    text, names, ran = (ROOT / page).read_text(encoding="utf-8"), {}, 0
    for language, block in re.findall(r"^```(python|sh)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(block, names)
            ran += 1
        for command in re.findall(r"^(?:python run.py )?credal (.*)", block, re.M):
            outcome = credal(*shlex.split(command, comments=True))
            assert outcome.status == 0, outcome.err
            ran += 1
    assert ran


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    text = page.read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / name if name else page
        assert linked.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
