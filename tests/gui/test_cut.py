"""Each family starts on its α-cut, and the inspector shows the row's evidence."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from credal_gui.panels.inspector.profile import ProfileSection
from tests.gui.driving import wait_until_still
from tests.gui.user import CLINIC


@pytest.mark.parametrize("label", ["Forest", "Credal tree", "Averaged networks"])
def test_a_family_starts_on_its_cut(user, label):
    user.open_sample(CLINIC)
    user.plan(folds=2)
    user.pick("model", label)
    user.train()
    user.go_to(user.page.predictions)
    assert user.analysis.shown_settings.caution.name == "alpha"
    before = user.count("Undecided")
    user.type_caution("0.01")
    assert user.count("Undecided") > before
    assert user.table.approximation.text().startswith("Approximate")

    row, inspector = user.rows[0], user.page.predictions.inspector
    user.select(row)
    texts = [each.text() for each in inspector.overview.findChildren(QLabel) if each.isVisible()]
    assert any(text.endswith("worth of evidence") for text in texts)
    assert inspector.overview.findChild(ProfileSection).isVisible()
    assert inspector.similar.isVisible()
    named = {int(line.text().split()[1].rstrip(":")) - 1 for line in inspector.similar.lines}
    assert len(named) == 3 and not named & set(
        user.analysis.predictions.forecasts[0].locate(row)[0].source
    )


def test_the_slider_the_inspector_and_the_table_state_the_level_of_an_alpha_cut_alone(trained):
    def told():
        model = trained.table.view.predictions
        place = [column.kind for column in model.sheet.columns].index("intervals")
        tip = model.headerData(place, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
        labels = trained.window.findChildren(QLabel)
        return [tip, *(each.text() for each in labels if each.isVisible())]

    trained.select(0)
    trained.type_caution("0.147")
    wait_until_still(trained.window)
    assert sum("95%" in text for text in told()) == 3
    trained.pick("estimator", "Imprecise Dirichlet")
    trained.train()
    trained.select(0)
    wait_until_still(trained.window)
    assert not any("confidence" in text or "% ranges" in text for text in told())
