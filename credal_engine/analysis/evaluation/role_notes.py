"""What groups, a time order and weights mean for a run's figures."""

from collections.abc import Iterable, Iterator

import numpy as np

from credal_engine.data.columns.column import ROW_ROLES, Role
from credal_engine.data.dataset import Dataset
from credal_engine.data.row_roles import Groups, Order
from credal_engine.data.table import Table
from credal_engine.data.text import counted, quoted
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.plan import Plan

_PHRASES = {"group": "grouped by", "order": "in the order of", "weight": "weighted by"}


def roles_text(dataset: Dataset, roles: Iterable[Role] = ROW_ROLES) -> str:
    """Such as ", grouped by patient"."""
    columns = {role: dataset.column_for(role) for role in roles}
    return "".join(f", {_PHRASES[role]} {each.name}" for role, each in columns.items() if each)


def role_notes(dataset: Dataset, plan: Plan, predictions: Predictions) -> Iterator[str]:
    if plan.test is not None:
        if "weight" in dataset.row_roles and predictions.weights is None:
            name = quoted(dataset.row_roles["weight"].name)
            yield f"{plan.test.name}: has no column {name}, so each of its rows counts once."
        yield from (f"{plan.test.name}: {note}" for note in overlaps(dataset, plan.test))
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
