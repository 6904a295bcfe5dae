"""A class's blanket in which the tables that hold a hidden column give way to their sum."""

from collections.abc import Sequence

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.credal.sets.counts import DROPPED, Counts
from credal_engine.models.families.network.beliefs import CountBeliefs
from credal_engine.models.families.network.blanket import Blanket, Scope
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.families.network.estimators import Estimator, estimator_of
from credal_engine.models.families.network.gaps.clusters import Node
from credal_engine.models.families.network.gaps.sums import Gaps, GapSums
from credal_engine.models.families.network.weights import Additions

_BEYOND_DOUBT = 1e9
"""A count that no caution moves."""
_LOG_RARITY = np.log(1e12)
_MOST_LOG_RATIO = 138.0


def gap_sums(
    blanket: Blanket,
    scopes: Sequence[Scope],
    outer: Sequence[CountTable] | None,
    levels: Sequence[int],
) -> GapSums | None:
    """None where every feature is a child of the class: such graphs keep their reduced model."""
    if len(blanket.tables) == 1 + len(levels):
        return None
    pairs = zip(blanket.tables, _weights(blanket).tolist(), strict=True)
    nodes = [Node(table.columns, True, table is blanket.prior, weight) for table, weight in pairs]
    nodes += [Node(scope, False) for scope in scopes]
    return GapSums(nodes, None if outer is None else [*blanket.tables, *outer], levels)


def _weights(blanket: Blanket) -> Floats:
    return np.ones(len(blanket.tables)) if blanket.weights is None else blanket.weights


def summed_beliefs(
    blanket: Blanket, sums: GapSums, codes: Ints, options: CountingOptions, job: Job
) -> CountBeliefs:
    estimator, gaps = estimator_of(options), sums.find(codes, job)
    if gaps.batches:
        blanket = _SummedBlanket(blanket, sums, gaps, estimator, codes, job.part(0, 0.9))
        job = job.part(0.9, 1)
    beliefs = estimator.beliefs([blanket], codes, job)
    beliefs.flags |= gaps.flags(estimator.has_intervals)
    beliefs.approximation = gaps.approximation(estimator.has_intervals)
    return beliefs


class _SummedBlanket(Blanket):
    """For some given rows. Their other tables keep their own counts, and stay exact."""

    def __init__(
        self, plain: Blanket, sums: GapSums, gaps: Gaps, estimator: Estimator, codes: Ints, job: Job
    ) -> None:
        vars(self).update(vars(plain))
        self._plain, self._sums, self._estimate = plain, sums, Additions(estimator.prior)
        self._covered = gaps.covered[: len(plain.tables)][_weights(plain) > 0]
        self._summed = gaps.summed
        if estimator.reads_counts:
            self._logs, self._hit, self._total = self._as_counts(gaps, codes, job)
        else:
            self._logs = self._log_sums(gaps, codes, self._estimate, job)

    def counts(self, codes: Ints, rows: Ints, prior: str = "haldane") -> Counts:
        """The sums are one more child, which has the estimator's prior and its weights in it."""
        own = self._direct_counts(codes, rows, prior)
        return Counts(
            own.n,
            np.dstack([own.hit, self._hit[rows]]),
            np.dstack([own.total, self._total[rows]]),
            np.r_[own.levels, 1],
            None if own.learned is None else np.r_[own.learned, 1],
        )

    def log_weights(self, codes: Ints, rows: Ints, additions: Additions) -> Floats:
        out = self._plain.log_weights(codes, rows, additions)
        if len(summed := rows[self._summed[rows]]):
            direct = self._direct_counts(codes, summed, "haldane")
            logs = self._estimate.log_weights(direct) + self._logs[summed]
            if additions != self._estimate:
                # One of the IDM's two bounds, which by themselves need not hold the estimate.
                some = codes[:, summed]
                bound = self._log_sums(self._sums.find(some), some, additions, UNWATCHED)
                widest = np.minimum if 2 * additions.to_hit < additions.to_total else np.maximum
                logs = widest(logs, additions.log_weights(direct) + bound)
            out[self._summed[rows]] = logs
        return out

    def _direct_counts(self, codes: Ints, rows: Ints, prior: str) -> Counts:
        counts, covered = self._plain.counts(codes, rows, prior), self._covered[:, rows]
        counts.n[covered[0]] = _BEYOND_DOUBT
        row, child = np.nonzero(covered[1:].T)
        counts.hit[row, :, child] = counts.total[row, :, child] = DROPPED
        return counts

    def _log_sums(self, gaps: Gaps, codes: Ints, additions: Additions, job: Job) -> Floats:
        logs = np.zeros((codes.shape[1], self.classes))
        for done, batch in enumerate(gaps.batches):
            job.report(done / len(gaps.batches))
            logs[batch.rows] += self._sums.log_sums(batch, codes, additions)
        return logs

    def _as_counts(self, gaps: Gaps, codes: Ints, job: Job) -> tuple[Floats, Floats, Floats]:
        """The sums' logs, and counts of a rare event whose log frequency varies as they do."""
        smoothed, variances = np.zeros((2, codes.shape[1], self.classes))
        for done, batch in enumerate(gaps.batches):
            job.report(done / len(gaps.batches))
            own_logs, own_variances = self._sums.with_variances(batch, codes)
            smoothed[batch.rows] += own_logs
            variances[batch.rows] += own_variances
        logs = smoothed
        if self._estimate != Additions("perks"):
            logs = self._log_sums(gaps, codes, self._estimate, job.silent())
        events = 1 / variances.clip(min=1 / _BEYOND_DOUBT)
        behind = (smoothed.max(axis=1, keepdims=True) - smoothed).clip(max=_MOST_LOG_RATIO)
        hit, total = events * np.exp(logs - smoothed), events * np.exp(behind + _LOG_RARITY)
        hit[~self._summed] = total[~self._summed] = DROPPED
        return logs, hit, total
