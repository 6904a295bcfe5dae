"""Variable elimination: the sum of a product of factors, for many cases at once.

A factor is an array of logs: one axis for each variable of its scope, ascending, and then two
axes of cases, which broadcast.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Floats

Scope = tuple[int, ...]


@dataclass(frozen=True)
class _Step:
    """It multiplies some factors, and sums one axis out. The result is the next factor."""

    inputs: tuple[int, ...]
    scope: Scope
    axis: int


class Elimination:
    """Variables are positions in `levels`. `cells` is the work for one case."""

    def __init__(self, scopes: Sequence[Scope], levels: Sequence[int]) -> None:
        self._scopes, self._levels = list(scopes), levels
        self._steps: list[_Step] = []
        self.cells = 0
        linked: dict[int, set[int]] = {variable: set() for variable in range(len(levels))}
        for scope in scopes:
            for variable in scope:
                linked[variable].update(scope)
        waiting = set(range(len(scopes)))
        while linked:
            # The smallest product first.
            cells, variable = min(
                (math.prod(levels[v] for v in others), own) for own, others in linked.items()
            )
            scope = tuple(sorted(linked.pop(variable)))
            rest = tuple(other for other in scope if other != variable)
            for other in rest:
                linked[other] = linked[other].union(rest) - {variable}
            inputs = tuple(sorted(each for each in waiting if variable in self._scopes[each]))
            waiting = waiting.difference(inputs) | {len(self._scopes)}
            self._scopes.append(rest)
            self._steps.append(_Step(inputs, scope, scope.index(variable)))
            self.cells += cells * len(inputs)
        self._results = sorted(waiting)

    def log_sum(self, factors: Sequence[Floats]) -> Floats:
        return self._forward(factors)[0]

    def with_marginals(self, factors: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
        """`log_sum`, and the share of it that each cell of each factor has."""
        total, weights = self._forward(factors)
        shares = dict.fromkeys(self._results, np.ones_like(total))
        for number, step in reversed(list(enumerate(self._steps))):
            result, own = len(factors) + number, weights[number]
            joint = own / own.sum(step.axis, keepdims=True).clip(min=1e-300)
            joint = joint * np.expand_dims(shares.pop(result), step.axis)
            for each in step.inputs:
                others = (n for n, v in enumerate(step.scope) if v not in self._scopes[each])
                shares[each] = joint.sum(tuple(others))
        return total, [shares[each] for each in range(len(factors))]

    def _forward(self, factors: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
        logs, weights = list(factors), []
        for step in self._steps:
            first, *others = (self._spread(logs[n], n, step.scope) for n in step.inputs)
            product = sum(others, first)
            top = product.max(step.axis, keepdims=True).clip(min=-1e300)
            weights.append(np.exp(product - top))
            with np.errstate(divide="ignore"):
                logs.append(np.log(weights[-1].sum(step.axis)) + top.squeeze(step.axis))
        first, *others = (logs[number] for number in self._results)
        return sum(others, first), weights

    def _spread(self, logs: Floats, number: int, scope: Scope) -> Floats:
        shape = (self._levels[v] if v in self._scopes[number] else 1 for v in scope)
        return logs.reshape(*shape, *logs.shape[-2:])
