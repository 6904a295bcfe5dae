"""Settings for several targets at once."""

from credal_engine.models.families.registry import family_of
from credal_engine.models.options.setting import (
    Choice,
    Setting,
    Slider,
    Values,
    has_several_targets,
    named,
)

MAX_TARGETS = 1000


def decides_jointly(values: Values) -> bool:
    """Whether a row's targets are decided together, rather than each by the decision rule."""
    return has_several_targets(values) and values["abstain"] != "sets"


def _abstains_at_a_cost(values: Values) -> bool:
    return has_several_targets(values) and values["abstain"] == "cost"


TARGET_COUNT = Setting(
    "Targets",
    "How many targets there are. Training fills it in.",
    "integer",
    1,
    applies=has_several_targets,
    limits=(1, MAX_TARGETS),
    hidden=True,
)
TARGET_GRAPH = Setting(
    "Among targets",
    "Which targets depend on which others.",
    "structure",
    lambda values: "learned" if family_of(values).joint_model(values) else "independent",
    applies=has_several_targets,
    advanced=False,
    choices=(
        Choice("independent", "Independent", "Each target is predicted on its own."),
        Choice("learned", "Learned graph", "Targets that go together inform each other."),
    ),
)
ABSTAIN = Setting(
    "Abstain",
    "When to give no answer for a target.",
    "choice",
    "sets",
    stage="decide",
    applies=has_several_targets,
    advanced=False,
    choices=(
        Choice("sets", "When in doubt", "Leave a target open if the data cannot choose its class."),
        Choice("cost", "When it is cheaper", "Abstain where that costs less than guessing."),
        Choice("never", "Never", "Answer every target, as cheaply as possible on average."),
    ),
)
ABSTAIN_COST = Setting(
    "Cost of abstaining",
    "What one abstention costs, where one wrong answer costs 1. A lower cost abstains more.",
    "number",
    0.2,
    stage="decide",
    applies=_abstains_at_a_cost,
    limits=(0, 1000),
    slider=Slider("c", 0.002, 2, "log", "low"),
    implies={"abstain": "cost"},
)
PENALTY = Setting(
    "Cost of several abstentions",
    "How the costs of a row's abstentions add up.",
    "choice",
    "linear",
    stage="decide",
    applies=_abstains_at_a_cost,
    choices=(
        Choice("linear", "All the same", "Each abstention costs the same."),
        Choice("concave", "Each one less", "Each further abstention costs less than the last."),
    ),
)
TARGET_LOSS = Setting(
    "Score a row by",
    "How a row's answers are scored together.",
    "choice",
    "hamming",
    stage="decide",
    applies=decides_jointly,
    implies={"abstain": "never"},
    choices=(
        Choice("hamming", "Wrong answers", "Each wrong answer costs 1."),
        Choice("subset", "All or nothing", "A row costs 1 unless all its answers are right."),
        Choice("f-measure", "F-measure", "Balances misses and false alarms. Yes/no targets."),
        Choice("rank", "Rank", "Each No that is ranked above a Yes costs 1. Yes/no targets."),
    ),
)


TARGET_SETTINGS = named(
    target_count=TARGET_COUNT,
    target_graph=TARGET_GRAPH,
    abstain=ABSTAIN,
    abstain_cost=ABSTAIN_COST,
    penalty=PENALTY,
    target_loss=TARGET_LOSS,
)
