"""Saving and opening a trained model. docs/formats.md describes the file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.data.columns.column import Column
from credal_engine.data.rows import Variable, narrowed
from credal_engine.models.chain import Chain, joint_of, parent_positions
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model
from credal_engine.models.settings.values import Settings
from credal_engine.models.stored import Stored
from credal_engine.output.storage.archive import Format, read_archive, write_archive
from credal_engine.output.storage.migrations import migrate_model
from credal_engine.predicting.fold import CautionChoice, with_choice
from credal_engine.predicting.predictor import Predictor, fitted_to
from credal_engine.predicting.training_summary import ColumnSummary

MODEL_FORMAT = Format("model", 3, ZIP_DEFLATED)


def save_model(predictor: Predictor, path: str | Path) -> None:
    """Write a model with its column kinds, cuts and settings. A failure leaves the old file."""
    arrays: dict[str, Array] = {}
    write_archive(path, MODEL_FORMAT, store_predictor(predictor, "", arrays), arrays)


def load_model(path: str | Path) -> Predictor:
    """Open a model saved by this or any earlier release."""
    with read_archive(path, MODEL_FORMAT) as (manifest, arrays):
        migrate_model(manifest, arrays)
        return restore_predictor(manifest, "", arrays)


def store_predictor(predictor: Predictor, folder: str, arrays: dict[str, Array]) -> dict[str, Any]:
    """The predictor's facts. Its arrays are added to `arrays`, under `folder`."""
    return {
        "trained_on": predictor.trained_on,
        "training_rows": predictor.training_rows,
        "settings": predictor.settings.to_json(),
        "features": [column.to_json() for column in predictor.features],
        "targets": [column.to_json() for column in predictor.targets],
        "weight": predictor.weight and predictor.weight.to_json(),
        "summaries": [each.to_json() for each in predictor.summaries],
        **store_models(predictor.variables, predictor.models, predictor.chosen, folder, arrays),
    }


def restore_predictor(
    facts: Mapping[str, Any], folder: str, arrays: Mapping[str, Array]
) -> Predictor:
    settings = Settings.from_json(facts["settings"])
    features = tuple(map(Column.from_json, facts["features"]))
    targets = tuple(map(Column.from_json, facts["targets"]))
    if not features or len(targets) != settings["target_count"]:
        raise ValueError("its columns do not fit its settings")
    models, chosen = restore_models(facts, folder, arrays, settings, features, targets)
    rows, source = int(facts["training_rows"]), str(facts["trained_on"])
    weight = facts["weight"] and Column.from_json(facts["weight"])
    pairs = zip(facts["summaries"], features, strict=True)
    summaries = tuple(ColumnSummary.from_json(each, column.variable) for each, column in pairs)
    settings = fitted_to(settings, [each.variable for each in targets])
    return Predictor(features, targets, settings, models, rows, source, summaries, weight, chosen)


def store_models(
    targets: Sequence[Variable],
    models: Sequence[Model],
    chosen: Sequence[CautionChoice | None],
    folder: str,
    arrays: dict[str, Array],
) -> dict[str, Any]:
    each = [
        {
            "choice": choice and asdict(choice),
            "second": model.second and _store_model(model.second, f"{folder}{k}/second/", arrays),
        }
        for k, (model, choice) in enumerate(zip_longest(models, chosen))
    ]
    facts = {"commonest": [model.commonest for model in models], "classifiers": each}
    if not isinstance(joint := joint_of(targets, models), Chain):
        expansion = _add(joint.expansion.store(), f"{folder}expansion/", arrays)
        network = _add(joint.store(), f"{folder}network/", arrays)
        return {**facts, "expansion": expansion, "network": network}
    for k, model in enumerate(joint.local):
        each[k] |= _store_model(model, f"{folder}{k}/", arrays)
    return {**facts, "target_graph": joint.target_graph.to_json()}


