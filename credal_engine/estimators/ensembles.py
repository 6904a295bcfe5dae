"""Forests and the automatic model, for scripts and notebooks."""

from typing import Any

from credal_engine.estimators.base import CredalEstimator
from credal_engine.models.auto.model import AutoModel


class ForestClassifier(CredalEstimator):
    """A random forest, extra trees or bagged credal trees, combined by mean, votes or hull."""

    _model = "forest"

    def __init__(
        self,
        *,
        members: str | None = None,
        trees: int | None = None,
        leaf_rows: int | None = None,
        aggregate: str | None = None,
        keep: float | None = None,
        distance: str | None = None,
        estimator: str | None = None,
        s: float | None = None,
        prior: str | None = None,
        split: str | None = None,
        split_s: float | None = None,
        split_prior: float | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        pruning: str | None = None,
        model_seed: int | None = None,
        credal_set: str | None = None,
        pessimism: float | None = None,
        rule: str | None = None,
        loss: Any = None,
        set_score: str | None = None,
        utility: float | None = None,
        beta: float | None = None,
        tune: str | None = None,
        coverage: float | None = None,
        calibrate_on: str | None = None,
    ) -> None:
        self.members = members
        self.trees = trees
        self.leaf_rows = leaf_rows
        self.aggregate = aggregate
        self.keep = keep
        self.distance = distance
        self.estimator = estimator
        self.s = s
        self.prior = prior
        self.split = split
        self.split_s = split_s
        self.split_prior = split_prior
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.pruning = pruning
        self.model_seed = model_seed
        self.credal_set = credal_set
        self.pessimism = pessimism
        self.rule = rule
        self.loss = loss
        self.set_score = set_score
        self.utility = utility
        self.beta = beta
        self.tune = tune
        self.coverage = coverage
        self.calibrate_on = calibrate_on


class AutoClassifier(CredalEstimator):
    """A blend of several families, weighted and calibrated on rows that they did not see."""

    _model = "auto"

    def __init__(
        self,
        *,
        model_seed: int | None = None,
        rule: str | None = None,
        loss: Any = None,
        set_score: str | None = None,
        utility: float | None = None,
        beta: float | None = None,
        tune: str | None = None,
        coverage: float | None = None,
        calibrate_on: str | None = None,
    ) -> None:
        self.model_seed = model_seed
        self.rule = rule
        self.loss = loss
        self.set_score = set_score
        self.utility = utility
        self.beta = beta
        self.tune = tune
        self.coverage = coverage
        self.calibrate_on = calibrate_on

    @property
    def weights_(self) -> dict[str, float]:
        """Each member's weight in the blend."""
        model = self._classifier.model
        assert isinstance(model, AutoModel)
        return {name: record.weight for name, record in model.records.items()}
