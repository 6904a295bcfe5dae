"""What programs were written against in the first release. It may grow, but not change."""

import argparse
import inspect
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from sklearn.ensemble import RandomForestClassifier

import credal_engine as api
from credal_engine.cli.main import main
from tests.support import FIXTURES

RELEASED = json.loads((FIXTURES / "surface.json").read_text(encoding="utf-8"))
DATA = FIXTURES / "format_1" / "data"


def parameters(function):
    """Each parameter's place, if it can be given by place, and its default."""
    found = {}
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            found["**"] = {"place": None, "default": "optional"}
        elif each.kind is not each.VAR_POSITIONAL:
            simple = isinstance(each.default, str | int | float | tuple | None)
            default = repr(each.default) if simple else "optional"
            found[each.name] = {
                "place": None if each.kind is each.KEYWORD_ONLY else place,
                "default": "required" if each.default is each.empty else default,
            }
    return found


def assert_callable_as_before(function, released):
    found = parameters(function)
    for name, before in released.items():
        assert name in found, f"{function} lost {name}"
        assert before["place"] in (None, found[name]["place"]), f"{function}: {name} moved"
        if before["default"] == "optional":
            assert found[name]["default"] != "required", f"{function}: {name}"
        elif before["default"] != "required":
            assert found[name]["default"] == before["default"], f"{function}: {name}"
    assert not [n for n in found.keys() - released.keys() if found[n]["default"] == "required"]


@pytest.mark.parametrize("name", RELEASED["names"])
def test_an_exported_name_takes_the_same_arguments(name):
    assert name in api.__all__
    if name == "InputError":
        assert issubclass(api.InputError, ValueError)
    else:
        assert_callable_as_before(getattr(api, name), RELEASED["names"][name])


@cache
def objects():
    """One of each thing that the public functions hand out."""
    table = api.read_table(DATA / "clinic.csv")
    dataset = api.prepare(table)
    run = api.cross_validate(dataset, api.Settings(structure="naive"), api.Plan(folds=2))
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 2
    return {
        "table": table,
        "settings": run.settings,
        "run": run,
        "predictor": run.predictor,
        "target": run.predictor.targets[0],
        "predictions": run.predictions,
        "forecast": run.predictions.forecasts[0],
        "decision": run.predictions.decide(run.settings)[0],
        "project": api.Project(dataset, run.settings),
        "dag": api.Dag([("a", "b")]),
        "loss": api.Loss.of([[0, 1], [1, 0]]),
        "NetworkClassifier": api.NetworkClassifier().fit(X, y),
        "AodeClassifier": api.AodeClassifier().fit(X, y),
        "TreeClassifier": api.TreeClassifier().fit(X, y),
        "ForestClassifier": api.ForestClassifier(trees=3).fit(X, y),
        "AutoClassifier": api.AutoClassifier(),
        "NeuralClassifier": api.NeuralClassifier(),
        "CredalEnsemble": api.CredalEnsemble(RandomForestClassifier(3).fit(X, y)),
        "CredalMembers": api.CredalMembers(np.full((2, 3, 2), 0.5)),
    }


@pytest.mark.parametrize("kind", RELEASED["members"])
def test_an_object_keeps_its_methods_and_attributes(kind):
    thing = objects()[kind]
    for name, released in RELEASED["members"][kind].items():
        assert hasattr(type(thing), name) or hasattr(thing, name), name
        if released is not None:
            assert_callable_as_before(getattr(thing, name), released)


def test_settings_keep_their_defaults():
    found = json.loads(json.dumps(dict(api.Settings())))
    assert {name: found[name] for name in RELEASED["defaults"]} == RELEASED["defaults"]


def test_each_choice_and_limit_is_accepted_and_brings_the_same_defaults():
    for case in RELEASED["settings"]:
        settings = api.Settings(**case["given"])
        expected = RELEASED["defaults"] | case["given"] | case["brings"]
        found = json.loads(json.dumps({name: settings[name] for name in case["in_force"].split()}))
        assert found == {name: expected[name] for name in found}, case["given"]


def commands(monkeypatch):
    """Each command's parser, caught on its way to parse."""
    caught = []

    def catch(parser, *_, **__):
        caught.append(parser)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(argparse.ArgumentParser, "parse_known_args", catch)
        main(["--help"])
    return next(a.choices for a in caught[0]._actions if isinstance(a, argparse._SubParsersAction))


def flags(parser):
    found, places = {}, iter(range(len(parser._actions)))
    for action in parser._actions:
        for name in action.option_strings or [f"argument {next(places)}"]:
            found[name] = {
                "values": action.nargs,
                "repeats": isinstance(action, argparse._AppendAction),
                "required": action.required,
                "default": action.default,
                "choices": action.choices and list(action.choices),
            }
    return found


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_flags(command, monkeypatch):
    found, released = flags(commands(monkeypatch)[command]), RELEASED["commands"][command]
    for name, before in released.items():
        now = found[name]
        for fact in ("values", "repeats", "default"):
            assert now[fact] == before[fact], name
        assert before["required"] or not now["required"], name
        if now["choices"]:
            assert before["choices"] and set(before["choices"]) <= set(now["choices"]), name
    assert not [name for name in found.keys() - released.keys() if found[name]["required"]]


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {p for key, each in value.items() for p in key_paths(each, f"{path}/{key}")}
    if isinstance(value, list):
        return {path, *(p for each in value for p in key_paths(each, f"{path}[]"))}
    return {path}


def run(credal, line):
    """A word that names a fixture stands for it."""
    files = {path.name: path for path in (*DATA.iterdir(), *DATA.parent.glob("models/*.credal"))}
    outcome = credal(*(files.get(word, word) for word in line.split()))
    assert outcome.status == 0, outcome.err
    return outcome


@pytest.mark.parametrize("line", RELEASED["json"])
def test_json_keeps_its_keys(line, credal):
    assert set(RELEASED["json"][line]) - key_paths(run(credal, line).json) == set()


def columns(path):
    if path.suffix == ".xlsx":
        return CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()[0]
    if path.suffix == ".jsonl":
        return list(json.loads(path.read_text(encoding="utf-8").splitlines()[0]))
    return list(pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("line", RELEASED["columns"])
def test_an_export_keeps_its_columns_in_order(line, credal):
    # A workbook starts with the answer, unless it is asked for every column as they come.
    run(credal, line + " --columns all" * line.endswith(".xlsx"))
    released = RELEASED["columns"][line]
    assert [name for name in columns(Path(line.split()[-1])) if name in released] == released
