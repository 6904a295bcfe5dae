import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from credal_engine.core.errors import InputError
from credal_engine.data.dataset import prepare
from credal_engine.data.io.reading import read_table
from credal_engine.data.rows import CutRule
from credal_engine.data.table import ReadOptions, table_from_frame
from credal_engine.models.settings.values import Settings
from credal_gui.panels.data.column_editor import markers_text, parse_markers, parse_points
from credal_gui.panels.data.counting import distribution_of
from credal_gui.panels.data.panel import DataPanel
from credal_gui.panels.data.reading import ReadingOptions
from credal_gui.widgets.theme import class_color
from tests.gui.driving import choose, click, drag, type_into, wait_until


class Tab:
    """A panel wired to a dataset, as the window wires it."""

    def __init__(self, qtbot, table):
        self.qtbot, self.panel = qtbot, DataPanel()
        self.editor = self.panel.editor
        qtbot.addWidget(self.panel)
        self.panel.resize(1060, 600)
        self.panel.show()
        self.panel.column_edited.connect(lambda *edit: self.show(self.dataset.edited(*edit)))
        self.panel.target_chosen.connect(lambda name: self.show(self.dataset.with_targets([name])))
        self.show(prepare(table, ["y"]))

    def show(self, dataset):
        self.dataset = dataset
        self.panel.show_dataset(dataset, Settings())

    def select(self, name):
        view = self.panel.column_list
        click(view.viewport(), cell(view, self.dataset.table.names.index(name), 0))

    @property
    def drawn(self):
        wait_until(lambda: not self.panel.runner.busy)
        self.panel.grab()
        return self.panel.histogram.distribution


def cell(view, row, column):
    return view.visualRect(view.model().index(row, column)).center()


@pytest.fixture
def tab(qtbot, tmp_path):
    sizes = ["NA", *(n + 0.5 for n in range(1, 40))]
    shades = ["=1+1", "DARK", *["dark", "pale"] * 19]
    rows = [f"{sizes[n]},{shades[n]},,{'ab'[n >= 20]}" for n in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["size,shade,void,y", *rows]))
    return Tab(qtbot, read_table(tmp_path / "t.csv"))


def test_a_number_is_counted_by_class_and_cut_by_each_rule(tab):
    assert tab.drawn.counts.sum(axis=0).tolist() == [19, 20]
    assert tab.drawn.cuts == () and tab.panel.remark.text().startswith("Not cut")
    tab.panel.show_dataset(tab.dataset, Settings(estimator="likelihood"))
    assert tab.drawn.cuts == (20.0,)
    choose(tab.editor.cuts, "Equal width")
    type_into(tab.editor.bins, "2")
    assert tab.drawn.cuts == (20.5,)
    choose(tab.editor.cuts, "Typed points")
    assert tab.dataset.column("size").cuts.points == (20.5,)
    type_into(tab.editor.points, "30; 7,5")
    assert tab.drawn.cuts == (7.5, 30.0)
    type_into(tab.editor.points, "30; old")
    assert tab.editor.problem.text() == '"old" is not a number.'
    assert tab.drawn.cuts == (7.5, 30.0)
    choose(tab.editor.cuts, "As the model does")
    assert tab.dataset.edits == {}
    tab.panel.show_dataset(tab.dataset, Settings(cuts="width", bins=4))
    assert tab.drawn.cuts == (11.0, 20.5, 30.0)


