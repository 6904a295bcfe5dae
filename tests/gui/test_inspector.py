import math

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu
from scipy.optimize import linprog

from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.credal.loss import Loss
from credal_engine.credal.sets.counts import Counts
from credal_engine.credal.sets.profile import PairProfile
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from credal_engine.models.options.scale import ratio_text
from credal_engine.models.settings.values import Settings
from credal_engine.predicting.training.fitting import train
from credal_gui.panels.inspector.panel import InspectorPanel
from credal_gui.panels.inspector.probabilities import (
    DominanceSection,
    IntervalSection,
    SimplexSection,
)
from credal_gui.panels.inspector.profile import ProfileSection
from credal_gui.panels.inspector.summary import SummarySection
from credal_gui.plots.intervals import range_text
from credal_gui.plots.profile import LN10, ProfilePlot, height_of, ratio_ticks
from credal_gui.plots.simplex import corners
from credal_gui.widgets.layout import card
from credal_gui.widgets.theme import theme
from tests.gui.driving import choose, click, drag, wait_until_still
from tests.gui.file_picking import pick_file
from tests.support import SAMPLES

DEFAULTS = Settings()
SMOOTH = Qt.TransformationMode.SmoothTransformation


def forecast_of(table, target, settings=DEFAULTS):
    return train(prepare(table, [target]), settings).predict(table).forecasts[0]


def penguins(settings=DEFAULTS):
    forecast = forecast_of(read_table(SAMPLES / "penguins.csv"), "species", settings)
    return forecast, int(np.abs(forecast.doubt() - 0.3).argmin())


@pytest.fixture
def panel(qtbot):
    panel = InspectorPanel()
    qtbot.addWidget(panel)
    panel.resize(400, 560)
    panel.show()
    return panel


@pytest.fixture
def shown(panel):
    forecast, row = penguins()
    panel.show_row(forecast, row, DEFAULTS)
    wait_until_still(panel)
    return forecast, row


def spot(plot, x, likelihood):
    return plot.point(x, height_of(likelihood)).toPoint()


def test_three_classes_fit_without_scrolling(panel, shown):
    forecast, row = shown
    summary = panel.findChild(SummarySection)
    assert summary.heading.text().startswith(f"Row {row + 1} · ")
    assert forecast.classes[forecast.truth[row]] in summary.facts.text()
    assert summary.sentence.text() == Explanation(forecast, row, DEFAULTS).sentence()
    assert panel.findChild(IntervalSection).plot.isVisible()
    assert panel.findChild(SimplexSection).isVisible()
    assert panel.overview.verticalScrollBar().maximum() == 0


def test_dragging_alpha_changes_dominance_and_nothing_rescales(panel, shown):
    forecast, row = shown
    plot, graph = panel.findChild(ProfilePlot), panel.findChild(DominanceSection).plot
    alphas, frames = [], set()

    def follow(alpha):
        alphas.append(alpha)
        panel.show_row(forecast, row, Settings(alpha=alpha))

    def note_frame():
        corner = plot.mapTo(panel, spot(plot, 0, 1))
        frames.add((*np.ravel(plot.box.viewRange()), corner.x(), corner.y(), plot.height()))

    panel.caution_dragged.connect(follow)
    held = sum(arc.holds for arc in graph.arcs)
    x = np.mean(plot.box.viewRange()[0])
    note_frame()
    drag(plot.viewport(), spot(plot, x, 0.5), spot(plot, x, 0), each_step=note_frame)
    assert alphas == sorted(alphas, reverse=True)
    assert alphas[-1] == 1e-6
    assert len(frames) == 1
    assert sum(arc.holds for arc in graph.arcs) < held


