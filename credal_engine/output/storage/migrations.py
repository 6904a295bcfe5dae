"""Bringing a saved file to the present layout. Nothing else knows the old ones.

Each migration is one function from a version to the next, and changes the manifest and the arrays
in place. Format 2 kept a model from format 1 as it was, so its migration goes by what it finds.
"""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Array, Ints
from credal_engine.data.cells import Strings, offsets_and_bytes
from credal_engine.data.columns.values import unwrapped
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.models.footprint import Footprint
from credal_engine.models.stored import Stored

Facts = dict[str, Any]
Arrays = dict[str, Array]

_OLD_DEFAULTS = {
    "network": {"feature_weights": "equal"},
    "tree": {"estimator": "idm"},
    "auto": {"aggregate": "mean"},
}
"""What was in force without being written down, besides ignoring gaps."""
_NO_NOTATION: Facts = {"currencies": [], "clocks": [], "decimal": "", "sizes": [], "limits": []}
_NO_NOTATION |= {"phrases": {}, "factors": {}, "clock_step": 1, "whole": False, "day_order": ""}
_NO_SUMMARY = {"marks": [], "counts": [1, 0], "sizes": [], "sized": 0}
"""That of one blank row, beside which no new value or file can seem odd."""
_NO_EXPANSION: Facts = {"expanders": []}
_ASSUMED_DISSENT = 0.1
_MOST_ODD_THRESHOLDS = 0.1
"""With gaps, scikit-learn before 1.9 left a few thresholds NaN. In more nodes, they are damage."""


def migrate(manifest: Facts, arrays: Arrays) -> None:
    """Bring the contents of a model or a project file to the present version."""
    for version in range(max(manifest["version"], 1), VERSION):
        MIGRATIONS[version](manifest, arrays)


def _from_1(manifest: Facts, arrays: Arrays) -> None:
    if manifest["format"] == "credal-project":
        manifest |= {"files": [], "reviews": []}
        for owner in (manifest, *manifest["runs"]):
            owner["dataset"]["decided"] = []
        manifest["runs"] = [run | {"name": "", "pinned": False} for run in manifest["runs"]]
        for path in [path for path in arrays if path.endswith("/integers")]:
            _spell_out(path.removesuffix("integers"), arrays)


def _from_2(manifest: Facts, arrays: Arrays) -> None:
    if manifest["format"] == "credal-model":
        _predictor(manifest, "", arrays)
        return
    for review in manifest["reviews"]:
        review["waiting"] = []
        for verdict in review["verdicts"]:
            verdict.update(twins={}, doubted=False, disputed={})
    for table in manifest["tables"]:
        table["made"] = None
        if table["link"]:
            migrate_link(table["link"])
        else:
            table["cells"] |= {"weights": [], "value_labels": {}}
    _settings(manifest["settings"]["in_force"])
    for owner in (manifest, *manifest["runs"]):
        # The runs were tested as independent rows. The next one follows today's default.
        owner["dataset"] |= {"independent_rows": owner is not manifest, "ties": None}
        for part in owner["dataset"]["decided"]:
            part |= {"narrowed": [], "corrects": []}
        for column in owner["dataset"]["columns"]:
            _column(column)
        for edit in owner["dataset"]["edits"].values():
            edit |= {"keep_bars": False, "order": None}
    for k, run in enumerate(manifest["runs"]):
        _predictor(run["model"], f"runs/{k}/model/", arrays)
        for repeat, folds in enumerate(run["folds"]):
            for place, joint in enumerate(folds):
                if joint is not None:
                    _joint(joint, run["model"], f"runs/{k}/folds/{repeat}/{place}/", arrays)
    if manifest["model"]:
        _predictor(manifest["model"], "model/", arrays)


MIGRATIONS = {1: _from_1, 2: _from_2}
"""For each old version, the function that leads to the next."""
VERSION = len(MIGRATIONS) + 1