def test_markers_and_letter_case_are_edited_and_the_column_stays_selected(tab):
    assert tab.editor.missing.text() == 'Missing: 1 "NA".'
    tab.select("shade")
    assert tab.drawn.bars == ("=1+1", "dark", "pale")
    click(tab.editor.merge_case, QPoint(8, tab.editor.merge_case.height() // 2))
    assert "DARK" in tab.drawn.bars
    type_into(tab.editor.markers, "pale, ?")
    assert tab.editor.missing.text() == 'Missing: 19 "pale".'
    assert "pale" not in tab.drawn.bars
    assert tab.panel.column_list.currentIndex().row() == 1
    tab.show(prepare(read_table(tab.dataset.table.source), ["y"]))
    assert tab.panel.selected == "shade"
    assert [index.row() for index in tab.panel.column_list.selectionModel().selectedRows()] == [1]


def test_kinds_and_roles_change_or_are_refused_in_place(tab):
    choose(tab.editor.role, "Target")
    assert "looks continuous" in tab.editor.problem.text()
    assert tab.editor.role.currentText() == "Feature"
    choose(tab.editor.kind, "Category")
    assert tab.dataset.column("size").kind == "categorical"
    tab.select("y")
    choose(tab.editor.role, "Ignored")
    assert "another target" in tab.editor.problem.text()
    tab.select("shade")
    choose(tab.editor.role, "Target")
    assert tab.dataset.targets == ("shade",)
    tab.select("void")
    assert tab.drawn is None


def test_the_preview_marks_gaps_and_copies_text_as_text(tab):
    view = tab.panel.preview
    marked = [
        view.model().index(row, 0).data(Qt.ItemDataRole.BackgroundRole) is not None
        for row in (0, 1)
    ]
    assert marked == [True, False]
    drag(view.viewport(), cell(view, 0, 0), cell(view, 1, 2), steps=2)
    QTest.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "NA\t'=1+1\t\n1.5\tDARK\t\n"
    assert tab.panel.selected == "void"


def test_reading_options_show_the_guess_and_take_overrides(tab):
    asked, boxes = [], tab.panel.reading.boxes
    tab.panel.reading_changed.connect(asked.append)
    assert boxes["separator"].currentText() == "Auto: comma"
    assert not boxes["sheet"].isVisible()
    choose(boxes["header"], "no")
    QTest.keyClicks(boxes["skip_rows"], "12")
    QTest.keyClick(boxes["skip_rows"], Qt.Key.Key_Return)
    assert asked == [ReadOptions(header=False), ReadOptions(header=False, skip_rows=12)]
    type_into(boxes["skip_rows"].lineEdit(), "")
    assert asked[2:] == [ReadOptions(header=False)]


def test_reading_options_stand_alone_for_a_file_that_failed(qtbot):
    options, asked = ReadingOptions(), []
    qtbot.addWidget(options)
    options.show()
    options.changed.connect(asked.append)
    options.show_options(ReadOptions(encoding="cp437", skip_rows=9), None)
    choose(options.boxes["separator"], "tab")
    assert asked == [ReadOptions(encoding="cp437", separator="\t", skip_rows=9)]


@pytest.mark.parametrize(
    "values", [[7.0], [1, 2, 3], [0, 40, 41, 1000], [1e-200, 3e-200], [-1e300, 1e300], [1e17, 2e17]]
)
def test_every_value_falls_in_its_bin(qtbot, values):
    frame = pd.DataFrame({"x": np.resize(values, 60), "y": np.resize(list("abcdefghijkl"), 60)})
    tab = Tab(qtbot, table_from_frame(frame))
    tab.select("x")
    found = tab.drawn
    assert found.counts.sum(axis=1).tolist() == np.histogram(frame.x, found.edges)[0].tolist()


def test_the_legend_of_many_classes_repeats_no_colour():
    labels = [f"c{n}" for n in [*range(25), *[0, 10, 20] * 5] * 2]
    frame = pd.DataFrame({"x": np.resize(list("uvw"), len(labels)), "y": labels})
    found = distribution_of(prepare(table_from_frame(frame), ["y"]), "x", CutRule())
    assert len({class_color(position).name() for _, position in found.groups[:-1]}) == 7
    assert found.groups[-1] == ("18 others", "faint")
    assert found.counts.sum() == len(labels)


@pytest.mark.parametrize("text", ["1.5, 20", "20 1.5", "1,5; 20;", "1.5,20", " 20;1.5;20 "])
def test_cut_points_as_people_type_them(text):
    assert parse_points(text) == (1.5, 20)


@pytest.mark.parametrize(("text", "cause"), [("1,5", "one number or two"), (" ", "from 1 to")])
def test_unclear_cut_points_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_points(text)


def test_markers_survive_their_text():
    markers = ("?", "no, never", 'a "b"', "-999")
    assert parse_markers(markers_text(("", *markers))) == markers
