"""A file to predict, a chunk at a time, and the review budget that spans its chunks."""

import math
from argparse import Namespace
from collections.abc import Iterator

from credal_engine.cli.console import say
from credal_engine.cli.dataset_options import read_options
from credal_engine.cli.model_options import TUNING_OVERRULED
from credal_engine.core.job import Job
from credal_engine.data.io.reading import read_chunks
from credal_engine.data.table import Table
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.predicting.goals.budget import Batch, within_budget
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.predictor import Predictor
from credal_engine.predicting.screening import Screening

_CHUNK_ROWS, _CHUNK_CELLS = 100_000, 4_000_000
_RUNGS_AT_ONCE = 256


def screening_of(options: Namespace, predictor: Predictor, job: Job) -> Screening:
    """The verdicts on a file's columns take a pass of their own, before any row is answered."""
    return predictor.screen(chunks(options, predictor, job.part(0, 1, "Checking the columns")))


def batches(
    options: Namespace, predictor: Predictor, screening: Screening, job: Job
) -> Iterator[Predictions]:
    for table in chunks(options, predictor, job):
        yield predictor.predict(table, job.silent(), screening)
        # Let go of one chunk before the next is read.
        del table


def with_any_budget(
    options: Namespace, predictor: Predictor, screening: Screening, job: Job
) -> tuple[Predictor, int | None]:
    """With the caution that --review-rows or --review-share calls for, and the rows they allow."""
    most, job = options.review_rows, job.part(0, 1, "Fitting the review budget")
    if options.budget_share is not None:
        share = CATALOG["review_share"].checked(options.budget_share)
        most = math.floor(share * sum(map(len, chunks(options, predictor, job))) + 1e-9)
    if most is None:
        return predictor, None

    def one_pass() -> Iterator[Batch]:
        return (batch.forecasts for batch in batches(options, predictor, screening, job))

    earlier = predictor.settings
    settings = within_budget(one_pass, earlier, most, job.silent(), _RUNGS_AT_ONCE)
    if earlier.is_tuned:
        say([TUNING_OVERRULED])
    if earlier.caution and getattr(options, earlier.caution.name) is not None:
        say([f"{earlier.caution.flag} has no effect, since the review budget sets the caution."])
    return predictor.with_settings(settings), most


def chunks(options: Namespace, predictor: Predictor, job: Job) -> Iterator[Table]:
    width = len(predictor.column_names) + sum(len(each.levels) for each in predictor.targets)
    rows = min(_CHUNK_ROWS, 1 + _CHUNK_CELLS // width)
    expected = predictor.column_names
    return read_chunks(options.file, read_options(options), job, expected=expected, chunk_rows=rows)
