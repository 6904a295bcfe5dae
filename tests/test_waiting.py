import pytest

from credal_engine import Plan, Settings, cross_validate, prepare
from credal_engine.analysis.evaluation import provisional
from credal_engine.core.job import COMPILING, Job, TimeLeft
from credal_engine.data.io.reading import read_table
from credal_engine.data.table import table_from_frame
from tests.support import SAMPLES
from tests.synthetic import synthetic_frame


def phrases(*reports):
    """Each report is its time, its share and its phrase."""
    times = (when for when, _, phrase in reports if phrase != COMPILING)
    time_left = TimeLeft(lambda: next(times))
    return [time_left.phrase(share, phrase) for _, share, phrase in reports]


def test_the_time_left_follows_the_pace_once_there_is_one():
    said = phrases((0, 0, "A"), (1, 0.01, "A"), (10, 0.05, "A"), (60, 0.75, ""), (61, 0.7, "B"))
    left = ["A, about 4 min left", "A, about 20 s left", "B, about 20 s left"]
    assert said == ["A", "A", *left]


def test_compiling_and_earlier_work_do_not_count():
    said = phrases((0, 0, "A"), (1, 0, COMPILING), (100, 0.25, "A"), (110, 0.5, "A"))
    assert said[1:] == [COMPILING, "A", "A, about 20 s left"]
    said = phrases((0, 0, "A"), (100, 0.9, "A"), (101, 0, "B"), (111, 0.5, "B"))
    assert said[2:] == ["B", "B, about 10 s left"]


def test_provisional_figures_come_after_the_first_fit_and_end_at_the_final_ones(monkeypatch):
    monkeypatch.setattr(provisional, "_PATIENCE_SECONDS", 0)
    dataset, events = prepare(table_from_frame(synthetic_frame()), ["y"]), []
    job = Job(lambda share, phrase: events.append(phrase))
    run = cross_validate(dataset, Settings(), Plan(folds=3), job, watch=events.append)
    first, _, last = (each for each in events if not isinstance(each, str))
    assert set(events[: events.index(first)]) == {"Training fold 1 of 3"}
    assert first.label.startswith("Provisional") and first.label.endswith("1 of 3 folds")
    assert last.measures == pytest.approx({name: run.measures()[name] for name in last.measures})


@pytest.mark.parametrize(("rows", "sampled"), [(20, 20), (200, 0)])
def test_a_large_table_first_gets_the_figures_of_a_sample(rows, sampled, monkeypatch):
    monkeypatch.setattr(provisional, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(provisional, "_PILOT_LIMITS", (rows, rows))
    shown, dataset = [], prepare(read_table(SAMPLES / "penguins.csv"), ["species"])
    run = cross_validate(dataset, Settings(), Plan(folds=2), watch=shown.append)
    assert (shown[0].sampled, shown[0].done) == (sampled, not sampled)
    assert ("only 20 rows" in shown[0].label) == bool(sampled)
    assert run.measures() == cross_validate(dataset, Settings(), Plan(folds=2)).measures()
