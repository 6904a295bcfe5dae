"""All of a row's targets together."""

import numpy as np
from PySide6.QtCore import Signal

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.label_vectors import (
    MAX_LISTED_STATES,
    LabelVector,
    undominated_vectors,
)
from credal_engine.core.arrays import MISSING
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.joint_decision import relevant_class
from credal_engine.predicting.predictions import Predictions
from credal_gui.panels.inspector.section import Scroller, Subject
from credal_gui.plots.intervals import TargetLine, TargetPlot, probability_text
from credal_gui.widgets.layout import STRETCH, vbox
from credal_gui.widgets.text import ElidedLabel, paragraph, plain_label, set_or_hide

_LISTED = 8
_OUTER = "Worked out separately and approximately, so it can differ from the answers above."
_VECTORS_MEANING = (
    "Each line gives one answer for every target, in the order above, "
    "and no other combination is clearly more likely. The number is its estimated probability."
)


class TargetsPage(Scroller):
    target_opened = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.heading = ElidedLabel("heading")
        self.plot = TargetPlot()
        self.plot.opened.connect(self.target_opened)
        self.vectors_title = plain_label(role="heading", tip=_VECTORS_MEANING)
        self._outer = plain_label(_OUTER, "muted", wrap=True)
        self.vectors = paragraph(selectable=True)
        hint = plain_label("Click a target to see it in full.", "muted")
        self.level = plain_label(role="muted", wrap=True)
        lines = (
            self.heading,
            hint,
            self.plot,
            self.level,
            4,
            self.vectors_title,
            self._outer,
            self.vectors,
        )
        self.column.addLayout(vbox(4, *lines, STRETCH))

    def present(self, predictions: Predictions, row: int, settings: Settings) -> None:
        lines = [_line(Explanation(forecast, row, settings)) for forecast in predictions.forecasts]
        abstentions = sum(line.answer is None for line in lines)
        verdict = f"abstains on {abstentions:,} of" if abstentions else "answers all"
        self.heading.setText(f"Row {row + 1:,} · {verdict} {len(lines):,} targets")
        self.plot.show_lines(lines, precise=not settings.is_credal)
        set_or_hide(self.level, predictions.level_note(settings))
        fold, _ = predictions.forecasts[0].locate(row)
        vectors = undominated_vectors(predictions, row, fold.settled(settings))
        self._outer.setVisible(vectors is not None and settings.is_credal)
        count = "" if vectors is None else f": {len(vectors):,}"
        self.vectors_title.setText(f"Combinations that remain{count}")
        self.vectors.setText(_vectors_text(predictions, vectors))


def _line(row: Explanation) -> TargetLine:
    target, truth = row.forecast.target, int(row.forecast.truth[row.row])
    shown = relevant_class(target) if len(row.classes) == 2 else row.best_guess
    kept = [row.classes[c] for c in np.flatnonzero(row.in_set)]
    covered = None if truth == MISSING else bool(truth < len(row.classes) and row.in_set[truth])
    return TargetLine(target.name, tuple(kept), covered, Subject(row, None).ranges([shown])[0])


def _vectors_text(predictions: Predictions, vectors: list[LabelVector] | None) -> str:
    if vectors is None:
        return f"Not listed, as these targets have over {MAX_LISTED_STATES:,} combinations."
    lines = [
        f"{probability_text(vector.probability)}\t"
        + " · ".join(
            f.classes[c] for f, c in zip(predictions.forecasts, vector.classes, strict=True)
        )
        for vector in vectors[:_LISTED]
    ]
    if len(vectors) > _LISTED:
        lines.append(f"and {len(vectors) - _LISTED:,} less likely")
    return "\n".join(lines)
