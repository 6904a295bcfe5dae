import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import credal_engine
from credal_engine import (
    Dag,
    InputError,
    Loss,
    Plan,
    Settings,
    cross_validate,
    prepare,
    read_table,
    save_model,
)
from credal_engine.data.table import table_from_frame
from credal_engine.output import reproducing
from credal_engine.output.reproducing import as_command, as_python
from credal_engine.output.shell import in_turn, quoted_for_cmd, quoted_for_posix
from credal_engine.output.storage.project_file import Project, save_project
from tests.keeping.awkward import (
    CLASSES,
    DASHED,
    QUOTED,
    READING,
    SECOND,
    TARGET,
    awkward_dataset,
    exported,
    write_awkward,
)
from tests.support import SAMPLES

DRAWN = Dag([(TARGET, DASHED), (DASHED, QUOTED), (TARGET, QUOTED), (SECOND, TARGET)], ["code"])
LOSS = Loss.of([[0, 1, 4], [2, 0, 1], [0.5, 1, 0]], CLASSES)
FEW = Plan(folds=3)
CASES = {
    "plain": ({}, FEW),
    "drawn": (
        {"structure": DRAWN, "loss": LOSS, "alpha": 0.3},
        Plan(3, 2, 5, label_noise=0.1, feature_noise=0.05),
    ),
    "tuned": ({"coverage": 0.8}, Plan(holdout=0.3)),
    "tuned by class": ({"coverage": 0.8, "coverage_by": "class"}, Plan(4, 2, 3)),
    "by default": ({"review_share": 0.2}, Plan()),
    "tree": ({"model": "tree", "s": 4.0, "split": "iig"}, FEW),
    "cautious": ({"estimator": "ncc", "missing": "cautious", "cautious_new": (DASHED,)}, FEW),
    "searched": ({"structure": "search", "require": [(DASHED, QUOTED)]}, FEW),
    "several": (
        {"target_count": 2, "target_graph": Dag([(SECOND, TARGET)]), "abstain": "cost"},
        FEW,
    ),
}


@pytest.fixture
def copies(credal, tmp_path, monkeypatch):
    """What the command and the Python write, in this process."""
    monkeypatch.setattr(reproducing.shutil, "which", str)
    output = tmp_path / "predictions.csv"

    def run(*analysis):
        for step in as_command(*analysis, shell="posix").split(" && "):
            outcome = credal(*shlex.split(step)[1:])
            assert outcome.status == 0, outcome.err
            assert "no effect" not in outcome.err
        by_command = output.read_bytes()
        output.unlink()
        exec(as_python(*analysis), {})
        return [by_command, output.read_bytes()]

    return run


@pytest.mark.parametrize("case", CASES)
def test_the_copies_write_the_same_export(case, copies, data_file, tmp_path):
    given, plan = CASES[case]
    dataset = awkward_dataset(data_file, [TARGET, SECOND][: given.get("target_count", 1)])
    run = cross_validate(dataset, Settings(**given), plan)
    expected = exported(run.predictions, run.settings, tmp_path)
    assert copies(dataset, run.settings, run.plan) == [expected] * 2


def test_a_new_file_and_a_test_file_keep_their_reading_options(copies, data_file, tmp_path):
    dataset = awkward_dataset(data_file)
    new = read_table(write_awkward(tmp_path / "new.txt", 20, seed=1), READING)
    run = cross_validate(dataset, Settings(coverage=0.8), Plan(test=new))
    expected = exported(run.predictions, run.settings, tmp_path)
    assert copies(dataset, run.settings, run.plan, new) == [expected] * 2
    assert copies(dataset, run.settings, run.plan) == [expected] * 2
    with pytest.raises(InputError, match="copy as Python"):
        as_command(dataset, run.settings, replace(run.plan, label_noise=0.1))


@pytest.mark.parametrize("plan", [Plan(), Plan(3, seed=2), Plan(3, label_noise=0.3)], ids=str)
def test_a_goal_is_met_on_the_same_folds_for_a_new_file(plan, copies, data_file, tmp_path):
    dataset = awkward_dataset(data_file)
    new = read_table(write_awkward(tmp_path / "new.txt", 20, seed=1), READING)
    run = cross_validate(dataset, Settings(coverage=0.8), plan)
    expected = exported(run.predictor.predict(new), run.settings, tmp_path)
    assert copies(dataset, run.settings, run.plan, new) == [expected] * 2


def test_only_what_differs_from_the_defaults_is_spelled_out():
    table = read_table(SAMPLES / "penguins.csv")
    dataset = prepare(table, ["species"])
    saved = Settings.from_json(Settings(alpha=0.25).to_json())
    assert as_command(dataset, saved, Plan(folds=10)).endswith(
        " --target species --alpha 0.25 -o predictions.csv"
    )
    tree = as_command(dataset, Settings(model="tree").replace(s=3.0), Plan(test=table))
    assert f"--split-s {Settings(model='tree')['split_s']} --test " in tree
    script = as_python(dataset, Settings(structure=Dag([("species", "sex")])), Plan(test=table))
    assert set(re.findall(r"\bcredal\.(\w+)", script)) <= set(credal_engine.__all__)


def test_data_from_no_file_cannot_be_copied():
    frame = pd.DataFrame({"x": list("abab" * 3), "y": list("aabb" * 3)})
    with pytest.raises(InputError, match="did not come from a file"):
        as_python(prepare(table_from_frame(frame)), Settings(), FEW)


