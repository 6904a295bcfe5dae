"""The Network tab on the default model."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.rows import CutRule
from credal_engine.models.graphs.drawing import EffectList
from credal_engine.models.settings.values import Settings
from credal_engine.output.storage.model_file import load_model, save_model
from credal_engine.predicting.training.fitting import train
from credal_gui.panels.network.commands import SearchDialog
from tests.explaining.effect_tables import known, known_dataset
from tests.gui.driving import choose, click, wait_until_still
from tests.gui.network_tab import Tab

LEARNED = {("u", "v"), *(("y", name) for name in ("x", "shop", "dose", "u", "v"))}


@pytest.fixture
def tab(qtbot):
    return Tab(qtbot, known_dataset())


def painter_of(tab):
    wait_until_still(tab.panel)
    return tab.panel.details.item_page.by_kind[EffectList]


def band_height(painter):
    band = max(painter.plot.picture.shapes, key=lambda shape: len(shape.points))
    heights = np.array(band.points)[:, 1]
    # The curve's own rise gives the scale, which a longer note would change.
    return np.abs(heights - heights[::-1]).mean() / np.ptp(heights + heights[::-1])


def test_a_number_shows_a_curve_whose_band_follows_the_caution(tab):
    tab.pick("x")
    painter = painter_of(tab)
    assert painter.plot.isVisible() and "about 76%" in painter.note.text()
    narrow = band_height(painter)
    tab.change({"alpha": 0.147})
    assert not tab.panel.runner.busy
    tab.settle()
    assert band_height(painter) / narrow == pytest.approx(1.96 / 1.177, rel=0.01)
    assert "about 95%" in painter.note.text()
    right = QPointF(painter.plot.width() - 20, 50)
    assert "odds ×" in painter.plot.describe(right)
    choose(painter.classes, "for no")
    assert "odds ÷" in painter.plot.describe(right)


def test_an_arc_shows_a_heat_map_and_a_column_each_of_its_effects(tab):
    tab.pick(("u", "v"))
    painter = painter_of(tab)
    inks = [shape.ink for shape in painter.plot.picture.shapes if not shape.tip]
    assert inks == ["accent", "lower", "lower", "accent"]
    tab.pick("dose")
    choose(painter.parts, painter.parts.itemText(1))
    assert painter.parts.currentText() == f"2 of 2: {painter.plot.shown[0].name}"
    assert "blank" in [each.text for each in painter.plot.picture.captions]


def test_an_opened_model_shows_bars_for_the_cuts_that_the_user_set(qtbot, tmp_path):
    dataset = known_dataset({"x": ColumnEdit(cuts=CutRule("typed", points=(0.0,)))})
    save_model(train(dataset, Settings()), tmp_path / "m.credal")
    tab = Tab(qtbot, None, load_model(tmp_path / "m.credal"))
    tab.pick("x")
    below = f"{(known()['x'] <= 0).mean():.0%}"
    assert {"≤ 0", "> 0", below} <= {each.text for each in painter_of(tab).plot.picture.captions}


def test_editing_searching_and_files_keep_the_estimator(tab, tmp_path):
    assert tab.arcs == LEARNED
    tab.link("shop", "x")
    assert painter_of(tab).plot.shown[0].name == "shop with x"
    tab.choose(tab.panel.commands.export_menu, "Network with tables (BIF")
    tab.answer(tmp_path / "graph")
    assert "probability ( x | shop, y )" in (tmp_path / "graph.bif").read_text()
    tab.press("undo")
    assert tab.arcs == LEARNED
    tab.learn("Search")
    click(tab.panel.findChild(SearchDialog).start)
    tab.settle()
    assert tab.arcs == set(train(tab.dataset, tab.settings).graph.arcs)
    tab.press("import")
    tab.answer(tmp_path / "graph.bif")
    assert tab.arcs == LEARNED | {("shop", "x")}
    assert tab.settings["estimator"] == "conditional"
