"""E-admissibility by linear programming, for the classes that no shortcut settles."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from credal_engine.core.arrays import TOLERANCE, Bools, Floats

# One call of the solver costs more than a small program does, so many are solved as one.
_PROGRAMS_PER_CALL = 100


@dataclass(frozen=True)
class Polytope:
    """The distributions `x @ points`, for x ≥ 0 that sums to 1 with `limits @ x ≤ bounds`."""

    points: Floats
    limits: Floats
    bounds: Floats


def optimal_at(distributions: Floats, loss: Floats, among: Bools | None = None) -> Bools:
    # Column-major, which NumPy reduces over classes several times faster.
    expected = (loss @ distributions.swapaxes(-1, -2)).swapaxes(-1, -2)
    if among is not None:
        expected[~among] = np.inf
    optimal: Bools = expected <= expected.min(axis=-1, keepdims=True) + TOLERANCE
    return optimal


def e_admissible(
    maximal: Bools, witnessed: Bools, loss: Floats, polytope: Callable[[int], Polytope]
) -> Bools:
    """`witnessed` marks classes already seen to be optimal somewhere in the set."""
    # Of two maximal classes, each is at least as good as the other somewhere, and so optimal.
    admissible: Bools = maximal & (witnessed | (maximal.sum(axis=1, keepdims=True) <= 2))
    unsettled = np.argwhere(maximal & ~admissible)
    for start in range(0, len(unsettled), _PROGRAMS_PER_CALL):
        batch = unsettled[start : start + _PROGRAMS_PER_CALL]
        programs = [(polytope(row), loss[maximal[row]] - loss[v]) for row, v in batch]
        admissible[batch[:, 0], batch[:, 1]] = _best_margins(programs) >= -TOLERANCE
    return admissible


def _best_margins(programs: list[tuple[Polytope, Floats]]) -> Floats:
    """For each polytope, the largest that the least of the advantages can be in it."""
    limits, bounds, sums = [], [], []
    for polytope, advantages in programs:
        rivals = np.c_[-advantages @ polytope.points.T, np.ones(len(advantages))]
        limits.append(np.r_[rivals, np.c_[polytope.limits, np.zeros(len(polytope.limits))]])
        bounds.append(np.r_[np.zeros(len(advantages)), polytope.bounds])
        sums.append(np.r_[np.ones(len(polytope.points)), 0.0][None])
    is_margin = np.concatenate(sums, axis=1)[0] == 0
    solution = scipy.optimize.linprog(
        -is_margin.astype(float),
        A_ub=scipy.sparse.block_diag(limits),
        b_ub=np.concatenate(bounds),
        A_eq=scipy.sparse.block_diag(sums),
        b_eq=np.ones(len(programs)),
        bounds=np.c_[np.where(is_margin, -np.inf, 0), np.full(len(is_margin), np.inf)],
        options={"primal_feasibility_tolerance": 1e-9, "presolve": False},
    )
    if not solution.success:
        raise RuntimeError(f"E-admissibility could not be solved: {solution.message}")
    margins: Floats = solution.x[is_margin]
    return margins
