import runpy

import pytest

from credal_engine.data.dataset import prepare
from credal_engine.data.encoding import encode_rows
from credal_engine.data.io.reading import read_table
from credal_engine.samples import SAMPLES
from tests import support


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)
def test_a_sample_is_ready_to_train(sample):
    data = prepare(read_table(sample.path), sample.targets)
    data.require_trainable()
    assert {each.name for each in data.columns if each.role in ("id", "ignored")} <= {
        "visit_id",
        "isolate_id",
        "booking_id",
    }
    assert not encode_rows(read_table(sample.to_predict or sample.path), data.features).flags


def test_the_synthetic_tables_are_what_their_script_writes(tmp_path):
    runpy.run_path(str(support.SAMPLES / "make_plant_clinic.py"))["main"](tmp_path)
    runpy.run_path(str(support.SAMPLES / "make_drug_resistance.py"))["main"](tmp_path)
    runpy.run_path(str(support.SAMPLES / "make_hotel_bookings.py"))["main"](tmp_path)
    for name in (
        "plant_clinic.csv",
        "plant_clinic_new.csv",
        "drug_resistance.csv",
        "hotel_bookings.csv",
    ):
        assert (tmp_path / name).read_text() == (support.SAMPLES / name).read_text()
