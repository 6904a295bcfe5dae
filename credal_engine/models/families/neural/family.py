"""The Bayesian neural network family and its settings."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.models.family import Family
from credal_engine.models.options.setting import Choice, Extra, Options, Setting, chosen
from credal_engine.models.shared_settings import MODEL_SEED, MemberOptions

WEIGHT_PRIOR = Setting(
    "Expected weights",
    "Which weights seem likely before any row is seen. All three have the same spread.",
    "choice",
    "gaussian",
    advanced=False,
    choices=(
        Choice("gaussian", "Gaussian", "Many weights of moderate size."),
        Choice("laplace", "Laplace", "Most weights near zero: for when few features matter."),
        Choice("student-t", "Student-t", "Mostly small weights, but a few may be very large."),
    ),
)
HIDDEN_UNITS = Setting(
    "Hidden units",
    "The size of the network. More units can follow a more winding boundary, and take longer.",
    "integer",
    12,
    limits=(1, 128),
)
# Heavy tails take longer to explore.
DRAWS = Setting(
    "Draws per chain",
    "How many networks each chain keeps. More give steadier answers, and take longer.",
    "integer",
    lambda values: 300 if values["weight_prior"] == "student-t" else 100,
    limits=(10, 1000),
)
CHAINS = Setting(
    "Chains",
    "Separate trainings from random starts. If they agree, training has settled.",
    "integer",
    4,
    limits=(1, 8),
)


@dataclass(frozen=True)
class NeuralOptions(Options):
    combining: MemberOptions
    model_seed: Annotated[int, MODEL_SEED]
    weight_prior: Annotated[str, WEIGHT_PRIOR]
    hidden_units: Annotated[int, HIDDEN_UNITS]
    draws: Annotated[int, DRAWS]
    chains: Annotated[int, CHAINS]


FAMILY = Family(
    "bnn",
    "Neural network",
    "Many neural networks that all fit the rows (Bayesian). Slow to train.",
    NeuralOptions,
    "credal_engine.models.families.neural.model:NeuralModel",
    extra=Extra("bnn", "numpyro"),
    is_slow=True,
    cannot_honour=(),
    hedges=chosen("aggregate", "mean"),
)
