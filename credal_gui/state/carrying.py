"""Which settings carry over to results that are already made."""

from contextlib import suppress

from credal_engine.core.errors import InputError
from credal_engine.prediction.predictor import Predictor, fitted_to
from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.values import Settings

_LOSSES = ("loss", "target_loss")


def carried_to_stale(settings: Settings, predictor: Predictor) -> Settings:
    """A stale model's own settings, with the present caution, rule and loss where they fit."""
    decisions = {
        name: value for name, value in settings.given.items() if CATALOG[name].stage == "decide"
    }
    without_losses = {name: value for name, value in decisions.items() if name not in _LOSSES}
    for changes in (decisions, without_losses):
        with suppress(InputError):
            return fitted_to(predictor.settings.adjusted(**changes), predictor.joint.targets)
    return predictor.settings


def differ_only_in_caution(first: Settings, second: Settings) -> bool:
    """Whether a move of the slider, or nothing, leads from one to the other."""
    caution = first.caution
    names = (first.given.keys() | second.given.keys()) - {caution.name if caution else ""}
    return all(first[name] == second[name] for name in names)
