"""Parquet and compressed files, through the window's dialogs."""

import pandas as pd
from PySide6.QtWidgets import QComboBox, QFileDialog

from tests.gui.driving import choose
from tests.support import SAMPLES


def test_parquet_is_opened_and_the_chosen_filter_names_the_export(user, tmp_path):
    pd.read_csv(SAMPLES / "penguins.csv").to_parquet(tmp_path / "penguins.parquet")
    user.open(tmp_path / "penguins.parquet")
    user.train()
    for kind in ("Parquet (*.parquet)", "Compressed CSV (*.csv.gz)"):
        user.press(user.commands.export)
        (dialog,) = [each for each in user.window.findChildren(QFileDialog) if each.isVisible()]
        choose(dialog.findChild(QComboBox, "fileTypeCombo"), kind)
        user.pick_file(tmp_path / "out")
        user.wait()
    typed, text = pd.read_parquet(tmp_path / "out.parquet"), pd.read_csv(tmp_path / "out.csv.gz")
    assert len(typed) == 344
    assert typed["prediction"].tolist() == text["prediction"].tolist()
