"""One classifier for each family, for scripts and notebooks."""

from typing import Any

from credal_engine.estimators.base import CredalEstimator, parameters
from credal_engine.families.auto.model import AutoModel
from credal_engine.families.neural.diagnostics import Diagnostics
from credal_engine.families.neural.model import NeuralModel
from credal_engine.graphs.dag import Dag

# The groups of options that families share.


@parameters
class _Estimating(CredalEstimator):
    estimator: str | None = None
    s: float | None = None


@parameters
class _Counting(_Estimating):
    prior: str | None = None
    epsilon: float | None = None
    cuts: str | None = None
    bins: int | None = None


@parameters
class _Growing(_Estimating):
    split: str | None = None
    split_s: float | None = None
    split_prior: float | None = None
    max_depth: int | None = None
    min_leaf: int | None = None
    pruning: str | None = None


@parameters
class _Combining(_Estimating):
    aggregate: str | None = None
    keep: float | None = None
    distance: str | None = None
    prior: str | None = None


@parameters
class NetworkClassifier(_Counting):
    """A classifier on any graph. `structure` is a name, a `Dag` or a list of arcs."""

    _model = "network"

    structure: Any = None
    feature_weights: str | None = None
    zero_counts: str | None = None
    cautious_training: Any = None
    cautious_new: Any = None
    search_score: str | None = None
    sample_size: float | None = None
    max_parents: int | None = None
    require: Any = None
    forbid: Any = None

    @property
    def graph_(self) -> Dag | None:
        """The graph in use."""
        return self._classifier.model.graph

    @property
    def feature_weights_(self) -> dict[str, float]:
        """Any learned weight of each feature, and of the class frequencies under y's name."""
        return dict(self._classifier.model.feature_weights)


@parameters
class AodeClassifier(_Counting):
    """The average of the networks in which one feature is a parent of all the others."""

    _model = "aode"


@parameters
class TreeClassifier(_Growing):
    """A credal tree. At `fit`, `s` shapes it unless `split_s` is given; later it only widens."""

    _model = "tree"


@parameters
class ForestClassifier(_Combining, _Growing):
    """A random forest, extra trees or bagged credal trees: α-cut, mean, votes or hull."""

    _model = "forest"

    members: str | None = None
    trees: int | None = None
    leaf_rows: int | None = None


@parameters
class AutoClassifier(CredalEstimator):
    """A blend of several families, weighted and calibrated on rows that they did not see."""

    _model = "auto"

    aggregate: str | None = None

    @property
    def weights_(self) -> dict[str, float]:
        """Each member's weight in the blend."""
        model = self._classifier.model
        assert isinstance(model, AutoModel)
        return {name: record.weight for name, record in model.records.items()}


@parameters
class NeuralClassifier(_Combining):
    """Small networks drawn from their posterior. Fitting needs the extra `bnn`."""

    _model = "bnn"

    weight_prior: str | None = None
    hidden_units: int | None = None
    draws: int | None = None
    chains: int | None = None

    @property
    def diagnostics_(self) -> Diagnostics:
        """R-hat, effective sample size and divergences, with `warnings` where they are poor."""
        model = self._classifier.model
        assert isinstance(model, NeuralModel)
        return model.diagnostics
