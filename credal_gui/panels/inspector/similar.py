"""The training rows that are most like the row on show."""

from credal_engine.analysis.evaluation.validation import Run
from credal_engine.analysis.explaining.similar import SimilarRow, SimilarRows
from credal_engine.predicting.forecast import Forecast
from credal_gui.panels.inspector.section import Section, Subject
from credal_gui.widgets.elided import ElidedLabel
from credal_gui.widgets.text import plain_label

_SHOWN, _NAMED_DIFFERENCES = 3, 6
_MEANING = (
    "Of the rows that this row's model learned from, those with the closest values. Each has its "
    "true class, and the values in which it differs, the greatest difference first."
)


class SimilarSection(Section):
    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._search: SimilarRows | None = None
        self._shown: tuple[Forecast, int] | None = None
        self.sampled = plain_label("from a sample", "muted")
        self.add_title("Most similar training rows", _MEANING, self.sampled)
        self.lines = [ElidedLabel() for _ in range(_SHOWN)]
        for line in self.lines:
            self.body.addWidget(line)

    def look_in(self, run: Run | None) -> None:
        """A saved model comes without its table, and so has no run."""
        if not (run and self._run and run.predictions is self._run.predictions):
            self._search = self._shown = None
        self._run = run

    def applies(self, subject: Subject) -> bool:
        return self._run is not None and subject.explanation.evidence is not None

    def present(self, subject: Subject) -> None:
        assert self._run is not None
        wanted = subject.explanation.forecast, subject.explanation.row
        if wanted == self._shown:
            return
        self._shown, self._search = wanted, self._search or SimilarRows(self._run)
        self.sampled.setVisible(self._search.is_sampled)
        texts = map(_text, self._search.of(*wanted, _SHOWN))
        for line in self.lines:
            line.setText(next(texts, ""))

    def forget(self) -> None:
        self._shown = None


def _text(similar: SimilarRow) -> str:
    named = similar.differences[:_NAMED_DIFFERENCES]
    more = ", …" * (len(named) < len(similar.differences))
    how = f"differs: {', '.join(named)}{more}" if named else "same values"
    return f"Row {similar.row + 1:,}: {similar.label} · {how}"
