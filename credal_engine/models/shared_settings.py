"""Settings that several families have."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.options.setting import Choice, Implied, Setting, Slider, chosen
from credal_engine.options.typed import Options

ESTIMATOR = Setting(
    "Estimator",
    "How counts become probabilities, or ranges of probabilities.",
    "choice",
    "idm",
    stage="estimate",
    advanced=False,
    choices=(
        Choice(
            "idm",
            "Imprecise Dirichlet",
            "Allows for s unseen rows of any kind in each table, which gives each count a range.",
        ),
        Choice("dirichlet", "Dirichlet (precise)", "One probability, from counts plus a prior."),
        Choice("mle", "Frequencies (precise)", "One probability, from the counts as they are."),
    ),
)
ALPHA = Setting(
    "Caution α",
    "How well a model must explain the data, relative to the best one, to be taken "
    "seriously. At 1 only the best counts; a smaller α is more cautious and gives larger sets.",
    "number",
    0.5,
    stage="decide",
    limits=(1e-300, 1),
    slider=Slider("α", 1e-6, 1, "log", "low"),
)
S = Setting(
    "Caution s",
    "How many unseen rows to allow for. A larger s is more cautious and gives larger sets.",
    "number",
    1.0,
    stage="decide",
    limits=(1e-6, 1e6),
    slider=Slider("s", 0.01, 100, "log", "high"),
)
PRIOR = Setting(
    "Prior",
    "The imaginary count added to each cell of each table.",
    "choice",
    "perks",
    stage="estimate",
    applies=chosen("estimator", "dirichlet"),
    choices=(
        Choice("perks", "Perks", "One imaginary row, spread over the levels."),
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
    "Likelihood",
    "Keeps every model that explains the data at least α times as well as the best.",
)
CUT = Choice(
    "cut",
    "α-cut",
    "A range around each probability: the less evidence a row has, the wider it is.",
)
MEAN = Choice("mean", "Mean", "Average the members' probabilities.")
CUT_BY_ESTIMATOR, CUT_BY_AGGREGATE = Implied("estimator", "likelihood"), Implied("aggregate", "cut")
AGGREGATE = Setting(
    "Aggregate",
    "How the members' answers are combined.",
    "choice",
    "mean",
    stage="estimate",
    advanced=False,
    choices=(
        CUT,
        MEAN,
        Choice("votes", "Votes", "Count each member's best guess."),
        Choice("hull", "Hull", "Keep every blend of the members nearest to the centre."),
    ),
)
KEEP = Setting(
    "Members kept",
    "The share of the members, nearest to the centre first, whose opinions count. "
    "A larger share is more cautious and gives larger sets.",
    "number",
    0.25,
    stage="decide",
    applies=chosen("aggregate", "hull"),
    limits=(0, 1),
    slider=Slider("keep", 0, 1, "linear", "high"),
)
DISTANCE = Setting(
    "Distance",
    "How to find the centre of the members, and how far each is from it.",
    "choice",
    "euclidean",
    stage="estimate",
    applies=chosen("aggregate", "hull"),
    choices=(
        Choice("euclidean", "Squared Euclidean", "Squared differences. The centre is the mean."),
        Choice("l1", "L1", "Absolute differences. The centre is like a median."),
        Choice("kl", "Kullback–Leibler", "Ratios: a member that says 0 counts as very far."),
    ),
)
_votes = chosen("aggregate", "votes")


@dataclass(frozen=True)
class MemberOptions(Options):
    """How to combine many distributions for each row."""

    aggregate: Annotated[str, AGGREGATE]
    alpha: Annotated[float, ALPHA.when(chosen("aggregate", "cut"))]
    keep: Annotated[float, KEEP]
    distance: Annotated[str, DISTANCE]
    estimator: Annotated[str, ESTIMATOR.when(_votes)]
    s: Annotated[float, S.when(chosen("estimator", "idm")).when(_votes)]
    prior: Annotated[str, PRIOR.when(_votes)]
