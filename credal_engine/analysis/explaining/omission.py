"""Contributions for any model: how its answer moves when each of a row's values is blanked."""

import numpy as np

from credal_engine.analysis.explaining.cases import gaps_of, value_text, varied
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.core.job import UNWATCHED, Job
from credal_engine.models.contributions import MOST_CONTRIBUTIONS, Contribution, Contributions

_BATCH = 128
_NO_CHANGE = 1e-9


class Omissions:
    """The model is asked once, for every pair of classes."""

    def __init__(self, row: Explanation, job: Job = UNWATCHED) -> None:
        case = row.case
        variables = case.variables
        known = np.setdiff1d(np.arange(len(variables)), gaps_of(case)).tolist()
        self._labels = [
            f"{variables[m].name} = {value_text(variables[m], case.values[m][0])}" for m in known
        ]
        self._whole = row.probabilities
        self._changes = np.empty((len(known), len(row.classes)))
        for start in range(0, len(known), _BATCH):
            job.report(start / len(known))
            batch = known[start : start + _BATCH]
            changes = {
                m: np.where(np.equal(batch, m), variables[m].gap, case.values[m][0]) for m in batch
            }
            cases = varied(case, changes, len(batch))
            blanked = row.forecast.about(row.row, cases, row.settings, job.silent())
            self._changes[start : start + _BATCH] = self._whole - blanked.probabilities

    def contributions(self, u: int, v: int) -> Contributions:
        """What each value adds to P(u) − P(v), given all of the row's other values."""
        gains = self._changes[:, u] - self._changes[:, v]
        order = [m for m in np.argsort(-np.abs(gains), kind="stable") if abs(gains[m]) > _NO_CHANGE]
        lines = tuple(
            Contribution(self._labels[m], float(gains[m])) for m in order[:MOST_CONTRIBUTIONS]
        )
        remarks = []
        if len(order) > MOST_CONTRIBUTIONS:
            remarks.append(f"The {MOST_CONTRIBUTIONS} strongest of {len(order):,} are shown.")
        if not len(gains):
            remarks.append("This row has no known value.")
        elif idle := len(gains) - len(order):
            remarks.append(f"Values that make no difference: {idle:,} of {len(gains):,}.")
        lead = Contribution("All together", float(self._whole[u] - self._whole[v]))
        return Contributions(False, lead, lines, " ".join(remarks))
