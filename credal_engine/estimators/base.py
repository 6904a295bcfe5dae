"""What every scikit-learn classifier here shares. A subclass only names its parameters."""

import warnings
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from credal_engine.core.arrays import MISSING, Array, Bools, Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.estimators.fit_arguments import with_row_roles
from credal_engine.goals.budget import within_budget
from credal_engine.models.classifier import unused_columns
from credal_engine.prediction.forecast import Forecast, flag_notes
from credal_engine.prediction.screening import Screening
from credal_engine.prediction.training_summary import summarise
from credal_engine.settings.values import Settings
from credal_engine.tables.columns.column import ColumnEdit
from credal_engine.tables.dataset import Dataset, prepare
from credal_engine.tables.rows import Rows, Variable
from credal_engine.tables.table import Table, table_from_frame
from credal_engine.training.fitting import fit_classifier
from credal_engine.training_data.data import TrainingData

_Class = TypeVar("_Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: _Class) -> _Class:
    """Make the class's fields the keywords of its constructor, which scikit-learn reads."""
    dataclass(cls, kw_only=True, eq=False, repr=False)
    return cls


def of_a_cut(values: Floats | None, noun: str) -> Floats:
    if values is None:
        raise InputError(
            f"these settings give no {noun}: that takes an α-cut, by the likelihood estimator "
            "or the aggregate cut"
        )
    return values


def features_of(table: Table, is_named: bool, labels: Ints, independent_rows: bool) -> Dataset:
    """As from a file, identifiers and the like are set aside. An array has only features."""
    everything = dict.fromkeys(table.names, ColumnEdit(role="feature"))
    dataset = prepare(table, [], None if is_named else everything)
    if not dataset.features:
        dataset = prepare(table, [], everything)
    # These edits are not the user's, so they overrule no tie.
    dataset = replace(dataset, edits={}, independent_rows=independent_rows).tied(labels=[labels])
    if aside := [note for each in dataset.columns if each.role == "id" for note in each.notes]:
        warnings.warn(" ".join(aside), stacklevel=3)
    return dataset


@parameters
class CredalEstimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Parameters are settings of the same name; None leaves one at its default.

    Text and `Categorical` columns are levels, and numeric ones are numbers. Parameters that
    need no training, such as `alpha`, `rule` and `loss`, may be set again after `fit`.
    """

    _model: ClassVar[str]

    alpha: float | None = None
    rule: str | None = None
    loss: Any = None
    credal_set: str | None = None
    pessimism: float | None = None
    set_score: str | None = None
    utility: float | None = None
    beta: float | None = None
    tune: str | None = None
    coverage: float | None = None
    coverage_by: str | None = None
    decided_accuracy: float | None = None
    review_share: float | None = None
    review_cost: float | None = None
    undecided: str | None = None
    calibrate_on: str | None = None
    hand_over: str | None = None
    missing: str | None = None
    far_values: str | None = None
    model_seed: int | None = None
    independent_rows: bool = False

    def _settings(self) -> Settings:
        given = {name: v for name, v in self.get_params(deep=False).items() if v is not None}
        given.pop("independent_rows", None)
        if "search_score" in given:  # scikit-learn keeps the name `score` for a method.
            given["score"] = given.pop("search_score")
        return Settings(model=self._model, **given)

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, order: Any = None
    ) -> Self:
        """Rows whose label is None or NaN are skipped. In a graph, the class has y's name.

        A row stands for `sample_weight` cases. Wherever fitting holds rows out, those with equal
        `groups` stay together, and the held-out ones are later in `order` (numbers or dates).
        """
        settings = self._settings().for_training()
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
        self.classes_, labels[labelled] = np.asarray(classes), codes
        dataset = features_of(table, isinstance(X, pd.DataFrame), labels, self.independent_rows)
        self._names = table.names
        self._target = Variable(name, "categorical", tuple(map(str, self.classes_)))
        data = TrainingData(
            dataset.rows(), (self._target,), (labels,), dataset.groups, None, dataset.order
        )
        data = with_row_roles(data, sample_weight, groups, order)
        self._classifier = fit_classifier(data, settings)
        self._features, self._summaries = summarise(dataset.features, data.labelled().rows)
        choice = self._classifier.choice
        self.caution_ = choice.value if choice else None
        self.goal_reached_ = choice.reached if choice else None
        self.goal_note_ = choice.note if choice else None
        self._given_at_fit = self._settings()
        return self

    def predict(self, X: Any) -> Array:
        """The best guess for each row."""
        guesses = self._forecast(X).decide(self._settings()).best_guess
        labels: Array = self.classes_[guesses]
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """The precise estimate: rows × classes."""
        return self._forecast(X).probabilities

    def predict_set(self, X: Any, review_rows: int | None = None) -> Bools:
        """Whether each class is in each row's set: rows × classes.

        With `review_rows`, the caution is the most that leaves at most so many undecided.
        """
        forecast, settings = self._forecast(X), self._settings()
        if review_rows is not None:
            settings = within_budget(lambda: [[forecast]], settings, review_rows)
        return forecast.decide(settings).sets

    def predict_interval(self, X: Any) -> Floats:
        """The lower and upper probability: rows × classes × 2."""
        return np.stack(self._forecast(X).intervals(self._settings()), axis=-1)

    def predict_plausibility(self, X: Any) -> Floats:
        """Rows × classes. Under maximality and 0/1 loss, the set at any α is `plausibility ≥ α`."""
        return of_a_cut(self._forecast(X).plausibility, "plausibilities")

    def predict_evidence(self, X: Any) -> Floats:
        """About how many rows' worth of data stand behind each row. Networks have none."""
        return of_a_cut(self._forecast(X).evidence, "evidence")

    def predict_notes(self, X: Any) -> list[str]:
        """For each row, what to know of its answer, such as that it is approximate; or nothing."""
        return self._forecast(X).notes()

    @property
    def approximations_(self) -> tuple[str, ...]:
        """Labels for all that is approximate in the sets and intervals. Empty if they are exact."""
        check_is_fitted(self)
        rows, settings = Rows.none([each.variable for each in self._features]), self._settings()
        return Forecast.by(self._classifier, self._target, rows, settings).approximations(settings)

    def _forecast(self, X: Any) -> Forecast:
        check_is_fitted(self)
        settings = self._settings()
        if settings.redo_from(self._given_at_fit) == "fit":
            raise InputError("these parameters need the model to be fitted again")
        table = self._table(X, reset=False)
        unused = unused_columns([self._classifier], [each.variable for each in self._features])
        rows = Screening.of([table], self._features, self._summaries, unused).rows(table, settings)
        if rows.flags:
            counts = Counter({note: int(flagged.sum()) for note, flagged in rows.flags.items()})
            warnings.warn("; ".join(flag_notes(counts)), stacklevel=3)
        return Forecast.by(self._classifier, self._target, rows, settings, for_one_answer=True)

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