def test_the_curve_and_its_cut_are_painted(panel, shown):
    plot = panel.findChild(ProfilePlot)
    image = plot.grab().toImage()
    xs, heights = plot.curve.getData()
    peak = spot(plot, xs[heights.argmax()], 1)
    assert min(image.pixelColor(peak + QPoint(0, dy)).lightness() for dy in (-1, 0, 1)) < 128
    low, high = plot.cut.getData()[0][[0, -1]]
    white = QColor(theme.colors.surface)
    assert image.pixelColor(spot(plot, (low + high) / 2, 0.01)) != white
    assert image.pixelColor(spot(plot, high, 0.01) + QPoint(4, 0)) == white


def test_a_picked_pair_lasts_as_long_as_the_row(panel, shown):
    forecast, row = shown
    graph, profile = panel.findChild(DominanceSection).plot, panel.findChild(ProfileSection)
    first, second, third = (node.position for node in graph.nodes)

    def pair():
        return profile.choice.first.currentData(), profile.choice.second.currentData()

    arc = next(arc for arc in graph.arcs if (arc.winner, arc.loser) == (first, third))
    click(graph, graph.path(arc).pointAtPercent(0.5).toPoint())
    panel.show_row(forecast, row, Settings(alpha=0.1))
    assert pair() == (first, third)
    assert forecast.classes[third] in panel.findChild(SummarySection).sentence.text()
    choose(profile.choice.first, forecast.classes[third])
    assert pair() == (third, first)
    panel.show_row(forecast, row + 1, DEFAULTS)
    panel.show_row(forecast, row, DEFAULTS)
    assert pair() == (first, second)


