"""The same tests after training on fewer rows: would more data help?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from credal_engine.analysis.evaluation.folds import FoldTrainer
from credal_engine.analysis.evaluation.validation import Run, out_of_fold, settings_to_fit
from credal_engine.core.arrays import Ints
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.measures.decisions import pooled_measures
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.own_decisions import rows_to_learn

_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)
_FEWEST_ROWS = 6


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
    trainer = FoldTrainer(
        data, settings_to_fit(run.settings, plan), plan.feature_noise, plan.label_noise
    )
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
            folds.append(trainer.fit(np.sort(order[:own]), split.test, random, step.silent()))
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
