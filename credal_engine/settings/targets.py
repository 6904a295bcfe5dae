"""Settings for several targets at once."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.families.registry import family_of
from credal_engine.graphs.dag import Dag
from credal_engine.options.setting import (
    Choice,
    Implied,
    Setting,
    Slider,
    Values,
    has_several_targets,
)
from credal_engine.options.typed import Options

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
        Choice("sets", "When in doubt", "Each target gets its own set, by the decision rule."),
        Choice("cost", "When it is cheaper", "Abstain where that costs less than guessing."),
        Choice("never", "Never", "Give the answers of least expected loss for all targets."),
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
    implies=Implied("abstain", "cost"),
)
PENALTY = Setting(
    "Cost of several",
    "How the costs of a row's abstentions add up.",
    "choice",
    "linear",
    stage="decide",
    applies=_abstains_at_a_cost,
    choices=(
        Choice("linear", "Linear", "Each abstention costs the same."),
        Choice("concave", "Concave", "Each further abstention costs less than the last."),
    ),
)
TARGET_LOSS = Setting(
    "Loss over targets",
    "How a row's answers are scored together.",
    "choice",
    "hamming",
    stage="decide",
    applies=decides_jointly,
    implies=Implied("abstain", "never"),
    choices=(
        Choice("hamming", "Hamming", "Each wrong answer costs 1."),
        Choice("subset", "Subset 0/1", "A row costs 1 unless all its answers are right."),
        Choice("f-measure", "F-measure", "Balances missed and false labels. Binary targets."),
        Choice("rank", "Rank", "Each pair of labels in the wrong order costs 1. Binary targets."),
    ),
)


@dataclass(frozen=True)
class TargetOptions(Options):
    target_count: Annotated[int, TARGET_COUNT]
    target_graph: Annotated[str | Dag, TARGET_GRAPH]
    abstain: Annotated[str, ABSTAIN]
    abstain_cost: Annotated[float, ABSTAIN_COST]
    penalty: Annotated[str, PENALTY]
    target_loss: Annotated[str, TARGET_LOSS]
