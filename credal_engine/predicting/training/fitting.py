"""Training: the model, its chosen caution value and any second model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.columns.column import Column
from credal_engine.data.dataset import Dataset
from credal_engine.data.rows import Rows, Variable
from credal_engine.data.scope import scope_of
from credal_engine.data.splitters import RandomHoldout, StratifiedFolds
from credal_engine.data.steps import Append, model_steps
from credal_engine.models.chain import Chain, parent_positions, target_graph_for
from credal_engine.models.class_pairs import check_scales
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.model import Model
from credal_engine.models.options.setting import Setting
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import CautionChoice, folds_for, with_choice
from credal_engine.predicting.goals.choosing import choose_caution
from credal_engine.predicting.predictions import forecasts_of
from credal_engine.predicting.predictor import Predictor, fitted_to
from credal_engine.predicting.training.label_drawing import with_labels_drawn
from credal_engine.predicting.training.own_decisions import rows_to_learn
from credal_engine.predicting.training.plan import HELD_OUT, Plan, usual_folds
from credal_engine.predicting.training_summary import summarise

_USUAL_PLAN = Plan()


def train(
    dataset: Dataset, settings: Settings, job: Job = UNWATCHED, *, plan: Plan = _USUAL_PLAN
) -> Predictor:
    """Fit on all labelled rows. A caution value that a goal chose is in the result's settings."""
    dataset.require_trainable()
    targets = tuple(map(dataset.column, dataset.targets))
    predictor = train_on(rows_to_learn(dataset), dataset.features, targets, settings, job, plan)
    weight, group = dataset.row_roles.get("weight"), dataset.column_for("group")
    scope = scope_of(dataset)
    appended = (step.table for step in dataset.table.steps if isinstance(step, Append))
    used = (*dataset.features, *targets, *filter(None, [weight]), *(each.column for each in scope))
    return replace(
        predictor,
        trained_on=dataset.table.name,
        weight=weight and weight.for_model(()),
        group=group and group.for_model(()),
        steps=model_steps(dataset.table.steps, [each.name for each in used]),
        scope=scope,
        files={each.name: len(each.as_read) for each in (dataset.table, *appended)},
    )


def train_on(
    data: Rows,
    features: Sequence[Column],
    targets: Sequence[Column],
    settings: Settings,
    job: Job,
    plan: Plan = _USUAL_PLAN,
) -> Predictor:
    """Fit on rows that were read from these columns."""
    settings = fitted_to(settings, data.targets)
    models, chosen = fit_models(data, settings, job.part(0, 1, "Training"), plan)
    features, summaries = summarise(features, data.for_training(), job)
    targets = tuple(each.for_model(each.levels) for each in targets)
    settings, size = with_choice(settings, next(iter(chosen), None)), int(data.trains.sum())
    return Predictor(features, targets, settings, models, size, "", summaries, None, chosen)


def fit_models(
    data: Rows, settings: Settings, job: Job = UNWATCHED, plan: Plan = _USUAL_PLAN
) -> tuple[tuple[Model, ...], tuple[CautionChoice, ...]]:
    """Fit a model for each target, with any second model, and choose the caution for any goal."""
    data, second = data.counted(), settings.second_model
    for each in filter(None, (settings, second)):
        each.family.require_installed()
        each.family.require_honoured(data.roles)
    own_job = job.part(0, 0.5) if second else job
    if not settings.is_tuned:
        models, chosen = _fitted(data, settings, own_job), tuple[CautionChoice, ...]()
    elif settings["calibrate_on"] == "holdout":
        models, chosen = fit_and_choose(data, settings, plan, own_job)
    else:
        _, chosen = fit_and_choose(data, settings, plan, own_job.part(0, 0.9))
        models = _fitted(data.for_training(), settings, own_job.part(0.9, 1))
    for k, model in enumerate(models if second else ()):
        assert second is not None
        (model.second,) = _fitted(data.for_target(k), second, job.part(0.5, 1).step(k, len(models)))
    return models, chosen


