"""Every setting, in the order of the form."""

from credal_engine.settings import decision, ensemble, network, neural, targets, tree, tuning
from credal_engine.settings.declaration import Choice, Extra, Setting

MODEL = Setting(
    "model",
    "Model",
    "The family of classifier.",
    "choice",
    "network",
    advanced=False,
    choices=(
        Choice("network", "Network", "One graph of how the columns depend on each other."),
        Choice(
            "aode",
            "Averaged networks",
            "AODE: the average of many simple networks, one led by each feature.",
        ),
        Choice("tree", "Credal tree", "A few questions that lead to a range of probability."),
        Choice("forest", "Forest", "Many trees. Usually more accurate, and harder to explain."),
        Choice(
            "bnn",
            "Neural network",
            "Many neural networks drawn from the Bayesian posterior. Slow to train.",
            extra=Extra("bnn", "numpyro"),
        ),
        Choice("auto", "Automatic", "A blend of several families: the best sets, no settings."),
    ),
)

_PAGES = (ensemble, network, tree, neural, targets, decision, tuning)

CATALOG: dict[str, Setting] = {
    setting.name: setting for setting in (MODEL, *(s for page in _PAGES for s in page.SETTINGS))
}