def test_samples_appear_on_request_below_the_curve(panel, shown):
    section = panel.findChild(ProfileSection)
    assert len(section.plot.samples.getData()[0]) == 0
    click(section.samples, QPoint(8, section.samples.height() // 2))
    xs, heights = section.plot.samples.getData()
    assert len(xs) == 2000
    assert (heights <= np.interp(xs, *section.plot.curve.getData()) + 0.01).all()


def test_costs_move_the_threshold_and_other_rules_have_no_critical_alpha(panel, shown):
    forecast, row = shown
    plot, graph = panel.findChild(ProfilePlot), panel.findChild(DominanceSection).plot
    costs = np.array([1.0, 2, 8])
    panel.show_row(forecast, row, Settings(loss=Loss.of((1 - np.eye(3)) * costs)))
    section = panel.findChild(ProfileSection)
    ratio = costs[section.choice.second.currentData()] / costs[section.choice.first.currentData()]
    assert plot.threshold.value() == pytest.approx(math.log10(ratio))
    assert plot.critical_label.isVisible()
    panel.show_row(forecast, row, Settings(rule="bayes"))
    assert not plot.critical_label.isVisible()
    assert not plot.alpha_line.movable
    assert [(arc.holds, arc.critical_alpha) for arc in graph.arcs] == [(True, None)] * 2


@pytest.mark.parametrize(("estimator", "outer"), [("idm", False), ("ncc", True), ("mle", False)])
def test_a_model_with_no_curve_shows_no_empty_pane(panel, estimator, outer):
    settings = Settings(estimator=estimator)
    panel.show_row(*penguins(settings), settings)
    assert not panel.findChild(ProfileSection).isVisible()
    assert panel.findChild(IntervalSection).outer.isVisible() == outer
    panel.clear()
    assert not panel.findChild(IntervalSection).isVisible()


def test_many_classes_show_the_leading_ones_and_the_rest_on_request(panel):
    labels = [f"<b>{n % 19}</b>" for n in range(190)]
    frame = pd.DataFrame({"x": [f"v{n % 4}" for n in range(190)], "y": labels})
    panel.show_row(forecast_of(table_from_frame(frame), "y"), 0, DEFAULTS)
    wait_until_still(panel)
    section = panel.findChild(IntervalSection)
    assert len(section.plot.ranges) == len(panel.findChild(DominanceSection).plot.nodes) == 5
    click(section.show_all, QPoint(8, section.show_all.height() // 2))
    assert {shown.name for shown in section.plot.ranges} == set(labels)


@pytest.mark.parametrize("alpha", [1e-6, 0.5, 1.0])
@pytest.mark.parametrize(
    ("hits", "factors"),
    [((0, 0), 1), ((5, 0), 1), ((0, 5), 1), ((900, 9), 100), ((9, 900), 100), ((900, 9), 400)],
)
def test_extreme_curves_are_drawn_with_their_cut(qtbot, hits, factors, alpha):
    hit = np.repeat(np.array(hits, float)[None, :, None], factors, axis=2)
    counts = Counts(np.full((1, 2), 1e3), hit, np.full_like(hit, 1e3), np.full(factors, 2.0))
    profile = PairProfile(counts, 0, 1)
    plot = ProfilePlot()
    qtbot.addWidget(holder := card(plot))
    plot.show_profile(profile, ("a", "b"), alpha)
    plot.show_alpha(alpha, True, True)
    holder.grab()
    low, high = plot.box.viewRange()[0]
    assert low < 0 < high
    assert plot.curve.getData()[1].max() > height_of(0.89)
    expected = np.clip(np.array(profile.cut(alpha)) / LN10, low, high)
    assert plot.cut.getData()[0][[0, -1]] == pytest.approx(expected)


def test_ratios_read_plainly():
    texts = [ratio_text(at) for at in (0, -2, math.log10(2.5), -200, 400.3, math.inf, -math.inf)]
    assert texts == ["1", "0.01", "2.5", "10⁻²⁰⁰", "2.0×10⁴⁰⁰", "∞", "0"]
    for low, high in ((-0.15, 0.2), (-0.2, 1.1), (-2, 3), (-230, 20)):
        ticks = ratio_ticks(low, high, 6)
        assert 2 <= len(ticks) <= 6
        assert 0 in ticks


def test_a_range_is_rounded_outwards():
    assert range_text(0.006, 0.991) == "0.00–1.00"
    assert range_text(0.29, 0.57) == "0.29–0.57"


def test_the_simplex_polygon_is_the_whole_interval_set():
    random = np.random.default_rng(0)
    for _ in range(20):
        centre, direction = random.dirichlet(np.ones(3)), random.normal(size=3)
        lower, upper = centre * random.random(3), centre + (1 - centre) * random.random(3)
        best = linprog(direction, A_eq=[[1, 1, 1]], b_eq=[1], bounds=np.c_[lower, upper])
        assert (corners(lower, upper) @ direction).min() == pytest.approx(best.fun)


@pytest.mark.parametrize("suffix", [".png", ".svg"])
@pytest.mark.parametrize("kind", [ProfileSection, IntervalSection, DominanceSection])
def test_a_saved_plot_looks_like_the_screen(panel, shown, tmp_path, kind, suffix):
    plot = panel.findChild(kind).plot
    plot.customContextMenuRequested.emit(QPoint(5, 5))
    menu = plot.findChild(QMenu)
    menu.setActiveAction(menu.actions()[suffix == ".svg"])
    QTest.keyClick(menu, Qt.Key.Key_Return)
    pick_file(plot, tmp_path / "plot")
    path = str(tmp_path / f"plot{suffix}")
    saved = QImage(plot.size(), QImage.Format.Format_RGB32)
    with QPainter(saved) as painter:
        if suffix == ".svg":
            assert "<image" not in (tmp_path / "plot.svg").read_text(encoding="utf-8")
            QSvgRenderer(path).render(painter)
        else:
            painter.drawImage(saved.rect(), QImage(path))
    screen = panel.grab().copy(plot.rect().translated(plot.mapTo(panel, QPoint()))).toImage()
    coarse = [image.scaled(24, 12, mode=SMOOTH) for image in (saved, screen)]
    shades = [[i.pixelColor(x, y).red() for x in range(24) for y in range(12)] for i in coarse]
    assert np.corrcoef(shades)[0, 1] > 0.9
