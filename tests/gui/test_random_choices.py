"""Whatever the form offers can be chosen, in any order, on any table."""

import random

import pytest
from PySide6.QtWidgets import QComboBox

from credal_engine.samples import SAMPLES
from tests.gui.driving import choose, click

_PASSED_OVER = {"Neural network", "Automatic", "The automatic model", "From a file…"}


def offered(form):
    return [
        (name, entry.text())
        for name, editor in form.editors.items()
        if isinstance(combo := editor.widget, QComboBox) and combo.isVisible()
        for entry in map(combo.model().item, range(combo.count()))
        if entry.isEnabled() and entry.text() not in _PASSED_OVER
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_over_the_form_meets_no_error(user, seed):
    chance = random.Random(seed)
    for sample in chance.sample(SAMPLES[:3], 3):
        user.window.setWindowModified(False)
        user.window.open(sample.path, sample.targets)
        user.wait()
        if not user.page.form.more.isChecked():
            click(user.page.form.more)
        user.plan(folds=2)
        user.go_to(user.page.predictions)
        for step in range(10):
            if step % 5 == 0:
                user.train()
                assert not user.error and not user.analysis.stale
            name, label = chance.choice(offered(user.page.form))
            choose(user.editor(name), label)
            user.wait()
            assert not user.error, (name, label, user.analysis.settings)
