"""The work behind Train, and when it is quick enough to start unasked."""

from contextlib import suppress
from dataclasses import replace

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.evaluation.plan import Plan
from credal_engine.settings.values import Settings
from credal_gui.state.results import Results

QUICK_TRAINING_SECONDS = 1.0


def would_be_quick(last: Results, seconds: float, settings: Settings, plan: Plan) -> bool:
    """The last training's `seconds` say nothing of another family or plan."""
    alike = last.settings["model"] == settings["model"] and last.followed(plan)
    return alike and seconds < QUICK_TRAINING_SECONDS


def with_earlier_file(results: Results, earlier: Results | None, asked: bool, job: Job) -> Results:
    """New results also predict the last file. It stays in view unless the user asked to train."""
    if earlier and earlier.predicted:
        # The file may lack a column that the new model uses.
        with suppress(InputError):
            results = results.with_file(earlier.predicted.table, job)
            return replace(results, shows_file=earlier.shows_file and not asked)
    return results
