import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from credal_engine.models.options.scale import place_of, value_at
from credal_engine.models.settings.catalog import CATALOG
from credal_engine.predicting.measures.names import GUESS_MEASURES, MEASURES, measure_text
from credal_gui.widgets.theme import theme
from tests.gui.driving import type_into, wait_until, wait_until_still
from tests.gui.user import CLINIC, PENGUINS


def test_cells_show_the_set_its_intervals_and_the_truth(trained):
    forecast, settings = trained.analysis.predictions.forecasts[0], trained.analysis.settings
    sets, (lower, upper) = forecast.decide(settings).sets, forecast.intervals(settings)
    source = pd.read_csv(CLINIC.path)
    for row in (
        int(np.argmax(sets.sum(axis=1) == 2)),
        int(np.argmax(trained.analysis.outcome.wrong)),
    ):
        trained.select(row)
        wait_until(lambda row=row: bool(trained.cell(row, "Prediction")))
        labels = trained.cell(row, "Prediction").split(" | ")
        assert sorted(labels) == sorted(np.array(forecast.classes)[sets[row]])
        first = forecast.classes.index(labels[0])
        shown = trained.cell(row, "Probability").split(";")[0].split()[-1].split("–")
        assert [*map(float, shown)] == pytest.approx(
            [lower[row, first], upper[row, first]], abs=0.01
        )
        truth = source["diagnosis"][row]
        mark = "✓ " * (len(labels) == 1) if truth in labels else "✗ "
        assert trained.cell(row, "Truth") == mark + truth
        assert trained.cell(row, "visit_id") == source["visit_id"][row]


def test_sorting(trained):
    trained.sort_by("Doubt")
    assert (np.diff(trained.analysis.predictions.forecasts[0].doubt()[trained.rows]) <= 0).all()
    days = pd.read_csv(CLINIC.path)["days_between_waterings"]
    for ascending in (True, False):
        trained.sort_by("days_between_waterings")
        assert trained.rows == days.sort_values(ascending=ascending, kind="stable").index.tolist()
    trained.sort_by("Row")
    assert trained.rows == list(range(200))


def test_search_and_filter_combine(trained):
    trained.shortcut(Qt.Key.Key_F)
    QTest.keyClicks(trained.window.focusWidget(), "SOGG")
    trained.filter("Wrong")
    soggy = (pd.read_csv(CLINIC.path)["soil"] == "soggy").to_numpy()
    decision, truth = (
        trained.analysis.outcome.decisions[0],
        trained.analysis.predictions.forecasts[0].truth,
    )
    wrong = ~decision.sets[np.arange(200), truth]
    assert trained.rows == np.flatnonzero(soggy & wrong).tolist()
    assert (trained.count("All"), trained.count("Wrong")) == (soggy.sum(), (soggy & wrong).sum())
    type_into(trained.table.filters.search, "no such cell")
    trained.wait()
    assert trained.rows == [] and trained.table.view.row is None


def test_a_rule_on_a_worker_catches_up_with_a_drag(trained):
    trained.pick("credal_set", "Intervals only")
    assert trained.table.approximation.isVisible()
    trained.filter("Undecided")
    row = trained.table.view.row
    trained.drag_slider(0.7)
    sizes = trained.analysis.predictions.forecasts[0].decide(trained.analysis.settings).sizes
    assert trained.rows == np.flatnonzero(sizes > 1).tolist()
    assert trained.table.view.row == row
    trained.table.view.scrollToTop()
    wait_until(
        lambda: (
            [trained.cell(place, "Prediction").count("|") + 1 for place in range(8)]
            == sizes[trained.rows[:8]].tolist()
        )
    )


def test_every_measure_is_reachable(user):
    user.open_sample(PENGUINS)
    user.train()
    user.type_caution("1e-4")
    summary, expected = user.page.caution.summary, user.analysis.results.run.measures()
    summary.button.menu().popup(summary.pos())
    shown = {name: label.text() for name, label in summary.all.items() if label.isVisible()}
    summary.button.menu().close()
    assert shown == {name: measure_text(name, expected[name]) for name in MEASURES | GUESS_MEASURES}
    assert summary.main["accuracy"].text() == shown["accuracy"]


@pytest.mark.parametrize("typed", ["abc", "2", "0", "nan"])
def test_a_bad_caution_value_is_refused(trained, typed):
    trained.type_caution(typed)
    assert "must be a number from" in trained.error
    assert trained.page.caution.field.text() == "0.5"
    trained.type_caution("0,0003")
    assert (trained.error, trained.analysis.shown_settings["alpha"]) == ("", 0.0003)


def test_the_bar_says_when_there_is_no_caution(trained):
    trained.pick("estimator", "Dirichlet (precise)")
    trained.train()
    bar = trained.page.caution
    assert bar.absent.isVisible() and not bar.slider.isVisible()
    trained.pick("rule", "Best set (Bayes)")
    trained.drag_slider(1)
    assert trained.analysis.shown_settings["utility"] == 1


@pytest.mark.parametrize("slider", [each.slider for each in CATALOG.values() if each.slider])
def test_a_scale_covers_its_stretch_with_caution_to_the_right(slider):
    places = np.linspace(0, 1, 101)
    values = [value_at(slider, place) for place in places]
    rising = values if slider.cautious_end == "high" else values[::-1]
    assert (rising[0], rising[-1]) == (slider.low, slider.high) and rising == sorted(values)
    assert [place_of(slider, value) for value in values] == pytest.approx(places, abs=0.011)


def test_most_of_the_travel_of_alpha_is_above_a_hundredth():
    assert place_of(CATALOG["alpha"].slider, 0.01) > 0.75


def test_rows_kept_as_pictures_look_as_if_painted_afresh(trained):
    view = trained.table.view
    before = view.viewport().grab().toImage()
    trained.drag_slider(0.7)
    trained.select(view.row + 1)
    trained.cell(0, "Row")
    trained.wait()
    kept = view.viewport().grab().toImage()
    theme.apply("dark")
    dark = view.viewport().grab().toImage()
    theme.apply("light")
    assert view.viewport().grab().toImage() == kept
    assert before != kept != dark


@pytest.mark.parametrize("shown", ["All", "Undecided", "Wrong"])
def test_what_a_drag_leaves_on_the_screen_is_up_to_date(trained, shown):
    window = trained.window
    trained.filter(shown)
    for place in (0.8, 0.79, 0.01):
        trained.drag_slider(place)
        wait_until_still(window)
        for part in (trained.table.view.viewport(), trained.page.predictions.inspector):
            area = part.rect().translated(part.mapTo(window, part.rect().topLeft()))
            on_screen = window.screen().grabWindow(window.winId(), *area.getRect()).toImage()
            assert on_screen == window.grab(area).toImage().convertToFormat(on_screen.format())
