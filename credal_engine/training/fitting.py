"""Training: the model, its chosen caution value and any second model."""

from dataclasses import replace

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.chain import Chain, parent_positions
from credal_engine.models.classifier import Classifier
from credal_engine.models.expansion import Expansion
from credal_engine.models.joint import Joint
from credal_engine.models.target_graph import target_graph_for
from credal_engine.prediction.predictor import Predictor, fitted_to
from credal_engine.prediction.training_summary import summarise
from credal_engine.settings.values import Settings
from credal_engine.tables.dataset import Dataset
from credal_engine.training.holding_out import fit_and_choose
from credal_engine.training.named_columns import check_names, for_target
from credal_engine.training_data.data import TrainingData


def train(dataset: Dataset, settings: Settings, job: Job = UNWATCHED) -> Predictor:
    """Fit on all labelled rows. A caution value that training chose is in the result's settings."""
    dataset.require_trainable()
    targets = tuple(map(dataset.column, dataset.targets))
    data = TrainingData.to_learn(dataset)
    settings = fitted_to(settings.for_training(), data.targets)
    joint = fit_joint(data, settings, job.part(0, 1, "Training"))
    settings = settings.with_choice(joint.classifiers[0].choice)
    labelled = int(data.has_label.sum())
    source, weight = dataset.table.name, dataset.row_roles.get("weight")
    features, summaries = summarise(dataset.features, data.labelled().rows)
    targets = tuple(each.for_model(each.levels) for each in targets)
    weight = weight and weight.for_model(())
    return Predictor(features, targets, settings, joint, labelled, source, summaries, weight)


def fit_joint(data: TrainingData, settings: Settings, job: Job) -> Joint:
    data = data.counted()
    require_honoured(settings, data)
    second = settings.second_model
    own_job = job.part(0, 0.5) if second else job
    if settings.is_tuned:
        joint = fit_and_choose(data, settings, _fitted, own_job)
    else:
        joint = _fitted(data, settings, own_job)
    if second:
        rest, count = job.part(0.5, 1), len(data.targets)
        joint.classifiers = tuple(
            replace(each, second=fit_classifier(data.for_target(k), second, rest.step(k, count)))
            for k, each in enumerate(joint.classifiers)
        )
    joint.commonest = data.commonest_classes()
    return joint


def fit_classifier(data: TrainingData, settings: Settings, job: Job = UNWATCHED) -> Classifier:
    """The data has one target."""
    (classifier,) = fit_joint(data, settings, job).classifiers
    return classifier


def _fitted(data: TrainingData, settings: Settings, job: Job) -> Joint:
    if joint_class := settings.family.joint_class(settings):
        check_names(settings, data)
        expansion = Expansion.fit(data, _gaps_to_expand(settings), job)
        joint = joint_class.fit(
            replace(data, rows=expansion.features(data.rows)), settings.options, job
        )
        joint.expansion = expansion
        return joint
    graph = target_graph_for(data, settings.targets.target_graph, job.silent())
    local = []
    for k, parents in enumerate(parent_positions(data.targets, graph)):
        rows, own = data.for_target(k, parents), for_target(settings, data.targets, k, parents)
        check_names(own, rows)
        expansion = Expansion.fit(data.for_target(k), _gaps_to_expand(own), job)
        rows = replace(rows, rows=expansion.features(rows.rows))
        fitted = Classifier.fit(rows, own.family, own.options, job.step(k, len(data.targets)))
        local.append(replace(fitted, expansion=expansion))
    return Chain(data.targets, graph, local)


def _gaps_to_expand(settings: Settings) -> str:
    """A family that counts makes a level of every gap by itself."""
    counts_them = settings["missing"] == "category" and "missing" in settings.family.settings
    return "ignore" if counts_them else str(settings["missing"])


def require_honoured(settings: Settings, data: TrainingData) -> None:
    for each in filter(None, (settings, settings.second_model)):
        each.family.require_honoured(data.roles)
