"""Each row's main reasons in words, for an export."""

import time
from functools import cache

import numpy as np

from credal_engine.analysis.explaining.explanation import rankings
from credal_engine.analysis.explaining.phrases import Aspect, phrases
from credal_engine.analysis.explaining.pushes import BATCH_CELLS, Pushes, exact_pushes, tried_pushes
from credal_engine.core.arrays import Bools, Ints
from credal_engine.core.job import Job
from credal_engine.data.cells import shown_cell
from credal_engine.data.row_search import cell_texts
from credal_engine.data.table import Table
from credal_engine.data.text import clean, counted, match_name
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.decision import Decision
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.forecast import Forecast

SECONDS = 120.0
MOST_COLUMNS = 24
OUT_OF_TIME = "(not worked out: the time for reasons ran out)"
_MOST_FOR, _MOST_AGAINST = 3, 2
_LEAST_GAIN, _LEAST_SHARE = 0.05, 0.1
"""A reason moves the log odds by this much, and by this share of what the strongest does."""
_FIRST_BATCH, _ROWS_SCREENED = 64, 32
_NO_REASON = "No single value stands out."


class Reasons:
    """One for a whole export, so that all of its rows share one allowance of time."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._allowed = self._left = seconds
        self._columns: dict[str, list[int]] = {}
        self._batch = _FIRST_BATCH
        self._skipped = 0
        self._screened = False

    @property
    def notes(self) -> tuple[str, ...]:
        late = (
            f"{counted(self._skipped, 'answer')} got no reasons, since these may take "
            f"{self._allowed:g} seconds in all; export fewer rows."
        )
        wide = f"Reasons name only the {MOST_COLUMNS} columns that matter most in a sample of rows."
        return (*[late] * bool(self._skipped), *[wide] * self._screened)

    def texts(
        self,
        table: Table,
        forecast: Forecast,
        rows: Ints,
        decision: Decision,
        settings: Settings,
        job: Job,
    ) -> list[str]:
        """`decision` is that of these rows. Each is explained by the model that predicted it."""
        if len(forecast.classes) < 2:
            return [""] * len(rows)
        texts: list[str] = []
        while len(texts) < len(rows) and self._left > 0:
            job.report(len(texts) / len(rows), "Finding the reasons")
            start, part = time.monotonic(), slice(len(texts), len(texts) + self._batch)
            batch = np.full(len(rows[part]), _NO_REASON, object)
            for fold in forecast.folds:
                if len(own := fold.among(rows[part])) and len(fold.model.known) > 1:
                    some, sets = rows[part][own], decision.sets[part][own]
                    ranked = rankings(forecast, fold, some, sets, decision.best_guess[part][own])
                    pair = np.ascontiguousarray(ranked[:, :2])
                    pushes = self._pushes(forecast, fold, some, pair, settings, job.silent())
                    batch[own] = _worded(table, forecast, fold, some, pair, pushes)
            texts += batch.tolist()
            self._left -= (seconds := time.monotonic() - start)
            # Batches of about a second keep to the allowance, however slow the model.
            fitting = int(len(batch) / max(seconds, 1e-3))
            width = len(forecast.rows.variables) + len(forecast.classes)
            self._batch = max(8, min(fitting, 8 * self._batch, BATCH_CELLS // width))
        self._skipped += len(rows) - len(texts)
        return texts + [OUT_OF_TIME] * (len(rows) - len(texts))

    def _pushes(
        self, forecast: Forecast, fold: Fold, rows: Ints, pairs: Ints, settings: Settings, job: Job
    ) -> Pushes:
        cases, target = forecast.rows.take(rows), forecast.target.name
        if exact := exact_pushes(fold, cases, pairs, settings, job):
            return exact
        # The columns to try are settled once, so that every chunk of a file is treated alike.
        columns = self._columns.setdefault(target, list(range(len(cases.variables))))
        if len(columns) > MOST_COLUMNS:
            # Fewer rows of a wide table, since the work grows with its width squared.
            size = int(np.clip(4 * BATCH_CELLS // len(columns) ** 2, 1, _ROWS_SCREENED))
            columns[:] = _strongest(forecast, fold, size, settings, job)
            self._screened = True
        return tried_pushes(forecast, fold, cases, pairs, columns, settings, job)


def _strongest(
    forecast: Forecast, fold: Fold, size: int, settings: Settings, job: Job
) -> list[int]:
    """Find the columns that push most in a sample of a fold's rows."""
    some = np.random.default_rng(0).permutation(fold.source)[:size]
    cases, pairs = forecast.rows.take(some), np.argsort(-forecast.probabilities[some])[:, :2]
    tried = tried_pushes(forecast, fold, cases, pairs, range(len(cases.variables)), settings, job)
    order = np.argsort(-np.abs(tried.log_odds).sum(axis=0), kind="stable")
    return sorted(order[:MOST_COLUMNS].tolist())


def _worded(
    table: Table, forecast: Forecast, fold: Fold, rows: Ints, pairs: Ints, pushes: Pushes
) -> list[str]:
    gains = np.nan_to_num(pushes.log_odds) * [bool(each) for each in pushes.columns]
    sizes = np.abs(gains)
    strongest = sizes.max(axis=1, keepdims=True)
    counts: Bools = sizes >= np.maximum(_LEAST_GAIN, _LEAST_SHARE * strongest)
    sides = []
    for signed, most in ((gains, _MOST_FOR), (-gains, _MOST_AGAINST)):
        order = np.argsort(-signed, axis=1, kind="stable")[:, :most]
        sides.append(
            np.where(np.take_along_axis(counts & (signed > 0), order, 1), order, -1).tolist()
        )

    @cache
    def told(aspect: Aspect, push: int | None) -> list[str]:
        name = cases.variables[aspect.column].name
        cells = cell_texts(table, match_name(name, table.names) or name, rows, shown_cell)
        own = phrases(fold, cases, aspect, pairs, gains[:, push or 0])
        return [
            p or f"{name} is {clean(cell) or 'blank'}" for p, cell in zip(own, cells, strict=True)
        ]

    def reason(row: int, push: int) -> str:
        # Only a text's phrase depends on the push.
        own = (told(a, push if a.column in worded else None)[row] for a in pushes.aspects[push])
        return " while ".join(dict.fromkeys(own))

    def reasons(row: int, picked: list[int]) -> str:
        # Each part of a blank date says the same.
        return "; ".join(dict.fromkeys(reason(row, push) for push in picked if push >= 0))

    cases = forecast.rows.take(rows)
    worded = {k for k, each in enumerate(cases.variables) if each.form == "text"}
    texts = []
    for row, (pair, *picks) in enumerate(zip(pairs.tolist(), *sides, strict=True)):
        sentences = (
            f"For {forecast.classes[side]}: {reasons(row, own)}."
            for side, own in zip(pair, picks, strict=True)
            if own[0] >= 0
        )
        texts.append(" ".join(sentences) or _NO_REASON)
    return texts
