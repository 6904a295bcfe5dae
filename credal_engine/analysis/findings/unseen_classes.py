"""Classes in a new file that the model never saw."""

from collections.abc import Iterator

import numpy as np

from credal_engine.analysis.findings.finding import Finding
from credal_engine.analysis.findings.flagged import Flagged
from credal_engine.data.table import Table
from credal_engine.data.text import clean, listed, quoted
from credal_engine.predicting.forecast import Forecast
from credal_engine.predicting.screening import NEW_CLASS

_MOST_KEPT = 1_000


class UnseenClasses:
    """Those of one target, gathered over the chunks of a file."""

    def __init__(self, target: str) -> None:
        self._target, self._rows = target, Flagged()
        self._labels: dict[str, None] = {}

    def add(self, forecast: Forecast, table: Table, at: int) -> None:
        if (unseen := forecast.truth == len(forecast.classes)).any():
            self._rows.add({f"{self._target}: {NEW_CLASS}": unseen}, [self._target], table, at)
            cells = table.cells[table.resolve(self._target)].iloc[np.flatnonzero(unseen)]
            room = max(_MOST_KEPT - len(self._labels), 0)
            self._labels |= dict.fromkeys(clean(str(cell)) for cell in cells.unique()[:room])

    def find(self, rows_in_file: int) -> Iterator[Finding]:
        if rows := self._rows.count:
            text = (
                f"{quoted(self._target)} has classes that the model never saw and cannot answer, "
                f"{self._rows.where}: {listed(list(self._labels))}."
            )
            severe = rows >= 0.1 * rows_in_file
            yield self._rows.finding("unseen-class", "serious" if severe else "warning", text)
