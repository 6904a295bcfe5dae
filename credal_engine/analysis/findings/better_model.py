"""Whether the automatic model is clearly better, on a bounded part of a run's own test."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings.finding import USE_AUTO, Finding
from credal_engine.analysis.findings.training import mean_gain
from credal_engine.core.arrays import Floats, at_most
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.prevalence import Prevalence
from credal_engine.data.rows import Rows
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import best_guesses
from credal_engine.predicting.fold import Fold, errors_differ, loss_matrix
from credal_engine.predicting.training.fitting import fit_models

CHALLENGER = Settings(model="auto")
_MOST_TRAINING_ROWS, _MOST_TRAINING_CELLS, _FEWEST_TRAINING_ROWS = 5_000, 400_000, 200
_ROWS_TRAINED_IN_ALL, _MOST_ROUNDS, _MOST_TESTED = 10_000, 10, 3_000
_ERRORS_OF_DOUBT, _LEAST_POINTS, _LEAST_SAVING = 2.33, 0.01, 0.1


@dataclass(frozen=True, eq=False)
class Trial:
    """All that the comparison takes, light enough to send to another process.

    Each round is one of the run's splits, cut down: its training rows, its tested rows, and the
    run's own probabilities for those.
    """

    rounds: tuple[tuple[Rows, Rows, Floats], ...]
    loss: Floats
    by_cost: bool
    is_sample: bool
    prevalence: Prevalence | None = None

    @classmethod
    def of(cls, run: Run) -> Trial | None:
        """None for several targets, for a test with noise, and for the automatic model itself."""
        plan, settings = run.plan, run.settings
        if len(run.dataset.targets) > 1 or plan.is_noisy or settings.family is CHALLENGER.family:
            return None
        if any(settings.directions):  # The automatic model could not honour them.
            return None
        data, forecast = run.dataset.rows_with_labels(), run.predictions.forecasts[0]
        fair = forecast.scored & (forecast.truth < len(forecast.classes))
        cells = _MOST_TRAINING_CELLS // len(data.variables)
        size = int(np.clip(cells, _FEWEST_TRAINING_ROWS, _MOST_TRAINING_ROWS))
        rounds, trained, tested, is_sample = [], 0, 0, False
        for split in plan.divide(data, 0)[:_MOST_ROUNDS]:
            rows = np.arange(len(forecast)) if plan.test is not None else split.test
            rows, kept = at_most(rows[fair[rows]], _MOST_TESTED), at_most(split.train, size)
            if len(rows):
                own = forecast.probabilities[rows]
                rounds.append((data.take(kept), forecast.as_counted.take(rows), own))
            trained, tested = trained + len(kept), tested + len(rows)
            is_sample |= len(kept) < len(split.train)
            if trained >= _ROWS_TRAINED_IN_ALL or tested >= _MOST_TESTED:
                break
        loss = loss_matrix(settings["loss"], forecast.target)
        by_cost = errors_differ(settings, forecast.target)
        return (
            cls(tuple(rounds), loss, by_cost, is_sample, settings["prevalence"]) if rounds else None
        )

    def verdict(self, job: Job = UNWATCHED) -> Finding | None:
        job = job.part(0, 1, "Trying the automatic model")
        steps = (job.step(n, len(self.rounds)) for n in range(len(self.rounds)))
        losses = np.hstack([self._losses(*each, next(steps)) for each in self.rounds])
        weights = np.concatenate([test.row_weights for _, test, _ in self.rounds])
        own, other = np.average(losses, axis=1, weights=weights).tolist()
        gain, error = mean_gain(losses[0] - losses[1], weights)
        least = max(_LEAST_SAVING * abs(own), 0 if self.by_cost else _LEAST_POINTS)
        if gain <= max(least, _ERRORS_OF_DOUBT * error):
            return None
        if self.by_cost:
            figures = f"costs {other:.3g} a row, against {own:.3g}"
        else:
            figures = f"is right in {1 - other:.1%}, against {1 - own:.1%}"
        though = ", though it learned from only a sample" if self.is_sample else ""
        return Finding(
            "better-model",
            "advice",
            f"The automatic model does better: on the same {len(weights):,} test rows its best "
            f"guess {figures}{though}.",
            (self.rounds[0][0].target.name,),
            remedy=USE_AUTO,
        )

    def _losses(self, training: Rows, test: Rows, own: Floats, job: Job) -> Floats:
        """Give the losses of the run's model and of the automatic one: 2 × rows."""
        (model,), classes = fit_models(training, CHALLENGER, job)[0], training.target.levels
        fold = Fold(model, training.target, np.arange(0), prevalence=self.prevalence)
        other = fold.in_use(model.ask(test, CHALLENGER.options, job.silent()).probabilities)
        guesses = np.array([best_guesses(each, classes, self.loss) for each in (own, other)])
        return np.asarray(self.loss[guesses, test.labels])


def try_better_model(run: Run, job: Job = UNWATCHED) -> Finding | None:
    """Train the automatic model on the run's own splits, and say if it is clearly better."""
    trial = Trial.of(run)
    return trial.verdict(job) if trial else None
