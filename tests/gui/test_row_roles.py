import numpy as np
from PySide6.QtCore import QPoint

from tests.findings.tables import CASES
from tests.gui.driving import choose, click
from tests.roles.synthetic_tables import weighted


def give_role(user, name, role):
    panel = user.page.data
    user.go_to(panel)
    view = panel.column_list
    index = view.model().index(user.analysis.dataset.table.names.index(name), 0)
    view.scrollTo(index)
    click(view.viewport(), view.visualRect(index).center())
    choose(panel.editor.role, role)
    user.wait()
    return panel.editor.problem.text()


def test_the_role_box_sets_the_group_the_order_and_the_weight(user, tmp_path):
    frame = weighted().assign(who=np.arange(120) // 3, when=np.arange(120) // 2)
    frame.assign(w=frame["w"] * 0.7).to_csv(tmp_path / "t.csv", index=False)
    user.open(tmp_path / "t.csv")
    user.pick_target("y")
    assert "cannot be the weight" in give_role(user, "x", "Weight")
    user.train()
    assert "cannot be the weight" in user.error
    for name, role in (("w", "Weight"), ("who", "Group"), ("when", "Time order")):
        assert give_role(user, name, role) == ""
    user.train()
    description = user.analysis.predictions.description
    assert description.endswith("grouped by who, in the order of when, weighted by w")
    assert [column.name for column in user.analysis.features] == ["near", "shade", "sign"]
    scored = user.analysis.predictions.forecasts[0].scored
    assert np.isclose(user.analysis.outcome.measures["cases"], 0.7 * frame["w"][scored].sum())
    give_role(user, "who", "Ignored")
    assert user.analysis.stale


def test_a_subjects_rows_stay_together_until_the_box_is_ticked(user, tmp_path):
    user.open(CASES / "same-subject-rows/a.csv")
    user.train()
    assert user.analysis.predictions.description.endswith("grouped by patient_id")
    assert "patient_id: taken to name a subject" in user.notes
    user.go_to(user.page.evaluation)
    box = user.page.evaluation.plan_bar.independent
    click(box, QPoint(6, box.height() // 2))
    user.wait()
    assert box.isChecked() and user.analysis.stale
    user.train()
    assert user.analysis.predictions.description.endswith("in 10 folds")
    user.analysis.reload()
    user.wait()
    assert user.analysis.dataset.independent_rows
    user.analysis.return_to(0)
    assert not box.isChecked() and not user.analysis.stale
