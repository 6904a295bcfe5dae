"""From flags to what an export holds, and to the decisions that a person has made."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from credal_engine.analysis.explaining.reasons import SECONDS, Reasons
from credal_engine.cli.console import say
from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.data.dataset import Dataset
from credal_engine.data.io.reading import read_table
from credal_engine.data.review import DECISION, Review, export_names
from credal_engine.data.table import Table
from credal_engine.data.text import match_names
from credal_engine.output.export import REASONS, Extract, identifiers
from credal_engine.output.storage.project_file import load_project
from credal_engine.output.storage.suffixes import PROJECT_SUFFIX
from credal_engine.predicting.predictions import Predictions
from credal_engine.predicting.training.own_decisions import with_decisions


def extract_for(options: Namespace) -> Extract:
    extract, seconds = Extract(options.only, columns=tuple(options.columns)), options.reasons_time
    if seconds is not None and not seconds > 0:
        raise InputError(f"--reasons-time must be above 0, not {seconds:g}")
    if options.reasons or seconds or extract.names(REASONS):
        return replace(extract, reasons=Reasons(seconds or SECONDS))
    return extract


def read_reviews(
    options: Namespace, targets: Sequence[str], ids: Sequence[str], job: Job
) -> tuple[list[Review], Review | None]:
    """All those that `--decisions` names, and the one that speaks of FILE."""
    if options.decisions is None:
        return [], None
    if Path(options.decisions).suffix.lower() != PROJECT_SUFFIX:
        expected = export_names(DECISION, targets)
        table = read_table(options.decisions, job=job.silent(), expected=expected)
        review = Review.from_export(table, targets, ids)
        return [review], review
    reviews = list(load_project(options.decisions, job=job.silent()).reviews)
    if not reviews:
        raise InputError(f"{options.decisions}: holds no decisions")
    name = Path(options.file).name
    return reviews, next((each for each in reviews if each.table.name == name), None)


def decided(options: Namespace, dataset: Dataset, job: Job) -> tuple[Dataset, Review | None]:
    """The dataset with the decisions to train on, and those that are on its own rows."""
    if options.decisions is None:
        return dataset, None
    dataset.require_trainable()
    ids = [column.name for column in dataset.columns if column.role == "id"]
    reviews, own = read_reviews(options, dataset.targets, ids, job)
    here = own and own.moved_to(dataset.table)
    if own and here:
        # An export may be of another file, and then its own cells are all there is to train on.
        features = [column.name for column in dataset.features]
        is_export = own.table.name != dataset.table.name
        if not (is_export and all(match_names(features, own.table.names))):
            reviews[reviews.index(own)] = here
    corrects = own and any(each.disputed for each in own.everything)
    exported = [here] if here and (corrects or options.command != "train") else []
    say(note for review in dict.fromkeys([*reviews, *exported]) for note in review.notes)
    dataset = with_decisions(dataset, reviews)
    if not dataset.decided:
        say([f"{options.decisions}: has no correction, and no decision on an unlabelled row."])
    return dataset, here


class StreamedDecisions:
    """The decisions find their rows in all the `chunks` of FILE, before the first is written."""

    def __init__(
        self, options: Namespace, first: Predictions, chunks: Iterable[Table], job: Job
    ) -> None:
        self._source, self._start = options.decisions, 0
        targets = [forecast.target.name for forecast in first.forecasts]
        own = self._source and read_reviews(options, targets, identifiers(first), job)[1]
        self._placed, strays = own.placed_in(chunks) if own else ({}, ())
        self.notes = Review.of(first.table, own.ids if own else (), {}, strays).notes
        if self._source and not (self._placed or strays):
            self.notes = (f"{self._source}: has no decision on {first.table.name}.",)

    def added(self, extract: Extract, chunk: Predictions) -> Extract:
        """Give the next chunk its decisions."""
        if self._source is None:
            return extract
        start, self._start = self._start, self._start + len(chunk.table)
        own = {
            row - start: each for row, each in self._placed.items() if start <= row < self._start
        }
        return replace(extract, review=Review.of(chunk.table, (), own))
