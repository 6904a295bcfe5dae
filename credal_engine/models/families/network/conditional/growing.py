"""Making the terms that a fit's residuals ask for: fine detail, arcs and the remainder."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from credal_engine.core.arrays import Floats, Ints
from credal_engine.core.job import Job
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.models.families.network.conditional.basis import Basis, Product
from credal_engine.models.families.network.conditional.columns import (
    DETAILED_WIDTH,
    Feature,
    FunctionKind,
    Number,
    Singles,
)
from credal_engine.models.families.network.conditional.fitting import USUAL_PRIORS
from credal_engine.models.families.network.conditional.remainder import Remainder, crowd_means
from credal_engine.models.families.network.conditional.residuals import Residuals, significant
from credal_engine.models.families.network.conditional.rising import Rising

Pair = tuple[int, int]

_LEAST_LOG_ODDS = 5.0
"""The bar is high, since a term that chance has picked makes the intervals too narrow."""
_MOST_LEADING = 300
FEW_CENTRES, _MANY_CENTRES = 160, 400
_LENGTH, _LENGTH_OF_MANY = 0.7, 0.35
"""The kernel's length is so many times the spread of the rows."""
_GAIN_FOR_MANY = 0.3
"""Each of the few centres must gain this."""
_FIRST_PRIOR, _LOWER_PRIOR, _CLEAR_LOSS = 5.0, 0.5, -2
"""The prior variance starts wide, for the intervals' sake, unless the gain is a clear loss."""
_CROWDED_ROWS = 3000
_COORDINATES = {
    FunctionKind.LINE: (2, 0.7),
    FunctionKind.WAVE: (3, 0.3),
    FunctionKind.LEVEL: (15, 1),
    FunctionKind.GAP: (1, 1),
}
"""So many of a column's functions of each kind are coordinates, with this weight."""


def with_detail(residuals: Residuals, room: int, job: Job) -> tuple[Feature, ...]:
    """Give fine detail to the numbers that gain most by it."""
    columns, sample, widths, gains = list(residuals.basis.columns), residuals.sample, [], []
    for place, column in enumerate(columns):
        job.check()
        if isinstance(column, Number) and column.plain < column.most:
            width = min(DETAILED_WIDTH, column.most)
            wide = replace(column, gap_share=0, means=np.zeros(width, np.float32))
            detail = wide.functions(sample.values(column.feature))[column.plain :]
            gains.append(residuals.gain(detail, USUAL_PRIORS[FunctionKind.DETAIL]))
            widths.append((place, width))
    for chosen in significant(np.array(gains), _LEAST_LOG_ODDS):
        place, width = widths[chosen]
        if (room := room - width + len(columns[place].means)) >= 0:
            gap_share = columns[place].gap_share
            columns[place] = replace(columns[place].centred(sample, width), gap_share=gap_share)
    return tuple(columns)


def interacting_pairs(residuals: Residuals, strengths: Floats, job: Job) -> list[Pair]:
    """Find the pairs of columns that interact, best first. Only the strongest columns are tried."""
    sizes = np.array([column.leading for column in residuals.basis.columns])
    order = np.argsort(-strengths[1:], kind="stable")
    tried = np.sort(order[(sizes[order] > 0) & (sizes[order].cumsum() <= _MOST_LEADING)])
    if len(tried) < 2:
        return []
    first, second = np.triu_indices(len(tried), 1)
    chosen = significant(residuals.pair_gains(tried.tolist(), job)[first, second], _LEAST_LOG_ODDS)
    return list(zip(tried[first[chosen]].tolist(), tried[second[chosen]].tolist(), strict=True))


def arcs_of(pairs: Iterable[Pair], residuals: Residuals, room: int) -> tuple[Product, ...]:
    """Make arcs of the pairs, in their order, while there is room for their functions."""
    basis, sample, shares, arcs = residuals.basis, residuals.sample, residuals.sample.shares, []
    for pair in pairs:
        first, second = (residuals.dense[basis.leading(end)] for end in pair)
        if 0 < len(first) * len(second) <= room:
            room -= len(first) * len(second)
            ends = (basis.columns[end] for end in pair)
            gaps = np.any([end.gaps(sample.values(end.feature)) for end in ends], axis=0)
            means = (first * shares) @ second.T / (shares[~gaps].sum() or 1)
            arcs.append(Product(*pair, means.astype(np.float32)))
    return tuple(arcs)


def remainder_of(residuals: Residuals, strengths: Floats, room: int, job: Job) -> Remainder | None:
    """Put centres where the fit errs or doubts, and more of them if the first ones pay."""
    basis, random = residuals.basis, np.random.default_rng(0)
    most = int(min(room, _MANY_CENTRES, residuals.sample.weights.sum() // FEWEST_ROWS_KEPT))
    if most < 2 or sum(not isinstance(each, Rising) for each in basis.columns) < 2:
        return None
    sources, scales = _coordinates(basis, strengths)
    points = residuals.dense[sources] * scales[:, None]
    unit = _LENGTH * float(np.sqrt(points.var(axis=1).sum())) + 1e-6
    seeds = np.argsort(random.exponential(size=points.shape[1]) / (residuals.trouble + 1e-9))
    crowds, few = crowd_means(points[:, seeds[:_CROWDED_ROWS]]), min(most, FEW_CENTRES)
    centres = list(islice(crowds, few))
    if len(centres) < few:
        # Many cases in few distinct rows make too few crowds, so made-up rows fill in.
        drawn = [random.choice(column.grid(9), few - len(centres)) for column in basis.columns]
        own = (column.functions(each) for column, each in zip(basis.columns, drawn, strict=True))
        centres += list(np.unique(np.vstack(list(own))[sources - 1].T * scales, axis=0))
    job.check()
    trial = Remainder(sources, scales / unit, np.array(centres).T / unit).functions(residuals.dense)
    job.check()
    gain = residuals.gain(trial, USUAL_PRIORS[FunctionKind.REMAINDER], is_smooth=True)
    job.check()
    if most > few and gain > _GAIN_FOR_MANY * few:
        centres += islice(crowds, most - few)
        unit *= _LENGTH_OF_MANY / _LENGTH
    prior = _FIRST_PRIOR if gain > _CLEAR_LOSS else _LOWER_PRIOR
    return Remainder(sources, scales / unit, np.array(centres).T / unit, prior)


def _coordinates(basis: Basis, strengths: Floats) -> tuple[Ints, Singles]:
    """Pick the functions that are the kernel's coordinates, scaled by their columns' strength."""
    variances = np.square(strengths[1:])
    for arc, variance in zip(basis.arcs, variances[len(basis.columns) :], strict=True):
        variances[[arc.first, arc.second]] += variance / 2
    sources, scales = [], []
    for column, start, variance in zip(basis.columns, basis.starts[1:], variances, strict=False):
        for kind, (count, weight) in () if isinstance(column, Rising) else _COORDINATES.items():
            own = [start + place for place, each in enumerate(column.kinds) if each == kind][:count]
            sources += own
            scales += [weight * (variance + 1e-6) ** 0.25] * len(own)
    return np.array(sources), np.array(scales, np.float32)
