"""Run by test_new_family.py, in a copy of the engine that has the toy family."""

import pandas as pd
import pytest

from credal_engine.models.graphs.drawing import NodeTable
from tests.gui.conftest import tidy_application, user  # noqa: F401
from tests.gui.driving import click, type_into, wait_until_still
from tests.gui.user import PENGUINS


def test_the_command_line_and_a_saved_file(credal):
    trained = credal(
        "train",
        PENGUINS.path,
        "--target",
        "species",
        "--model",
        "toy",
        "--extra-rows",
        52,
        "-o",
        "m.credal",
    )
    assert trained.status == 0, trained.err
    narrow = credal("predict", "m.credal", PENGUINS.path).frame
    assert set(narrow["prediction"]) == {"Adelie"}
    assert narrow["probability:Adelie"][0] == pytest.approx((152 + 52) / 500)
    wide = credal("predict", "m.credal", PENGUINS.path, "--margin", 0.05).frame
    assert set(wide["prediction"]) == {"Adelie|Gentoo"}
    assert "no effect" in credal("evaluate", PENGUINS.path, "--margin", 0.1).err


def test_the_window(user, tmp_path):  # noqa: F811
    user.open_sample(PENGUINS)
    user.pick("model", "Toy")
    type_into(user.editor("extra_rows"), "52")
    user.train()
    assert user.analysis.outcome.measures["determinacy"] == 1
    user.drag_slider(0.9)
    assert user.analysis.outcome.measures["determinacy"] == 0
    user.press(user.commands.export, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["probability:Adelie"].mean() == pytest.approx(
        0.405, abs=0.002
    )


def test_the_network_tab(user, tmp_path):  # noqa: F811
    tab = user.window.workbench.page.network
    table = tab.details.item_page.by_kind[NodeTable].grid

    def click_on_island():
        user.go_to(tab)
        wait_until_still(user.window)
        assert tab.editor.drawing.dag.arcs == (("species", "island"),)
        at = tab.canvas.transform().map(tab.canvas.figure.boxes["island"].center())
        assert "Strength 0.250" in tab.canvas.describe(at)
        click(tab.canvas, at.toPoint())
        wait_until_still(user.window)
        assert table.isVisible() and not tab.canvas.editable
        return [table.model().index(1, column).data() for column in range(4)]

    user.open_sample(PENGUINS)
    user.pick("model", "Toy")
    assert click_on_island() == ["Adelie", "152", "0.442", "0.432–0.452"]
    assert tab.canvas.figure.labels["sex"] == "sex (unused)"
    assert "cannot be edited" in tab.status.label.text() and not tab.commands.learn.isEnabled()
    user.train()
    user.type_caution("0.1")
    user.press(user.commands.save_model, tmp_path / "toy.credal")
    user.open(tmp_path / "toy.credal")
    assert click_on_island()[3] == "0.342–0.542"
