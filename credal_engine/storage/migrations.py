"""Bringing the manifests of earlier formats up to date."""

from typing import Any


def migrate_model(manifest: dict[str, Any]) -> None:
    if manifest["version"] == 1:
        _pin_equal_weights(manifest["settings"])


def migrate_project(manifest: dict[str, Any]) -> None:
    if manifest["version"] == 1:
        _pin_equal_weights(manifest["settings"]["in_force"])
        for model in filter(None, (manifest["model"], *(run["model"] for run in manifest["runs"]))):
            _pin_equal_weights(model["settings"])
            _pin_equal_weights(model["choices"]["in_force"])


def _pin_equal_weights(in_force: dict[str, Any]) -> None:
    """Format 1 has no feature weights."""
    if in_force["model"] == "network":
        in_force["feature_weights"] = "equal"
