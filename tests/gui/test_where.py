from tests.gui.driving import click, wait_until
from tests.review.churn import planted_frame, written


def test_a_click_on_a_segment_shows_its_rows(user, tmp_path):
    frame = planted_frame()
    user.open(written(frame, tmp_path / "customers.csv"))
    user.pick("estimator", "Counts (likelihood)")
    user.train()
    user.filter("Wrong")
    panel = user.page.evaluation
    user.go_to(panel)
    page = panel.where
    click(panel.tabs, panel.tabs.tabRect(panel.pages.indexOf(page)).center())
    wait_until(lambda: page.chart.isVisible() and not page.busy)
    assert page.chart.bars[0].name == "tenure"
    first = page.table.model().index(0, 0)
    assert first.data() == "contract is One year and region is North"
    click(page.table.viewport(), page.table.visualRect(first).center())
    user.wait()
    assert user.table.isVisible()
    planted = frame.index[(frame["contract"] == "One year") & (frame["region"] == "North")]
    assert sorted(user.rows) == planted.tolist()
