"""A graph's whole score, as others report it. The engine needs only what parents gain."""

import math

import numpy as np

from credal_engine.core.arrays import MISSING
from credal_engine.models.graphs import scores


class Scorer(scores.Scorer):
    def total(self, dag):
        """The score of the graph over all the data's variables."""
        whole = dag.over(self._codes)
        return math.fsum(self.local(node, whole.parents(node)) for node in whole.nodes)

    def local(self, node, parents):
        return self._alone(node) + self.gain(node, parents)

    def _alone(self, node):
        codes, levels = self._codes[node], self._levels[node]
        counts = [n for n in np.bincount(codes - MISSING, self._weights)[1:].tolist() if n]
        rows, prior = sum(counts), self._prior_rows
        if prior:
            cells = (math.lgamma(n + prior / levels) - math.lgamma(prior / levels) for n in counts)
            return math.fsum(cells) + math.lgamma(prior) - math.lgamma(rows + prior)
        return math.fsum(n * math.log(n / rows) for n in counts) - self._charge * (levels - 1)
