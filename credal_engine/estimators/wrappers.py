"""Credal predictions from members that were trained elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble as ensembles
from sklearn.pipeline import Pipeline
from sklearn.utils import indexable
from sklearn.utils.validation import validate_data

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import Column, ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.table import Table, table_from_frame
from credal_engine.estimators.base import Answering, target_of
from credal_engine.models.evidence import closeness
from credal_engine.models.footprint import ASSUMED_ROWS, Footprint
from credal_engine.models.members import MemberModel
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.forecast import Forecast

# These give their members arrays; the others pass rows on as they come.
_ON_ARRAYS = (
    ensembles.RandomForestClassifier,
    ensembles.ExtraTreesClassifier,
    ensembles.BaggingClassifier,
    ensembles.AdaBoostClassifier,
)
_ON_ANYTHING = (ensembles.VotingClassifier, ensembles.StackingClassifier)
_AVERAGES = (*_ON_ARRAYS[:3], ensembles.VotingClassifier)
_MOST_THINNESS = 0.25
"""Times the closeness: what a forest has, whose trees disagree far more than it errs."""


class CredalMembers(Answering):
    """Sets and intervals from an array of probabilities: rows × members × classes.

    `settings` are those of a forest that need no training, such as `alpha`, `aggregate`, `keep`,
    `distance`, `rule` and `loss`. The α-cut's evidence grows with the number of `training_rows`.
    """

    def __init__(
        self,
        probabilities: Any,
        classes: Any = None,
        *,
        training_rows: int = ASSUMED_ROWS,
        class_order: Any = None,
        training_shares: Any = None,
        **settings: Any,
    ) -> None:
        members = _checked_probabilities(probabilities)
        size, count, class_count = members.shape
        self.classes_ = np.arange(class_count) if classes is None else np.asarray(classes)
        if self.classes_.shape != (class_count,):
            raise InputError(f"the array has {class_count} classes, not {self.classes_.size}")
        self._chosen = _checked_settings(settings)
        if not (isinstance(training_rows, Real) and 1 <= training_rows < np.inf):
            raise InputError(f"training_rows must be a number from 1, not {training_rows!r}")
        footprint = Footprint.unknown(training_rows)
        target, self._places = target_of("class", self.classes_, class_order)
        model = _Outside(members.__getitem__, np.ones(count), target, self._places, footprint)
        model.shares = _checked_shares(training_shares, self._places, self._chosen)
        self._made: Forecast = model.forecast(Rows((), (), size), self._chosen)
        self.approximations_ = self._made.approximations(self._chosen)

    def _forecast(self, X: None) -> Forecast:
        return self._made


class CredalEnsemble(Answering):
    """A fitted scikit-learn ensemble, a pipeline that ends in one, or a list of classifiers.

    Each member has its weight in the ensemble. `settings` and the results are as for
    `CredalMembers`. The α-cut also takes boosting, stacking or any other fitted classifier, as
    one member. Give it the X that it was `trained_on`, and rows unlike those get no evidence.
    """

    def __init__(
        self,
        ensemble: Any,
        *,
        trained_on: Any = None,
        class_order: Any = None,
        training_shares: Any = None,
        **settings: Any,
    ) -> None:
        self._chosen = _checked_settings(settings)
        self._steps: Any = ensemble[:-1] if isinstance(ensemble, Pipeline) else ()
        self._ensemble = ensemble[-1] if isinstance(ensemble, Pipeline) else ensemble
        is_average = isinstance(self._ensemble, (*_AVERAGES, list, tuple))
        if not is_average and self._chosen["aggregate"] in ("cut", "mean"):
            self._ensemble = [self._ensemble]
        self._members = _members_of(self._ensemble)
        self._weights = _weights_of(self._ensemble, len(self._members))
        self.classes_, self._positions = _class_positions(self._ensemble, self._members)
        self._target, self._places = target_of("class", self.classes_, class_order)
        self._shares = _checked_shares(training_shares, self._places, self._chosen)
        self._features, self._footprint = None, Footprint.unknown()
        if trained_on is not None:
            table = _table(trained_on)
            dataset = prepare(table, [], dict.fromkeys(table.names, ColumnEdit(role="feature")))
            # Later dates and other texts are no sign of an unlike row.
            self._features = [each for each in dataset.features if not each.variable.form]
            self._footprint = Footprint.fit(encode_rows(table, self._features))
        nobody = self._model(lambda rows: np.empty(0)).forecast(Rows((), (), 0), self._chosen)
        self.approximations_ = nobody.approximations(self._chosen)

    def _model(self, answers: Callable[[Ints], Floats]) -> _Outside:
        model = _Outside(answers, self._weights, self._target, self._places, self._footprint)
        model.shares = self._shares
        return model

    def _forecast(self, X: Any) -> Forecast:
        rows = Rows((), (), X.shape[0] if hasattr(X, "shape") else len(X))
        if self._features is not None:
            names = None if isinstance(X, pd.DataFrame) else [each.name for each in self._features]
            rows = encode_rows(_table(X, names), self._features)
        (X,) = indexable(self._steps.transform(X) if len(self._steps) else X)
        if isinstance(self._ensemble, _ON_ARRAYS):
            leniently = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False}
            X = validate_data(self._ensemble, X, reset=False, **leniently)
        model = self._model(lambda some: self._ask(_rows_of(X, some), len(some)))
        return model.forecast(rows, self._chosen)

    def _ask(self, X: Any, size: int) -> Floats:
        answers = np.zeros((size, len(self._members), len(self.classes_)))
        subsets = getattr(self._ensemble, "estimators_features_", None)
        for number, member in enumerate(self._members):
            own = X if subsets is None else X[:, subsets[number]]
            answers[:, number, self._positions[number]] = member.predict_proba(own)
        return _checked_probabilities(answers)


class _Outside(MemberModel):
    """Its last feature is the row's number, which `answers` turns into distributions."""

    def __init__(
        self,
        answers: Callable[[Ints], Floats],
        weights: Floats,
        target: Column,
        places: Ints,
        footprint: Footprint,
    ) -> None:
        self.footprint, self.known = footprint, np.arange(len(places))
        self._answers, self.member_count, self.class_count = answers, len(weights), len(places)
        self.weights = weights / weights.sum()
        self._target, self._columns = target.variable, np.argsort(places)

    def distributions(self, rows: Rows) -> Floats:
        return self._answers(rows.values[-1]).take(self._columns, axis=2)

    def estimate(self, rows: Rows) -> tuple[Floats, Floats]:
        """The members' spread, but no more than a forest's error, which a lone member gets."""
        mean, thinness = super().estimate(rows)
        most = _MOST_THINNESS * closeness(mean) + self.shared_error
        return mean, most if self.member_count == 1 else np.minimum(thinness, most)

    def forecast(self, rows: Rows, settings: Settings) -> Forecast:
        rows = replace(rows, doubtful={}).with_columns(
            [Variable("row", "numeric")], [np.arange(len(rows))]
        )
        fold = Fold(self, self._target, np.arange(0))
        return Forecast.by(fold, self._target, rows, settings)


