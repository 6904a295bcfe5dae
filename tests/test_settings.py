import json

import pytest

from credal_engine import Dag, InputError, Loss, Settings


def test_defaults_follow_the_other_settings():
    assert (Settings()["rule"], Settings().caution.name) == ("maximality", "alpha")
    assert (Settings(estimator="mle")["rule"], Settings(estimator="mle").caution) == ("bayes", None)
    assert Settings(estimator="ncc")["structure"] == "naive"
    assert Settings(model="aode", estimator="idm").caution.name == "s"
    assert Settings(rule="bayes-set").caution.name == "utility"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"estimator": "ncc", "structure": "tan"}, "naive structure"),
        ({"missing": "cautious"}, "ncc or idm"),
        ({"model": "aode", "estimator": "ncc"}, "only for the model network"),
        ({"alpha": 0}, "alpha must be"),
        ({"alpha": float("nan")}, "alpha must be"),
        ({"loss": [[0, 1, 2], [1, 0, 1]]}, "2 × 3"),
        ({"colour": 1}, "no setting"),
    ],
)
def test_refusals_name_the_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**given)


def test_adjusting_resets_what_no_longer_exists():
    settings = Settings(estimator="ncc", missing="cautious").adjusted(structure="tan")
    assert (settings["estimator"], settings["missing"]) == ("conditional", "telling")
    assert "naive" in settings.refusal("estimator", "ncc")


def test_a_change_knows_what_it_must_repeat():
    changes = [{"alpha": 0.1}, {"estimator": "idm"}, {"structure": "tan"}, {"bins": 9}]
    stages = [Settings(**change).redo_from(Settings()) for change in changes]
    assert stages == ["decide", "fit", "fit", None]
    assert Settings(estimator="idm").redo_from(Settings(estimator="likelihood")) == "estimate"


@pytest.mark.parametrize(
    "given", [{"zero_counts": "em"}, {"feature_weights": "equal"}, {"cuts": "width", "bins": 3}]
)
def test_what_only_counts_have_selects_them(given):
    assert Settings(**given)["estimator"] == "likelihood"
    assert Settings(s=2, **given)["estimator"] == "idm"


def test_settings_survive_json():
    settings = Settings(structure=Dag([("a", "b")]), loss=Loss.of([[0, 2], [1, 0]], "xy"))
    assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings
