"""Settings that choose the caution value from the data, and hand hard rows to a second model."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.families.registry import FAMILIES, family_of
from credal_engine.models.shared_settings import MODEL_SEED
from credal_engine.options.setting import Choice, Implied, Setting, Values, has_several_targets
from credal_engine.options.typed import Options
from credal_engine.settings.decision import decides_on_ranges

CHOOSING = ("tune", "coverage", "calibrate_on")


def _needs_one_target(values: Values) -> str | None:
    return "it works with one target at a time" if has_several_targets(values) else None


def _needs_caution(values: Values) -> str | None:
    if values["rule"] == "bayes-set" or decides_on_ranges(values):
        return _needs_one_target(values)
    return "this model and rule have no caution value; try the rule bayes-set"


def _holds_rows_out(values: Values) -> bool:
    return bool(values["tune"] != "none" and values["calibrate_on"] == "holdout")


TUNE = Setting(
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
)
COVERAGE = Setting(
    "Share to cover",
    "How often the set should hold the true class, such as 0.95.",
    "number",
    0.95,
    applies=lambda values: values["tune"] == "coverage",
    limits=(0.01, 0.9999),
    advanced=False,
    implies=Implied("tune", "coverage"),
)
CALIBRATE_ON = Setting(
    "Choose it on",
    "Which rows the caution value is chosen on.",
    "choice",
    lambda values: "holdout" if family_of(values).is_slow else "folds",
    applies=lambda values: values["tune"] != "none",
    choices=(
        Choice("folds", "Inner folds", "Every row trains the model. Coverage is approximate."),
        Choice(
            "holdout",
            "A held-out quarter",
            "A quarter of the rows never train the model. Coverage can then be guaranteed.",
        ),
    ),
)
HAND_OVER = Setting(
    "Hand over to",
    "A second, precise model that picks one of the classes left in an indeterminate row. "
    "Its pick becomes the best guess; the set stays as it is.",
    "choice",
    "none",
    choices=(
        Choice("none", "No one", "The model's own best guess stands."),
        *(
            Choice(family.name, family.as_second, family.help, _needs_one_target)
            for family in FAMILIES.values()
            if family.as_second
        ),
    ),
)


@dataclass(frozen=True)
class TuningOptions(Options):
    tune: Annotated[str, TUNE]
    coverage: Annotated[float, COVERAGE]
    calibrate_on: Annotated[str, CALIBRATE_ON]
    hand_over: Annotated[str, HAND_OVER]
    model_seed: Annotated[int, MODEL_SEED.when(_holds_rows_out)]
