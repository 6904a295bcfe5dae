"""The remainder: a smooth function of all the columns at once, for what the other terms miss."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from credal_engine.core.arrays import Array, Floats, Ints
from credal_engine.data.rows import FEWEST_ROWS_KEPT
from credal_engine.models.families.network.conditional.columns import Singles

JITTER = 1e-3
_PANEL = 96


@dataclass(frozen=True, eq=False)
class Remainder:
    """Its functions are Nyström features of a Matérn 5/2 kernel of length 1.

    A row's coordinates are some of its columns' functions, the `sources`, times their `scales`.
    The `centres` are coordinates × centres.
    """

    sources: Ints
    scales: Singles
    centres: Singles
    prior: float = 1.0
    """A fit starts from this prior variance."""

    @property
    def width(self) -> int:
        return int(self.centres.shape[1])

    @cached_property
    def _whitening(self) -> Singles:
        centres = self.centres.astype(np.float64, order="C")
        overlaps = _matern(centres, centres) + JITTER * np.eye(self.width)
        return inverse_root(overlaps).astype(np.float32)

    def functions(self, columns: Singles) -> Singles:
        """Turn the columns' functions into the remainder's, whose squares sum to at most 1."""
        points = columns[self.sources] * self.scales[:, None]
        return lower_product(
            self._whitening, _matern(self.centres.astype(points.dtype, order="C"), points)
        )


def _matern(centres: Array, points: Array) -> Array:
    """Evaluate the kernel as centres × points. Working in place saves much of its time."""
    values: Array = (-10 * centres.T) @ points
    values += 5 * np.square(centres).sum(axis=0)[:, None]
    values += 5 * np.square(points).sum(axis=0)
    distances = np.sqrt(np.abs(values, out=values))
    values /= 3
    values += distances
    values += 1
    values *= np.exp(np.negative(distances, out=distances), out=distances)
    return values


def inverse_root(matrix: Floats) -> Floats:
    """Invert the lower Cholesky factor of a positive definite matrix."""
    upper = np.linalg.cholesky(matrix).T
    return np.asarray(scipy.linalg.lapack.dtrtri(upper, overwrite_c=True)[0].T)


def lower_product(lower: Singles, matrix: Singles) -> Singles:
    """Multiply by a lower triangular matrix, in panels that skip most of its zeros."""
    product = np.empty_like(matrix)
    for start in range(0, len(lower), _PANEL):
        end = start + _PANEL
        np.matmul(lower[start:end, :end], matrix[:end], out=product[start:end])
    return product


def crowd_means(points: Singles) -> Iterator[Singles]:
    """Yield the mean of each point with its nearest neighbours. No point is used twice."""
    by_row = np.ascontiguousarray(points.T)
    halves, left = np.square(points).sum(axis=0) / 2, len(by_row)
    for seed, point in enumerate(by_row):
        if left >= FEWEST_ROWS_KEPT and halves[seed] < np.inf:
            nearest = np.argpartition(halves - point @ points, FEWEST_ROWS_KEPT - 1)
            crowd = nearest[:FEWEST_ROWS_KEPT]
            halves[crowd], left = np.inf, left - FEWEST_ROWS_KEPT
            yield by_row[crowd].sum(axis=0) / FEWEST_ROWS_KEPT
