"""One term of a trained network as arrays to draw: a curve, bars or a grid."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from credal_engine.core.arrays import MISSING, Array, Floats
from credal_engine.data.columns.cuts import range_names
from credal_engine.data.rows import Rows, Variable
from credal_engine.models.families.network.conditional.columns import Feature, Levels, Number
from credal_engine.models.families.network.conditional.posterior import Fit

_CURVE_POINTS, _MOST_BARS, _GRID_POINTS = 129, 1000, 12
_SPREAD_STEPS, _SPREAD_ROWS = 24, 20_000
"""The steps are coarse, so that a saved model tells no row's own number."""


def effect_of(
    posterior: Fit, term: int, columns: Sequence[Feature], variables: tuple[Variable, ...]
) -> dict[str, Any]:
    """Evaluate a term on a grid over its columns, with one more row of nothing but gaps."""
    basis, classes = posterior.basis, len(posterior.coefficients)
    grids = [_grid(column, len(columns) == 1) for column in columns]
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
    scores, errors = scores[:-1].reshape(shape), errors[:-1].reshape(shape)
    calendars = tuple(variables[column.feature].calendar for column in columns)
    return {"axes": axes, "scores": scores, "errors": errors, "gap": gap, "calendars": calendars}


def spread_of(column: Feature, data: Rows) -> Floats:
    """Find the share of the cases at each of a column's bars, or in equal steps of its curve."""
    some = slice(None, None, len(data) // _SPREAD_ROWS + 1)
    values, weights = data.values[column.feature][some], data.row_weights[some]
    grid, shown = _grid(column, True), ~column.gaps(values)
    if _is_curve(column):
        places = np.searchsorted(np.linspace(grid[0], grid[-1], _SPREAD_STEPS + 1)[1:-1], values)
    else:
        places = np.searchsorted(grid[:-1], values)
        if data.variables[column.feature].kind == "categorical":
            shown &= grid[places] == values
    counts = np.bincount(places, weights * shown, spread_size(column))
    return np.asarray(counts / (weights.sum() or 1))


def spread_size(column: Feature) -> int:
    return _SPREAD_STEPS if _is_curve(column) else len(_grid(column, True))


def _is_curve(column: Feature) -> bool:
    """A number that never varies is used only for its gaps, and has no curve."""
    return isinstance(column, Number) and len(column.means) > 0


def _grid(column: Feature, is_alone: bool) -> Array:
    if not isinstance(column, Number):
        return column.grid(_MOST_BARS if is_alone else _GRID_POINTS)
    if column.period and not is_alone:
        return column.grid(2 * _GRID_POINTS + 1)[1::2]
    grid = column.grid((_CURVE_POINTS if is_alone else _GRID_POINTS) if _is_curve(column) else 1)
    # A count has no values between its whole numbers.
    whole = np.unique(grid.round())
    return whole if len(whole) > 1 and np.mean(column.knots % 1 == 0) > 0.5 else grid


def _axis(column: Feature, grid: Array, variable: Variable) -> Floats | tuple[str, ...]:
    if not isinstance(column, Levels):
        return grid if _is_curve(column) else ("a value",)
    if column.cuts is None:
        return tuple(variable.levels[code] for code in grid)
    return range_names(column.cuts, variable.calendar)
