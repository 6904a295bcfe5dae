"""Settings that choose the caution value from the data, and hand hard rows to a second model."""

from credal_engine.models.families.registry import FAMILIES, family_of
from credal_engine.models.options.setting import Choice, Setting, Values, chosen, named
from credal_engine.models.settings.decision import decides_jointly, decides_on_ranges
from credal_engine.models.shared_settings import MODEL_SEED

GOAL_VALUES = {"coverage": "coverage", "accuracy": "decided_accuracy", "review": "review_share"}
"""The goals that ask for a share, and the setting that holds it."""
CHOOSING = ("tune", *GOAL_VALUES.values(), "coverage_by", "calibrate_on")


def _needs_caution(values: Values) -> str | None:
    if decides_jointly(values):
        never = values["abstain"] == "never"
        return "with no abstaining there is no caution value" if never else None
    if values["rule"] == "bayes-set" or decides_on_ranges(values):
        return None
    return "this model and rule have no caution value; try the rule bayes-set"


def _needs_price(values: Values) -> str | None:
    if values["review_cost"] is None:
        return "it needs the price of a review (--review-cost)"
    return _needs_caution(values)


def _needs_own_sets(values: Values) -> str | None:
    return "it needs each target to get its own set" if decides_jointly(values) else None


def _holds_rows_out(values: Values) -> bool:
    return bool(values["tune"] != "none" and values["calibrate_on"] == "holdout")


TUNE = Setting(
    "Goal",
    "Set the caution slider yourself, or let training choose it on rows that it holds out.",
    "choice",
    "none",
    choices=(
        Choice("none", "By hand", "The slider stays where you put it."),
        Choice(
            "coverage",
            "Cover the true class",
            "The least caution at which the set holds the true class often enough.",
            _needs_caution,
        ),
        Choice(
            "accuracy",
            "Decided rows are right",
            "The least caution at which the decided rows are right often enough.",
            _needs_caution,
        ),
        Choice(
            "review",
            "Few rows to review",
            "The most caution that leaves few enough rows undecided.",
            _needs_caution,
        ),
        Choice(
            "cost",
            "Least cost",
            "The caution at which errors and reviews together cost least.",
            _needs_price,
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
    applies=chosen("tune", "coverage"),
    limits=(0.01, 0.9999),
    implies={"tune": "coverage"},
)
COVERAGE_BY = Setting(
    "Cover it for",
    "Whether that share holds over all rows together, or within every class.",
    "choice",
    "all",
    applies=chosen("tune", "coverage"),
    implies={"tune": "coverage"},
    choices=(
        Choice("all", "All rows together", "A rare class may be covered far less often."),
        Choice("class", "Every class", "Each class gets its own caution value.", _needs_own_sets),
    ),
)
DECIDED_ACCURACY = Setting(
    "Share right",
    "How often the rows that get one class should be right, such as 0.95.",
    "number",
    0.95,
    applies=chosen("tune", "accuracy"),
    limits=(0.01, 0.9999),
    implies={"tune": "accuracy"},
)
REVIEW_SHARE = Setting(
    "Share to review",
    "The largest share of the rows to leave undecided, such as 0.05.",
    "number",
    0.05,
    applies=chosen("tune", "review"),
    limits=(0, 1),
    implies={"tune": "review"},
)
REVIEW_COST = Setting(
    "Price of a review",
    "What it costs to have a person decide one row, in the units of the cost of errors.",
    "number",
    None,
    stage="decide",
    applies=lambda values: values["review_cost"] is not None,
    limits=(0, 1e15),
)
CALIBRATE_ON = Setting(
    "Choose it on",
    "Which rows the caution value is chosen on.",
    "choice",
    lambda values: "holdout" if family_of(values).is_slow else "folds",
    applies=lambda values: values["tune"] != "none",
    choices=(
        Choice(
            "folds", "All rows, in folds", "Every row trains the model. Coverage is approximate."
        ),
        Choice(
            "holdout",
            "A held-out quarter",
            "A quarter of the rows never train the model. Coverage can then be guaranteed.",
        ),
    ),
)
HAND_OVER = Setting(
    "Hand over to",
    "A second, precise model that picks one of the classes left in an undecided row. "
    "Its pick becomes the best guess; the set stays as it is.",
    "choice",
    "none",
    choices=(
        Choice("none", "No one", "The model's own best guess stands."),
        *(
            Choice(family.name, family.as_second, family.help)
            for family in FAMILIES.values()
            if family.as_second
        ),
    ),
)


TUNING_SETTINGS = named(
    tune=TUNE,
    coverage=COVERAGE,
    coverage_by=COVERAGE_BY,
    decided_accuracy=DECIDED_ACCURACY,
    review_share=REVIEW_SHARE,
    review_cost=REVIEW_COST,
    calibrate_on=CALIBRATE_ON,
    hand_over=HAND_OVER,
    model_seed=MODEL_SEED.when(_holds_rows_out),
)
