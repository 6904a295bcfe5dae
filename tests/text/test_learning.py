import io
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression

import credal_engine as api
from credal_engine.analysis.explaining.explanation import Explanation
from credal_engine.analysis.explaining.reasons import Reasons
from credal_engine.analysis.explaining.similar import SimilarRows
from credal_engine.analysis.explaining.why import Why
from credal_engine.core.job import UNWATCHED
from credal_engine.data.table import table_from_frame
from credal_engine.data.words import WORD, terms
from credal_engine.models.expansion import Expansion
from credal_engine.models.graphs.dag import Dag
from credal_engine.models.text_model import _logistic
from tests.text.bookings import BAD, accuracy, bookings, dataset_of, forecast_of, reviews, trained

SCRIPTS = {
    "latin": {},
    "chinese": {
        "good": ["好吃", "很快"],
        "bad": ["难吃", "太慢"],
        "plain": ["外卖", "今天", "米饭", "这家", "送餐"],
        "space": "",
    },
    "hindi": {
        "good": ["अच्छा", "बढ़िया"],
        "bad": ["बुरा", "गंदा"],
        "plain": ["कमरा", "होटल", "बहुत", "था", "और"],
    },
}


def test_terms_are_those_of_plain_slicing():
    texts = ["Can't stop, can't STOP", "", "stop a"]
    rows, keys = terms(texts, True)
    plain = Counter()
    for row, words in enumerate(text.lower().replace(",", "").split() for text in texts):
        plain.update((row, "word", word) for word in words)
        plain.update((row, "pair", *pair) for pair in pairwise(words))
        for word in (f" {each} " for each in words):
            plain.update(
                (row, word[k : k + n]) for n in (2, 3, 4) for k in range(len(word) - n + 1)
            )
    assert sorted(Counter(zip(rows, keys, strict=True)).values()) == sorted(plain.values())
    assert len(set(keys)) == len({term[1:] for term in plain})


def test_the_ridge_model_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    matrix = scipy.sparse.random_array((150, 30), density=0.2, dtype=np.float32, rng=random).tocsr()
    labels, weights = (
        (matrix @ random.normal(size=(30, 3))).argmax(axis=1),
        random.uniform(1, 2, 150),
    )
    model = _logistic(matrix, np.eye(3, dtype=np.float32)[labels], weights, 0.25, None, UNWATCHED)
    theirs = LogisticRegression(C=4, tol=1e-8).fit(matrix, labels, weights).predict_proba(matrix)
    assert (
        np.abs(scipy.special.softmax(matrix @ model[:-1] + model[-1], axis=1) - theirs).max() < 0.03
    )


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_table_of_text_alone_is_learned_in_any_script(script):
    predictor = trained(reviews(**SCRIPTS[script]))
    assert accuracy(predictor, reviews(seed=1, **SCRIPTS[script])) > 0.83


@pytest.mark.parametrize("settings", [{}, {"estimator": "likelihood"}, {"model": "tree"}])
def test_unseen_words_leave_a_row_undecided_and_a_saved_model_agrees(settings, tmp_path):
    predictor = trained(reviews(400), **settings)
    api.save_model(predictor, tmp_path / "m.credal")
    new = pd.DataFrame({"review": ["the room was lovely and quiet", "zxq wjjk", "очень плохо", ""]})
    own, saved = (forecast_of(p, new) for p in (predictor, api.load_model(tmp_path / "m.credal")))
    assert own.decide(predictor.settings).sizes.tolist() == [1, 2, 2, 2]
    assert "hardly a word that the model knows" in own.notes()[1]
    findings = api.file_findings(predictor.predict(table_from_frame(new)), predictor.settings)
    assert any(each.rows == (1, 2) and "hardly a word" in each.text for each in findings)
    np.testing.assert_array_equal(own.probabilities, saved.probabilities)
    row = Explanation(own, 1, predictor.settings)
    assert not any("review" in line.label for line in Why.of(row, (0, 1)).contributions(row).lines)


def test_other_columns_may_decide_such_a_row_and_unknown_words_lower_the_evidence():
    frame = reviews(400)
    frame.insert(0, "stars", np.where(frame["mood"] == "happy", 5, 1) + np.arange(400) % 3)
    texts = ["zxq wjjk", "the bed was rude", "the bed was rude zxq wjjk vvv"]
    predictor = trained(frame)
    assert (
        forecast_of(predictor, pd.DataFrame({"stars": 6, "review": texts}))
        .decide(predictor.settings)
        .sizes[0]
        == 1
    )
    evidence = forecast_of(trained(reviews(400)), pd.DataFrame({"review": texts})).evidence
    assert evidence[2] < 0.7 * evidence[1]


def test_training_rows_are_scored_by_models_that_never_saw_them():
    frame, random = reviews(300), np.random.default_rng(0)
    filler = ["".join(random.choice([*"abcdefgh"], 5)) for _ in range(300)]
    frame["review"] += [" " + " ".join(random.choice(filler, 12)) for _ in range(300)]
    data = dataset_of(frame).rows_with_labels()
    expansion = Expansion.fit(data, "telling")
    seen, unseen = (
        np.corrcoef(each.values[0], data.labels)[0, 1]
        for each in (expansion.features(data), expansion.training_features(data))
    )
    new = dataset_of(frame.assign(mood=frame["mood"].sample(frac=1, random_state=0).to_numpy()))
    assert seen > unseen + 0.05
    assert not Expansion.fit(new.rows_with_labels(), "telling").expanders[0].names


