"""The checks of a run, together with those of its table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import scipy

from credal_engine.analysis.evaluation.run_notes import SAME_GRAPH, fold_notes, overlaps
from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings.finding import (
    MOST_ROWS_NAMED,
    USE_AUTO,
    Finding,
    Remedy,
    worst_first,
)
from credal_engine.analysis.findings.opening import FEWEST_ROWS, dataset_findings
from credal_engine.analysis.findings.predicting import file_findings
from credal_engine.core.arrays import MISSING, Floats, Ints, at_most
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import encode_rows
from credal_engine.data.table import Table
from credal_engine.data.text import listed, quoted
from credal_engine.data.ties.copies import originals, too_few
from credal_engine.models.settings.tuning import GOAL_VALUES
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import CautionChoice, errors_differ, loss_matrix
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.goals.choosing import BEST_SET_ADVICE
from credal_engine.predicting.goals.ladder import percent
from credal_engine.predicting.measures.decisions import (
    auc,
    calibration_error,
    measure,
    pooled_decisions,
)
from credal_engine.predicting.predictor import Predictor, told_choices

_OUT_OF_REACH = "goal-out-of-reach"
_MOST_ROWS, _MOST_SLOW_ROWS, _MOST_CELLS = 50_000, 5_000, 1_000_000
_BEYOND_BASELINE, _BEYOND_CHANCE = 1.645, 3
"""In standard errors."""
_LEAST_MISCALIBRATION, _FEWEST_CALIBRATED = 0.1, 50
_LEAST_GAP, _LEAST_RATIO = 0.25, 3
_FALSE_SHORTFALLS = 0.05
_LEAST_AUC = 0.55
_OFFERED_COVERAGE = 0.9


def run_findings(run: Run, job: Job = UNWATCHED) -> tuple[Finding, ...]:
    """All that bears on a run's figures, worst first. The first repeat is the one judged."""
    found = list(dataset_findings(run.dataset, job=job))
    if run.plan.test is not None:
        found += copied_rows(run.dataset, run.predictions.table)
        found += _of_test_file(run, run.plan.test.name)
    for forecast in run.predictions.forecasts:
        job.check()
        found += tested_findings(forecast, run.settings, job.silent())
    return worst_first([*found, *_testing_warnings(run), *_unmet_when_tested(run, job)])


def model_findings(dataset: Dataset, predictor: Predictor, job: Job) -> tuple[Finding, ...]:
    """For a model that was trained but not tested."""
    return worst_first([*dataset_findings(dataset, job=job), *training_warnings(predictor)])


def _of_test_file(run: Run, name: str) -> Iterator[Finding]:
    unseen = [note for note in run.notes if "has classes that training never saw" in note]
    for each in file_findings(run.predictions, run.settings):
        # How a test file is read cannot be set.
        remedy = each.remedy if each.remedy and each.remedy.settings else None
        restates = (*each.restates, *(unseen if each.kind == "unseen-class" else ()))
        yield replace(each, text=f"{name}: {each.text}", remedy=remedy, restates=restates)


def training_warnings(predictor: Predictor) -> Iterator[Finding]:
    yield from _unmet_goals(predictor)
    for name in predictor.models[0].contradicted:
        stated = " and ".join(d.text for d in predictor.settings.directions if d.column == name)
        yield Finding(
            "contradicted-direction",
            "warning",
            f"You stated that {stated}, but among otherwise similar rows the data clearly go "
            "against that. The model still follows it: check the column, or take it back.",
            (name,),
        )
    for text in (*predictor.whole.warnings, *predictor.settings.notes):
        yield Finding("shaky-training", "warning", text)


def _testing_warnings(run: Run) -> Iterator[Finding]:
    yield from training_warnings(run.predictor)
    for text in fold_notes(run.predictor, run.repeats, goals=False):
        yield Finding("shaky-training", "warning", text)
    if SAME_GRAPH in run.notes:
        yield Finding("same-graph", "advice", SAME_GRAPH)
    if (test := run.plan.test) is not None:
        for text in overlaps(run.dataset, run.predictions.table):
            yield Finding("test-overlap", "warning", f"{test.name}: {text}")


