"""A Network tab wired as the window wires it, and the gestures that its tests share."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.models.settings.values import Settings
from credal_gui.panels.network.panel import NetworkPanel
from tests.gui.driving import click, drag, wait_until
from tests.gui.file_picking import pick_file

NAIVE = {("class", "a"), ("class", "b"), ("class", "c")}


def synthetic(folder, rows=200, flat=True, **more):
    """`a` follows the class and `b` follows `a`; `c` has many levels, and `flat` no useful cut."""
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=rows)
    a = label ^ (rng.random(rows) < 0.2)
    b, c = a ^ (rng.random(rows) < 0.1), rng.permutation(rows) % 26
    columns = {"a": a, "b": b, "c": c, **more, "class": label}
    frame = pd.DataFrame({name: [f"v{code}" for code in codes] for name, codes in columns.items()})
    frame = frame.assign(flat=rng.random(rows)) if flat else frame
    frame.to_csv(folder / "synthetic.csv", index=False)
    return prepare(read_table(folder / "synthetic.csv"), ["class"])


class Tab:
    def __init__(self, qtbot, dataset, trained=None, **given):
        self.dataset, self.settings = dataset, Settings(**given)
        self.edits = []
        self.panel = NetworkPanel()
        self.canvas = self.panel.canvas
        qtbot.addWidget(self.panel)
        self.panel.document.settings_edited.connect(self.change)
        self.panel.show_network(dataset, self.settings, trained)
        self.panel.resize(1080, 600)
        self.panel.show()
        self.panel.activateWindow()
        wait_until(self.panel.isActiveWindow)
        self.settle()

    def change(self, changes):
        self.edits.append(changes)
        self.settings = self.settings.adjusted(**changes)
        self.panel.show_network(self.dataset, self.settings, None)

    @property
    def busy(self):
        return self.panel.activity.busy or self.panel.details.item_page.runner.busy

    def settle(self):
        wait_until(lambda: not self.busy)

    @property
    def drawing(self):
        return self.canvas.figure.drawing

    @property
    def arcs(self):
        return set(self.drawing.dag.arcs)

    @property
    def message(self):
        return self.panel.status.label.text()

    def at(self, item):
        figure = self.canvas.figure
        if isinstance(item, str):
            return self.canvas.transform().map(figure.boxes[item].center()).toPoint()
        clear = (QPointF(*point) for point in figure.routes[item][20:])
        point = next(point for point in clear if figure.item_at(point, 6) == item)
        return self.canvas.transform().map(point).toPoint()

    def pick(self, item):
        click(self.canvas, self.at(item))
        self.settle()

    def link(self, parent, child, **options):
        drag(self.canvas, self.at(parent), self.at(child), steps=3, **options)
        self.settle()

    def press(self, command):
        click(self.panel.commands.widgetForAction(self.panel.commands.named[command]))
        self.settle()

    def key(self, name, held=Qt.KeyboardModifier.NoModifier):
        self.canvas.setFocus()
        QTest.keyClick(self.canvas, getattr(Qt.Key, f"Key_{name}"), held)
        self.settle()

    def choose(self, menu, label):
        menu.popup(self.panel.mapToGlobal(self.panel.rect().center()))
        action = next(action for action in menu.actions() if action.text().startswith(label))
        click(menu, menu.actionGeometry(action).center())
        self.panel.activateWindow()

    def answer(self, path):
        pick_file(self.panel, path)
        self.settle()

    def learn(self, label):
        self.choose(self.panel.commands.learn_menu, label)
        self.settle()
