"""One term of a trained network as arrays to draw: a curve, bars or a grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.data.columns.cuts import range_names
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.families.network.conditional.columns import Feature, Levels
from credal_engine.models.families.network.conditional.posterior import Fit

_CURVE_POINTS, _MOST_BARS, _GRID_POINTS = 129, 1000, 25


@dataclass(frozen=True, eq=False)
class Effect:
    """The `scores` that a term adds, and their standard `errors`, are `axes` × classes.

    An axis has rising numbers, or the names of levels or ranges. Scores sum to 0 over the classes,
    so with two, the log odds and their error are twice these. Where a feature's gaps have an
    effect of their own, `gap` has its scores and its errors.
    """

    axes: tuple[Floats | tuple[str, ...], ...]
    scores: Floats
    errors: Floats
    gap: tuple[Floats, Floats] | None = None


def effect_of(
    posterior: Fit, term: int, columns: Sequence[Feature], variables: tuple[Variable, ...]
) -> Effect:
    """Evaluate a term on a grid over its columns, with one more row of nothing but gaps."""
    basis, classes = posterior.basis, len(posterior.coefficients)
    alone = _MOST_BARS if isinstance(columns[0], Levels) else _CURVE_POINTS
    grids = [column.grid(alone if len(columns) == 1 else _GRID_POINTS) for column in columns]
    points = [each.ravel() for each in np.meshgrid(*grids, indexing="ij")]
    size = len(points[0]) + 1
    gaps: dict[str, Array] = {
        "numeric": np.full(size, np.nan),
        "categorical": np.full(size, MISSING),
    }
    values = [gaps[variable.kind] for variable in variables]
    for column, own in zip(columns, points, strict=True):
        values[column.feature] = np.append(own, values[column.feature][0])
    design = basis.design(Rows(variables, tuple(values), size), np.arange(size))
    functions = basis.by_term[term]
    scores = design.take(functions).scores(posterior.coefficients[:, functions]).T
    variances = posterior.covariance.variances(design, functions).T.astype(np.float64)
    errors, shape = np.sqrt(variances * (1 - 1 / classes)), (*map(len, grids), classes)
    axes = tuple(_axis(c, g, variables[c.feature]) for c, g in zip(columns, grids, strict=True))
    gap = (scores[-1], errors[-1]) if len(columns) == 1 and columns[0].gap_share > 0 else None
    return Effect(axes, scores[:-1].reshape(shape), errors[:-1].reshape(shape), gap)


def _axis(column: Feature, grid: Array, variable: Variable) -> Floats | tuple[str, ...]:
    if not isinstance(column, Levels):
        return grid
    if column.cuts is None:
        return tuple(variable.levels[code] for code in grid)
    return range_names(column.cuts)
