"""The graph that some settings give on a table: for showing, editing and exporting it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.writing import check_suffix
from credal_engine.data.rows import Variable
from credal_engine.models.chain import Chain, checked_groups, target_graph_for, whole_of
from credal_engine.models.expansion import Expansion
from credal_engine.models.families.network.conditional.drawing import EffectDrawing
from credal_engine.models.families.network.conditional.model import ConditionalNetwork
from credal_engine.models.families.network.drawing import CountedDrawing, write_with_tables
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.graphs.drawing import Drawing
from credal_engine.models.graphs.files import GRAPH_SUFFIXES, SUFFIXES_WITH_TABLES, write_graph
from credal_engine.models.model import Model
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.training.fitting import fit_models
from credal_engine.predicting.training.own_decisions import rows_to_learn


def graph_settings(settings: Settings) -> tuple[str, ...]:
    """Name the settings that hold the graph, the main one first. With none, it is not editable."""
    if settings.has_one_joint_model:
        return "structure", "target_graph"
    if settings["target_count"] > 1:
        return ("target_graph",)
    return ("structure",) * ("structure" in settings.family.settings)


def is_among_targets(settings: Settings) -> bool:
    """Say whether the graph links several targets that have a model each, and nothing else."""
    return graph_settings(settings) == ("target_graph",)


def nodes_of(dataset: Dataset, settings: Settings) -> list[str]:
    features = () if is_among_targets(settings) else dataset.features
    return [*dataset.targets, *(column.name for column in features)]


def drawn_graph(dataset: Dataset, settings: Settings) -> Dag | None:
    """Give the graph if the settings spell it out, so that no model has to learn it."""
    given = [settings[name] for name in graph_settings(settings)]
    if not given or not isinstance(given[0], Dag):
        return None
    arcs = (arc for each in given if isinstance(each, Dag) for arc in each.arcs)
    return Dag(arcs).over(nodes_of(dataset, settings))


def saved_drawing(predictor: Predictor) -> Drawing:
    """Ask a trained model for as much of its drawing as it has without the training rows."""
    if is_among_targets(predictor.settings):
        graph = predictor.graph or Dag()
        drawing = _of_networks(predictor.variables, predictor.models) or CountedDrawing(graph)
    else:
        features = predictor.whole.expansion.variables([f.variable for f in predictor.features])
        drawing = predictor.whole.drawing(None, UNWATCHED).by_column(features)
    return replace(drawing, targets=frozenset(each.name for each in predictor.targets))


def drawing_of(
    dataset: Dataset, settings: Settings, trained: Predictor | None = None, job: Job = UNWATCHED
) -> Drawing:
    """Ask the model for its drawing, with a node for each column. Fit one, unless `trained`."""
    data, nodes = rows_to_learn(dataset).counted().corrected(), nodes_of(dataset, settings)
    fitting, rest = job.part(0, 0.9, "Learning the graph"), job.part(0.9, 1, "Weighing the arcs")
    has_effects = settings["model"] == "network" and settings["estimator"] == "conditional"
    if is_among_targets(settings) and not has_effects:
        # The graph comes from the labels alone, and the targets' models may be slow to fit.
        graph = target_graph_for(data, settings["target_graph"], fitting)
        drawing: Drawing | None = CountedDrawing.of(graph, data, None, rest)
    else:
        plain = settings.replace(tune="none", hand_over="none")
        models = trained.models if trained else fit_models(data, plain, fitting)[0]
        drawing = _of_networks(data.targets, models)
    if drawing is None:
        whole = whole_of(data.targets, models)
        features = whole.expansion.features(data)
        drawing = whole.drawing(features, rest).by_column(features.variables)
    dag = drawn_graph(dataset, settings) or drawing.dag.over(nodes)
    unused = frozenset(nodes).difference(drawing.dag.nodes, dataset.targets)
    return replace(drawing, dag=dag, targets=frozenset(dataset.targets), unused=unused)


def _of_networks(targets: Sequence[Variable], models: Sequence[Model]) -> Drawing | None:
    """Draw the graph among several targets with their effects, if each has such a network."""
    if not isinstance(chain := whole_of(targets, models), Chain):
        return None
    own = zip(targets, chain.local, strict=True)
    networks = {
        target.name: model for target, model in own if isinstance(model, ConditionalNetwork)
    }
    return EffectDrawing.of(chain.target_graph, networks) if networks else None


def check_among_targets(dataset: Dataset, dag: Dag) -> None:
    """Refuse a graph that a dataset's several targets cannot have."""
    for parent, child in dag.arcs:
        if child in dataset.targets and parent not in dataset.targets:
            raise InputError(
                f"{parent} is a feature, and with several targets in one network "
                "no feature is a target's parent"
            )
    targets = [dataset.column(name).variable for name in dataset.targets]
    checked_groups(targets, dag.over(dataset.targets))


def export_network(
    dataset: Dataset | None, settings: Settings, dag: Dag, path: str | Path, job: Job = UNWATCHED
) -> None:
    """Write a graph file. BIF and XMLBIF also get tables, counted on the dataset's rows."""
    if dataset is None or check_suffix(path, GRAPH_SUFFIXES) not in SUFFIXES_WITH_TABLES:
        write_graph(dag, path)
    else:
        data = rows_to_learn(dataset).counted().corrected()
        write_with_tables(
            Expansion.fit(data, "ignore").training_features(data), settings, dag, Path(path), job
        )
