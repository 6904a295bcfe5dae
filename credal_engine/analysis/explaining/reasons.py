"""Each row's main reasons in words, for any model: its odds, against those with usual values."""

import time
from collections import Counter
from itertools import chain

import numpy as np

from credal_engine.core.arrays import Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.row_search import cell_texts
from credal_engine.data.rows import Rows
from credal_engine.data.table import Table
from credal_engine.data.text import clean, counted, match_names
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
_FLOOR = 1e-6
_FIRST_BATCH, _BATCH_CELLS = 64, 2_000_000
_ROWS_SCREENED, _STAND_INS, _FEWEST_NUMBERS = 32, 4, 20

_Usual = dict[float, float]
"""Values that stand in for a row's own, with their shares."""
_Change = tuple[int, float] | None


class Reasons:
    """One for a whole export, so that all of its rows share one allowance of time."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self._allowed = self._left = seconds
        self._columns: dict[str, dict[int, _Usual]] = {}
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
        pairs, texts = _pairs(forecast.probabilities[rows], decision), list[str]()
        while len(texts) < len(rows) and self._left > 0:
            job.report(len(texts) / len(rows), "Finding the reasons")
            start, part = time.monotonic(), slice(len(texts), len(texts) + self._batch)
            columns = self._examined(forecast, rows, pairs, settings, job)
            gains = _gains(forecast, rows[part], pairs[part], columns, settings, job)
            texts += _worded(table, forecast, rows[part], pairs[part], [*columns], gains)
            self._left -= (seconds := time.monotonic() - start)
            # Batches of about a second keep to the allowance, however slow the model.
            fitting = int(len(gains) / max(seconds, 1e-3))
            width = len(forecast.rows.variables) + len(forecast.classes)
            self._batch = max(8, min(fitting, 8 * self._batch, _BATCH_CELLS // width))
        self._skipped += len(rows) - len(texts)
        return texts + [OUT_OF_TIME] * (len(rows) - len(texts))

    def _examined(
        self, forecast: Forecast, rows: Ints, pairs: Ints, settings: Settings, job: Job
    ) -> dict[int, _Usual]:
        """The columns to try, settled once so that every chunk of a file is treated alike."""
        if (target := forecast.target.name) in self._columns:
            return self._columns[target]
        columns = {m: _usual(forecast.rows, m) for m in range(len(forecast.rows.variables))}
        if len(columns) > MOST_COLUMNS:
            # Rows of one fold, and fewer of a wide table, since the work grows with width squared.
            size = int(np.clip(4 * _BATCH_CELLS // len(columns) ** 2, 1, _ROWS_SCREENED))
            own = np.flatnonzero(np.isin(rows, forecast.locate(int(rows[0]))[0].source))
            some = np.random.default_rng(0).permutation(own)[:size]
            gains = _gains(forecast, rows[some], pairs[some], columns, settings, job)
            strongest = np.argsort(-np.abs(gains).sum(axis=0), kind="stable")[:MOST_COLUMNS]
            columns, self._screened = {m: columns[m] for m in sorted(strongest.tolist())}, True
        self._columns[target] = columns
        return columns


def _usual(rows: Rows, position: int) -> _Usual:
    """A blank would not do: many models take it for the commonest value."""
    variable, known = rows.variables[position], rows.values[position][~rows.missing(position)]
    if variable.kind == "numeric":
        if len(known := known[~np.isnan(known)]) < _FEWEST_NUMBERS:
            return {variable.gap: 1.0}
        steps = np.quantile(known, (np.arange(_STAND_INS) + 0.5) / _STAND_INS, method="nearest")
        return {value: count / _STAND_INS for value, count in Counter(steps.tolist()).items()}
    counts = np.bincount(known, minlength=len(variable.levels)) + 1
    levels = np.argsort(-counts, kind="stable")[:_STAND_INS]
    # Partly even, so that a value which the whole file shares can still be a reason.
    shares = 0.75 * counts[levels] / counts[levels].sum() + 0.25 / len(levels)
    return dict(zip(levels.tolist(), shares.tolist(), strict=True))


def _pairs(probabilities: Floats, decision: Decision) -> Ints:
    """Rows × 2: the best guess, and its strongest rival, from the set if that has one."""
    standing = probabilities + decision.sets
    standing[np.arange(len(standing)), decision.best_guess] = -1
    return np.column_stack([decision.best_guess, standing.argmax(axis=1)])


def _gains(
    forecast: Forecast,
    rows: Ints,
    pairs: Ints,
    columns: dict[int, _Usual],
    settings: Settings,
    job: Job,
) -> Floats:
    """Rows × columns: what each value adds to the pair's log odds, given the row's others."""
    gains = np.zeros((len(rows), len(columns)))
    for fold in forecast.folds:
        if not len(among := np.flatnonzero(np.isin(rows, fold.source))):
            continue
        cases = forecast.rows.take(rows[among])
        # The first change is none, and gives the rows' own probabilities.
        changes: list[_Change] = [None, *((m, v) for m, usual in columns.items() for v in usual)]
        step = max(1, _BATCH_CELLS // (len(cases) * (len(cases.variables) + len(fold.classes))))
        answers = chain.from_iterable(
            _answers(fold, cases, changes[start : start + step], pairs[among], settings, job)
            for start in range(0, len(changes), step)
        )
        own = next(answers)
        for place, (m, usual) in enumerate(columns.items()):
            otherwise = sum(share * next(answers) for share in usual.values())
            logs = np.log((own + _FLOOR) / (otherwise + _FLOOR))
            gains[among, place] = np.where(cases.missing(m), 0, logs[:, 0] - logs[:, 1])
    return gains


def _answers(
    fold: Fold,
    cases: Rows,
    changes: list[_Change],
    pairs: Ints,
    settings: Settings,
    job: Job,
) -> Floats:
    """Changes × cases × 2: the probabilities of each case's pair, with one value changed."""
    job.check()
    values = [np.tile(each, len(changes)) for each in cases.values]
    for copy, change in enumerate(changes):
        if change:
            values[change[0]][copy * len(cases) : (copy + 1) * len(cases)] = change[1]
    changed = Rows(cases.variables, tuple(values), len(cases) * len(changes))
    beliefs = fold.model.ask(changed, settings.options, job.silent())
    probabilities = fold.widen(beliefs.probabilities).reshape(len(changes), len(cases), -1)
    return np.take_along_axis(probabilities, pairs[None], axis=2)


