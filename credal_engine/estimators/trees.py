"""The credal tree for scripts and notebooks."""

from typing import Any

from credal_engine.estimators.base import CredalEstimator


class TreeClassifier(CredalEstimator):
    """A credal tree. At `fit`, `s` shapes it unless `split_s` is given; later it only widens."""

    _model = "tree"

    def __init__(
        self,
        *,
        split: str | None = None,
        split_s: float | None = None,
        split_prior: float | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        pruning: str | None = None,
        s: float | None = None,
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
        self.split = split
        self.split_s = split_s
        self.split_prior = split_prior
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.pruning = pruning
        self.s = s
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
