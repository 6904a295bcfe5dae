import numpy as np
from PySide6.QtCore import QPoint, Qt

from credal_engine.credal.loss import Loss
from credal_engine.models.graphs.dag import Dag
from tests.gui.driving import choose, click, type_into
from tests.gui.user import CLINIC, PENGUINS


def shown(user):
    return {name for name, editor in user.page.form.editors.items() if editor.widget.isVisible()}


def test_only_settings_in_force_are_shown_and_the_slider_is_not_repeated(user):
    user.open_sample(PENGUINS)
    assert shown(user) == {"model", "structure", "estimator"}
    user.pick("estimator", "Counts (likelihood)")
    user.pick("cuts", "Equal width")
    assert shown(user) == {each.name for each in user.analysis.settings.in_force()} - {
        "alpha",
        "tune",
    }
    type_into(user.editor("bins"), "2,5")
    assert user.error == "“Ranges” must be a whole number from 2 to 100, not 2.5"
    assert user.editor("bins").text() == "5"
    user.pick("rule", "Best guess (Bayes)")
    assert "alpha" in shown(user)


def test_unfolding_the_form_squeezes_no_icon(user, qtlog):
    user.open_sample(PENGUINS)
    user.pick("model", "Forest")
    user.pick("members", "Bagged credal trees")
    assert [record.message for record in qtlog.records if "QPainter" in record.message] == []


def test_a_choice_that_does_not_exist_is_disabled_with_the_reason(user):
    user.open_sample(CLINIC)
    combo = user.editor("missing")
    entry = combo.model().item(combo.findText("Cautious (NCC2)"))
    assert not entry.isEnabled() and "only for the naive structure" in entry.toolTip()
    user.pick("estimator", "Naive credal (NCC)")
    user.pick("missing", "Cautious (NCC2)")
    checklist = user.editor("cautious_new")
    first = checklist.visualItemRect(checklist.item(0))
    click(checklist.viewport(), QPoint(first.left() + 10, first.center().y()))
    assert checklist.item(0).checkState() == Qt.CheckState.Unchecked
    features = [column.name for column in user.analysis.features]
    assert user.analysis.settings["cautious_new"] == tuple(sorted(features[1:]))
    user.open(PENGUINS.path)
    assert user.analysis.settings["cautious_new"] == "all"


def test_best_set_is_refused_under_a_full_loss_with_many_classes(user, tmp_path):
    path = tmp_path / "many.csv"
    path.write_text("x,y\n" + "".join(f"x{n % 5},c{n % 13}\n" for n in range(130)))
    user.open(path)
    user.train()
    user.analysis.change(loss=Loss.of(abs(np.subtract.outer(range(13), range(13)))))
    combo = user.editor("rule")
    choose(combo, "Best set (Bayes)")
    user.wait()
    assert combo.currentText() == "Maximality" and not user.error
    assert "at most 12 classes" in combo.model().item(combo.findText("Best set (Bayes)")).toolTip()


def test_a_structure_comes_from_an_arcs_file(user, tmp_path):
    user.open_sample(PENGUINS)
    arcs = tmp_path / "arcs.csv"
    for text, expected in (("beak", "Augmented"), ("island", "Drawn graph")):
        arcs.write_text(f"from,to\nspecies,{text}\n")
        choose(user.editor("structure"), "From a file…")
        user.pick_file(arcs)
        user.wait()
        assert user.editor("structure").currentText() == expected
        assert ("beak" in user.error) == (text == "beak")
    assert user.analysis.settings["structure"].arcs == Dag([("species", "island")]).arcs
