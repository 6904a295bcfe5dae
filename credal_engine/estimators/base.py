"""What every scikit-learn classifier here shares. A subclass only names its parameters."""

import warnings
from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED
from credal_engine.data.columns.column import KIND_OF_ROLE, Column, ColumnEdit, Role, checked_order
from credal_engine.data.columns.contents import Contents
from credal_engine.data.dataset import Dataset, prepare
from credal_engine.data.label_sets import classes_among, possible_classes
from credal_engine.data.row_roles import read_role
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table, table_from_frame
from credal_engine.data.text import listed
from credal_engine.estimators.parameters import asked_settings, parameters
from credal_engine.estimators.scorers import scored_weights
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.forecast import Forecast, flag_notes
from credal_engine.predicting.goals.budget import within_budget
from credal_engine.predicting.training.fitting import train_on


class Answering(ABC):
    """The ways to ask any credal classifier about the rows `X`."""

    classes_: Array
    _chosen: Settings
    _places: Ints
    """Where each of `classes_`, which scikit-learn wants sorted, lies among the model's classes."""

    def _settings(self) -> Settings:
        return self._chosen

    @abstractmethod
    def _forecast(self, X: Any) -> Forecast: ...

    def predict(self, X: Any = None) -> Array:
        """Give the best guess for each row."""
        guesses = self._forecast(X).decide(self._settings()).best_guess
        labels: Array = self.classes_[np.argsort(self._places)[guesses]]
        return labels

    def predict_proba(self, X: Any = None) -> Floats:
        """Give the precise estimate: rows × classes."""
        return self._forecast(X).probabilities[:, self._places]

    def predict_set(self, X: Any = None, review_rows: int | None = None) -> Bools:
        """Say whether each class is in each row's set: rows × classes.

        With `review_rows`, the caution is the most that leaves at most so many undecided.
        """
        forecast, settings = self._forecast(X), self._settings()
        if review_rows is not None:
            settings = within_budget(lambda: [[forecast]], settings, review_rows)
        return forecast.decide(settings).sets[:, self._places]

    def predict_interval(self, X: Any = None) -> Floats:
        """Give the lower and upper probability: rows × classes × 2."""
        return np.stack(self._forecast(X).intervals(self._settings()), axis=-1)[:, self._places]

    def predict_plausibility(self, X: Any = None) -> Floats:
        """Give rows × classes. Under maximality and no `loss`, a set is `plausibility ≥ α`."""
        return _required(self._forecast(X).plausibility, "plausibilities")[:, self._places]

    def predict_evidence(self, X: Any = None) -> Floats:
        """Estimate how many rows' worth of data stand behind each row."""
        return _required(self._forecast(X).evidence, "evidence")

    def predict_notes(self, X: Any = None) -> list[str]:
        """Say what there is to know of each row's answer, such as that it is approximate."""
        return self._forecast(X).notes()


def _required(values: Floats | None, noun: str) -> Floats:
    if values is None:
        raise InputError(f"these settings give no {noun}: that takes an α-cut that has it")
    return values


def target_of(name: str, classes: Array, order: Any) -> tuple[Column, Ints]:
    """Give the target, with the classes in any `order`, and the place of each class in it."""
    labels = tuple(map(str, classes))
    if order is None:
        return Column(name, "categorical", "target", labels), np.arange(len(labels))
    checked_order(order)
    places = pd.Index(list(order)).get_indexer(pd.Index(classes))
    if (places < 0).any() or len(order) != len(labels):
        raise InputError(f"class_order must name just the classes {listed(labels, 12)}")
    levels = tuple(labels[c] for c in np.argsort(places))
    return Column(name, "categorical", "target", levels, ordered=True), places


