"""What to keep in mind when reading a run's figures."""

from collections.abc import Sequence

from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import unseen_classes
from credal_engine.data.rows import Variable
from credal_engine.data.text import counted, listed
from credal_engine.models.chain import whole_of
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Folds
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor, told_choices
from credal_engine.predicting.training.plan import Plan

SAME_GRAPH = (
    "The graph is the same in every fold. If it was learned from these rows, "
    "the test's figures are optimistic."
)


def plan_notes(dataset: Dataset, predictor: Predictor, plan: Plan) -> list[str]:
    if plan.test is not None:
        unseen = (
            f"{target} has classes that training never saw, so their "
            f"{counted(sum(classes.values()), 'row')} cannot be right: {listed(list(classes))}."
            for target in dataset.targets
            if (classes := unseen_classes(plan.test, dataset.column(target)))
        )
        return [f"{plan.test.name}: {note}" for note in (*plan.test.notes, *unseen)]
    notes = []
    settings, labelled = predictor.settings, predictor.training_rows
    if labelled < plan.splits and dataset.groups is None and dataset.order is None:
        notes.append(f"With only {labelled} labelled rows, each is a fold of its own.")
    if settings.is_tuned:
        notes.append(_chosen_from(dataset, settings, plan))
    single = [
        f"{target}: {label}" if len(dataset.targets) > 1 else label
        for target in dataset.targets
        for label, count in dataset.class_counts(target).items()
        if count == 1
    ]
    if single:
        notes.append(
            f"A class with one row is unknown to the model that tests that row: {listed(single)}."
        )
    if any(isinstance(settings[setting.name], Dag) for setting in settings.in_force()):
        notes.append(SAME_GRAPH)
    return notes


def fold_notes(
    predictor: Predictor, repeats: Sequence[Predictions], goals: bool = True
) -> list[str]:
    """The figures come from the folds' models, which may fail where the full model does not."""
    tested = [
        own
        for predictions in repeats
        for own in predictions.folds
        if own[0].model is not predictor.models[0]
    ]
    tuned = goals and predictor.settings.is_tuned
    warned = [found for own in tested if (found := _warnings(predictor.variables, own, tuned))]
    if not warned:
        return []
    if len(tested) == 1:
        return [f"In the tested model: {warning}" for warning in warned[0]]
    count = f"{len(warned):,} of the {len(tested):,} folds"
    return [f"Training gave a warning in {count}. In the first: {' '.join(warned[0])}"]


def _warnings(targets: Sequence[Variable], folds: Folds, tuned: bool) -> tuple[str, ...]:
    choices = told_choices(targets, [each.chosen for each in folds if tuned])
    unmet = (each.note for each in choices if not each.reached)
    return (*unmet, *whole_of(targets, [each.model for each in folds]).warnings)


def _chosen_from(dataset: Dataset, settings: Settings, plan: Plan) -> str:
    if not plan.chooses_across_folds(settings):
        return "The tested rows use a caution value chosen from the training rows."
    if dataset.order is None:
        return "Each fold's rows use a caution value chosen from the other folds' predictions."
    return "Each period's caution is chosen from the earlier ones; the first has the default."
