"""Credal predictions from members that were trained elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn import ensemble as ensembles
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.validation import validate_data

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.models.classifier import Classifier
from credal_engine.models.members import MemberModel
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.catalog import CATALOG
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable

# These give their members arrays; the others pass rows on as they come.
_ON_ARRAYS = (
    ensembles.RandomForestClassifier,
    ensembles.ExtraTreesClassifier,
    ensembles.BaggingClassifier,
    ensembles.AdaBoostClassifier,
)
_ON_ANYTHING = (ensembles.VotingClassifier, ensembles.StackingClassifier)


class CredalMembers:
    """Sets and intervals from an array of probabilities: rows × members × classes.

    `settings` are those of a forest that need no training, such as `aggregate` ("hull" unless
    given), `keep`, `distance`, `rule` and `loss`.
    """

    def __init__(self, probabilities: Any, classes: Any = None, **settings: Any) -> None:
        members = _checked_probabilities(probabilities)
        size, count, class_count = members.shape
        self.classes_: Array = np.arange(class_count) if classes is None else np.asarray(classes)
        if self.classes_.shape != (class_count,):
            raise InputError(f"the array has {class_count} classes, not {self.classes_.size}")
        self._settings = _checked_settings(settings)
        model = _Outside(members.__getitem__, count, self.classes_)
        self._forecast = model.forecast(size, self._settings)

    def predict(self) -> Array:
        """The best guess for each row."""
        return np.asarray(self.classes_[self._forecast.decide(self._settings).best_guess])

    def predict_proba(self) -> Floats:
        """The precise estimate: rows × classes."""
        return self._forecast.probabilities

    def predict_set(self) -> Bools:
        """Whether each class is in each row's set: rows × classes."""
        return self._forecast.decide(self._settings).sets

    def predict_interval(self) -> Floats:
        """The lower and upper probability: rows × classes × 2."""
        return np.stack(self._forecast.intervals(self._settings), axis=-1)


class CredalEnsemble:
    """A fitted scikit-learn ensemble, a pipeline that ends in one, or a list of classifiers.

    Each member counts once, whatever its weight in the ensemble. `settings` and the results
    are as for `CredalMembers`.
    """

    def __init__(self, ensemble: Any, **settings: Any) -> None:
        self._settings = _checked_settings(settings)
        self._steps: Any = ensemble[:-1] if isinstance(ensemble, Pipeline) else ()
        self._ensemble = ensemble[-1] if isinstance(ensemble, Pipeline) else ensemble
        self._members = _members_of(self._ensemble)
        self.classes_, self._positions = _class_positions(self._ensemble, self._members)

    def predict(self, X: Any) -> Array:
        return np.asarray(self.classes_[self._forecast(X).decide(self._settings).best_guess])

    def predict_proba(self, X: Any) -> Floats:
        return self._forecast(X).probabilities

    def predict_set(self, X: Any) -> Bools:
        return self._forecast(X).decide(self._settings).sets

    def predict_interval(self, X: Any) -> Floats:
        return np.stack(self._forecast(X).intervals(self._settings), axis=-1)

    def _forecast(self, X: Any) -> Forecast:
        (X,) = indexable(self._steps.transform(X) if len(self._steps) else X)
        if isinstance(self._ensemble, _ON_ARRAYS):
            leniently = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False}
            X = validate_data(self._ensemble, X, reset=False, **leniently)
        model = _Outside(
            lambda rows: self._ask(_safe_indexing(X, rows), len(rows)),
            len(self._members),
            self.classes_,
        )
        return model.forecast(X.shape[0] if hasattr(X, "shape") else len(X), self._settings)

    def _ask(self, X: Any, size: int) -> Floats:
        answers = np.zeros((size, len(self._members), len(self.classes_)))
        subsets = getattr(self._ensemble, "estimators_features_", None)
        for number, member in enumerate(self._members):
            own = X if subsets is None else X[:, subsets[number]]
            answers[:, number, self._positions[number]] = member.predict_proba(own)
        return _checked_probabilities(answers)


class _Outside(MemberModel):
    """Its only feature is the row's number, which `answers` turns into distributions."""

    def __init__(self, answers: Callable[[Ints], Floats], count: int, classes: Array) -> None:
        self._answers, self.member_count, self.class_count = answers, count, len(classes)
        self._target = Variable("class", "categorical", tuple(map(str, classes)))

    def distributions(self, rows: Rows) -> Floats:
        return self._answers(rows.values[0])

    def forecast(self, size: int, settings: Settings) -> Forecast:
        numbers = np.arange(size)
        rows = Rows((Variable("row", "numeric"),), (numbers,), size)
        return Forecast.by(
            Classifier(self, np.arange(self.class_count)), self._target, rows, settings
        )


def _members_of(ensemble: Any) -> list[Any]:
    name = type(ensemble).__name__
    if isinstance(ensemble, (*_ON_ARRAYS, *_ON_ANYTHING)):
        members = list(getattr(ensemble, "estimators_", ()))
    elif isinstance(ensemble, list | tuple):
        members = list(ensemble)
    else:
        raise InputError(
            f"{name} has no members that each give class probabilities; use a forest, "
            "bagging, voting, stacking, AdaBoost or a list of classifiers"
        )
    if not members:
        raise InputError(f"the {name} has no fitted members")
    for member in members:
        kind = type(member).__name__
        if not hasattr(member, "predict_proba"):
            raise InputError(f"the member {kind} gives no class probabilities")
        if not hasattr(member, "classes_"):
            raise InputError(f"the member {kind} is not fitted")
        if np.ndim(member.classes_[0]):
            raise InputError(f"the member {kind} predicts several targets; it must predict one")
    return members


def _class_positions(ensemble: Any, members: Sequence[Any]) -> tuple[Array, list[Ints]]:
    """All classes, and where each member's own lie among them."""
    if isinstance(ensemble, list | tuple | ensembles.AdaBoostClassifier):
        classes = np.unique(np.concatenate([member.classes_ for member in members]))
        return classes, [np.searchsorted(classes, member.classes_) for member in members]
    # The other ensembles train their members on the positions of the classes.
    return ensemble.classes_, [member.classes_.astype(np.intp) for member in members]


def _checked_settings(given: dict[str, Any]) -> Settings:
    for name in given:
        if name in CATALOG and CATALOG[name].stage == "fit":
            raise InputError(f"{name} is a setting for training, and these members are trained")
    return Settings(**{"model": "forest", "aggregate": "hull", **given})


def _checked_probabilities(given: Any) -> Floats:
    try:
        members = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("the probabilities must be one array of numbers") from error
    if members.ndim != 3 or 0 in members.shape[1:]:
        raise InputError(f"the array must be rows × members × classes, not {members.shape}")
    totals = members.sum(axis=2, keepdims=True)
    # Room for probabilities that were rounded to two or three decimals.
    proper = (np.abs(totals - 1) <= 0.025) & (members >= 0)
    if not proper.all():
        row, member, _ = np.argwhere(~proper)[0]
        raise InputError(f"row {row}, member {member}: probabilities must be ≥ 0 and sum to 1")
    return np.asarray(members / totals)