def _worded(
    table: Table, forecast: Forecast, rows: Ints, pairs: Ints, columns: list[int], gains: Floats
) -> list[str]:
    names = [forecast.rows.variables[m].name for m in columns]
    sources = match_names(names, table.names)
    cells = [
        cell_texts(table, source or name, rows) for name, source in zip(names, sources, strict=True)
    ]
    sizes = np.abs(gains)
    counts: Bools = sizes >= np.maximum(
        _LEAST_GAIN, _LEAST_SHARE * sizes.max(axis=1, keepdims=True)
    )
    sides = []
    for signed, most in ((gains, _MOST_FOR), (-gains, _MOST_AGAINST)):
        order = np.argsort(-signed, axis=1, kind="stable")[:, :most]
        sides.append(
            np.where(np.take_along_axis(counts & (signed > 0), order, 1), order, -1).tolist()
        )
    texts = []
    for row, (pair, *picks) in enumerate(zip(pairs.tolist(), *sides, strict=True)):
        sentences = (
            f"For {forecast.classes[side]}: "
            + "; ".join(f"{names[m]} is {clean(cells[m][row])}" for m in own if m >= 0)
            + "."
            for side, own in zip(pair, picks, strict=True)
            if own[0] >= 0
        )
        texts.append(" ".join(sentences) or "No single value stands out.")
    return texts