def _unmet_goals(predictor: Predictor) -> Iterator[Finding]:
    names = tuple(target.name for target in predictor.targets)
    for name, choice in zip(names, predictor.choices, strict=False):
        if not choice.reached:
            columns = names if len(predictor.choices) == 1 else (name,)
            remedy = _remedy(choice, predictor.settings)
            yield Finding(_OUT_OF_REACH, "warning", choice.note, columns, remedy=remedy)


def _unmet_when_tested(run: Run, job: Job) -> Iterator[Finding]:
    """Where the full model reaches its goal, the tested ones may still fall short."""
    if not run.settings.is_tuned or not all(each.reached for each in run.predictor.choices):
        return
    folds = [own for each in run.repeats for own in each.folds if own[0].fair]
    told = (told_choices(run.predictor.variables, [f.chosen for f in own]) for own in folds)
    unmet = [c for choices in told if (c := next((c for c in choices if not c.reached), None))]
    if unmet:
        text = f"The goal was out of reach in {len(unmet):,} of the {len(folds):,} tested models, "
        text += f"whose caution is chosen on fewer rows. In the first: {unmet[0].note}"
        yield Finding(_OUT_OF_REACH, "warning", text, remedy=_remedy(unmet[0], run.settings))
    elif run.settings["tune"] in ("accuracy", "coverage"):
        yield from _short_when_tested(run, job)


def _short_when_tested(run: Run, job: Job) -> Iterator[Finding]:
    settings = run.settings
    goal = settings[GOAL_VALUES[settings["tune"]]]
    decisions = pooled_decisions(run.repeats, settings, job.silent())
    # Targets that are decided together have one goal for all their answers.
    together = settings.decides_jointly and settings["tune"] == "coverage"
    for own in [decisions] if together else [[each] for each in decisions]:
        if settings["tune"] == "coverage":
            shortfall = _uncovered(own, settings, len(run.repeats))
        else:
            right = measure(own[0])["single_accuracy"]
            is_short = right is not None and right < goal
            shortfall = f"the decided rows were right in {right:.2%}" if is_short else ""
        if shortfall:
            names = tuple(each.target.name for each in own)
            text = f"On the tested rows {percent(goal)} was out of reach for {', '.join(names)}: "
            yield Finding(_OUT_OF_REACH, "warning", f"{text}{shortfall}.", names)


def _uncovered(decisions: Sequence[Decision], settings: Settings, repeats: int) -> str:
    """Coverage is promised on average, so only a shortfall beyond chance is told."""
    cases, covered, truth = (
        np.concatenate([getattr(each, name) for each in decisions])
        for name in ("cases", "covered", "truth")
    )
    goal, groups = settings["coverage"], {"the true class": cases}
    if settings["coverage_by"] == "class":
        groups = {
            quoted(name): cases * (truth == c) for c, name in enumerate(decisions[0].target.levels)
        }
    for name, own in ((name, own) for name, own in groups.items() if own.any()):
        share, size = own @ covered / own.sum(), round(own.sum() ** 2 / (own @ own) / repeats) or 1
        if scipy.special.bdtr(round(share * size), size, goal) < _FALSE_SHORTFALLS / len(groups):
            whose = "its" if len(groups) > 1 else "the"
            return f"the answers held {name} in {share:.2%} of {whose} rows"
    return ""


def _remedy(choice: CautionChoice, settings: Settings) -> Remedy | None:
    goal = settings["tune"]
    if choice.by_class:
        return Remedy.by_settings("Cover all rows together", coverage_by="all")
    if BEST_SET_ADVICE in choice.note:
        return Remedy.by_settings("Keep the goal, with the rule Best set", rule="bayes-set")
    if choice.reachable is None:
        return None
    milder = {GOAL_VALUES[goal]: choice.reachable}
    return Remedy.by_settings(f"Ask for {percent(choice.reachable)}", **milder)


