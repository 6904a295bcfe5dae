"""Choosing the caution value on rows that the model was not trained on."""

import math
from dataclasses import replace

import numpy as np

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.measures.sets import measure
from credal_engine.models.chain import Chain
from credal_engine.models.classifier import CautionChoice, Classifier
from credal_engine.options.setting import Setting
from credal_engine.prediction.fold import Fold
from credal_engine.prediction.forecast import Forecast
from credal_engine.settings.values import Settings
from credal_engine.tables.text import count_text, counted
from credal_engine.training_data.data import TrainingData
from credal_engine.training_data.splitters import RandomHoldout, StratifiedFolds

_HELD_OUT = 0.25
_GRID_STEPS = 41
_REFINEMENTS = 8


def fit_and_choose(data: TrainingData, settings: Settings, job: Job) -> Classifier:
    """A classifier with the caution value that the setting `tune` asks for."""
    data = data.labelled()
    if len(data) < 2:
        raise InputError("choosing the caution value takes at least two labelled training rows")
    manual, holds_out = settings.replace(tune="none"), settings.tuning.calibrate_on == "holdout"
    splitter = RandomHoldout(_HELD_OUT) if holds_out else StratifiedFolds(manual.family.inner_folds)
    seed = [settings.tuning.model_seed] if holds_out else [0, 0]
    splits = splitter.inner_splits(data, np.random.default_rng(seed))
    fitting, fits = job.part(0, 0.8), len(splits) + (not holds_out)
    folds, start = [], 0
    for number, split in enumerate(splits):
        step = fitting.step(number, fits)
        step.report(0)
        fitted = Classifier.fit(data.take(split.train), manual.family, manual.options, step)
        folds.append(Fold(Chain.alone(data.target, fitted), start + np.arange(len(split.test))))
        start += len(split.test)
    if not holds_out:
        fitted = Classifier.fit(data, manual.family, manual.options, fitting.step(fits - 1, fits))
    held = data.take(np.concatenate([split.test for split in splits]))
    forecast = Forecast(folds, 0, held.rows, held.labels, manual, job.part(0.8, 1), held.weights)
    return replace(fitted, choice=choose_caution(forecast, settings, job.silent(), not data.roles))


def caution_grid(caution: Setting, steps: int = _GRID_STEPS) -> Floats:
    """Values across the slider, from the least cautious to the most."""
    slider = caution.slider
    assert slider is not None
    share = np.linspace(0, 1, steps)
    if slider.scale == "linear":
        values = slider.low + share * (slider.high - slider.low)
    else:
        # A scale of many decades changes mostly in its top few, so those get most of the steps.
        bent = 1 - (1 - share) ** 2 if slider.high / slider.low > 1e5 else share
        values = slider.low * (slider.high / slider.low) ** bent
    values = np.array([float(f"{value:.4g}") for value in values])
    return values if slider.cautious_end == "high" else values[::-1]


def choose_caution(
    forecast: Forecast, settings: Settings, job: Job, exchangeable: bool = True
) -> CautionChoice:
    """Every row of the forecast has a known class and was not trained on.

    Rows with groups, a time order or weights are not `exchangeable` with new ones.
    """
    caution, goal = settings.caution, settings.tuning.tune
    assert caution is not None and caution.slider is not None
    manual = settings.replace(tune="none")
    weights = forecast.weights
    noun = "held-out row" if weights is None else "held-out case"
    size = len(forecast) if weights is None else float(weights.sum())
    rows = counted(size, noun)

    def score(name: str, value: float) -> float:
        decision = forecast.decide(manual.replace(**{caution.name: value}), job=job)
        return measure(decision, forecast.truth, None, weights)[name] or 0.0

    def choice(value: float, note: str, reached: bool = True, exact: bool = False) -> CautionChoice:
        symbol = caution.slider.symbol if caution.slider else caution.label
        return CautionChoice(
            caution.name, float(value), f"{symbol} = {value:.3g} {note}", reached, exact
        )

    grid = caution_grid(caution)
    if goal != "coverage":
        scores = [score(goal, value) for value in grid]
        return choice(grid[np.argmax(scores)], f"gave the best {goal} on {rows}.")

    level = settings.tuning.coverage
    wanted = f"{100 * level:g}% coverage"
    # Split conformal prediction: the set may miss one row fewer than this.
    rank = math.floor((1 - level) * (size + 1) + 1e-9)
    plausibility = forecast.plausibility_under(manual, job)
    if rank < 1:
        needed = math.ceil(level / (1 - level) - 1e-9)
        note = f"is the most cautious: {wanted} takes {counted(needed, noun)}, "
        note += f"and there are {count_text(size)}."
        return choice(grid[-1], note, reached=False)
    if plausibility is not None:
        own = plausibility[np.arange(len(forecast)), forecast.truth]
        rising = np.argsort(own)
        missed = np.arange(1, size + 1) if weights is None else weights[rising].cumsum()
        value = own[rising[np.searchsorted(missed[:-1], rank - 1, side="right")]]
        if value < caution.limits[0]:
            value = caution.limits[0]
            note = _shortfall(wanted, score("coverage", value), rows, settings)
            return choice(value, note, reached=False)
    else:
        share = (size + 1 - rank) / size - 1e-12
        first = next((i for i, value in enumerate(grid) if score("coverage", value) >= share), None)
        if first is None:
            note = _shortfall(wanted, score("coverage", grid[-1]), rows, settings)
            return choice(grid[-1], note, reached=False)
        short, value = grid[max(first - 1, 0)], grid[first]
        for _ in range(_REFINEMENTS):
            middle = (short + value) / 2
            short, value = (
                (short, middle) if score("coverage", middle) >= share else (middle, value)
            )
    exact = exchangeable and plausibility is not None and settings.tuning.calibrate_on == "holdout"
    if exact:
        guarantee = "exact, on average, for new rows drawn like these"
    elif settings.tuning.calibrate_on == "folds":
        guarantee = "approximate, since the folds' models stand in for the final one"
    elif not exchangeable:
        guarantee = "approximate, since the rows have groups, a time order or weights"
    else:
        guarantee = "approximate, since this model's sets need not grow steadily with caution"
    return choice(value, f"gives {wanted}, by {rows}. The guarantee is {guarantee}.", exact=exact)


def _shortfall(wanted: str, reached: float, rows: str, settings: Settings) -> str:
    note = f"is the most cautious, yet {wanted} is out of reach: it covers {reached:.1%} of {rows}."
    remedy = " Where classes overlap, the rule bayes-set (Best set) can reach further."
    return note + ("" if settings.decision.rule == "bayes-set" else remedy)
