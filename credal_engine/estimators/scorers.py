"""Scorers of predicted sets, to pass as `scoring` to scikit-learn's searches."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from credal_engine.core.arrays import Array
from credal_engine.credal.rules import utility_worths
from credal_engine.data.label_sets import possible_classes


def u65_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """Mean u65 of a credal classifier, or of a pipeline or search that ends in one."""
    return _utility(0.65, estimator, X, y, sample_weight)


def u80_scorer(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
    """As `u65_scorer`, where a right pair earns 0.80."""
    return _utility(0.80, estimator, X, y, sample_weight)


def _utility(pair: float, estimator: Any, X: Any, y: Any, weights: Any) -> float:
    # Pipelines and searches pass on only the methods that scikit-learn knows.
    while isinstance(estimator, Pipeline) or hasattr(estimator, "best_estimator_"):
        if isinstance(estimator, Pipeline):
            X = estimator[:-1].transform(X) if len(estimator) > 1 else X
            estimator = estimator[-1]
        else:
            estimator = estimator.best_estimator_
    sets = estimator.predict_set(X)
    covered = (sets & (np.asarray(y).reshape(-1, 1) == estimator.classes_)).any(axis=1)
    worths = utility_worths(pair, sets.shape[1])[sets.sum(axis=1) - 1]
    return float(
        np.average(covered * worths, weights=scored_weights(y, estimator.classes_, weights))
    )


def scored_weights(y: Any, classes: Array, weights: Any) -> Any:
    """Give the weight 0 to each row whose label is a set, such as A|B."""
    labels, codes = np.unique(np.asarray(y).astype(str).ravel(), return_inverse=True)
    plain = ~possible_classes(labels.tolist(), [*map(str, classes)])[codes].any(axis=1)
    return weights if plain.all() else plain * (1.0 if weights is None else np.asarray(weights))
