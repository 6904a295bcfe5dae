"""How features become levels, and their counts become probabilities."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.data.rows import CutMethod, CutRule
from credal_engine.models.options.setting import Choice, Options, Setting, chosen
from credal_engine.models.shared_settings import MISSING_VALUES, PRIOR, S

EPSILON = Setting(
    "Least share ε",
    "The least share of the unseen rows that any value gets, so that a value never seen "
    "with a class does not rule it out.",
    "number",
    0.01,
    stage="estimate",
    applies=chosen("estimator", "idm"),
    limits=(0, 0.5),
    implies={"estimator": "idm"},
)
CUTS = Setting(
    "Cut numbers by",
    "How numeric columns become ranges, unless a column has a rule of its own.",
    "choice",
    "mdl",
    choices=(
        Choice("mdl", "Class (MDL)", "Cut only where the mix of classes really changes."),
        Choice("frequency", "Equal frequency", "Ranges that hold equally many rows."),
        Choice("width", "Equal width", "Ranges of equal length."),
    ),
)
BINS = Setting(
    "Ranges",
    "How many ranges each numeric column is cut into.",
    "integer",
    5,
    applies=chosen("cuts", "frequency", "width"),
    limits=(2, 100),
)


@dataclass(frozen=True)
class CountingOptions(Options):
    estimator: str
    s: Annotated[float, S.when(chosen("estimator", "idm", "ncc"))]
    prior: Annotated[str, PRIOR]
    epsilon: Annotated[float, EPSILON]
    missing: Annotated[str, MISSING_VALUES]
    cuts: Annotated[CutMethod, CUTS]
    bins: Annotated[int, BINS]
    zero_counts: str

    @property
    def learns_weights(self) -> bool:
        return False

    @property
    def cut_rule(self) -> CutRule:
        return CutRule(self.cuts, self.bins)
