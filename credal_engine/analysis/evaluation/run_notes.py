"""What to keep in mind when reading a run's figures."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from credal_engine.data.columns.column import ROW_ROLES, Role
from credal_engine.data.dataset import Dataset
from credal_engine.data.encoding import unseen_classes
from credal_engine.data.row_roles import Groups, Order
from credal_engine.data.rows import Variable
from credal_engine.data.shaping import shaped_like
from credal_engine.data.table import Table
from credal_engine.data.text import counted, listed, quoted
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
_PHRASES = {"group": "grouped by", "order": "in the order of", "weight": "weighted by"}


def plan_notes(dataset: Dataset, predictor: Predictor, plan: Plan) -> list[str]:
    if plan.test is not None:
        test = shaped_like(plan.test, dataset.table)
        unseen = (
            f"{target} has classes that training never saw, so their "
            f"{counted(sum(classes.values()), 'row')} cannot be right: {listed(list(classes))}."
            for target in dataset.targets
            if (classes := unseen_classes(test, dataset.column(target)))
        )
        return [f"{plan.test.name}: {note}" for note in (*test.notes, *unseen)]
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
    return "Each period's caution is chosen from predictions of earlier rows only."


def roles_text(dataset: Dataset, roles: Iterable[Role] = ROW_ROLES) -> str:
    """Such as ", grouped by patient"."""
    columns = {role: dataset.column_for(role) for role in roles}
    return "".join(f", {_PHRASES[role]} {each.name}" for role, each in columns.items() if each)


def role_notes(dataset: Dataset, plan: Plan, predictions: Predictions) -> Iterator[str]:
    if plan.test is not None:
        if "weight" in dataset.row_roles and predictions.rows.weights is None:
            name = quoted(dataset.row_roles["weight"].name)
            yield f"{plan.test.name}: has no column {name}, so each of its rows counts once."
        yield from (f"{plan.test.name}: {note}" for note in overlaps(dataset, predictions.table))
        return
    yield from dataset.ties.notes(dataset.groups)
    folds = sum(fold.fair for fold in predictions.forecasts[0].folds)
    if dataset.order is not None:
        if folds < plan.splits:
            yield f"The times allow {counted(folds, 'fold')}, since equal times stay together."
        if dataset.groups is not None:
            yield (
                "A tested group's earlier rows are left out of its fold's training, "
                "so where groups span many periods only some of them are tested."
            )
        elif plan.repeats > 1 and not plan.is_noisy:
            yield "Repeats add nothing: a time order gives the same folds every time."
    elif dataset.groups is not None and folds < plan.splits:
        yield f"With only {folds} groups, each is a fold of its own."


def overlaps(dataset: Dataset, test: Table) -> Iterator[str]:
    """A test file is tested whole, even where that breaks what the roles ask for."""
    group, order = dataset.column_for("group"), dataset.column_for("order")
    groups = Groups.of(test, group)
    trained = groups and Groups.of(dataset.table, group)
    if groups and trained and (shared := int(groups.among(trained).sum())):
        yield (
            f"the {quoted(groups.contents.name)} of {counted(shared, 'row')} is also in the "
            "training table, so the figures may be optimistic."
        )
    if dataset.order is not None and (times := Order.of(test, order)):
        early = int((times.values <= np.nanmax(dataset.order)).sum())
        if early:
            yield (
                f"the {quoted(times.contents.name)} of {counted(early, 'row')} is not later than "
                "the training table's last, so the figures may be optimistic."
            )
