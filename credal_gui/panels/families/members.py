"""What a forest or the automatic model is made of, and what its members say of one row."""

import numpy as np
from PySide6.QtWidgets import QWidget

from credal_engine.core.arrays import Floats
from credal_engine.data.text import counted
from credal_engine.models.families.auto.model import MEMBERS, AutoBeliefs, AutoModel
from credal_engine.models.families.forest.model import ForestModel
from credal_engine.models.members import MemberBeliefs, count_votes
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.models.settings.summary import value_text
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.fold import Fold
from credal_gui.plots.bar_chart import Bar, BarChart
from credal_gui.widgets.layout import Card, hbox, vbox
from credal_gui.widgets.text import plain_label

_NAMED_CLASSES = 5


class ShareCard(Card):
    """This card holds a bar chart, with a title and a line on how to read it."""

    def __init__(self, title: str, meaning: str) -> None:
        super().__init__()
        self.title = plain_label(title, "heading")
        self.plot = BarChart(title)
        self.plot.setMinimumSize(200, 180)
        vbox(self.title, plain_label(meaning, "muted", wrap=True), (self.plot, 1), on=self)


class ForestView(QWidget):
    def __init__(self) -> None:
        super().__init__()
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


class AutoView(QWidget):
    def __init__(self) -> None:
        super().__init__()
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
        upper = hbox((self.weights, 1), (self.accuracy, 1))
        vbox(self.heading, (upper, 1), (self.opinions, 1), on=self, spacing=10)

    def show_model(self, fold: Fold, place: int | None, settings: Settings) -> None:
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
