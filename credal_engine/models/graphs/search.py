"""Learning a graph by hill climbing, with a tabu list to get past local optima."""

from collections.abc import Iterable, Sequence
from itertools import count

import numpy as np

from credal_engine.core.arrays import Bools, Floats
from credal_engine.core.errors import InputError
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.core.kernels import kernel
from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Arc, CycleError, Dag
from credal_engine.models.graphs.scores import Scorer

_TABU_STEPS = 20
_PATIENCE = 60
# Equivalent graphs score the same but for rounding, which must not choose between them.
_TIE = 1e-6


def search_graph(
    data: CodedData,
    *,
    score: str = "bic",
    sample_size: float = 1.0,
    max_parents: int = 3,
    require: Sequence[Arc] = (),
    forbid: Sequence[Arc] = (),
    job: Job = UNWATCHED,
) -> Dag:
    """The best graph found. Constraints on variables that `data` lacks have no effect."""
    check_constraints(require, forbid, max_parents)
    names = sorted(data.names)
    climb = _Climb(Scorer(data, score, sample_size), names, max_parents, require, forbid, job)
    best, best_step, above_best = climb.arcs.copy(), 0, 0.0
    free_from = np.zeros(best.shape, dtype=np.int64)
    for step in count(1):
        job.report(0.3 + 0.7 * step / (step + len(names) + _PATIENCE), "Searching for a graph")
        changes = climb.changes()
        # A pair that was touched lately may move again only to beat the best graph.
        changes[(free_from > step) & (above_best + changes <= _TIE)] = -np.inf
        if step - best_step > _PATIENCE or changes.max() == -np.inf:
            break
        first_best = np.argmax(changes >= changes.max() - _TIE)
        reverse, parent, child = map(int, np.unravel_index(first_best, changes.shape))
        above_best += changes[reverse, parent, child]
        climb.move(parent, child, bool(reverse))
        free_from[parent, child] = free_from[child, parent] = step + _TABU_STEPS
        if above_best > _TIE:
            best, best_step, above_best = climb.arcs.copy(), step, 0.0
    return Dag(((names[parent], names[child]) for parent, child in np.argwhere(best)), names)


def check_constraints(require: Sequence[Arc], forbid: Sequence[Arc], max_parents: int) -> None:
    """Refuse constraints that no graph can meet."""
    if both := sorted(set(require) & set(forbid)):
        raise InputError(f"the arc {' → '.join(both[0])} is both required and forbidden")
    try:
        required = Dag(require)
    except CycleError as error:
        raise InputError(f"the required arcs form a cycle: {' → '.join(error.cycle)}") from None
    for node in required.nodes:
        if (parents := len(required.parents(node))) > max_parents:
            raise InputError(
                f"{node} has {parents} required parents, but the parent limit is {max_parents}"
            )


class _Climb:
    """A graph as a parent × child matrix, and what each move would do to its score."""

    def __init__(
        self,
        scorer: Scorer,
        names: Sequence[str],
        max_parents: int,
        require: Iterable[Arc],
        forbid: Iterable[Arc],
        job: Job,
    ) -> None:
        self._scorer, self._names, self._max_parents, self._job = scorer, names, max_parents, job
        self.arcs = _matrix(require, names)
        self._fixed = self.arcs | _matrix(forbid, names) | np.eye(len(names), dtype=np.bool_)
        self._toggles = np.empty(self.arcs.shape)
        for child in range(len(names)):
            job.report(0.3 * child / len(names), "Searching for a graph")
            self._rescore(child)

    def changes(self) -> Floats:
        """For each pair: [0] adding or removing its arc, [1] reversing it. −∞ where not allowed."""
        indirect = _indirect_paths(self.arcs)
        closes_cycle = (self.arcs | indirect).T
        toggles = np.where(closes_cycle, -np.inf, self._toggles)
        reversals = np.where(self.arcs & ~indirect, self._toggles + self._toggles.T, -np.inf)
        return np.stack([toggles, reversals])

    def move(self, parent: int, child: int, reverse: bool) -> None:
        self.arcs[parent, child] ^= True
        self._rescore(child)
        if reverse:
            self.arcs[child, parent] = True
            self._rescore(parent)

    def _rescore(self, child: int) -> None:
        names, held, free = self._names, self.arcs[:, child], ~self._fixed[:, child]
        parents = [names[place] for place in np.flatnonzero(held).tolist()]
        gains = np.full(len(names), -np.inf)
        for place in np.flatnonzero(held & free).tolist():
            gains[place] = self._scorer.gain(names[child], set(parents) - {names[place]})
        if len(parents) < self._max_parents:
            extras = [names[place] for place in np.flatnonzero(~held & free).tolist()]
            gains[~held & free] = self._scorer.gains_with(names[child], parents, extras, self._job)
        self._toggles[:, child] = gains - self._scorer.gain(names[child], parents)


def _matrix(arcs: Iterable[Arc], names: Sequence[str]) -> Bools:
    places = {name: place for place, name in enumerate(names)}
    matrix = np.zeros((len(names), len(names)), dtype=np.bool_)
    for parent, child in arcs:
        if parent in places and child in places:
            matrix[places[parent], places[child]] = True
    return matrix


@kernel
def _indirect_paths(arcs: Bools) -> Bools:
    """Where a path of two or more arcs leads. Each node is settled after all its children."""
    size = len(arcs)
    paths = np.zeros((size, size), np.bool_)
    unsettled = arcs.sum(axis=1)
    ready = [node for node in range(size) if unsettled[node] == 0]
    while ready:
        child = ready.pop()
        for parent in range(size):
            if arcs[parent, child]:
                for end in range(size):
                    paths[parent, end] |= arcs[child, end] | paths[child, end]
                unsettled[parent] -= 1
                if unsettled[parent] == 0:
                    ready.append(parent)
    return paths
