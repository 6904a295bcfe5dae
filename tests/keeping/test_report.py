import re
from html.parser import HTMLParser

import numpy as np
import pytest

from credal_engine import Dag, Loss, Plan, Settings, cross_validate, prepare, read_table
from credal_engine.core.errors import Cancelled
from credal_engine.core.job import Job
from credal_engine.data.table import table_from_frame
from credal_engine.output.report import advice
from credal_engine.output.report.page import write_report
from credal_engine.output.storage.project_file import Project, save_project
from tests.keeping.awkward import CLASSES, DASHED, QUOTED, SECOND, TARGET, awkward_dataset
from tests.review.churn import planted_frame
from tests.support import SAMPLES

FEW = Plan(folds=3)
DRAWN = Dag([(TARGET, SECOND), (TARGET, DASHED), (DASHED, QUOTED), (TARGET, QUOTED)])


class Page(HTMLParser):
    """The tags, the texts, and under each heading the cells of its table rows."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.rows, self._cell = [], [], {}, False
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)
        self.text = " ".join(self.texts)

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))
        if name == "tr":
            self._section.append([])
        if name in ("td", "th"):
            self._section[-1].append("")
            self._cell = True

    def handle_endtag(self, name):
        self._cell &= name not in ("td", "th")
        if name in ("h2", "h3"):
            self._section = self.rows.setdefault(self.texts[-1], [])

    def handle_data(self, text):
        self.texts.append(text)
        if self._cell:
            self._section[-1][-1] += text

    def having(self, key, value):
        return [attributes for _, attributes in self.tags if attributes.get(key) == value]


def reported(run, folder, **options):
    write_report(run, folder / "report.html", **options)
    return Page(folder / "report.html")


@pytest.mark.parametrize(
    ("given", "headings"),
    [
        ({"structure": DRAWN}, {"Graph", "The price of caution"}),
        ({"rule": "bayes", "model": "aode"}, set()),
        ({"model": "tree", "coverage": 0.8, "hand_over": "aode"}, {"The price of caution"}),
        ({"model": "forest", "trees": 10}, {"The price of caution"}),
        ({"target_count": 2, "form": "generative"}, {"Graph", SECOND}),
        ({"target_count": 2, "abstain": "cost"}, {"The price of caution", SECOND}),
    ],
)
def test_every_report_is_self_contained_and_keeps_text_as_text(
    given, headings, data_file, tmp_path
):
    dataset = awkward_dataset(data_file, [TARGET, SECOND][: given.get("target_count", 1)])
    page = reported(cross_validate(dataset, Settings(**given), FEW), tmp_path)
    assert page.rows.keys() & {"Graph", "The price of caution", SECOND} == headings
    assert not {name for name, _ in page.tags} & {"script", "b", "i", "a", "img", "link"}
    assert not re.search(r"http[s:]|@import|url\([^#]|\bnan\b|private", page.source)
    assert {TARGET, SECOND, QUOTED, *CLASSES} <= set(page.texts)


def test_the_figures_are_those_of_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(advice, "MOST_ROWS", 5)
    dataset = prepare(read_table(SAMPLES / "penguins.csv"), ["species"])
    run = cross_validate(dataset, Settings(alpha=0.001), FEW)
    page, (forecast,) = reported(run, tmp_path), run.predictions.forecasts
    sets = forecast.decide(run.settings).sets
    open_rows = np.flatnonzero(sets.sum(axis=1) > 1)
    determinacy = 1 - len(open_rows) / 344
    assert ["decided", f"{determinacy:.1%}"] in [row[:2] for row in page.rows["Measures"]]

    head, *body = page.rows["Confusion matrix"]
    for true, (_, *counts) in enumerate(body):
        for name, count in zip(head[1:], counts, strict=True):
            same = (sets == np.isin(forecast.classes, name.split(" | "))).all(axis=1)
            assert count == str((same & (forecast.truth == true)).sum() or "·")

    assert f"left in {len(open_rows)} of 344 rows. These are the first 5;" in page.text
    lower, upper = forecast.intervals(run.settings)
    for row, cells in zip(open_rows[:5], page.rows["Undecided rows"][1:], strict=True):
        assert (cells[0], cells[2]) == (str(row + 1), forecast.classes[forecast.truth[row]])
        for c in np.flatnonzero(sets[row]):
            assert f"{forecast.classes[c]} {lower[row, c]:.2f}–{upper[row, c]:.2f}" in cells[1]

    def points(attributes):
        return np.array(re.findall(r"([\d.]+),([\d.]+)", attributes["d"]), dtype=float).T

    (curve,), (marker,) = page.having("data-measure", "determinacy"), page.having("class", "chosen")
    zero, *_, one = (points(line)[1, 0] for line in page.having("class", "grid")[:6])
    height = np.interp(points(marker)[0, 0], *points(curve))
    assert (zero - height) / (zero - one) == pytest.approx(determinacy, abs=0.01)


def test_the_first_page_answers_a_managers_questions(tmp_path):
    frame = planted_frame(900).assign(copy=lambda rows: rows["region"])
    frame.loc[:1, "churn"] = "Rare"
    loss = Loss.of([[0, 1, 5], [1, 0, 5], [1, 1, 0]], ["No", "Rare", "Yes"])
    settings = Settings(loss=loss, review_cost=0.25, alpha=0.01)
    run = cross_validate(prepare(table_from_frame(frame), ["churn"]), settings, FEW)
    first, rest = reported(run, tmp_path).text.split("The test in detail")
    decision, measures = run.predictions.decide(settings)[0], run.measures()
    shares = frame["churn"].value_counts(normalize=True)
    for words in (
        '"churn", whose classes are "No", "Rare" and "Yes"',
        f"commonest answer is right {shares.max():.1%} of the time",
        f"best guess is right {measures['accuracy']:.1%}",
        f"{measures['cost']:.3f} per row at your costs. That includes 0.25 for each review",
        f"cheapest answer would cost {1 - shares['Yes']:.3f}",
        f"In {(decision.sizes > 1).sum()} rows",
        "What drives it tenure",
    ):
        assert words in first
    assert "Rare" in first.partition("What to beware of")[2]
    assert "Hard kinds of row" in rest


def test_an_approximation_is_labelled(data_file, tmp_path):
    run = cross_validate(awkward_dataset(data_file), Settings(credal_set="intervals"), FEW)
    assert "Outer approximation" in reported(run, tmp_path).text


def test_a_cancelled_report_leaves_the_old_one(data_file, tmp_path):
    run = cross_validate(awkward_dataset(data_file), Settings(), FEW)
    (tmp_path / "r.html").write_text("old")
    job = Job(lambda share, phrase: share > 0.5 and job.cancel())
    with pytest.raises(Cancelled):
        write_report(run, tmp_path / "r.html", job)
    assert (tmp_path / "r.html").read_text() == "old"


def test_the_command_takes_a_table_or_a_project(credal, tmp_path):
    penguins = SAMPLES / "penguins.csv"
    assert credal("report", penguins, "--target=species", "--folds=3", "-o", "a.html").status == 0
    dataset = prepare(read_table(penguins), ["species"])
    save_project(Project(dataset, Settings(), FEW), "bare.credalproj", embed_data=True)
    assert credal("report", "bare.credalproj", "-o", "b.html").status == 0
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()

    run = cross_validate(dataset, Settings(), FEW)
    places = {name: [200 * k, 1000] for k, name in enumerate(dataset.table.names)}
    project = Project(dataset, Settings(), FEW, (run,), 0, {"positions": places})
    save_project(project, "p.credalproj", embed_data=False)
    assert credal("report", "p.credalproj", "-o", "c.html").status == 0
    assert len(Page(tmp_path / "c.html").having("y", "1004")) == len(run.predictor.graph.nodes)
    assert "leave out --alpha" in credal("report", "p.credalproj", "--alpha=.1", "-od.html").refusal
    assert "must end in .html" in credal("report", penguins, "-o", "report.csv").refusal
