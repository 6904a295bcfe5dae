"""Credal classification: sets of classes and probability intervals.

The names below are the public API. Each is imported when first used, so that the command line
and the window start without waiting for scikit-learn or the compiler.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "AodeClassifier": "estimators.networks",
    "AutoClassifier": "estimators.ensembles",
    "ColumnEdit": "tables.columns.column",
    "CredalEnsemble": "estimators.wrappers",
    "CredalMembers": "estimators.wrappers",
    "CutRule": "tables.rows",
    "Dag": "graphs.dag",
    "ForestClassifier": "estimators.ensembles",
    "InputError": "core.errors",
    "Loss": "decisions.loss",
    "NetworkClassifier": "estimators.networks",
    "NeuralClassifier": "estimators.neural",
    "Plan": "evaluation.plan",
    "Project": "storage.project_file",
    "ReadOptions": "tables.table",
    "Settings": "settings.values",
    "TreeClassifier": "estimators.trees",
    "cross_validate": "evaluation.validation",
    "export_predictions": "storage.export",
    "load_model": "storage.model_file",
    "load_project": "storage.project_file",
    "prepare": "tables.dataset",
    "read_table": "tables.io.reading",
    "save_model": "storage.model_file",
    "save_project": "storage.project_file",
    "train": "evaluation.training",
    "u65_scorer": "estimators.scorers",
    "u80_scorer": "estimators.scorers",
    "write_report": "storage.report",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
