"""A bar chart on a card, with a title and a line on how to read it."""

from PySide6.QtWidgets import QFrame

from credal_gui.plots.bar_chart import BarChart
from credal_gui.widgets.layout import vbox
from credal_gui.widgets.text import plain_label


class ShareCard(QFrame):
    def __init__(self, title: str, meaning: str) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title = plain_label(title, "heading")
        self.plot = BarChart(title)
        self.plot.setMinimumSize(200, 180)
        vbox(self.title, plain_label(meaning, "muted", wrap=True), (self.plot, 1), on=self)