def fit_and_choose(
    data: Rows, settings: Settings, plan: Plan, job: Job
) -> tuple[tuple[Model, ...], tuple[CautionChoice, ...]]:
    """A goal is judged on a hold-out, or on the folds that a test under the plan would have.

    The models are those of the last split.
    """
    data = data.counted().for_training()
    if data.has_label.sum() < 2:
        raise InputError("choosing the caution value takes at least two labelled training rows")
    holds_out = settings["calibrate_on"] == "holdout"
    count = plan.folds or usual_folds(len(data))
    splitter = RandomHoldout(HELD_OUT) if holds_out else StratifiedFolds(count)
    seed = [settings["model_seed"]] if holds_out else [plan.seed, 0]
    splits = splitter.inner_splits(data, np.random.default_rng(seed))
    fitting, folds, start = job.part(0, 0.8), [], 0
    for number, split in enumerate(splits):
        (step := fitting.step(number, len(splits))).report(0)
        models = _fitted(data.take(split.train), settings, step)
        folds.append(folds_for(data.targets, models, start + np.arange(len(split.test))))
        start += len(split.test)
    held = data.take(np.concatenate([split.test for split in splits]))
    tested = forecasts_of(held, folds, settings, job.part(0.8, 1))
    return models, choose_caution(tested, [np.arange(len(held))], settings, job.silent())[0]


def _fitted(data: Rows, settings: Settings, job: Job) -> tuple[Model, ...]:
    data = data.corrected()
    if data.possible:
        data, job = with_labels_drawn(data, settings, job.part(0, 0.3)), job.part(0.3, 1)
    if joint_class := settings.family.joint_class(settings):
        _check_names(settings, data)
        expansion, job = _expanded(data, settings, job)
        joint = joint_class.fit(expansion.training_features(data, job), settings.options, job)
        joint.expansion = expansion
    else:
        graph, local = target_graph_for(data, settings["target_graph"], job.silent()), []
        for k, parents in enumerate(parent_positions(data.targets, graph)):
            rows, own = data.for_target(k, parents), _for_target(settings, data.targets, k, parents)
            _check_names(own, rows)
            expansion, step = _expanded(data.for_target(k), own, job.step(k, len(data.targets)))
            local.append(own.family.model_class(own).trained(rows, own.options, step, expansion))
        if not graph.arcs:
            return tuple(local)
        joint = Chain(data.targets, graph, local)
    for k, model in enumerate(joint.models):
        own_rows = data.for_target(k)
        model.commonest, model.shares = own_rows.commonest, own_rows.class_shares
    return joint.models


def _expanded(data: Rows, settings: Settings, job: Job) -> tuple[Expansion, Job]:
    """Fit the expansion, and give what is left of the job. Only texts take long."""
    share = 0.7 * any(each.form == "text" for each in data.variables)
    return Expansion.fit(data, _gaps_to_expand(settings), job.part(0, share)), job.part(share, 1)


def _gaps_to_expand(settings: Settings) -> str:
    """A family that counts makes a level of every gap by itself."""
    counts_them = settings["missing"] == "category" and "missing" in settings.family.settings
    return "ignore" if counts_them else str(settings["missing"])


def _check_names(settings: Settings, data: Rows) -> None:
    """Refuse settings that speak of a column which the model does not have."""
    check_scales(settings.directions, data.variables)
    known = {variable.name for variable in (*data.variables, *data.targets)}
    for setting, value in _of_the_family(settings):
        if isinstance(value, Dag) or setting.kind == "arcs":
            arcs = value.arcs if isinstance(value, Dag) else value
            named = {node for arc in arcs for node in arc}
        else:
            named = set(value) if setting.kind == "columns" and value != "all" else set()
        if unknown := sorted(named - known):
            raise InputError(
                f"{setting.label.lower()}: {unknown[0]!r} is neither a feature nor the target"
            )


def _for_target(
    settings: Settings, targets: Sequence[Variable], position: int, parents: Sequence[int]
) -> Settings:
    """Arcs that touch another target are left out. A drawn graph gains the parent targets."""
    own = targets[position].name
    others = {each.name for each in targets} - {own}
    changes: dict[str, object] = {}
    for setting, value in _of_the_family(settings):
        if setting.kind == "arcs":
            changes[setting.name] = [arc for arc in value if others.isdisjoint(arc)]
        elif isinstance(value, Dag):
            arcs = [arc for arc in value.arcs if others.isdisjoint(arc)]
            changes[setting.name] = Dag([*arcs, *((own, targets[p].name) for p in parents)])
    return settings.replace(**changes)


def _of_the_family(settings: Settings) -> Iterator[tuple[Setting, Any]]:
    own = settings.family.settings
    return ((each, settings[each.name]) for each in settings.in_force() if each.name in own)
