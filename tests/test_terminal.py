"""Control characters in names and cells are shown, and never obeyed."""

import re
import sys

import pytest

from tests.review.churn import churn_frame, written

CONTROLS = "[\x1b\x9b\u202e]"


@pytest.mark.parametrize(
    ("control", "shown"), [("\x1b[2J", r"\x1b[2J"), ("\x9b2J\u202e", r"\x9b2J\u202e")]
)
def test_no_command_passes_a_control_character_on(control, shown, credal, monkeypatch):
    frame = churn_frame(80).replace({"churn": {"Yes": f"Y{control}es"}})
    written(frame.rename(columns={"tenure": f"ten{control}ure"}), "data.csv")
    credal("train", "data.csv", "--structure", "naive", "-o", "m.credal")
    piped = credal("predict", "m.credal", "data.csv").out
    assert f"Y{control}es" in piped
    for command in (
        ["describe", "data.csv"],
        ["describe", "data.csv", "--target", "absent"],
        ["evaluate", "data.csv", "--structure", "naive", "--folds", 2],
        ["train", f"no{control}ne.csv", "-o", "n.credal"],
    ):
        outcome = credal(*command)
        said = outcome.out + outcome.err
        assert shown in said and not re.search(CONTROLS, said)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    on_screen = credal("predict", "m.credal", "data.csv").out
    assert on_screen == piped.replace(control, shown)
