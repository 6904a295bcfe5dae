import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from credal_engine.samples import SAMPLES
from credal_gui.panels.inspector.case_table import VALUE
from tests.gui.driving import choose, click, type_into, wait_until

(HOTEL,) = (each for each in SAMPLES if each.title == "Hotel bookings")
FRAME = pd.read_csv(HOTEL.path, parse_dates=["booked"], keep_default_na=False)


def click_cell(table, row, column):
    click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


@pytest.fixture
def hotelier(user):
    user.open_sample(HOTEL)
    return user


def test_the_data_tab_pictures_each_kind_and_lets_it_be_changed(hotelier):
    data = hotelier.page.data

    def picture(name):
        click_cell(data.column_list, list(FRAME).index(name), 0)
        wait_until(lambda: not data.runner.busy)
        return data.histogram.distribution

    months = picture("booked")
    counted = {bar: n for bar, n in zip(months.bars, months.counts.sum(axis=1), strict=True) if n}
    assert counted == FRAME["booked"].dt.strftime("%Y-%m").value_counts().to_dict()
    answers = picture("extras")
    assert (
        answers.counts[answers.bars.index("Spa")].sum() == FRAME["extras"].str.contains("Spa").sum()
    )
    assert {"refund", "change", "plans", "cash", "late"} & set(picture("note").bars)
    choose(data.editor.kind, "Category")
    hotelier.wait()
    assert hotelier.analysis.dataset.column("note").kind == "categorical"


def test_words_are_marked_and_texts_and_dates_are_edited_and_filtered(hotelier):
    user, inspector = hotelier, hotelier.page.predictions.inspector
    user.plan(folds=2)
    user.train()
    user.go_to(user.page.predictions)
    user.select(int(FRAME["note"].str.contains("refund").argmax()))
    click(inspector.tabs, inspector.tabs.tabRect(1).center())
    wait_until(inspector.why.words.isVisible)
    assert ">refund</span>" in inspector.why.words.text()
    assert any("before arrival" in line.label for line in inspector.why.plot.lines)

    click(inspector.tabs, inspector.tabs.tabRect(2).center())
    page = inspector.what_if

    def answer(row, text):
        click_cell(page.table, row, VALUE)
        type_into(next(f for f in page.table.findChildren(QLineEdit) if f.isVisible()), text)
        user.wait()
        return page._edited.probabilities[0]

    assert answer(0, "We need a refund, no visa")[0] > answer(0, "Coming for a wedding!")[0] + 0.2
    answer(2, "2025-06-01")
    assert answer(1, "2025-01-01")[0] > answer(1, "30 May 2025")[0]
    answer(1, "03/04/2025")
    assert "day or its month first" in page.problem.text()

    editor = user.table.selection.editor
    click(user.table.filters.by_column)
    for name, field, text in (
        ("booked", editor.high, "2024-09-04"),
        ("note", editor.search, "Lift"),
    ):
        choose(editor.column, name)
        user.wait()
        QTest.keyClicks(field, text)
        user.wait()
    QTest.keyClick(editor, Qt.Key.Key_Escape)
    wanted = (FRAME["booked"] < "2024-09-05") & FRAME["note"].str.contains("lift", case=False)
    assert user.rows == FRAME.index[wanted].tolist()