def restore_models(
    facts: Mapping[str, Any],
    folder: str,
    arrays: Mapping[str, Array],
    settings: Settings,
    feature_columns: Sequence[Column],
    target_columns: Sequence[Column],
) -> tuple[tuple[Model, ...], tuple[CautionChoice, ...]]:
    features = tuple(column.variable for column in feature_columns)
    targets = tuple(column.variable for column in target_columns)
    models, chosen = _restore_parts(facts, folder, arrays, settings, features, targets), []
    parts = zip(models, facts["classifiers"], facts["commonest"], targets, strict=True)
    for k, (model, own, commonest, target) in enumerate(parts):
        model.commonest = None if commonest is None else range(len(target.levels)).index(commonest)
        if second := settings.second_model:
            place = f"{folder}{k}/second/"
            model.second = _restore_model(own["second"], place, arrays, second, features, target)
        if own["choice"]:
            chosen.append(_restore_choice(own["choice"], settings, target))
    if len(chosen) not in (0, len(models)):
        raise ValueError("its caution values do not fit its targets")
    return models, tuple(chosen)


def _restore_parts(
    facts: Mapping[str, Any],
    folder: str,
    arrays: Mapping[str, Array],
    settings: Settings,
    features: tuple[Variable, ...],
    targets: tuple[Variable, ...],
) -> tuple[Model, ...]:
    if joint_class := settings.family.joint_class(settings):
        stored = _stored(facts["network"], f"{folder}network/", arrays)
        expansion = Expansion.restore(_stored(facts["expansion"], f"{folder}expansion/", arrays))
        joint = joint_class.restore(stored, expansion.variables(features), targets)
        joint.expansion = expansion
        return joint.models
    graph = Dag.from_json(facts["target_graph"])
    local = []
    for k, parents in enumerate(parent_positions(targets, graph)):
        seen = (*features, *(targets[parent] for parent in parents))
        own = facts["classifiers"][k]
        local.append(_restore_model(own, f"{folder}{k}/", arrays, settings, seen, targets[k]))
    return Chain(targets, graph, local).models


def _add(stored: Stored, folder: str, arrays: dict[str, Array]) -> dict[str, Any]:
    arrays.update({folder + name: array for name, array in stored.arrays.items()})
    return stored.facts


def _stored(facts: dict[str, Any], folder: str, arrays: Mapping[str, Array]) -> Stored:
    own = {k.removeprefix(folder): array for k, array in arrays.items() if k.startswith(folder)}
    return Stored(facts, own)


def _store_model(model: Model, folder: str, arrays: dict[str, Array]) -> dict[str, Any]:
    return {
        "known": model.known.tolist(),
        "model": _add(model.store(), f"{folder}model/", arrays),
        "expansion": _add(model.expansion.store(), f"{folder}expansion/", arrays),
    }


def _restore_model(
    facts: Mapping[str, Any],
    folder: str,
    arrays: Mapping[str, Array],
    settings: Settings,
    features: tuple[Variable, ...],
    target: Variable,
) -> Model:
    known = np.array(facts["known"], dtype=np.intp)
    if known[0] < 0 or (np.diff(known) <= 0).any():
        raise ValueError("its classes are out of order")
    stored = _stored(facts["model"], f"{folder}model/", arrays)
    expansion = Expansion.restore(_stored(facts["expansion"], f"{folder}expansion/", arrays))
    seen = expansion.variables(features), narrowed(target, known)
    model = settings.family.model_class().restore(stored, *seen)
    model.known, model.expansion = known, expansion
    return model


def _restore_choice(
    facts: Mapping[str, Any], settings: Settings, target: Variable
) -> CautionChoice:
    """A value that the settings refuse fails here, not at the first prediction."""
    choice = CautionChoice(**facts)
    by_class, logs = (tuple(map(float, v or ())) for v in (choice.by_class, choice.log_alphas))
    for value in (choice.value, *by_class):
        with_choice(settings, replace(choice, value=value))
    fits = len(by_class) in (0, len(target.levels)) and len(logs) in (0, len(by_class) or 1)
    if not fits or not all(log <= 0 for log in logs):
        raise ValueError("its caution values do not fit its classes")
    return replace(
        choice,
        note=str(choice.note),
        reached=bool(choice.reached),
        exact=bool(choice.exact),
        reachable=None if choice.reachable is None else float(choice.reachable),
        by_class=by_class or None,
        log_alphas=logs or None,
    )
