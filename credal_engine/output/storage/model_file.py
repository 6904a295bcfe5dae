"""Saving and opening a trained model. docs/formats.md describes the file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.plain import from_plain
from credal_engine.data.columns.column import Column
from credal_engine.data.rows import Variable, narrowed
from credal_engine.data.scope import Restriction
from credal_engine.models.chain import Chain, joint_of, parent_positions
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model
from credal_engine.models.settings.values import Settings
from credal_engine.output.storage.archive import ArchiveKind, Folder, read_archive, write_archive
from credal_engine.output.storage.stored_steps import restore_model_steps, store_steps
from credal_engine.predicting.fold import CautionChoice, with_choice
from credal_engine.predicting.predictor import Predictor, fitted_to
from credal_engine.predicting.track_record import TrackRecord
from credal_engine.predicting.training_summary import ColumnSummary

MODEL_FORMAT = ArchiveKind("model", ZIP_DEFLATED)


def save_model(predictor: Predictor | Run, path: str | Path, job: Job = UNWATCHED) -> None:
    """Write a model, or a run's with all its main figures. A failure leaves the old file."""
    if isinstance(predictor, Run):
        predictor = predictor.with_record(job).predictor
    root = Folder({})
    write_archive(path, MODEL_FORMAT, store_predictor(predictor, root), root.arrays)


def load_model(path: str | Path) -> Predictor:
    """Open the model that this or any earlier release saved at `path`."""
    with read_archive(path, MODEL_FORMAT) as (manifest, arrays):
        return restore_predictor(manifest, Folder(arrays))


def store_predictor(predictor: Predictor, folder: Folder) -> dict[str, Any]:
    """Give a predictor's facts, and put its arrays in the folder."""
    return {
        "trained_on": predictor.trained_on,
        "training_rows": predictor.training_rows,
        "settings": predictor.settings.to_json(),
        "features": [column.to_json() for column in predictor.features],
        "targets": [column.to_json() for column in predictor.targets],
        "weight": predictor.weight and predictor.weight.to_json(),
        "group": predictor.group and predictor.group.to_json(),
        "record": predictor.record and asdict(predictor.record),
        "summaries": [asdict(each) for each in predictor.summaries],
        "files": dict(predictor.files),
        "scope": [asdict(each) for each in predictor.scope],
        "steps": store_steps(predictor.steps),
        **store_models(predictor, folder),
    }


def restore_predictor(facts: Mapping[str, Any], folder: Folder) -> Predictor:
    settings = Settings.from_json(facts["settings"])
    features = tuple(map(Column.from_json, facts["features"]))
    targets = tuple(map(Column.from_json, facts["targets"]))
    if not features or len(targets) != settings["target_count"]:
        raise ValueError("its columns do not fit its settings")
    rows, source = int(facts["training_rows"]), str(facts["trained_on"])
    weight = facts["weight"] and Column.from_json(facts["weight"])
    summaries = tuple(from_plain(ColumnSummary, each) for each in facts["summaries"])
    if not all(each.fits(own.variable) for each, own in zip(summaries, features, strict=True)):
        raise ValueError("the summary of a training column does not add up")
    settings = fitted_to(settings, [each.variable for each in targets])
    bare = Predictor(features, targets, settings, (), rows, source, summaries, weight)
    group = facts["group"] and Column.from_json(facts["group"])
    record = facts["record"] and from_plain(TrackRecord, facts["record"])
    if record and len(record.optimism) != len(targets):
        raise ValueError("its test figures do not fit its targets")
    bare = replace(bare, steps=restore_model_steps(facts["steps"]), group=group, record=record)
    scope = tuple(from_plain(Restriction, each) for each in facts["scope"])
    files = {name: int(size) for name, size in facts["files"].items()}
    return restore_models(replace(bare, scope=scope, files=files), facts, folder)


