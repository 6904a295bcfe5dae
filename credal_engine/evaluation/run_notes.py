"""What to keep in mind when reading a run's figures."""

from collections.abc import Sequence

from credal_engine.evaluation.plan import Plan
from credal_engine.graphs.dag import Dag
from credal_engine.models.joint import Joint
from credal_engine.prediction.predictions import Predictions
from credal_engine.prediction.predictor import Predictor
from credal_engine.tables.dataset import Dataset
from credal_engine.tables.encoding import unseen_classes
from credal_engine.tables.text import counted, listed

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
        notes.append("Each fold's rows use a caution value chosen from its own training rows.")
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
        fold.joint
        for predictions in repeats
        for fold in predictions.folds
        if fold.joint is not predictor.joint
    ]
    tuned = goals and predictor.settings.is_tuned
    warned = [found for joint in tested if (found := _warnings(joint, tuned))]
    if not warned:
        return []
    if len(tested) == 1:
        return [f"In the tested model: {warning}" for warning in warned[0]]
    count = f"{len(warned):,} of the {len(tested):,} folds"
    return [f"Training gave a warning in {count}. In the first: {' '.join(warned[0])}"]


def _warnings(joint: Joint, tuned: bool) -> tuple[str, ...]:
    unmet = (each.note for each in joint.choices if tuned and not each.reached)
    return (*unmet, *joint.warnings)
