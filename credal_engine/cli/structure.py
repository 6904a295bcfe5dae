"""credal structure"""

from argparse import Namespace

from credal_engine.analysis.explaining.model_graph import drawing_of, export_network
from credal_engine.analysis.findings.training import model_findings
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.findings import tell
from credal_engine.cli.model_options import settings_for
from credal_engine.core.errors import InputError
from credal_engine.predicting.training.fitting import train


def run_structure(options: Namespace) -> None:
    with progress() as job:
        dataset = open_dataset(options, job)
        settings = settings_for(options, dataset)
        several = len(dataset.targets) > 1
        if not settings.family.has_graph and not several:
            raise InputError(f"the model {settings.family.name} has no single graph")
        predictor = train(dataset, settings, job)
        findings = model_findings(dataset, predictor, job)
        graph = drawing_of(dataset, settings, predictor, job.silent()).dag
    export_network(dataset, settings, graph, options.output)
    tell(findings, (*dataset.notes, *predictor.notes))
    say([f"Saved {len(graph.arcs)} arcs as {options.output}."])
