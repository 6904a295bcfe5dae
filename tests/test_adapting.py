from credal_engine import Settings, prepare
from credal_engine.data.table import table_from_frame
from credal_engine.predicting.training.adapting import adapted_to_dataset
from tests.findings.tables import tidy


def test_only_the_settings_for_several_targets_fall_away_with_the_second_target():
    table = table_from_frame(tidy(30))
    settings = Settings(target_count=2, form="generative", abstain="never", missing="category")
    assert adapted_to_dataset(settings, prepare(table, ["grade", "site"]), False) == settings
    assert adapted_to_dataset(settings, prepare(table, ["grade"]), False).given == {
        "missing": "category"
    }
