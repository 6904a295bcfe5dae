import numpy as np
import pandas as pd
import pytest

from credal_engine.analysis.evaluation.validation import cross_validate
from credal_engine.analysis.explaining.effect_picture import EffectPicture
from credal_engine.analysis.explaining.model_graph import saved_drawing
from credal_engine.core.errors import InputError
from credal_engine.data.columns.column import ColumnEdit
from credal_engine.data.dataset import prepare
from credal_engine.data.table import table_from_frame
from credal_engine.estimators.classifiers import NetworkClassifier
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.settings.values import Settings
from credal_engine.output.report.markup import text_width
from credal_engine.output.report.page import write_report
from credal_engine.output.storage.model_file import load_model, save_model
from credal_engine.predicting.training.fitting import train
from credal_engine.predicting.training.plan import Plan
from tests.explaining.effect_tables import known, known_dataset


@pytest.fixture(scope="module")
def trained():
    return train(known_dataset(), Settings())


def test_effects_are_the_known_ones_with_the_spread_of_the_rows(trained):
    frame, (curve,), (bars,) = known(), trained.effects("x"), trained.effects("shop")
    middle, low, high = curve.log_odds(0.147)[..., 1]
    assert np.polyfit(curve.axes[0], middle, 1)[0] == pytest.approx(1.5, abs=0.2)
    assert high - low == pytest.approx(2 * 1.96 * 2 * curve.errors[:, 1], rel=1e-3)
    x = frame["x"].clip(*curve.axes[0][[0, -1]])
    assert curve.shares == pytest.approx(np.histogram(x, len(curve.shares))[0] / len(x))
    assert bars.shares == pytest.approx(frame["shop"].value_counts(True)[[*bars.axes[0]]].tolist())
    (pair,) = trained.effects("v", "u")
    assert pair.log_odds()[0, ..., 1] == pytest.approx(3 * np.eye(2) - 1.5, abs=0.3)
    strengths = [each.strength for each in trained.effects()]
    assert strengths == sorted(strengths, reverse=True)


def test_a_column_has_one_node_and_the_effects_of_all_its_features(trained):
    assert {each.name for each in trained.effects("dose")} == {"dose", "dose (entry)"}
    assert [each.name for each in trained.effects("u")] == ["u", "u with v"]
    drawing = saved_drawing(trained)
    assert drawing.dag == trained.graph
    assert set(drawing.dag.arcs) == {("u", "v"), *(("y", name) for name in known().columns[:-1])}
    assert drawing.strengths["u", "v"] > drawing.strengths["shop"] > drawing.strengths["u"]


def test_a_pair_of_further_features_is_an_arc_of_their_columns_also_once_it_is_drawn():
    random = np.random.default_rng(0)
    dose = random.choice(["low", "high", *map(str, range(30))], 1500, p=[0.2, 0.2, *[0.02] * 30])
    ward = random.integers(2, size=1500)
    log_odds = 4 * (ward - 0.5) * ((dose == "low") * 1 - (dose == "high"))
    label = random.logistic(size=1500) < log_odds
    frame = pd.DataFrame({"dose": dose, "ward": np.array([*"pq"])[ward], "y": label})
    dataset = prepare(table_from_frame(frame), ["y"], {"dose": ColumnEdit(kind="numeric")})
    learned = train(dataset, Settings())
    assert learned.graph == Dag([("y", "dose"), ("y", "ward"), ("dose", "ward")])
    for each in (learned, train(dataset, Settings(structure=learned.graph))):
        assert each.effects("dose", "ward")[0].name == "dose (entry) with ward"


def test_an_opened_model_and_the_classifier_give_the_same_arrays(trained, tmp_path):
    save_model(trained, tmp_path / "m.credal")
    frame = known()
    fitted = NetworkClassifier().fit(frame.drop(columns="y"), frame["y"])
    for other in (load_model(tmp_path / "m.credal"), fitted):
        for own, theirs in zip(trained.effects(), other.effects(), strict=True):
            assert own.log_odds() == pytest.approx(theirs.log_odds(), abs=1e-4)
            assert own.shares == pytest.approx(theirs.shares)


def test_what_has_no_effects_is_refused(trained):
    with pytest.raises(InputError, match='no feature called "z"'):
        trained.effects("z")
    with pytest.raises(InputError, match="conditional"):
        train(known_dataset(), Settings(estimator="likelihood")).effects()


@pytest.mark.parametrize("alpha", [1, 0.5, 1e-300])
@pytest.mark.parametrize("size", [(170, 170), (700, 500)])
def test_every_picture_stays_in_its_frame(trained, alpha, size):
    for effect in trained.effects():
        picture = EffectPicture(effect, 1, alpha, size, text_width)
        points = np.vstack([shape.points for shape in picture.shapes])
        assert (points >= 0).all() and (points <= (picture.width, picture.height)).all()


def test_the_report_draws_the_leading_effects_with_names_as_text(tmp_path):
    write_report(cross_validate(known_dataset(), Settings(), Plan(folds=2)), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    section = page.split("What the model learned")[1].split("</section>")[0]
    assert section.count("<svg") == 6 and ">u with v</figcaption>" in section
    assert "&lt;i&gt;" in section and "about 76%" in section


def test_each_part_of_a_date_has_its_own_name_and_a_difference_is_found_from_both_ends():
    random = np.random.default_rng(0)
    booked = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(200, size=400), "D")
    wait = random.integers(30, size=400)
    frame = pd.DataFrame(
        {"booked": booked, "due": booked + pd.to_timedelta(wait, "D"), "y": wait > 14}
    )
    dated = train(prepare(table_from_frame(frame), ["y"]), Settings())
    names = [each.name for each in dated.effects("due")]
    assert names[0] == "booked (days after due)" and "due (date)" in names
    assert dated.graph.nodes == ("booked", "due", "y")


def test_a_date_has_one_curve_each_by_date_hour_and_month_in_calendar_terms():
    random = np.random.default_rng(0)
    when = pd.Timestamp("2021-06-01") + pd.to_timedelta(random.integers(1.5e6, size=1500), "min")
    odds = 3 * when.hour.isin([8, 9, 10]) + 2 * (when.month == 12) - 2
    frame = pd.DataFrame({"when": when, "y": random.logistic(size=1500) < odds})
    dated = train(prepare(table_from_frame(frame), ["y"]), Settings())
    effects = {each.name: each for each in dated.effects("when")}
    for part, peak, marks in (
        ("hour", "08: 09: 10:", {"0:00", "12:00"}),
        ("month", "Dec", {"Jan", "Jul"}),
        ("date", "", {"2022", "2023"}),
    ):
        effect = effects[f"when ({part})"]
        drawn = EffectPicture(effect, 1, 0.5, (400, 250), lambda text: 7 * len(text))
        assert marks <= {each.text for each in drawn.captions}
        curve, tips = effect.log_odds()[0, :, 1], [s.tip for s in drawn.shapes if s.tip]
        if peak:
            assert any(each in tips[curve.argmax()].split(": ")[0] for each in peak.split())
            assert curve[0] == pytest.approx(curve[-1], abs=1e-4)
