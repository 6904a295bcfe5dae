"""Training: the model, its chosen caution value and any second model."""

from dataclasses import replace

from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.chain import Chain, parent_positions
from credal_engine.models.classifier import Classifier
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
    features, summaries = dataset.features, summarise(data.labelled().rows)
    return Predictor(features, targets, settings, joint, labelled, source, weight, summaries)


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
        return joint_class.fit(data, settings.options, job)
    graph = target_graph_for(data, settings.targets.target_graph, job.silent())
    local = []
    for k, parents in enumerate(parent_positions(data.targets, graph)):
        rows, own = data.for_target(k, parents), for_target(settings, data.targets, k, parents)
        check_names(own, rows)
        local.append(Classifier.fit(rows, own.family, own.options, job.step(k, len(data.targets))))
    return Chain(data.targets, graph, local)


def require_honoured(settings: Settings, data: TrainingData) -> None:
    for each in filter(None, (settings, settings.second_model)):
        each.family.require_honoured(data.roles)
