"""What a forest is made of: its trees, the features that they ask about, and one row's votes."""

import numpy as np
from PySide6.QtWidgets import QWidget

from credal_engine.data.text import counted
from credal_engine.models.families.forest.model import ForestModel
from credal_engine.models.members import MemberBeliefs, count_votes
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.summary import value_text
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.panels.families.share_card import ShareCard
from credal_gui.plots.bar_chart import Bar
from credal_gui.widgets.layout import hbox, vbox
from credal_gui.widgets.text import plain_label


class ForestView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Fold, int | None] | None = None
        self.heading = plain_label(role="heading", wrap=True)
        self.features = ShareCard(
            "Features in use",
            "Each feature's share of the questions that the trees ask of the training rows. "
            "Features with many values offer more questions, so they tend to rank higher.",
        )
        self.votes = ShareCard(
            "Votes", "How many trees find each class the most probable. A tie splits the vote."
        )
        cards = hbox((self.features, 3), (self.votes, 2))
        vbox(self.heading, (cards, 1), on=self, spacing=10)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
        if self._shown == (fold, place):
            return
        self._shown = (fold, place)
        model = fold.model
        assert isinstance(model, ForestModel)
        self.heading.setText(_description(model, fold.origin))
        ranked = sorted(model.usage.items(), key=lambda pair: -pair[1])
        used = [Bar.of(name, share) for name, share in ranked if share]
        self.features.title.setText(f"Features in use: {len(used):,} of {len(ranked):,}")
        self.features.plot.show_bars(used, "No tree asks any question.")
        row = "" if place is None else f" on row {fold.source[place] + 1:,}"
        self.votes.title.setText(f"Votes{row}")
        bars = [] if place is None else _vote_bars(fold, place)
        self.votes.plot.show_bars(bars, "Select a row in Predictions to see its votes.")


def _description(model: ForestModel, origin: str) -> str:
    kind, leaves = value_text(CATALOG["members"], model.members), model.leaf_counts
    least, most = int(leaves.min()), int(leaves.max())
    sizes = f"{least:,} to {most:,}" if least < most else f"{most:,}"
    return (
        f"{kind}{f' ({origin})' if origin else ''}: {counted(model.member_count, 'tree')} "
        f"with {sizes} {'leaves' if most > 1 else 'leaf'}"
    )


def _vote_bars(fold: Fold, place: int) -> list[Bar]:
    assert isinstance(fold.beliefs, MemberBeliefs)
    votes = fold.widen(count_votes(fold.beliefs.members(np.array([place])))[0])
    return [
        Bar(fold.classes[c], [(votes[c] / votes.sum(), c)], f"{round(votes[c], 1):g}")
        for c in np.argsort(-votes, kind="stable")[: np.count_nonzero(votes)].tolist()
    ]
