"""The Bayesian neural network for scripts and notebooks."""

from typing import Any

from credal_engine.estimators.base import CredalEstimator
from credal_engine.models.neural.diagnostics import Diagnostics
from credal_engine.models.neural.model import NeuralModel


class NeuralClassifier(CredalEstimator):
    """Small networks drawn from their posterior. Fitting needs the extra `bnn`."""

    _model = "bnn"

    def __init__(
        self,
        *,
        weight_prior: str | None = None,
        hidden_units: int | None = None,
        draws: int | None = None,
        chains: int | None = None,
        model_seed: int | None = None,
        aggregate: str | None = None,
        keep: float | None = None,
        distance: str | None = None,
        estimator: str | None = None,
        s: float | None = None,
        prior: str | None = None,
        rule: str | None = None,
        loss: Any = None,
        credal_set: str | None = None,
        pessimism: float | None = None,
        set_score: str | None = None,
        utility: float | None = None,
        beta: float | None = None,
        tune: str | None = None,
        coverage: float | None = None,
        calibrate_on: str | None = None,
    ) -> None:
        self.weight_prior = weight_prior
        self.hidden_units = hidden_units
        self.draws = draws
        self.chains = chains
        self.model_seed = model_seed
        self.aggregate = aggregate
        self.keep = keep
        self.distance = distance
        self.estimator = estimator
        self.s = s
        self.prior = prior
        self.rule = rule
        self.loss = loss
        self.credal_set = credal_set
        self.pessimism = pessimism
        self.set_score = set_score
        self.utility = utility
        self.beta = beta
        self.tune = tune
        self.coverage = coverage
        self.calibrate_on = calibrate_on

    @property
    def diagnostics_(self) -> Diagnostics:
        """R-hat, effective sample size and divergences, with `warnings` where they are poor."""
        model = self._classifier.model
        assert isinstance(model, NeuralModel)
        return model.diagnostics
