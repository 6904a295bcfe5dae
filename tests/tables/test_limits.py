"""The commands in processes of their own: under a memory cap, and on a terminal."""

import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter

from credal_engine.cli.main import main
from tests.support import SAMPLES

pytest.importorskip("resource")

DATA = SAMPLES / "plant_clinic.csv"
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
NESTED_ENTITIES = f'<!DOCTYPE BIF [<!ENTITY e0 "x">{ENTITIES}]>'
# The caps come after the imports, and are far below what any of these files would expand to.
CAPPED = """
import resource, sys, time
from importlib import import_module
from credal_engine.cli.main import main
for module in ("describe", "evaluate", "predict", "structure", "train"):
    import_module("credal_engine.cli." + module)
with open("/proc/self/statm") as sizes:
    memory = int(sizes.read().split()[0]) * resource.getpagesize() + 400 * 2**20
seconds = int(time.process_time()) + 30
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
sys.exit(main(sys.argv[1:]))
"""


def refusal(*arguments):
    if sys.platform != "linux":
        pytest.skip("only Linux enforces a cap on memory")
    command = [sys.executable, "-c", CAPPED, *map(str, arguments)]
    environment = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr


def test_a_zip_that_expands_hugely_is_neither_workbook_nor_model(tmp_path):
    path = tmp_path / "bomb.xlsx"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        with archive.open("manifest.json", "w") as entry:
            entry.writelines([b" " * 10**6] * 500)
    assert "expands to 500 MB" in refusal("describe", path)
    assert "expands to far more" in refusal("predict", path.rename(tmp_path / "bomb.model"), DATA)
    project = (tmp_path / "bomb.model").rename(tmp_path / "bomb.credalproj")
    assert "expands to far more" in refusal("report", project, "-o", tmp_path / "report.html")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('<row><c r="AW1000000"><v>1</v></c></row>', "1,000,000 rows and 49 columns"),
        (f'<row r="1000000">{"<c><v>1</v></c>" * 90}</row>', "1,000,000 rows and 90 columns"),
        ('<row><c t="s"><v>0</v></c></row>' * 100_000, "expands to 3,20"),
        ('<row><c t="inlineStr"><is><t>&e10;</t></is></c></row>', "not a readable"),
    ],
    ids=["a far cell", "cells with no place", "one long text in every row", "nested entities"],
)
def test_a_small_workbook_that_would_fill_the_memory_is_refused(tmp_path, rows, cause):
    sound, path = tmp_path / "sound.xlsx", tmp_path / "small.xlsx"
    with xlsxwriter.Workbook(sound) as book:
        book.add_worksheet().write("A1", "x" * 32_000)
    with zipfile.ZipFile(sound) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as copy:
        for name in source.namelist():
            part = source.read(name).decode().replace("</sheetData>", f"{rows}</sheetData>")
            copy.writestr(name, part.replace("<worksheet", f"{NESTED_ENTITIES}<worksheet"))
    assert cause in refusal("describe", path)


def test_a_graph_file_of_nested_entities_is_refused(saved):
    graph = saved(f"{NESTED_ENTITIES}<BIF>&e10;</BIF>", "graph.xml")
    assert "entit" in refusal("evaluate", DATA, "--structure", graph).partition("graph.xml")[2]


def test_a_file_past_two_gigabytes_is_refused(saved):
    path = saved("x,y\n1,a\n")
    os.truncate(path, 2 * 1024**3 + 1)
    assert "the limit for a file opened whole is 2 GB" in refusal("describe", path)


def test_too_many_columns_are_refused(saved):
    path = saved(",".join(f"x{m}" for m in range(10_001)) + "\n" + ("1," * 10_000 + "a\n") * 500)
    assert "10,001 columns; the limit is 10,000" in refusal("describe", path)


def test_too_many_classes_are_refused(saved):
    path = saved("x,y\n" + "".join(f"{row % 7},c{row % 1001}\n" for row in range(5005)))
    assert "1,001 classes, and the limit is 1,000" in refusal("evaluate", path, "--target", "y")


def test_predict_draws_a_bar_only_on_a_terminal_and_erases_it(tmp_path, saved):
    model, output = tmp_path / "plants.model", tmp_path / "out.csv"
    assert main(["train", str(DATA), "-o", str(model)]) == 0
    header, *rows = DATA.read_text().splitlines(keepends=True)
    path = saved(header + "".join(rows) * 20)
    # Small blocks, and a clock by which every report is due to be drawn.
    script = """
import itertools, sys, types
from credal_engine.cli import console, main, predict
from credal_engine.data.io import delimited
console.time = types.SimpleNamespace(monotonic=itertools.count().__next__)
delimited._BLOCK_CHARACTERS, predict._CHUNK_ROWS = 20_000, 700
sys.exit(main.main(sys.argv[1:]))
"""
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", script, "predict", model, path, "-o", output]
    shown = b""
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        # Linux reports the end of a terminal's output as an error.
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    lines = re.split(r"\r +\r", shown.decode())
    bars = [line.count("#") for line in lines if line.endswith("% Predicting")]
    assert bars == sorted(bars)
    assert len(set(bars)) > 5
    assert lines[-1] == "" or lines[-1].startswith("note:")
    assert len(output.read_text().splitlines()) == 1 + 20 * len(rows)
    piped = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(line.startswith("note: ") for line in piped.stderr.splitlines())
    assert b"\x1b" not in shown
