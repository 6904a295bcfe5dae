"""What each of a row's values adds to the log odds of two classes: behind Why and the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from credal_engine.analysis.explaining.phrases import Aspect
from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import Rows
from credal_engine.models.expansion import Entries
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_engine.predicting.forecast import Forecast

_FLOOR = 1e-6
BATCH_CELLS = 2_000_000

_Change = tuple[int, float] | None


@dataclass(frozen=True, eq=False)
class Pushes:
    """`log_odds` is rows × pushes. A push has one of the `aspects`, or several that act together.

    Exact pushes are sums of the model's own `terms`, and the base is the one with no column.
    """

    aspects: tuple[tuple[Aspect, ...], ...]
    log_odds: Floats
    terms: tuple[tuple[int, ...], ...] | None = None

    @cached_property
    def columns(self) -> tuple[tuple[int, ...], ...]:
        return tuple(
            tuple(sorted({k for each in own for k in each.columns})) for own in self.aspects
        )


def exact_pushes(
    fold: Fold, cases: Rows, pairs: Ints, settings: Settings, job: Job
) -> Pushes | None:
    """Add up the model's terms by column, if it has terms. It must know the pairs' classes."""
    model, (features, cases, _) = fold.model, fold.model.expansion.read(cases, job)
    terms = model.log_odds_terms(
        features, np.searchsorted(model.known, pairs), settings.options, job
    )
    if terms is None:
        return None
    places = {each.name: place for place, each in enumerate(cases.variables)}
    aspect_of = {
        each.name: Aspect(places[each.column], each.part, places.get(each.partner))
        for each in features.variables
    }
    groups: dict[tuple[Aspect, ...], list[int]] = {}
    for term, names in enumerate(terms.features):
        aspects = sorted(
            {aspect_of[name] for name in names}, key=lambda a: (*a[:2], a.partner or 0)
        )
        groups.setdefault(tuple(aspects), []).append(term)
    with np.errstate(invalid="ignore"):
        sums = np.column_stack([terms.log_odds[:, own].sum(axis=1) for own in groups.values()])
    return _without_doubtful(Pushes(tuple(groups), sums, tuple(map(tuple, groups.values()))), cases)


def tried_pushes(
    forecast: Forecast,
    fold: Fold,
    cases: Rows,
    pairs: Ints,
    columns: Sequence[int],
    settings: Settings,
    job: Job,
) -> Pushes:
    """For any model: hold each row's odds against those with usual values in one column."""
    usual = {m: forecast.summaries[m].stand_ins(cases.variables[m]) for m in columns}
    # The first change is none, and gives the rows' own probabilities.
    changes: list[_Change] = [None, *((m, value) for m in columns for value in usual[m])]
    step = max(1, BATCH_CELLS // (len(cases) * (len(cases.variables) + len(fold.classes))))

    def asked(start: int) -> Floats:
        job.report(start / len(changes))
        return _answers(fold, cases, changes[start : start + step], pairs, settings, job.silent())

    answers = chain.from_iterable(map(asked, range(0, len(changes), step)))
    own, gains = next(answers), np.zeros((len(cases), len(columns)))
    expanded = {e.column for e in fold.model.expansion.expanders if isinstance(e, Entries)}
    for place, m in enumerate(columns):
        otherwise = sum(share * next(answers) for share in usual[m].values())
        logs = np.log((own + _FLOOR) / (otherwise + _FLOOR))
        gaps_tell = m in expanded or settings["missing"] == "category"
        gains[:, place] = np.where(cases.missing(m) & (not gaps_tell), 0, logs[:, 0] - logs[:, 1])
    _, doubted, _ = fold.model.expansion.read(cases, job)
    return _without_doubtful(Pushes(tuple((Aspect(m),) for m in columns), gains), doubted)


def _without_doubtful(pushes: Pushes, cases: Rows) -> Pushes:
    """The answer did not take a doubtful cell at its word, so such a cell pushes neither way."""
    for place, columns in enumerate(pushes.columns):
        for column in cases.doubtful.keys() & columns:
            own = cases.doubtful[column]
            pushes.log_odds[own.cells if own.stands is None else own.cells & ~own.stands, place] = 0
    return pushes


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