def migrate_link(link: Facts) -> None:
    """Old links do not say which repairs the reader made, so each set that it had is tried.

    Format 2 checked sums only in small files, and kept the hash of a link from format 1.
    """
    first = ["totals"]
    second = [*first, "markup", "escapes", "leading zeros", "survey rows", "summaries"]
    link["repairs"] = [second, [*second, "sums"], first]


def _predictor(facts: Facts, folder: str, arrays: Arrays) -> None:
    facts |= {"steps": [], "scope": []}
    facts["files"] = {facts["trained_on"]: facts["training_rows"]}
    _settings(facts["settings"])
    facts |= {"group": None, "record": None}
    if "choices" in facts:
        _settings(facts["choices"]["in_force"])
    for column in filter(None, (*facts["features"], *facts["targets"], facts.setdefault("weight"))):
        _column(column)
    summaries = facts.get("summaries") or [_NO_SUMMARY] * len(facts["features"])
    facts["summaries"] = [
        {**each, "kind": column["kind"], "has_gaps": each["counts"][0] > 0}
        | {"words": [], "pooled": 1}
        for each, column in zip(summaries, facts["features"], strict=True)
    ]
    _joint(facts, facts, folder, arrays)


def _settings(in_force: Facts) -> None:
    for name, value in {"missing": "ignore", **_OLD_DEFAULTS.get(in_force["model"], {})}.items():
        in_force.setdefault(name, value)
    if (loss := in_force.get("loss")) and loss["labels"]:
        loss["labels"] = _unwrapped(loss["labels"])


def _column(facts: Facts) -> None:
    """Format 1 kept the apostrophe of a cell such as '007 in its level."""
    if "notation" not in facts:
        renamed = dict(zip(facts["levels"], _unwrapped(facts["levels"]), strict=True))
        facts["levels"] = list(renamed.values())
        facts["spellings"] = {unwrapped(k): renamed[v] for k, v in facts["spellings"].items()}
    facts["notation"] = _NO_NOTATION | facts.get("notation", {})
    facts.setdefault("unit", "")
    facts["ordered"] = False


def _unwrapped(levels: list[str]) -> list[str]:
    taken, found = set(levels), []
    for level in levels:
        found.append(level if (bare := unwrapped(level)) in taken else bare)
        taken.add(bare)
    return found


def _joint(facts: Facts, predictor: Facts, folder: str, arrays: Arrays) -> None:
    settings, rows = predictor["settings"], max(predictor["training_rows"], 1)
    facts["commonest"] = facts.get("commonest") or [None] * len(predictor["targets"])
    facts.setdefault("classifiers", [{"choice": None, "second": None}] * len(predictor["targets"]))
    facts["shares"] = [None] * len(predictor["targets"])
    if settings["model"] == "network" and len(predictor["targets"]) == 1:
        facts["shares"] = [_class_shares(facts, predictor, f"{folder}0/model/", arrays)]
    if "network" in facts:
        facts["expansion"] = _NO_EXPANSION
        facts["network"].setdefault("sums_gaps", False)
    for k, classifier in enumerate(facts["classifiers"]):
        if choice := classifier["choice"]:
            classifier["choice"] = dict.fromkeys(("reachable", "by_class", "log_alphas")) | choice
        if "model" in classifier:
            _model(classifier, settings["model"], rows, f"{folder}{k}/model/", arrays)
        if second := classifier["second"]:
            _model(second, settings["hand_over"], rows, f"{folder}{k}/second/model/", arrays)


def _class_shares(
    facts: Facts, predictor: Facts, folder: str, arrays: Arrays
) -> list[float] | None:
    """A network's first table counts every row, unless the class has parents."""
    (target,), (classifier,) = predictor["targets"], facts["classifiers"]
    if any(child == target["name"] for _, child in classifier["model"]["graph"]["arcs"]):
        return None
    counts = np.zeros(len(target["levels"]))
    counts[classifier["known"]] = arrays[f"{folder}counts"][0]
    return list((counts / counts.sum()).tolist())


