"""A goal for the caution that is out of reach, and the nearest thing that is not."""

from collections.abc import Iterator

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.findings.finding import Finding, Remedy
from credal_engine.core.job import Job
from credal_engine.models.settings.tuning import GOAL_VALUES
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import CautionChoice
from credal_engine.predicting.goals.coverage import BEST_SET_ADVICE
from credal_engine.predicting.goals.ladder import percent
from credal_engine.predicting.measures.decisions import measure, pooled_decisions
from credal_engine.predicting.predictor import Predictor, told_choices

_KIND = "goal-out-of-reach"


def in_model(predictor: Predictor) -> Iterator[Finding]:
    names = tuple(target.name for target in predictor.targets)
    for name, choice in zip(names, predictor.choices, strict=False):
        if not choice.reached:
            columns = names if len(predictor.choices) == 1 else (name,)
            remedy = _remedy(choice, predictor.settings)
            yield Finding(_KIND, "warning", choice.note, columns, remedy=remedy)


def in_run(run: Run, job: Job) -> Iterator[Finding]:
    """Where the full model reaches its goal, the tested ones may still fall short."""
    if not run.settings.is_tuned or not all(each.reached for each in run.predictor.choices):
        return
    folds = [own for each in run.repeats for own in each.folds if own[0].fair]
    told = (told_choices(run.predictor.variables, [f.chosen for f in own]) for own in folds)
    unmet = [c for choices in told if (c := next((c for c in choices if not c.reached), None))]
    if unmet:
        text = f"The goal was out of reach in {len(unmet):,} of the {len(folds):,} tested models, "
        text += f"which have fewer rows. In the first: {unmet[0].note}"
        yield Finding(_KIND, "warning", text, remedy=_remedy(unmet[0], run.settings))
    elif run.settings["tune"] == "accuracy":
        yield from _short_when_tested(run, job)


def _short_when_tested(run: Run, job: Job) -> Iterator[Finding]:
    goal = run.settings["decided_accuracy"]
    for each in pooled_decisions(run.repeats, run.settings, job.silent()):
        if (right := measure(each)["single_accuracy"]) is not None and right < goal:
            text = f"On the tested rows {percent(goal)} was out of reach for {each.target.name}: "
            text += f"the decided rows were right in {right:.2%}."
            yield Finding(_KIND, "warning", text, (each.target.name,))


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
