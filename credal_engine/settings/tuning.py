"""Settings that choose the caution value from the data, and hand hard rows to a second model."""

from credal_engine.settings.conditions import PRECISE_RULES, has_several_targets, is_credal
from credal_engine.settings.declaration import Choice, Implied, Setting, Values

CHOOSING = ("tune", "coverage", "calibrate_on")

SECOND_MODELS = {
    "forest": {"model": "forest"},
    "auto": {"model": "auto"},
    "aode": {"model": "aode"},
}


def _needs_one_target(values: Values) -> str | None:
    return "it works with one target at a time" if has_several_targets(values) else None


def _needs_caution(values: Values) -> str | None:
    rule = values["rule"]
    if rule == "bayes-set" or (is_credal(values) and rule not in PRECISE_RULES):
        return _needs_one_target(values)
    return "this model and rule have no caution value; try the rule bayes-set"


SETTINGS = (
    Setting(
        "tune",
        "Choose caution",
        "Set the caution slider yourself, or let training choose it on rows that it holds out.",
        "choice",
        "none",
        advanced=False,
        choices=(
            Choice("none", "By hand", "The slider stays where you put it."),
            Choice(
                "coverage",
                "Cover the true class",
                "The least caution at which the set holds the true class often enough.",
                _needs_caution,
            ),
            Choice("u65", "Best u65", "The caution with the best u65 score.", _needs_caution),
            Choice("u80", "Best u80", "The caution with the best u80 score.", _needs_caution),
        ),
    ),
    Setting(
        "coverage",
        "Share to cover",
        "How often the set should hold the true class, such as 0.95.",
        "number",
        0.95,
        applies=lambda values: values["tune"] == "coverage",
        limits=(0.01, 0.9999),
        advanced=False,
        implies=Implied("tune", "coverage"),
    ),
    Setting(
        "calibrate_on",
        "Choose it on",
        "Which rows the caution value is chosen on.",
        "choice",
        lambda values: "holdout" if values["model"] == "bnn" else "folds",
        applies=lambda values: values["tune"] != "none",
        choices=(
            Choice("folds", "Inner folds", "Every row trains the model. Coverage is approximate."),
            Choice(
                "holdout",
                "A held-out quarter",
                "A quarter of the rows never train the model. Coverage can then be guaranteed.",
            ),
        ),
    ),
    Setting(
        "hand_over",
        "Hand over to",
        "A second, precise model that picks one of the classes left in an indeterminate row. "
        "Its pick becomes the best guess; the set stays as it is.",
        "choice",
        "none",
        choices=(
            Choice("none", "No one", "The model's own best guess stands."),
            Choice("forest", "A forest", "A random forest.", _needs_one_target),
            Choice("auto", "The automatic model", "A blend of families.", _needs_one_target),
            Choice("aode", "Averaged networks", "The precise AODE.", _needs_one_target),
        ),
    ),
)