def _model(classifier: Facts, family: str, rows: int, folder: str, arrays: Arrays) -> None:
    classifier["expansion"], facts = _NO_EXPANSION, classifier["model"]
    if family == "network":
        facts.setdefault("sums_gaps", False)
    elif "footprint" not in facts:
        unknown = Footprint.unknown(rows).added_to(Stored({}, {}))
        facts |= unknown.facts
        arrays |= {folder + name: array for name, array in unknown.arrays.items()}
    if family == "forest":
        facts.setdefault("sharpness", 1.0)
    if family == "auto":
        undecided = 3.7 * max(1 - float(arrays[f"{folder}weights"].max()), 0)
        dissent = facts.get("dissent", _ASSUMED_DISSENT)
        facts["thinness"] = [0.85 * undecided * dissent, 0.15 * undecided]
        facts["members"]["network"].setdefault("sums_gaps", False)
    for own in (folder, f"{folder}forest/", f"{folder}extra/"):
        if f"{own}nodes" in arrays:
            _fold_trees(own, arrays)


def _fold_trees(folder: str, arrays: Arrays) -> None:
    """From a table of nodes to the narrow arrays."""
    roots, nodes, thresholds, classes, shares = (
        arrays.pop(folder + name) for name in ("roots", "nodes", "thresholds", "classes", "shares")
    )
    if (odd := np.isnan(thresholds)).mean() < _MOST_ODD_THRESHOLDS:
        thresholds = np.where(odd, np.inf, thresholds)
    most = np.iinfo(np.int32).max
    trees = PackedTrees(roots, nodes, thresholds, classes, shares).checked(most, most)
    arrays |= {folder + name: array for name, array in trees.store().items()}


def _spell_out(folder: str, arrays: Arrays) -> None:
    """Replace a column of packed digits by one of plain text.

    A cell was a layout and an integer: -12.50e-3 is the layout -00.00e-3 and 1250. A cell whose
    integer is 0 is its own layout.
    """
    codes, texts, integers = (arrays.pop(folder + name) for name in ("codes", "texts", "integers"))
    layouts = np.array(json.loads(texts.tobytes()), dtype=object)
    if codes.dtype.kind not in "iu" or ((codes < 0) | (codes >= layouts.size)).any():
        raise ValueError("a cell has no text")
    if (integers.shape, integers.dtype) != (codes.shape, np.dtype("u8")):
        raise ValueError("a cell has no digits")
    offsets, content = offsets_and_bytes(_unpacked(codes, layouts, integers).combine_chunks())
    arrays[f"{folder}offsets"], arrays[f"{folder}utf8"] = offsets - offsets[0], content


def _unpacked(codes: Ints, layouts: Array, integers: Array) -> Strings:
    packed = np.flatnonzero(integers)
    packed = packed[np.argsort(codes[packed], kind="stable")]
    groups = np.split(packed, np.flatnonzero(np.diff(codes[packed])) + 1) if len(packed) else []
    spelled = [_spelled(layouts[codes[rows[0]]], integers[rows]) for rows in groups]
    places = codes.astype(np.int64)
    places[packed] = len(layouts) + np.arange(len(packed))
    return pa.chunked_array([pa.array(layouts, pa.string()), *spelled]).take(places)


def _spelled(layout: str, integers: Array) -> pa.Array:
    """The integers' digits take the places of the zeros before any exponent."""
    head = layout.replace("E", "e").partition("e")[0]
    texts = pc.ascii_lpad(pa.array(integers).cast(pa.string()), head.count("0"), "0")
    for place, character in enumerate(head):
        if character != "0":
            texts = pc.utf8_replace_slice(texts, place, place, character)
    return pc.binary_join_element_wise(texts, layout[len(head) :], "")
