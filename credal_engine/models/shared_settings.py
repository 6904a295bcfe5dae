"""Settings that several families have."""

from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

from credal_engine.core.arrays import Floats
from credal_engine.models.options.setting import Choice, Options, Setting, Slider, chosen

ESTIMATOR = Setting(
    "Probability method",
    "How counts of rows become probabilities, or ranges of probability (the estimator).",
    "choice",
    "idm",
    stage="estimate",
    advanced=False,
    choices=(
        Choice(
            "idm",
            "Imprecise Dirichlet",
            "A range: what the shares would be if s more rows, of any kind, turned up.",
        ),
        Choice("dirichlet", "Dirichlet (precise)", "One probability, from smoothed counts."),
        Choice("mle", "Frequencies (precise)", "One probability, from the counts as they are."),
    ),
)
ALPHA = Setting(
    "Caution α",
    "How sure the model must be to drop a class. At 1 it simply takes its best guess. "
    "A smaller α is more cautious: more rows stay undecided, and fewer are wrong. "
    "It sets the confidence level of the ranges: about 76% at 0.5, and 95% at 0.147.",
    "number",
    0.5,
    stage="decide",
    limits=(1e-300, 1),
    slider=Slider("α", 1e-6, 1, "log", "low"),
)
S = Setting(
    "Caution s",
    "How many unseen rows to allow for. A larger s leaves more rows undecided.",
    "number",
    1.0,
    stage="decide",
    limits=(1e-6, 1e6),
    slider=Slider("s", 0.01, 100, "log", "high"),
    implies={"estimator": "idm"},
)
PRIOR = Setting(
    "Smoothing",
    "Imaginary rows added to each count (a prior), so that never seen is not impossible.",
    "choice",
    "perks",
    stage="estimate",
    applies=chosen("estimator", "dirichlet"),
    implies={"estimator": "dirichlet"},
    choices=(
        Choice("perks", "Perks", "One imaginary row, spread over the values."),
        Choice("jeffreys", "Jeffreys", "Half a row in each cell."),
        Choice("laplace", "Laplace", "One row in each cell."),
        Choice("haldane", "Haldane", "Nothing is added."),
    ),
)
MODEL_SEED = Setting(
    "Model seed",
    "Starts the random draws of training. The same seed gives the same model.",
    "integer",
    0,
    limits=(0, 999_999),
)
LIKELIHOOD = Choice(
    "likelihood",
    "Counts (likelihood)",
    "A range: the probabilities that fit the counted rows well enough for the caution α. "
    "In a network it is quick and exact, but too narrow where the graph is wrong.",
)
CUT = Choice(
    "cut",
    "α-cut",
    "A range around each probability: the less evidence a row has, the wider it is.",
)
MEAN = Choice("mean", "Mean", "Average the members' probabilities.")
ALPHA_BY_ESTIMATOR = replace(
    ALPHA, applies=chosen("estimator", "likelihood"), implies={"estimator": "likelihood"}
)
ALPHA_BY_AGGREGATE = replace(
    ALPHA, applies=chosen("aggregate", "cut"), implies={"aggregate": "cut"}
)
MISSING_VALUES = Setting(
    "Missing values",
    "What a blank cell means.",
    "choice",
    "telling",
    choices=(
        Choice(
            "telling",
            "Learn from them",
            "Where blanks go with a class, they count like any value. Otherwise they say nothing.",
        ),
        Choice("ignore", "Ignore", "Blanks are accidents, and say nothing."),
        Choice("category", "Always a value", "Being blank tells something, in every column."),
    ),
)
AGGREGATE = Setting(
    "Combine members by",
    "How the answers of the many trees or models inside this one become one answer.",
    "choice",
    "cut",
    stage="estimate",
    advanced=False,
    choices=(
        CUT,
        MEAN,
        Choice("votes", "Votes", "Count each member's best guess."),
        Choice("hull", "Hull", "A range that spans the most typical members."),
    ),
)
KEEP = Setting(
    "Members kept",
    "The share of the members, most typical first, whose opinions count. "
    "A larger share is more cautious, and leaves more rows undecided.",
    "number",
    0.25,
    stage="decide",
    applies=chosen("aggregate", "hull"),
    implies={"aggregate": "hull"},
    limits=(0, 1),
    slider=Slider("keep", 0, 1, "linear", "high"),
)
DISTANCE = Setting(
    "Distance",
    "How to measure which members are the most typical.",
    "choice",
    "euclidean",
    stage="estimate",
    applies=chosen("aggregate", "hull"),
    implies={"aggregate": "hull"},
    choices=(
        Choice("euclidean", "Squared Euclidean", "Squared differences. The centre is the mean."),
        Choice("l1", "L1", "Absolute differences. The centre is like a median."),
        Choice("kl", "Kullback–Leibler", "Ratios: a member that says 0 counts as very far."),
    ),
)
_Levels = TypeVar("_Levels", float, Floats)

_FIXED_PSEUDO_COUNTS = {"haldane": 0.0, "jeffreys": 0.5, "laplace": 1.0}


def _for_votes(setting: Setting) -> Setting:
    votes = setting.when(chosen("aggregate", "votes"))
    return replace(votes, implies={"aggregate": "votes", **setting.implies})


@dataclass(frozen=True)
class MemberOptions(Options):
    """How to combine many distributions for each row."""

    aggregate: Annotated[str, AGGREGATE]
    alpha: Annotated[float, ALPHA_BY_AGGREGATE]
    keep: Annotated[float, KEEP]
    distance: Annotated[str, DISTANCE]
    estimator: Annotated[str, _for_votes(ESTIMATOR)]
    s: Annotated[float, _for_votes(S.when(chosen("estimator", "idm")))]
    prior: Annotated[str, _for_votes(PRIOR)]


def pseudo_count(prior: str, levels: _Levels) -> _Levels | float:
    return 1 / levels if prior == "perks" else _FIXED_PSEUDO_COUNTS[prior]