def store_models(predictor: Predictor, folder: Folder) -> dict[str, Any]:
    """Store just what training on other rows would change: the models and the chosen caution."""
    models = predictor.models
    each = [
        {
            "choice": choice and asdict(choice),
            "second": model.second and _store_model(model.second, folder / k / "second"),
        }
        for k, (model, choice) in enumerate(zip_longest(models, predictor.chosen))
    ]
    facts: dict[str, Any] = {
        "commonest": [model.commonest for model in models],
        "classifiers": each,
    }
    facts["shares"] = [None if m.shares is None else m.shares.tolist() for m in models]
    if not isinstance(joint := joint_of(predictor.variables, models), Chain):
        expansion = (folder / "expansion").add(joint.expansion.store())
        return {**facts, "expansion": expansion, "network": (folder / "network").add(joint.store())}
    for k, model in enumerate(joint.local):
        each[k] |= _store_model(model, folder / k)
    return {**facts, "target_graph": joint.target_graph.to_json()}


def restore_models(predictor: Predictor, facts: Mapping[str, Any], folder: Folder) -> Predictor:
    """Give the predictor with the stored models and chosen caution in place of its own."""
    settings, targets, chosen = predictor.settings, predictor.variables, []
    features = tuple(column.variable for column in predictor.features)
    if joint_class := settings.family.joint_class(settings):
        expansion = Expansion.restore((folder / "expansion").part(facts["expansion"]))
        stored = (folder / "network").part(facts["network"])
        joint = joint_class.restore(stored, expansion.variables(features), targets)
        joint.expansion = expansion
    else:
        graph, local = Dag.from_json(facts["target_graph"]), []
        for k, parents in enumerate(parent_positions(targets, graph)):
            seen, own = (*features, *(targets[p] for p in parents)), facts["classifiers"][k]
            local.append(_restore_model(own, folder / k, settings, seen, targets[k]))
        joint = Chain(targets, graph, local)
    parts = zip(joint.models, facts["classifiers"], facts["commonest"], targets, strict=True)
    for k, (model, own, commonest, target) in enumerate(parts):
        model.commonest = None if commonest is None else range(len(target.levels)).index(commonest)
        if (shares := facts["shares"][k]) is not None:
            model.shares = np.array(shares, float).reshape(len(target.levels))
            if not (model.shares.min() >= 0 and abs(model.shares.sum() - 1) < 1e-6):
                raise ValueError("its classes' shares do not add up")
        if second := settings.second_model:
            place = folder / k / "second"
            model.second = _restore_model(own["second"], place, second, features, target)
        if own["choice"]:
            chosen.append(_restore_choice(own["choice"], settings, target))
    if len(chosen) not in (0, len(targets)):
        raise ValueError("its caution values do not fit its targets")
    return replace(predictor, models=joint.models, chosen=tuple(chosen))


def _store_model(model: Model, folder: Folder) -> dict[str, Any]:
    return {
        "known": model.known.tolist(),
        "model": (folder / "model").add(model.store()),
        "expansion": (folder / "expansion").add(model.expansion.store()),
    }


def _restore_model(
    facts: Any, folder: Folder, settings: Settings, features: Sequence[Variable], target: Variable
) -> Model:
    known = np.array(facts["known"], dtype=np.intp)
    if known[0] < 0 or (np.diff(known) <= 0).any():
        raise ValueError("its classes are out of order")
    expansion = Expansion.restore((folder / "expansion").part(facts["expansion"]))
    seen = expansion.variables(features), narrowed(target, known)
    stored = (folder / "model").part(facts["model"])
    model = settings.family.model_class(settings).restore(stored, *seen)
    model.known, model.expansion = known, expansion
    return model


def _restore_choice(facts: Any, settings: Settings, target: Variable) -> CautionChoice:
    """Read a chosen caution, and refuse here any value that would fail at the first prediction."""
    choice = from_plain(CautionChoice, facts)
    by_class, logs = choice.by_class or (), choice.log_alphas or ()
    for value in (choice.value, *by_class):
        with_choice(settings, replace(choice, value=value))
    fits = len(by_class) in (0, len(target.levels)) and len(logs) in (0, len(by_class) or 1)
    if not fits or not all(log <= 0 for log in logs):
        raise ValueError("its caution values do not fit its classes")
    return choice
