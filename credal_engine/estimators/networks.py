"""Network classifiers for scripts and notebooks."""

from typing import Any

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.estimators.base import CredalEstimator
from credal_engine.graphs.dag import Dag


class NetworkClassifier(CredalEstimator):
    """A classifier on any graph. `structure` is a name, a `Dag` or a list of arcs."""

    _model = "network"

    def __init__(
        self,
        *,
        structure: Any = None,
        estimator: str | None = None,
        alpha: float | None = None,
        s: float | None = None,
        prior: str | None = None,
        epsilon: float | None = None,
        zero_counts: str | None = None,
        missing: str | None = None,
        cautious_training: Any = None,
        cautious_new: Any = None,
        cuts: str | None = None,
        bins: int | None = None,
        search_score: str | None = None,
        sample_size: float | None = None,
        max_parents: int | None = None,
        require: Any = None,
        forbid: Any = None,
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
        self.structure = structure
        self.estimator = estimator
        self.alpha = alpha
        self.s = s
        self.prior = prior
        self.epsilon = epsilon
        self.zero_counts = zero_counts
        self.missing = missing
        self.cautious_training = cautious_training
        self.cautious_new = cautious_new
        self.cuts = cuts
        self.bins = bins
        self.search_score = search_score
        self.sample_size = sample_size
        self.max_parents = max_parents
        self.require = require
        self.forbid = forbid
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
    def graph_(self) -> Dag | None:
        """The graph in use."""
        return self._classifier.model.graph

    def predict_plausibility(self, X: Any) -> Floats:
        """Rows × classes. Under maximality and 0/1 loss, the set at any α is `plausibility ≥ α`."""
        plausibility = self._forecast(X).plausibility
        if plausibility is None:
            raise InputError("only the likelihood estimator gives plausibilities")
        return plausibility


class AodeClassifier(CredalEstimator):
    """The average of the networks in which one feature is a parent of all the others."""

    _model = "aode"

    def __init__(
        self,
        *,
        estimator: str | None = None,
        s: float | None = None,
        prior: str | None = None,
        epsilon: float | None = None,
        missing: str | None = None,
        cuts: str | None = None,
        bins: int | None = None,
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
        self.estimator = estimator
        self.s = s
        self.prior = prior
        self.epsilon = epsilon
        self.missing = missing
        self.cuts = cuts
        self.bins = bins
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
