"""What the automatic model is made of: its members, their weights, and their view of one row."""

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from credal_engine.core.arrays import Floats
from credal_engine.data.text import counted
from credal_engine.models.families.auto.model import MEMBERS, AutoBeliefs, AutoModel
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.panels.families.share_card import ShareCard
from credal_gui.plots.bar_chart import Bar
from credal_gui.widgets.text import plain_label

_NAMED_CLASSES = 5


class AutoView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Fold, int | None] | None = None
        self.heading = plain_label(role="heading", wrap=True)
        self.weights = ShareCard(
            "Weight", "Each member's say in the blend, set by how well they do together."
        )
        self.accuracy = ShareCard(
            "Accuracy alone", "How often each is right on training rows that were hidden from it."
        )
        self.opinions = ShareCard(
            "Opinions", "How each member shares the probability among the classes, and its leader."
        )
        grid = QGridLayout(self)
        grid.setSpacing(10)
        grid.addWidget(self.heading, 0, 0, 1, 2)
        grid.addWidget(self.weights, 1, 0)
        grid.addWidget(self.accuracy, 1, 1)
        grid.addWidget(self.opinions, 2, 0, 1, 2)
        for stretched in (0, 1):
            grid.setRowStretch(stretched + 1, 1)
            grid.setColumnStretch(stretched, 1)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
        if self._shown == (fold, place):
            return
        self._shown = (fold, place)
        model = fold.model
        assert isinstance(model, AutoModel)
        origin = f" ({fold.origin})" if fold.origin else ""
        self.heading.setText(
            f"A blend of {counted(len(model.members), 'model')}{origin}, "
            f"weighted on {counted(model.checked_rows, 'row')}"
        )
        records = [(MEMBERS[name], record) for name, record in model.records.items()]
        self.weights.plot.show_bars([Bar.of(m.label, r.weight, m.help) for m, r in records])
        self.accuracy.plot.show_bars([Bar.of(m.label, r.accuracy, m.help) for m, r in records])
        row = "" if place is None else f" on row {fold.source[place] + 1:,}"
        self.opinions.title.setText(f"Opinions{row}")
        bars = [] if place is None else _opinion_bars(fold, place)
        self.opinions.plot.show_bars(bars, "Select a row in Predictions to see their opinions.")


def _opinion_bars(fold: Fold, place: int) -> list[Bar]:
    assert isinstance(fold.beliefs, AutoBeliefs)
    opinions = {MEMBERS[name].label: each for name, each in fold.beliefs.by_member(place).items()}
    opinions["The blend"] = fold.beliefs.probabilities[place]
    return [_stacked(label, fold.widen(each), fold.classes) for label, each in opinions.items()]


def _stacked(label: str, probabilities: Floats, classes: tuple[str, ...]) -> Bar:
    leading = np.argsort(-probabilities, kind="stable")[:_NAMED_CLASSES].tolist()
    first, *others = (f"{classes[c]}: {probabilities[c]:.0%}" for c in leading)
    pieces = [(share, c) for c, share in enumerate(probabilities.tolist())]
    return Bar(label, pieces, first, "\n".join(others), classes)
