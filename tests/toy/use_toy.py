"""Run by test_new_family.py, in a copy of the engine that has the toy family."""

import pandas as pd
import pytest

from tests.gui.conftest import tidy_application, user  # noqa: F401
from tests.gui.driving import type_into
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
