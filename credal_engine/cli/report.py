"""credal report"""

from argparse import Namespace
from pathlib import Path

from credal_engine.analysis.evaluation.validation import Run, cross_validate
from credal_engine.cli.console import progress, say
from credal_engine.cli.dataset_options import open_dataset
from credal_engine.cli.evaluate import checked, plan_for
from credal_engine.cli.findings import tell
from credal_engine.cli.model_options import settings_for
from credal_engine.cli.parser import build_parser
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.output.report import write_report
from credal_engine.output.storage.project_file import Project, load_project
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX

_ALWAYS_APPLY = ("file", "output", "jobs", "scheduler", "try_better_model")


def run(options: Namespace) -> None:
    if Path(options.output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{options.output}: a report's name must end in .html")
    with progress() as job:
        project = _project(options, job.part(0, 0.2))
        result = _current_run(project, job.part(0.2, 0.7))
        positions = project.view.get("positions")
        findings = checked(result, options, job.part(0.7, 0.75))
        writing = job.part(0.75, 1)
        write_report(result, options.output, writing, positions=positions, findings=findings)
    tell(findings, project.notes)
    say([f"Saved the report as {options.output}."])


def _project(options: Namespace, job: Job) -> Project:
    if Path(options.file).suffix.lower() != PROJECT_SUFFIX:
        dataset = open_dataset(options, job)
        return Project(dataset, settings_for(options, dataset), plan_for(options, dataset))
    bare = vars(build_parser().parse_args(["report", "FILE", "-o", "HTML"]))
    for name, default in bare.items():
        if name not in _ALWAYS_APPLY and getattr(options, name) != default:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{options.file}: a project has its own choices; leave out {flag}")
    return load_project(options.file, job=job)


def _current_run(project: Project, job: Job) -> Run:
    if project.current is None:
        return cross_validate(project.dataset, project.settings, project.plan, job)
    return project.runs[project.current]