def _rows_of(X: Any, rows: Ints) -> Any:
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def _table(X: Any, names: list[str] | None = None) -> Table:
    if isinstance(X, pd.DataFrame):
        return table_from_frame(X)
    if (array := np.asarray(X)).ndim != 2 or (names and len(names) != array.shape[1]):
        raise InputError("with trained_on, rows must be a DataFrame or a dense array of its width")
    return table_from_frame(pd.DataFrame(array, columns=names).infer_objects())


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


def _weights_of(ensemble: Any, count: int) -> Floats:
    weights = getattr(ensemble, "estimator_weights_", None)
    if isinstance(ensemble, ensembles.VotingClassifier) and ensemble.weights is not None:
        pairs = zip(ensemble.estimators, ensemble.weights, strict=True)
        weights = [weight for (_, member), weight in pairs if member != "drop"]
    return np.ones(count) if weights is None else np.array(weights[:count], dtype=float)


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
    return Settings(**{"model": "forest", **given})


def _checked_shares(given: Any, places: Ints, settings: Settings) -> Floats | None:
    if settings["prevalence"] is None:
        return None
    shares = np.asarray(given)
    if shares.dtype.kind not in "iuf" or shares.shape != places.shape or not (shares > 0).all():
        raise InputError("a prevalence needs training_shares: a positive number for each class")
    return np.asarray(shares[np.argsort(places)] / shares.sum())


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
