"""Bringing a file of format 1 or 2 to the present layout. Nothing else knows the old ones.

A file of format 2 may hold parts that were first saved in format 1, so each step goes by what it
finds, and not by the version.
"""

from typing import Any

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.data.columns.values import unwrapped
from credal_engine.models.families.forest.packed import PackedTrees
from credal_engine.models.footprint import Footprint
from credal_engine.models.stored import Stored
from credal_engine.output.storage.packed_digits import spell_out

Facts = dict[str, Any]
Arrays = dict[str, Array]

_OLD_DEFAULTS = {
    "network": {"feature_weights": "equal"},
    "tree": {"estimator": "idm"},
    "auto": {"aggregate": "mean"},
}
"""What was in force without being written down, besides ignoring gaps."""
_NO_NOTATION = {"currencies": [], "clocks": [], "decimal": "", "sizes": [], "limits": []}
_NO_SUMMARY = {"marks": [], "counts": [1, 0], "sizes": [], "sized": 0}
"""That of one blank row, beside which no new value or file can seem odd."""
_NO_EXPANSION: Facts = {"expanders": []}
_ASSUMED_DISSENT = 0.1
_MOST_ODD_THRESHOLDS = 0.1
"""With gaps, scikit-learn before 1.9 left a few thresholds NaN. In more nodes, they are damage."""


def migrate_model(manifest: Facts, arrays: Arrays) -> None:
    if manifest["version"] < 3:
        _predictor(manifest, "", arrays)


def migrate_project(manifest: Facts, arrays: Arrays) -> None:
    if manifest["version"] >= 3:
        return
    manifest.setdefault("files", [])
    for review in manifest.setdefault("reviews", []):
        review["waiting"] = []
        for verdict in review["verdicts"]:
            verdict.update(twins={}, doubted=False)
    for table in manifest["tables"]:
        if table["link"]:
            migrate_link(table["link"])
        else:
            table["cells"] |= {"weights": [], "value_labels": {}}
    _settings(manifest["settings"]["in_force"])
    for owner in (manifest, *manifest["runs"]):
        owner["dataset"].setdefault("decided", [])
        # The runs were tested as independent rows. The next one follows today's default.
        owner["dataset"] |= {"independent_rows": owner is not manifest, "ties": None}
        for column in owner["dataset"]["columns"]:
            _column(column)
    for k, run in enumerate(manifest["runs"]):
        run.setdefault("name", "")
        run.setdefault("pinned", False)
        _predictor(run["model"], f"runs/{k}/model/", arrays)
        for repeat, folds in enumerate(run["folds"]):
            for place, joint in enumerate(folds):
                if joint is not None:
                    _joint(joint, run["model"], f"runs/{k}/folds/{repeat}/{place}/", arrays)
    if manifest["model"]:
        _predictor(manifest["model"], "model/", arrays)
    for path in [path for path in arrays if path.endswith("/integers")]:
        spell_out(path.removesuffix("integers"), arrays)


def migrate_link(link: Facts) -> None:
    """Old links do not say which repairs the reader made, so each set that it had is tried.

    Format 2 checked sums only in small files, and kept the hash of a link from format 1.
    """
    first = ["totals"]
    second = [*first, "markup", "escapes", "leading zeros", "survey rows", "summaries"]
    link["repairs"] = [second, [*second, "sums"], first]


def _predictor(facts: Facts, folder: str, arrays: Arrays) -> None:
    _settings(facts["settings"])
    if "choices" in facts:
        _settings(facts["choices"]["in_force"])
    for column in filter(None, (*facts["features"], *facts["targets"], facts.setdefault("weight"))):
        _column(column)
    summaries = facts.get("summaries") or [_NO_SUMMARY] * len(facts["features"])
    facts["summaries"] = [
        {**each, "has_gaps": each["counts"][0] > 0, "words": []} for each in summaries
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
    if "network" in facts:
        facts["expansion"] = _NO_EXPANSION
        facts["network"].setdefault("sums_gaps", False)
    for k, classifier in enumerate(facts["classifiers"]):
        if "model" in classifier:
            _model(classifier, settings["model"], rows, f"{folder}{k}/model/", arrays)
        if second := classifier["second"]:
            _model(second, settings["hand_over"], rows, f"{folder}{k}/second/model/", arrays)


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
        facts.setdefault("dissent", _ASSUMED_DISSENT)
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
    trees = PackedTrees.checked(roots, nodes, thresholds, classes, shares, most, most)
    arrays |= {folder + name: array for name, array in trees.store().items()}
