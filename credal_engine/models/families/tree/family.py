"""The credal tree family, and how such trees grow."""

from dataclasses import dataclass, replace
from typing import Annotated

from credal_engine.credal.prevalence import Prevalence
from credal_engine.models.family import Family
from credal_engine.models.options.setting import Choice, Options, Setting, chosen
from credal_engine.models.shared_settings import ALPHA_BY_ESTIMATOR, ESTIMATOR, LIKELIHOOD, S

SPLIT = Setting(
    "Split by",
    "How a tree chooses its next question.",
    "choice",
    "ciig",
    advanced=False,
    choices=(
        Choice(
            "ciig",
            "Cautious gain (CIIG)",
            "Asks only what would still help if s unseen rows fell as badly as possible, "
            "both among the classes and among the answers. Withstands noisy data.",
        ),
        Choice(
            "iig",
            "Imprecise gain (IIG)",
            "Asks only what would still help if s unseen rows evened out the classes.",
        ),
        Choice(
            "credal-c45",
            "Credal C4.5",
            "The cautious gain, with a handicap for questions that have many answers.",
        ),
        Choice("entropy", "Information gain", "The question that best separates the classes."),
        Choice(
            "gain-ratio",
            "Gain ratio",
            "Information gain, with a handicap for questions that have many answers.",
        ),
        Choice("gini", "Gini", "Makes two rows of one branch most likely to share a class."),
        Choice(
            "dirichlet",
            "Dirichlet gain",
            "Information gain, with imaginary rows added to steady small counts.",
        ),
    ),
)
SPLIT_S = Setting(
    "Growing caution",
    "How many unseen rows to allow for when choosing a question. A larger value gives a "
    "smaller tree. The slider changes only the ranges in the leaves.",
    "number",
    1.0,
    applies=chosen("split", "iig", "ciig", "credal-c45"),
    limits=(1e-6, 1e6),
    follows="s",
)
SPLIT_PRIOR = Setting(
    "Imaginary rows per class",
    "Added to the counts when choosing a question, so that a few rows cannot sway it.",
    "number",
    0.5,
    applies=chosen("split", "dirichlet"),
    limits=(0, 1e6),
)
MAX_DEPTH = Setting(
    "Depth limit",
    "The most questions that a tree asks about one row.",
    "integer",
    30,
    limits=(1, 200),
)
MIN_LEAF = Setting(
    "Least rows",
    "A question is asked only if at least two of its answers get this many training rows.",
    "integer",
    2,
    limits=(1, 1_000_000),
)
PRUNING = Setting(
    "Pruning",
    "Whether to cut back questions that seem to fit only noise.",
    "choice",
    "c45",
    choices=(
        Choice("c45", "C4.5", "Drop a question unless it clearly saves errors."),
        Choice("none", "None", "Keep the tree as it grew."),
    ),
)
# A network's other choices, left over or typed, have no effect here.
_ESTIMATOR = replace(
    ESTIMATOR,
    default="likelihood",
    choices=(LIKELIHOOD, ESTIMATOR.choices[0]),
    applies=chosen("estimator", "likelihood", "idm"),
)


@dataclass(frozen=True)
class GrowingOptions(Options):
    split: Annotated[str, SPLIT]
    split_s: Annotated[float, SPLIT_S]
    split_prior: Annotated[float, SPLIT_PRIOR]
    max_depth: Annotated[int, MAX_DEPTH]
    min_leaf: Annotated[int, MIN_LEAF]
    pruning: Annotated[str, PRUNING]


@dataclass(frozen=True)
class TreeOptions(Options):
    estimator: Annotated[str, _ESTIMATOR]
    alpha: Annotated[float, replace(ALPHA_BY_ESTIMATOR, applies=lambda v: v["estimator"] != "idm")]
    s: Annotated[float, S.when(chosen("estimator", "idm"))]
    growing: GrowingOptions
    prevalence: Prevalence | None


FAMILY = Family(
    "tree",
    "Credal tree",
    "A few questions that lead to a range of probability.",
    TreeOptions,
    "credal_engine.models.families.tree.model:TreeModel",
    cannot_honour=(),
)