def features_of(
    table: Table, is_named: bool, labels: Ints, independent_rows: bool, level_order: Any = None
) -> Dataset:
    """As from a file, identifiers and the like are set aside. An array has only features."""
    everything = dict.fromkeys(table.names, ColumnEdit(role="feature"))
    dataset = prepare(table, [], None if is_named else everything)
    if not dataset.features:
        dataset = prepare(table, [], everything)
    for name, levels in dict(level_order or {}).items():
        dataset = dataset.with_level_order(str(name), levels)
    # These edits are not the user's, so they overrule no tie.
    dataset = replace(dataset, edits={}, independent_rows=independent_rows).tied(labels=[labels])
    if aside := [note for each in dataset.columns if each.role == "id" for note in each.notes]:
        warnings.warn(" ".join(aside), stacklevel=3)
    return dataset


@parameters
class CredalEstimator(Answering, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A DataFrame's columns are read as a file's are: as numbers, levels, dates, texts or tags.

    Parameters that need no training, such as `alpha`, `rule` and `loss`, may be set after `fit`.
    """

    _model: ClassVar[str]

    alpha: float = 0.5
    rule: str = "maximality"
    loss: Any = None
    prevalence: Any = None
    credal_set: str = "model"
    pessimism: float = 0.5
    set_score: str = "utility"
    utility: float = 0.65
    beta: float = 1.0
    tune: str = "none"
    coverage: float | None = None
    coverage_by: str = "all"
    decided_accuracy: float | None = None
    review_share: float | None = None
    review_cost: float | None = None
    undecided: str = "keep"
    calibrate_on: str = "folds"
    hand_over: str = "none"
    missing: str = "telling"
    far_values: str = "undecided"
    model_seed: int = 0
    independent_rows: bool = False
    class_order: Any = None

    def _asked(self) -> Settings:
        return Settings(model=self._model, **asked_settings(self.get_params(deep=False)))

    def _settings(self) -> Settings:
        """A setting that follows another, as `split_s` does `s`, keeps its fitted value."""
        asked, fitted = self._asked(), self._predictor.settings
        given = asked_settings(self.get_params(deep=False))
        followers = ["missing", *(each.name for each in asked.in_force() if each.follows)]
        return asked.replace(**{name: fitted[name] for name in followers if name not in given})

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, order: Any = None
    ) -> Self:
        """Rows whose label is None or NaN are skipped. In a graph, the class has y's name.

        A row stands for `sample_weight` cases. Wherever fitting holds rows out, those with equal
        `groups` stay together, and the held-out ones are later in `order` (numbers or dates).
        """
        settings = self._asked()
        if y is None:
            raise InputError("fit requires y to be passed, but the target y is None")
        table = self._table(X, reset=True)
        name = str(getattr(y, "name", None) or "class")
        while name in table.names:
            name += "_"
        y = column_or_1d(y, warn=True)
        if len(y) != len(table):
            raise InputError(f"X has {len(table)} rows, but y has {len(y)}")
        labelled = ~pd.isna(y)
        check_classification_targets(y[labelled])
        labels = np.full(len(y), MISSING, dtype=np.int32)
        codes, classes = pd.factorize(y[labelled], sort=True)
        classes, possible = np.asarray(classes), np.zeros((len(y), 0), dtype=bool)
        texts = [*map(str, classes)]
        if (plain := sorted(classes_among(texts))) != sorted(texts):
            possible = np.zeros((len(y), len(plain)), dtype=bool)
            possible[labelled] = possible_classes(texts, plain)[codes]
            classes, codes = (
                np.array(plain, dtype=object),
                pd.Index(plain).get_indexer(pd.Index(texts))[codes],
            )
        # A fold may lack a rare grade, which still lies between its neighbours.
        lacks = self.class_order is not None and set(classes) < set(self.class_order)
        self.classes_ = np.unique(self.class_order) if lacks else classes
        target, self._places = target_of(name, self.classes_, self.class_order)
        places = self._places[pd.Index(self.classes_).get_indexer(pd.Index(classes))]
        labels[labelled] = np.where(codes == MISSING, MISSING, places[codes])
        if possible.size:
            possible = possible @ np.eye(len(target.levels), dtype=bool)[places]
        is_named, orders = isinstance(X, pd.DataFrame), getattr(self, "level_order", None)
        dataset = features_of(table, is_named, labels, self.independent_rows, orders)
        self._names = table.names
        data = replace(
            dataset.rows(),
            targets=(target.variable,),
            all_labels=(labels,),
            possible={name: possible} if possible.size else {},
            groups=dataset.groups,
            order=dataset.order,
        )
        data = _with_row_roles(data, sample_weight, groups, order)
        self._predictor = train_on(data, dataset.features, [target], settings, UNWATCHED)
        choice = next(iter(self._predictor.choices), None)
        self.caution_ = choice.value if choice else None
        self.goal_reached_ = choice.reached if choice else None
        self.goal_note_ = choice.note if choice else None
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the accuracy of the best guess. A row whose label is a set is not scored."""
        check_is_fitted(self)
        return float(super().score(X, y, scored_weights(y, self.classes_, sample_weight)))

    @property
    def approximations_(self) -> tuple[str, ...]:
        """Labels for all that is approximate in the sets and intervals. Empty if they are exact."""
        check_is_fitted(self)
        rows = Rows.none([each.variable for each in self._predictor.features])
        return self._forecast_of(rows).approximations(self._settings())

    def _forecast(self, X: Any) -> Forecast:
        check_is_fitted(self)
        table = self._table(X, reset=False)
        screening = self._predictor.screen([table])
        rows = screening.rows(table, self._settings())
        if rows.flags:
            counts = Counter({note: int(flagged.sum()) for note, flagged in rows.flags.items()})
            warnings.warn("; ".join(flag_notes(counts)), stacklevel=3)
        return self._forecast_of(rows)

    def _forecast_of(self, rows: Rows) -> Forecast:
        settings, predictor = self._settings(), self._predictor
        (fitted,) = predictor.targets
        reordered = target_of(fitted.name, self.classes_, self.class_order)[0] != fitted
        if reordered or predictor.redo_for(settings) == "fit":
            raise InputError("these parameters need the model to be fitted again")
        (fold,) = predictor.folds(np.arange(0))
        return Forecast.by(fold, predictor.variables[0], rows, settings, for_one_answer=True)

    def _table(self, X: Any, reset: bool) -> Table:
        if isinstance(X, pd.DataFrame) and (reset or hasattr(self, "feature_names_in_")):
            if reset:
                validate_data(self, X, skip_check_array=True)
            return table_from_frame(X)
        array = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
        names = None if reset else self._names
        return table_from_frame(pd.DataFrame(array, columns=names).infer_objects())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _with_row_roles(data: Rows, sample_weight: Any, groups: Any, order: Any) -> Rows:
    """Read these as a file's columns of the same roles would be."""

    def read(name: str, role: Role, given: Any) -> Array | None:
        if given is None:
            return None
        table = table_from_frame(pd.DataFrame({name: _series(name, given, len(data))}))
        # In Python a gap is None or NaN, and "NA" is a name like any other.
        column = Column(name, KIND_OF_ROLE.get(role, "numeric"), role, merge_case=False)
        values = read_role(Contents(table, name, ()), column)
        if problem := values.problem(data.trains):
            raise InputError(f"{name} {problem}")
        return values.values

    return replace(
        data,
        weights=read("sample_weight", "weight", sample_weight),
        groups=data.groups if groups is None else read("groups", "group", groups),
        order=data.order if order is None else read("order", "order", order),
    )


def _series(name: str, given: Any, size: int) -> "pd.Series[Any]":
    values = given.array if isinstance(given, pd.Series | pd.Index) else given
    if not isinstance(values, pd.api.extensions.ExtensionArray):
        values = np.asarray(values)
    if values.shape != (size,):
        raise InputError(
            f"{name} must have one value for each of {size} rows, not the shape {values.shape}"
        )
    series = pd.Series(values).infer_objects()
    if series.dtype.kind == "b":
        return series.astype(float)
    # Dates, durations, periods and ordered categories all know their own order.
    ordered = isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered
    if name == "order" and (
        ordered or series.dtype.kind in "mM" or isinstance(series.dtype, pd.PeriodDtype)
    ):
        codes = pd.factorize(series, sort=True)[0]
        return pd.Series(np.where(codes < 0, np.nan, codes))
    return series
