"""One classifier for each family, for scripts and notebooks."""

from typing import Any

from sklearn.utils.validation import check_is_fitted

from credal_engine.estimators.base import CredalEstimator
from credal_engine.estimators.parameters import parameters
from credal_engine.models.effect import Effect
from credal_engine.models.families.auto.model import AutoModel
from credal_engine.models.families.neural.diagnostics import Diagnostics
from credal_engine.models.families.neural.model import NeuralModel
from credal_engine.models.graphs.dag import Dag


# The groups of parameters that families share.
@parameters
class _Estimating(CredalEstimator):
    estimator: str = "likelihood"
    s: float = 1.0


@parameters
class _Counting(_Estimating):
    prior: str = "perks"
    epsilon: float = 0.01
    cuts: str = "mdl"
    bins: int = 5


@parameters
class _Growing(_Estimating):
    split: str = "ciig"
    split_s: float = 1.0
    split_prior: float = 0.5
    max_depth: int = 30
    min_leaf: int = 2
    pruning: str = "c45"


@parameters
class _Combining(_Estimating):
    estimator: str = "idm"
    aggregate: str = "cut"
    keep: float = 0.25
    distance: str = "euclidean"
    prior: str = "perks"


@parameters
class NetworkClassifier(_Counting):
    """A classifier on any graph. `structure` is a name, a `Dag` or a list of arcs."""

    _model = "network"

    estimator: str = "conditional"
    structure: Any = "augmented"
    feature_weights: str = "learned"
    zero_counts: str = "smooth"
    cautious_training: Any = "all"
    cautious_new: Any = "all"
    search_score: str = "bic"
    sample_size: float = 1.0
    max_parents: int = 3
    require: Any = None
    forbid: Any = None
    raises: Any = None
    lowers: Any = None
    level_order: Any = None

    @property
    def graph_(self) -> Dag | None:
        """The graph in use."""
        return self._predictor.models[0].graph

    @property
    def feature_weights_(self) -> dict[str, float]:
        """Any learned weight of each feature, and of the class frequencies under y's name."""
        return dict(self._predictor.models[0].feature_weights)

    def effects(self, *columns: str) -> list[Effect]:
        """List what was learned, strongest first: of all columns, of one, or of a pair."""
        check_is_fitted(self)
        return self._predictor.effects(*columns)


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

    members: str = "random-forest"
    trees: int = 100
    leaf_rows: int = 1


@parameters
class AutoClassifier(CredalEstimator):
    """A blend of several families, weighted and calibrated on rows that they did not see."""

    _model = "auto"

    aggregate: str = "cut"

    @property
    def weights_(self) -> dict[str, float]:
        """Each member's weight in the blend."""
        model = self._predictor.models[0]
        assert isinstance(model, AutoModel)
        return {name: record.weight for name, record in model.records.items()}


@parameters
class NeuralClassifier(_Combining):
    """Small networks drawn from their posterior. Fitting needs the extra `bnn`."""

    _model = "bnn"
    calibrate_on: str = "holdout"

    weight_prior: str = "gaussian"
    hidden_units: int = 12
    draws: int = 100
    chains: int = 4

    @property
    def diagnostics_(self) -> Diagnostics:
        """R-hat, effective sample size and divergences, with `warnings` where they are poor."""
        model = self._predictor.models[0]
        assert isinstance(model, NeuralModel)
        return model.diagnostics
