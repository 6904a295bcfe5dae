"""Saving and opening a trained model. docs/formats.md describes the file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from credal_engine.core.arrays import Array
from credal_engine.models.base import Stored
from credal_engine.models.classifier import Classifier, narrowed
from credal_engine.models.registry import family
from credal_engine.prediction.predictor import Predictor
from credal_engine.settings.values import Settings
from credal_engine.storage.archive import Format, read_archive, write_archive
from credal_engine.tables.columns import Column
from credal_engine.tables.rows import Variable

SUFFIX = ".credal"
MODEL_FORMAT = Format("model", 1)


def save_model(predictor: Predictor, path: str | Path) -> None:
    """Write a model with its column kinds, cuts and settings. A failure leaves the old file."""
    arrays: dict[str, Array] = {}
    write_archive(path, MODEL_FORMAT, store_predictor(predictor, "", arrays), arrays)


def load_model(path: str | Path) -> Predictor:
    """Open a model saved by this or any earlier release."""
    with read_archive(path, MODEL_FORMAT) as (manifest, arrays):
        return restore_predictor(manifest, "", arrays)


def store_predictor(predictor: Predictor, folder: str, arrays: dict[str, Array]) -> dict[str, Any]:
    """The predictor's facts. Its arrays are added to `arrays`, under `folder`."""
    return {
        "trained_on": predictor.trained_on,
        "training_rows": predictor.training_rows,
        "settings": predictor.settings.to_json(),
        "features": [column.to_json() for column in predictor.features],
        "targets": [column.to_json() for column in predictor.targets],
        "classifiers": [
            store_classifier(classifier, f"{folder}{number}/", arrays)
            for number, classifier in enumerate(predictor.classifiers)
        ],
    }


def restore_predictor(
    facts: Mapping[str, Any], folder: str, arrays: Mapping[str, Array]
) -> Predictor:
    settings = Settings.from_json(facts["settings"])
    features = tuple(map(Column.from_json, facts["features"]))
    targets = tuple(map(Column.from_json, facts["targets"]))
    if not features or not targets:
        raise ValueError("it names no feature or no target")
    variables = tuple(column.variable for column in features)
    classifiers = tuple(
        restore_classifier(each, f"{folder}{number}/", arrays, settings, variables, target.variable)
        for number, (each, target) in enumerate(zip(facts["classifiers"], targets, strict=True))
    )
    rows, source = int(facts["training_rows"]), str(facts["trained_on"])
    return Predictor(features, targets, settings, classifiers, rows, source)


def store_classifier(
    classifier: Classifier, folder: str, arrays: dict[str, Array]
) -> dict[str, Any]:
    stored = classifier.model.store()
    arrays.update({folder + name: array for name, array in stored.arrays.items()})
    return {"known": classifier.known.tolist(), "model": stored.facts}


def restore_classifier(
    facts: Mapping[str, Any],
    folder: str,
    arrays: Mapping[str, Array],
    settings: Settings,
    features: tuple[Variable, ...],
    target: Variable,
) -> Classifier:
    known = np.array(facts["known"], dtype=np.intp)
    if known[0] < 0 or (np.diff(known) <= 0).any():
        raise ValueError("its classes are out of order")
    own = {k.removeprefix(folder): array for k, array in arrays.items() if k.startswith(folder)}
    stored = Stored(facts["model"], own)
    model = family(settings["model"]).restore(stored, features, narrowed(target, known))
    return Classifier(model, known)