def copied_rows(dataset: Dataset, test: Table) -> Iterator[Finding]:
    old, names = dataset.rows_with_labels().for_training(), {each.name for each in dataset.features}
    copied = np.flatnonzero(originals(encode_rows(test, dataset.features), old, names) >= 0)
    alone = np.count_nonzero(np.bincount(originals(old, old, names)) == 1)
    by_nature = 0 if dataset.ties.traits else 1 - alone / len(old)
    spread = np.sqrt(2 * by_nature * (1 - by_nature) * len(test) * (1 + len(test) / len(old)))
    if not too_few(round(len(copied) - by_nature * len(test) - 3 * spread), len(test)):
        yield Finding(
            "repeated-rows",
            "serious" if len(copied) >= 0.25 * len(test) else "warning",
            f"{test.name}: {len(copied):,} of its {len(test):,} rows copy a training row, first on "
            f"{test.place(int(copied[0]))}, which flatters the figures.",
            rows=tuple(copied[:MOST_ROWS_NAMED].tolist()),
        )


def tested_findings(forecast: Forecast, settings: Settings, job: Job) -> Iterator[Finding]:
    """Check a bounded sample of the rows whose class the model knows."""
    scored = np.flatnonzero(forecast.scored & (forecast.truth < len(forecast.classes)))
    most = _MOST_ROWS if forecast.is_instant(settings) else _MOST_SLOW_ROWS
    if len(rows := at_most(scored, min(most, _MOST_CELLS // len(forecast.classes)))):
        decision, about = forecast.decide(settings, rows, job), "about " * (len(rows) < len(scored))
        chances = forecast.probabilities[rows]
        useless = list(_no_better(decision, forecast, rows, settings, about))
        # A guess that is no better also misses classes, which then goes without saying.
        yield from useless or _missed(decision, settings, about)
        yield from _miscalibrated(decision, chances, settings, about)


def mean_gain(gains: Floats, weights: Floats) -> tuple[float, float]:
    """Give the mean of the rows' paired differences, and its standard error."""
    mean = float(np.average(gains, weights=weights))
    spread = float(np.average((gains - mean) ** 2, weights=weights))
    return mean, float(np.sqrt(spread / max(weights.sum(), len(gains))))


def _no_better(
    decision: Decision, forecast: Forecast, rows: Ints, settings: Settings, about: str
) -> Iterator[Finding]:
    truth, weights, guesses = decision.truth, decision.cases, decision.best_guess
    answers, loss = forecast.baseline[rows], loss_matrix(settings["loss"], decision.target)
    by_cost = errors_differ(settings, decision.target)
    if by_cost or MISSING in answers:
        cheapest = (loss @ np.bincount(truth, weights, len(loss))).argmin()
        answers = np.full(len(truth), cheapest)
    gain, error = mean_gain(loss[answers, truth] - loss[guesses, truth], weights)
    if gain > _BEYOND_BASELINE * error:
        return
    if not by_cost:
        own, usual = (
            f"{about}{np.average(a == truth, weights=weights):.0%}" for a in (guesses, answers)
        )
        figures = f"its best guess is right in {own} of the rows, against {usual}"
    else:
        costs = [np.average(loss[each, truth], weights=weights) for each in (guesses, answers)]
        figures = f"its best guess costs {costs[0]:.3g} a row, against {costs[1]:.3g}"
    name, answer = decision.target.name, decision.target.levels[np.bincount(answers).argmax()]
    figures += ", a gap that may be chance" * (gain > 0)
    # A prevalence makes a class rare, but takes away none of the rows that tell of it.
    as_tested = forecast.rows.row_weights[rows]
    if area := _informative_area(forecast.probabilities[rows], truth, as_tested):
        advice = "Sort the rows by probability, or say what each error costs (Costs…, or --loss)."
        text = (
            f"For {quoted(name)}, the probabilities tell the classes apart (AUC {area:.2f}), but "
            f"the best guess does not clearly beat always answering {quoted(answer)}: {figures}. "
        )
        text += "They can still rank the rows." if settings["loss"] is not None else advice
        yield Finding("only-probabilities-help", "advice", text, (name,))
        return
    text = (
        f"For {quoted(name)}, the model is no better than the baseline of always answering "
        f"{quoted(answer)}: {figures}. Nor do its probabilities clearly tell the classes apart."
    )
    yield Finding("no-better-than-baseline", "serious", text, (name,))


def _informative_area(probabilities: Floats, truth: Ints, weights: Floats) -> float | None:
    """Give the AUC if it is of some use, and the probabilities go with the truth beyond chance.

    A covariance, unlike a loss, does not hold it against them that they are too sure or timid.
    """
    leaning = probabilities - np.average(probabilities, axis=0, weights=weights)
    shares = np.bincount(truth, weights, probabilities.shape[1]) / weights.sum()
    gain, error = mean_gain(leaning[np.arange(len(truth)), truth] - leaning @ shares, weights)
    area = auc(probabilities, truth, weights) if gain > _BEYOND_CHANCE * error else None
    return area if area and area >= _LEAST_AUC else None


def _miscalibrated(
    decision: Decision, probabilities: Floats, settings: Settings, about: str
) -> Iterator[Finding]:
    truth, weights = decision.truth, decision.cases
    if len(truth) < _FEWEST_CALIBRATED:
        return
    top, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    # Small groups are off by chance, so the whole must lean one way too.
    lean, error = mean_gain(top - right, weights)
    off = calibration_error(probabilities, truth, weights) or 0
    noticeable = max(_BEYOND_CHANCE * error, _LEAST_MISCALIBRATION / 2)
    if off < _LEAST_MISCALIBRATION or abs(lean) < noticeable:
        return
    fault = "sure" if lean > 0 else "timid"
    said, was = (f"{about}{np.average(each, weights=weights):.0%}" for each in (top, right))
    yield Finding(
        "probabilities-off",
        "warning" if lean > 0 else "advice",
        f"The probabilities of {quoted(decision.target.name)} are too {fault}: "
        f"the likeliest class is given {said} on average, and is right in {was} of the rows.",
        (decision.target.name,),
        remedy=None if settings["model"] == "auto" or any(settings.directions) else USE_AUTO,
    )


def _missed(decision: Decision, settings: Settings, about: str) -> Iterator[Finding]:
    classes, target = decision.target.levels, decision.target.name
    truth, weights = decision.truth, decision.cases
    cases = np.bincount(truth, weights, len(classes))
    missed = np.bincount(truth, weights * ~decision.covered, len(classes))
    sizes = np.maximum(cases, np.bincount(truth, minlength=len(classes)))
    judged = (sizes >= FEWEST_ROWS) & (cases > 0) & (cases < cases.sum())
    never = judged & (np.bincount(decision.best_guess, minlength=len(classes)) == 0)
    if names := [classes[c] for c in np.flatnonzero(never)]:
        among = f", in a sample of {len(truth):,} rows" if about else ""
        yield Finding(
            "never-predicted",
            "warning",
            f"For {quoted(target)}, the model never predicts {listed(names)} as its best "
            f"guess{among}.",
            (target,),
        )
    with np.errstate(invalid="ignore", divide="ignore"):
        others = cases.sum() - cases
        own, rest = missed / cases, (missed.sum() - missed) / others
        pooled = missed.sum() / cases.sum()
        error = np.sqrt(pooled * (1 - pooled) * (1 / cases + 1 / others))
    far_more = own - rest >= np.maximum(_LEAST_GAP, _BEYOND_CHANCE * error)
    # Missing a cheap class more often is what the costs ask for.
    prices = np.ptp(loss_matrix(settings["loss"], decision.target), axis=0)
    lost = missed * prices
    far_more &= lost * others >= _LEAST_RATIO * (lost.sum() - lost) * cases
    worst = np.flatnonzero(judged & ~never & far_more)
    if len(worst):
        first, *more = sorted(worst, key=lambda c: -own[c])
        also = f" ({listed([classes[c] for c in more], 3)} too)" if more else ""
        yield Finding(
            "missed-class",
            "warning",
            f"For {quoted(target)}, the answers miss {quoted(classes[first])} far more often than "
            f"the rest{also}: in {about}{own[first]:.0%} of its rows, against "
            f"{about}{rest[first]:.0%}; more caution or a cost on that error would help.",
            (target,),
            remedy=_by_class(settings),
        )


def _by_class(settings: Settings) -> Remedy | None:
    """Offer the goal of covering every class, unless that would replace another goal."""
    if settings.decides_jointly or settings.refusal("tune", "coverage"):
        return None
    if not settings.is_tuned:
        label = f"Cover {_OFFERED_COVERAGE:.0%} of every class"
        return Remedy.by_settings(
            label, tune="coverage", coverage=_OFFERED_COVERAGE, coverage_by="class"
        )
    if (settings["tune"], settings["coverage_by"]) == ("coverage", "all"):
        return Remedy.by_settings("Cover every class", coverage_by="class")
    return None
