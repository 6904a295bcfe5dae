"""What a model says of some rows, at every level of caution."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Bools, Floats, Ints
from credal_engine.core.job import Job
from credal_engine.core.kernels import for_chunks
from credal_engine.credal.rules import Policy
from credal_engine.credal.sets.base import CredalSets, class_costs
from credal_engine.credal.sets.weight_box import WeightBoxes
from credal_engine.data.rows import Rows

MOST_TRIES = 256
"""A row with more combinations than this keeps every class."""
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Batch:
    """The tries of the rows at some `places`. Each row's begin at its entry of `starts`."""

    places: Ints
    starts: Ints
    rows: Rows
    shares: Floats


class Tries:
    """`tried` marks the rows that have tries, and `hopeless` those that would have too many."""

    def __init__(self, rows: Rows, unused: Collection[str]) -> None:
        self._rows = Rows(rows.variables, rows.values, len(rows))
        self._doubtful = {
            position: each
            for position, each in rows.doubtful.items()
            if rows.variables[position].name not in unused
        }
        counts, doubted = np.ones(len(rows), np.int64), np.zeros(len(rows), bool)
        for each in self._doubtful.values():
            counts[each.cells] = np.minimum(counts[each.cells] * each.tries, MOST_TRIES + 1)
            doubted |= each.cells
        self._counts = counts = counts if rows.foreign is None else counts * ~rows.foreign
        self.hopeless: Bools = (counts == 0) | (counts > MOST_TRIES)
        self.tried: Bools = doubted & ~self.hopeless
        self.averaged = all(each.averaged for each in self._doubtful.values())

    def columns(self, row: int) -> list[str]:
        return [
            self._rows.variables[k].name for k, each in self._doubtful.items() if each.cells[row]
        ]

    def batches(self, rows: Ints, classes: int, job: Job) -> Iterator[Batch]:
        """For those of the rows that are tried. Places are among `rows`."""
        places = np.flatnonzero(self.tried[rows])
        at_once = max(_CELLS_AT_ONCE // (len(self._rows.variables) + 4 * classes), MOST_TRIES)
        ends = np.flatnonzero(np.diff(self._counts[rows[places]].cumsum() // at_once)) + 1
        for some in np.split(places, ends) if len(places) else ():
            job.check()
            yield self._batch(some, rows[some])

    def _batch(self, places: Ints, rows: Ints) -> Batch:
        counts = self._counts[rows]
        starts, owners = counts.cumsum() - counts, np.repeat(rows, counts)
        tries, shares = self._rows.take(owners), np.ones(len(owners))
        # A try's number, written with one digit for each doubtful cell, picks their values.
        numbers = np.arange(len(owners)) - np.repeat(starts, counts)
        for position, each in self._doubtful.items():
            if not len(own := np.flatnonzero(each.cells[owners])):
                continue
            numbers[own], digits = np.divmod(numbers[own], each.tries)
            values, chances = each.values.take(digits, mode="clip"), np.r_[each.shares, 0][digits]
            if each.stands is not None:
                stands, is_own = each.stands[owners[own]], digits == len(each.values)
                values = np.where(stands & is_own, tries.values[position][own], values)
                chances = np.where(stands, is_own, chances)
            shares[own] *= chances
            if each.limits is not None:
                low, high = each.limits[:, owners[own]]
                barred = np.isfinite([low, high]).any(axis=0) & ~(
                    (low <= values) & (values <= high)
                )
                values = np.where(barred, np.where(np.isfinite(low), low, high), values)
                shares[own[barred]] *= 1e-9
            tries.values[position][own] = values
        shares /= np.repeat(np.add.reduceat(shares, starts), counts)
        return Batch(places, starts, tries, shares)


@dataclass(frozen=True, eq=False)
class Opinions:
    """What a model's members say of one row: members × classes, and which of them count."""

    points: Floats
    kept: Bools
    is_hull: bool


class Beliefs:
    """What a model says of a batch of rows, at every level of caution.

    It keeps only rows × classes arrays; credal sets are built for a few rows at a time.
    This base class is the precise case.
    """

    chunk_rows = 8192
    """How many rows' credal sets fit comfortably in memory at once."""
    doubt_method = ""
    """Where the model has a `doubt` of its own: what that is measured by."""
    evidence: Floats | None = None
    """Where the credal sets are cut from it: how many rows' worth of data stand behind each row."""
    approximation = ""
    """A label, where the credal sets themselves rest on an estimate."""

    swayed: Bools | None = None
    """The rows whose likeliest class depends on what a doubtful cell really holds."""
    _tries: tuple[Tries, Callable[[Rows], Beliefs]] | None = None

    def __init__(self, probabilities: Floats) -> None:
        self.probabilities = probabilities
        self.flags: dict[str, Bools] = {}
        """Notes, each with the rows that it concerns."""
        self.undefined: Bools | None = None
        """Rows of which the model can say nothing: every class stays, whatever the rule."""

    def mark_undefined(self) -> Bools:
        """Flag the rows whose probabilities are NaN, and make them even."""
        undefined: Bools = np.isnan(self.probabilities[:, 0])
        self.probabilities[undefined] = 1 / self.probabilities.shape[1]
        self.flags["undefined: the training rows give every class probability 0 here"] = undefined
        return undefined

    def allow_for(self, variance: Floats, flags: dict[str, Bools]) -> None:
        """Lower the evidence by a further `variance` of the log odds of the two leading classes."""
        self.flags = self.flags | flags
        if self.evidence is not None and variance.any():
            leading = np.sort(self.probabilities, axis=1)[:, -2:]
            thinness = variance * leading.prod(axis=1) / leading.sum(axis=1)
            self.evidence = self.evidence / (1 + self.evidence * thinness)

    def doubted_columns(self, row: int) -> list[str]:
        """Name the columns whose cells in a row were replaced by usual values."""
        return self._tries[0].columns(row) if self._tries else []

    def try_usual_values(
        self, tries: Tries, ask: Callable[[Rows], Beliefs], job: Job, weights: Floats | float
    ) -> None:
        """From now on, a row with doubtful cells has every answer that any of its tries has."""
        self._tries = tries, ask
        rows = np.arange(len(self.probabilities))
        if tries.hopeless.any():
            self.undefined = tries.hopeless | (self.undefined is not None and self.undefined)
        swayed = tries.hopeless.copy()
        for batch in tries.batches(rows, self.probabilities.shape[1], job):
            asked, places, starts = ask(batch.rows), batch.places, batch.starts
            leaders = (asked.probabilities * weights).argmax(axis=1)
            swayed[places] = np.maximum.reduceat(leaders, starts) > np.minimum.reduceat(
                leaders, starts
            )
            if tries.averaged:
                weighted = asked.probabilities * batch.shares[:, None]
                self.probabilities[places] = np.add.reduceat(weighted, starts)
            if self.evidence is not None and asked.evidence is not None:
                self.evidence[places] = np.minimum.reduceat(asked.evidence, starts)
        if self.evidence is not None:
            self.evidence[tries.hopeless] = 0
        self.swayed = swayed

    def _over_tries(
        self, rows: Ints, own: Array, measure: Callable[[Beliefs, Ints], Array], job: Job
    ) -> Array:
        """`own` measures these rows as they stand. A tried row gets the greatest of its tries."""
        if self._tries is not None:
            tries, ask = self._tries
            for batch in tries.batches(rows, self.probabilities.shape[1], job):
                each = measure(ask(batch.rows), np.arange(len(batch.rows)))
                most = np.maximum.reduceat(each, batch.starts)
                own[batch.places] = most if tries.averaged else np.maximum(own[batch.places], most)
        return own

    def sets_under(self, rows: Ints, policy: Policy, caution: float | None, job: Job) -> Bools:
        """The classes that a rule keeps: rows × classes."""
        distinct, copies = self.distinct(rows)
        sets = np.empty((len(distinct), self.probabilities.shape[1]), dtype=bool)

        def work(chunk: slice) -> None:
            if policy.is_precise:
                sets[chunk] = policy.choose_precise(self.probabilities[distinct[chunk]])
            else:
                sets[chunk] = policy.choose(self.credal_sets_at(distinct[chunk], caution))

        closed_form = policy.rule != "e-admissibility" or class_costs(policy.loss) is not None
        # Linear programs are slow, and a chunk is the unit of cancelling.
        chunk_rows = self.chunk_rows if closed_form else min(self.chunk_rows, 128)
        for_chunks(len(distinct), chunk_rows, work, job)
        own = sets[copies] if self.undefined is None else sets[copies] | self.undefined[rows, None]
        return self._over_tries(
            rows,
            own,
            lambda each, tries: each.sets_under(tries, policy, caution, job.silent()),
            job,
        )

    def intervals(
        self, rows: Ints, caution: float | None, wanted: Bools | None, job: Job
    ) -> Floats:
        """Lower and upper bounds, 2 × rows × classes. Those not `wanted` may be NaN."""
        return self._reaches(rows, caution, wanted, job).transpose(1, 0, 2) * [[[-1]], [[1]]] + 0.0

    def _reaches(self, rows: Ints, caution: float | None, wanted: Bools | None, job: Job) -> Floats:
        """Rows × 2 × classes. The lower bounds are negated, so that for both greater is wider."""
        distinct, copies = self.distinct(rows) if wanted is None else (rows, slice(None))
        classes = self.probabilities.shape[1]
        reaches = np.empty((len(distinct), 2, classes))

        def work(chunk: slice) -> None:
            sets = self.credal_sets_at(distinct[chunk], caution)
            lower, upper = sets.intervals(None if wanted is None else wanted[chunk])
            reaches[chunk, 0], reaches[chunk, 1] = -lower, upper

        # A row's intervals can cost a few searches for each class.
        for_chunks(len(distinct), min(self.chunk_rows, 1 + 50_000 // classes), work, job)
        own = reaches[copies]
        if self.undefined is not None:
            own[self.undefined[rows]] = [[0], [1]]
        return self._over_tries(
            rows, own, lambda each, tries: each._reaches(tries, caution, None, job.silent()), job
        )

    def supports(self, loss: Floats, job: Job, logs: bool = False) -> Floats | None:
        """Every row's `plausibility`, or its logarithm, with its doubtful cells allowed for."""
        own = self.log_plausibility(loss, job) if logs else self.plausibility(loss, job)
        if own is None:
            return None
        if self.undefined is not None:
            own[self.undefined] = 0.0 if logs else 1.0
        rows = np.arange(len(own))
        return self._over_tries(
            rows, own, lambda each, _: np.asarray(each.supports(loss, job, logs)), job
        )

    def credal_sets_at(self, rows: Ints, caution: float | None) -> CredalSets:
        """With no caution, each set holds the precise estimate alone."""
        if caution is None:
            return WeightBoxes.around(self.probabilities[rows])
        return self.credal_sets(rows, caution)

    def credal_sets(self, rows: Ints, caution: float) -> CredalSets:
        """`caution` is the value of the setting that the family declares with a slider."""
        return WeightBoxes.around(self.probabilities[rows])

    def distinct(self, rows: Ints) -> tuple[Ints, Ints | slice]:
        """Rows that stand for these, and the index that spreads their results back over these."""
        return rows, slice(None)

    def plausibility(self, loss: Floats, job: Job) -> Floats | None:
        """The largest α at which each class is still maximal, if the model can say.

        A model may save work by giving 0 for those under the least α.
        """
        logs = self.log_plausibility(loss, job)
        return None if logs is None else np.exp(logs)

    def log_plausibility(self, loss: Floats, job: Job) -> Floats | None:
        """Give the logarithm of `plausibility`, however small it is."""
        return None

    def doubt(self, rows: Ints) -> Floats:
        """Rows × 2: lack of data, then overlap of the classes, each from 0 to 1."""
        raise NotImplementedError

    def opinions(self, row: int, caution: float | None) -> Opinions | None:
        """Give each member's distribution for a row, if the model has members."""
        return None

    def rule_text(self, row: int, caution: float | None) -> str | None:
        """Put the rule that answers a row into words, if the model has such rules."""
        return None