def test_a_saved_model_holds_no_rare_word(tmp_path):
    frame = reviews()
    frame.loc[:3, "review"] += " Okonkwo"
    frame.loc[4:8, "review"] += " pool"
    frame.loc[9:20, "review"] = "rude, write to konkwo@mail.example or ring 07700 900123"
    api.save_model(trained(frame), tmp_path / "m.credal")
    with zipfile.ZipFile(tmp_path / "m.credal") as archive:
        assert "konkwo" not in archive.read("manifest.json").decode()
        (keys,) = (np.load(io.BytesIO(archive.read(n))) for n in archive.namelist() if "keys" in n)
    rare, common = (terms([word], True)[1] for word in ("okonkwo konkwo 900123", "pool"))
    assert np.isin(common, keys).all() and not np.isin(rare[rare % 4 == WORD], keys).any()


def test_the_days_between_dates_are_learned_and_later_dates_are_no_trouble():
    predictor, later = trained(bookings()), bookings(seed=1)
    later[["booked", "arrival"]] += pd.Timedelta(days=4000)
    predictions = predictor.predict(table_from_frame(later))
    assert accuracy(predictor, later) > 0.95
    assert not api.file_findings(predictions, predictor.settings)


def test_a_lacking_date_leaves_open_what_its_distance_would_decide():
    predictor = trained(bookings())
    new = pd.DataFrame({"booked": ["soon", "2031-01-01"], "arrival": "2031-01-05"})
    assert forecast_of(predictor, new).decide(predictor.settings).sizes.tolist() == [2, 1]


def test_a_drawn_graph_without_a_date_has_no_distance_from_it():
    for estimator in ("conditional", "likelihood"):
        graph = Dag([("outcome", "booked")])
        assert (
            accuracy(trained(bookings(), structure=graph, estimator=estimator), bookings(seed=1))
            < 0.7
        )


def test_the_hour_wraps_round_midnight():
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(300) * 431, "min")
    frame = pd.DataFrame({"when": times, "y": np.where((times.hour + 3) % 24 < 6, "night", "day")})
    predictor = trained(frame.sample(frac=1, random_state=0))
    new = pd.DataFrame({"when": ["2024-02-06 23:59", "2024-02-07 00:01", "2024-02-07 12:00"]})
    late, early, noon = forecast_of(predictor, new).probabilities[:, 1]
    assert late == pytest.approx(early, abs=0.02) and early > 0.8 > 0.1 > noon


def test_each_answer_in_a_cell_is_learned():
    random = np.random.default_rng(0)
    cells = [
        random.choice(["Email", "App", "Shop", "Fax", "Post"], 1 + n % 4, replace=False)
        for n in range(150)
    ]
    frame = pd.DataFrame({"via": [*map(", ".join, cells)], "y": ["App" in each for each in cells]})
    new = pd.DataFrame({"via": ["Pigeon; app", "Post|Fax"], "y": [True, False]})
    predictor = trained(frame)
    assert accuracy(predictor, new) == 1
    strange = forecast_of(predictor, pd.DataFrame({"via": ["电话、商店", "Fax"]}))
    assert strange.decide(predictor.settings).sizes.tolist() == [2, 1]


def test_a_few_known_words_among_foreign_ones_decide_nothing():
    predictor = trained(reviews(400))
    texts = ["الغرفة كانت lovely جدا", "ห้องสกปรก rude", "😀👍🙏", "lovelyy quiett"]
    forecast = forecast_of(predictor, pd.DataFrame({"review": texts}))
    assert (forecast.decide(predictor.settings).sizes == 2).all()


def test_why_and_the_reasons_use_the_users_terms():
    frame = bookings().assign(review=reviews(300)["review"], mood=reviews(300)["mood"])
    frame["y"] = np.where(
        (frame.pop("outcome") == "cancelled") & (frame.pop("mood") == "cross"), "lost", "kept"
    )
    predictor = trained(frame)
    new = table_from_frame(
        pd.DataFrame(
            {"booked": ["2023-05-01"], "arrival": ["2023-06-21"], "review": ["Our bed was Filthy"]}
        )
    )
    (forecast,), settings = predictor.predict(new).forecasts, predictor.settings
    row = Explanation(forecast, 0, settings)
    why = Why.of(row, row.top_pair).contributions(row)
    (reasons,) = Reasons().texts(
        new, forecast, np.arange(1), forecast.decide(settings), settings, UNWATCHED
    )
    for phrase in ("booked is 51 days before arrival", 'review has "Filthy"'):
        assert phrase in reasons and any(line.label.startswith(phrase) for line in why.lines)
    assert sum(line.estimate for line in why.lines) == pytest.approx(why.total.estimate, abs=1e-4)


def test_similar_rows_share_words_and_a_project_keeps_the_run(tmp_path):
    run = api.cross_validate(dataset_of(reviews(100)), api.Settings(), api.Plan(folds=2))
    new = forecast_of(run.predictor, pd.DataFrame({"review": [" ".join(BAD)]}))
    for each in SimilarRows(run).of(new, 0):
        assert any(word in each.differences[0] for word in BAD)
    api.save_project(
        api.Project(run.dataset, run.settings, run.plan, (run,)),
        tmp_path / "p.credalproj",
        embed_data=True,
    )
    (opened,) = api.load_project(tmp_path / "p.credalproj").runs
    assert opened.measures() == run.measures()


def test_the_scikit_learn_classes_read_texts_and_datetimes():
    for make in (reviews, bookings):
        old, new = make(), make(seed=1)
        fitted = api.NetworkClassifier().fit(old.iloc[:, :-1], old.iloc[:, -1])
        assert fitted.score(new.iloc[:, :-1], new.iloc[:, -1]) > 0.83