@pytest.mark.parametrize(
    ("flag", "text", "cause"),
    [
        ("--structure", '{"arcs": [["sex"]]}', "or JSON such as"),
        ("--structure", "{arcs}", "or JSON such as"),
        ("--structure", '{"arcs": [["sex", "year"], ["year", "sex"]]}', "cycle"),
        ("--structure", '{"arcs": [["sex", "wings"]]}', 'no column is called "wings"'),
        ("--loss", '{"costs": [[0, 1]]}', "must be square"),
        ("--loss", "{}", "or JSON such as"),
    ],
)
def test_a_bad_inline_value_is_refused(credal, flag, text, cause):
    assert (
        cause
        in credal("evaluate", SAMPLES / "penguins.csv", "--target=species", flag, text).refusal
    )


def test_new_processes_write_the_same_bytes(data_file, tmp_path):
    dataset = awkward_dataset(data_file)
    run = cross_validate(dataset, Settings(structure=DRAWN, loss=LOSS), FEW)
    save_project(Project(dataset, run.settings, FEW, (run,)), tmp_path / "p", embed_data=False)
    save_model(run.predictor, tmp_path / "m")
    reopening = """
import pathlib
from credal_engine.output.storage.project_file import load_project
pathlib.Path("predictions.csv").rename("by_python.csv")
(run,) = load_project("p").runs
credal.export_predictions(run.predictions, run.settings, "by_project.csv")
model = credal.load_model("m")
credal.export_predictions(model.predict(table), model.settings, "by_model.csv")
"""
    script = tmp_path / "script.py"
    script.write_text(as_python(dataset, run.settings, FEW) + reopening, encoding="utf-8")
    options = {"cwd": tmp_path, "check": True, "env": {**os.environ, "PYTHONHASHSEED": "7"}}
    subprocess.run([sys.executable, script], **options)
    subprocess.run(as_command(dataset, run.settings, FEW), shell=True, **options)
    for name in ("predictions.csv", "by_python.csv", "by_project.csv"):
        assert (tmp_path / name).read_bytes() == exported(run.predictions, run.settings, tmp_path)
    direct = exported(run.predictor.predict(dataset.table), run.settings, tmp_path)
    assert (tmp_path / "by_model.csv").read_bytes() == direct


def through_windows(line):
    """cmd.exe's carets and quotes, and then the C runtime's rules for one argument."""
    parts = line.split('"')
    assert len(parts) % 2 == 1
    assert not any("%" in inside for inside in parts[1::2])
    assert not any(re.search(r"[ &|<>()%]", re.sub(r"\^.", "", bare)) for bare in parts[::2])
    parts[::2] = [re.sub(r"\^(.)", r"\1", bare) for bare in parts[::2]]
    rest, word, inside = '"'.join(parts), "", False
    while rest:
        if slashes := re.match(r'(\\*)"', rest):
            pairs, odd = divmod(len(slashes[1]), 2)
            word, rest = word + "\\" * pairs, rest[slashes.end() :]
            if odd or (inside and rest.startswith('"')):
                word, rest = word + '"', rest[1 - odd :]
            else:
                inside = not inside
        else:
            assert inside or rest[0] != " "
            word, rest = word + rest[0], rest[1:]
    return word


def test_words_survive_the_command_prompt():
    assert quoted_for_cmd(r"C:\my data\a.csv") == r'"C:\my data\a.csv"'
    random = np.random.default_rng(0)
    for _ in range(500):
        word = "".join(random.choice(list('a \\"%&<^'), random.integers(7)))
        assert through_windows(quoted_for_cmd(word)) == word


def test_a_formula_is_quoted_for_zsh():
    assert [quoted_for_posix(word) for word in ("=1+1", "= 1", "a=1")] == ["'=1+1'", "'= 1'", "a=1"]


def test_powershell_gets_nothing_that_it_would_expand():
    words = [r"C:\Ana María\python.exe", "--target", "$ spent", "@home", "50%", "a,b", "it's"]
    assert in_turn([words], "powershell") == (
        r"""& 'C:\Ana María\python.exe' --target '$ spent' "@home" '50%' "a,b" "it's" """.strip()
    )


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("mode", ["Standard", "Legacy"])  # Legacy is the way of version 5.1.
def test_words_survive_powershell(tmp_path, mode):
    echo = tmp_path / "say them.py"
    echo.write_text("import json, sys; print(json.dumps(sys.argv[1:])); sys.exit(not sys.argv[1:])")
    random = np.random.default_rng(0)
    letters = list("a1 \\\"'’“%&<$@`,;{(#-.α")
    lists = [
        ["".join(random.choice(letters, random.integers(6))) for _ in range(3)] for _ in range(80)
    ]
    lists += [["1.10", "1e3", "0x10", "1kb", "007", "-5"], []]
    commands = [[sys.executable, str(echo), *words] for words in [*lists, ["after a failure"]]]
    script = tmp_path / "copied.ps1"
    choice = f"$PSNativeCommandArgumentPassing = '{mode}'\n"
    script.write_text(choice + in_turn(commands, "powershell"), encoding="utf-8-sig")
    said = subprocess.run(["pwsh", "-NoProfile", "-File", script], capture_output=True, text=True)
    assert [json.loads(line) for line in said.stdout.splitlines()] == lists
