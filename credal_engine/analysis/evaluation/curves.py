"""The measures at every step of the caution slider, and after training on fewer rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from credal_engine.analysis.evaluation.folds import fit_fold
from credal_engine.analysis.evaluation.validation import Run, out_of_fold, settings_to_fit
from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.goals.ladder import caution_grid
from credal_engine.predicting.measures.decisions import pooled_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.own_decisions import rows_to_learn

CURVE_MEASURES = ("determinacy", "single_accuracy", "coverage", "u65", "u80")
JOINT_CURVE_MEASURES = ("abstention_rate", "error_on_decided", "hamming_loss", "subset_accuracy")
FLAT_COST = "With no price for a review, an undecided row costs what its best guess does."

_MOST_ROWS = 10_000
_MOST_SLOW_ROWS = 1_000
_FEW_CLASSES = 5
_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)
_FEWEST_ROWS = 6


@dataclass(frozen=True, eq=False)
class Curves:
    """`measures` has one entry for each of `values`, which run from least to most cautious."""

    caution: Setting
    values: Floats
    measures: tuple[Mapping[str, Any], ...]
    note: str = ""
    """Says so if the figures come from a sample of the rows."""

    def series(self, name: str, target: str | None = None) -> Floats:
        return series(self.measures, name, target)


def series(measures: Sequence[Mapping[str, Any]], name: str, target: str | None = None) -> Floats:
    """One measure of each entry, NaN where undefined. `target` picks one of several targets."""
    own = measures if target is None else [each["targets"][target] for each in measures]
    return np.array([each[name] for each in own], dtype=np.float64)


def caution_curves(
    repeats: Sequence[Predictions], settings: Settings, job: Job = UNWATCHED
) -> Curves | None:
    """None where the settings have no caution value."""
    if (caution := settings.caution) is None:
        return None
    manual, note = settings.replace(tune="none", undecided="keep"), ""
    job = job.part(0, 1, "Drawing the curves")
    most = _most_rows(repeats, manual, job)
    if most is not None and len(repeats[0].forecasts[0]) > most:
        scored = len(scored_rows(repeats[0]))
        repeats = [_sample(each, most, seed, manual, job) for seed, each in enumerate(repeats)]
        if most < scored:
            note = f"Approximate: from a random sample of {most:,} of the {scored:,} tested rows."
    values = caution_grid(caution)
    measures = []
    for step, value in enumerate(values):
        job.report(step / len(values))
        own = manual.replace(**{caution.name: value})
        measures.append(pooled_measures(repeats, own, job.silent()))
    return Curves(caution, values, tuple(measures), note)


def scored_rows(predictions: Predictions) -> Ints:
    """The rows that count for at least one target."""
    return np.flatnonzero(np.any([each.scored for each in predictions.forecasts], axis=0))


def _most_rows(repeats: Sequence[Predictions], settings: Settings, job: Job) -> int | None:
    """For each repeat. None where stored plausibilities make all rows affordable."""
    forecasts = repeats[0].forecasts
    if all(each.plausibility_under(settings, job.silent()) is not None for each in forecasts):
        return None
    classes = max(len(each.classes) for each in forecasts)
    slow = classes > _FEW_CLASSES or settings["rule"] == "e-admissibility"
    return max(_MOST_SLOW_ROWS, (_MOST_SLOW_ROWS if slow else _MOST_ROWS) // len(repeats))


def _sample(
    predictions: Predictions, size: int, seed: int, settings: Settings, job: Job
) -> Predictions:
    rows = np.sort(np.random.default_rng(seed).permutation(scored_rows(predictions))[:size])
    folds = [tuple(each.unasked(each.among(rows)) for each in own) for own in predictions.folds]
    some = predictions.rows.take(rows)
    return Predictions.make(predictions.table, "", some, folds, settings, job.silent())


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The tested rows as predicted after training on each of `sizes` rows, smallest first."""

    sizes: tuple[int, ...]
    predictions: tuple[Predictions, ...]

    def measures(self, settings: Settings, job: Job = UNWATCHED) -> list[dict[str, Any]]:
        """At each size. `settings` may differ from the run's in the "decide" stage."""
        return [pooled_measures([each], settings, job.silent()) for each in self.predictions]


def learning_curve(run: Run, job: Job = UNWATCHED) -> LearningCurve:
    """On the splits of the first repeat. The last point is that repeat itself."""
    data, plan = rows_to_learn(run.dataset), run.plan
    settings = settings_to_fit(run.settings, plan)
    splits, random = plan.divide(data, 0), np.random.default_rng(plan.seed)
    orders = [_order_of_use(data, split.train, random) for split in splits]
    full = round(np.mean([len(order) for order in orders]))
    sizes = [size for share in _SHARES if (size := round(share * full)) >= _FEWEST_ROWS]
    if not sizes:
        raise InputError(f"a learning curve needs {2 * _FEWEST_ROWS} training rows, not {full}")
    predictions = []
    for place, size in enumerate(sizes):
        step = job.step(place, len(sizes), f"Training on {size:,} rows")
        folds = []
        for fold, (order, split) in enumerate(zip(orders, splits, strict=True)):
            step.report(fold / len(splits))
            # Later periods have more rows before them, and each keeps its proportion.
            own = size if data.order is None else max(round(size * len(order) / full), 2)
            fewer = replace(split, train=np.sort(order[:own]))
            folds.append(fit_fold(data, fewer, settings, plan, random, step.silent()))
        tested = out_of_fold(run.dataset, run.predictor, run.plan, folds, step.silent())
        predictions.append(replace(run, repeats=(tested,)).with_goal_met(step.silent()).predictions)
    return LearningCurve((*sizes, full), (*predictions, run.predictions))


def _order_of_use(data: Rows, rows: Ints, random: np.random.Generator) -> Ints:
    """More data means a longer history under a time order, and more groups under groups."""
    if data.order is not None:
        rows = random.permutation(rows)
        return rows[np.argsort(-data.order[rows], kind="stable")]
    rows = balanced_order(rows, data.strata, random)
    if data.groups is None:
        return rows
    _, first, owners = np.unique(data.groups[rows], return_index=True, return_inverse=True)
    turns = np.argsort(balanced_order(np.arange(len(first)), data.strata[rows[first]], random))
    return rows[np.argsort(turns[owners], kind="stable")]


def balanced_order(rows: Ints, groups: Ints, random: np.random.Generator) -> Ints:
    """The rows shuffled so that any first part holds the groups in their proportions."""
    rows = random.permutation(rows)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    _, starts, counts = np.unique(groups[rows], return_index=True, return_counts=True)
    ranks = np.arange(len(rows)) - np.repeat(starts - random.random(len(starts)), counts)
    return rows[np.argsort(ranks / np.repeat(counts, counts))]
