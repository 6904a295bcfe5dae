"""The network family and its settings."""

from dataclasses import dataclass, replace
from typing import Annotated

from credal_engine.data.rows import CutMethod
from credal_engine.models.directions import Directions
from credal_engine.models.families.network.counting_options import BINS, CUTS, CountingOptions
from credal_engine.models.family import Family
from credal_engine.models.graphs.dag import Arc, Dag
from credal_engine.models.options.setting import (
    Choice,
    Options,
    Setting,
    Values,
    chosen,
    has_several_targets,
)
from credal_engine.models.shared_settings import (
    ALPHA_BY_ESTIMATOR,
    ESTIMATOR,
    LIKELIHOOD,
    MISSING_VALUES,
)

_searches = chosen("structure", "search")
_is_cautious = chosen("missing", "cautious")
_is_conditional = chosen("estimator", "conditional")


def _is_generative(values: Values) -> bool:
    """Whether one network holds several targets and the features."""
    return has_several_targets(values) and values["form"] == "generative"


def _for_counts(setting: Setting) -> Setting:
    """Only the counting estimators have this setting, so to give it selects one."""
    counted = setting.when(lambda values: not _is_conditional(values))
    return replace(counted, implies={"estimator": "likelihood"})


def _needs_one_class(values: Values) -> str | None:
    several = _is_generative(values)
    return "it needs one class, not several targets in one network" if several else None


def _needs_naive(values: Values) -> str | None:
    if values["structure"] == "naive":
        return _needs_one_class(values)
    return "it exists only for a network with the naive structure"


def _cautious_refusal(values: Values) -> str | None:
    if values["structure"] == "naive" and values["estimator"] in ("idm", "ncc"):
        return _needs_one_class(values)
    return "it exists only for the naive structure with the ncc or idm estimator"


def _weights_refusal(values: Values) -> str | None:
    if values["estimator"] == "ncc":
        return "the ncc estimator counts every feature in full; use idm or equal weights"
    if _is_cautious(values):
        return "cautious missing values count every feature in full; use equal weights"
    return _needs_one_class(values)


def _default_structure(values: Values) -> str:
    if _is_generative(values):
        return "search"
    return "naive" if values["estimator"] == "ncc" else "augmented"


STRUCTURE = Setting(
    "Structure",
    "Which columns the network lets depend on which.",
    "structure",
    _default_structure,
    advanced=False,
    choices=(
        Choice("naive", "Naive", "Each column depends on the class alone."),
        Choice(
            "tan", "Tree (TAN)", "Each column also depends on one other column.", _needs_one_class
        ),
        Choice(
            "augmented",
            "Augmented",
            "Links two columns only where the data support it.",
            _needs_one_class,
        ),
        Choice("search", "Search", "Adds, removes and reverses arcs while a score improves."),
    ),
)
FEATURE_WEIGHTS = Setting(
    "Column weights",
    "How much each column's evidence counts.",
    "choice",
    lambda values: "learned" if values["structure"] == "augmented" else "equal",
    choices=(
        Choice(
            "learned",
            "Learned",
            "Columns that repeat each other count less, and those that tell nothing not at all.",
            _weights_refusal,
        ),
        Choice("equal", "Equal", "Every column counts in full, as in the published methods."),
    ),
)
SCORE = Setting(
    "Search score",
    "How much an arc must help before the search keeps it.",
    "choice",
    "bic",
    applies=_searches,
    choices=(
        Choice("bic", "BIC", "Strict: keeps few arcs."),
        Choice("aic", "AIC", "Lenient: keeps more arcs."),
        Choice("bdeu", "BDeu", "Starts from some imaginary rows, evenly spread."),
    ),
)
SAMPLE_SIZE = Setting(
    "Imaginary rows",
    "How many rows BDeu starts from. More usually keeps more arcs.",
    "number",
    1.0,
    applies=lambda values: _searches(values) and values["score"] == "bdeu",
    limits=(1e-3, 1e6),
)
MAX_PARENTS = Setting(
    "Most arcs into a column",
    "How many other columns the search may let one column depend on.",
    "integer",
    3,
    applies=_searches,
    limits=(1, 20),
)
REQUIRE = Setting(
    "Required arcs",
    "Arcs the search must keep.",
    "arcs",
    (),
    stage="fit",
    applies=_searches,
)
FORBID = Setting(
    "Forbidden arcs",
    "Arcs the search must avoid.",
    "arcs",
    (),
    stage="fit",
    applies=_searches,
)
ZERO_COUNTS = Setting(
    "Unseen combinations",
    "What to do about combinations that the training rows never show.",
    "choice",
    "smooth",
    stage="estimate",
    applies=chosen("estimator", "likelihood"),
    implies={"estimator": "likelihood"},
    choices=(
        Choice("smooth", "Smooth", "Treat them as rare, but possible."),
        Choice(
            "em",
            "Add the row (EM)",
            "Add the row itself with its class unknown. Favours classes with no data there.",
        ),
        Choice("none", "Leave as zero", "Treat them as impossible."),
    ),
)
CAUTIOUS_TRAINING = Setting(
    "Cautious in training",
    "The columns whose blanks in the training rows could hide any value. Others are ignored.",
    "columns",
    "all",
    applies=_is_cautious,
)
CAUTIOUS_NEW = Setting(
    "Cautious in new rows",
    "The columns whose blanks in the rows to predict could hide any value. Others are ignored.",
    "columns",
    "all",
    applies=_is_cautious,
)
FORM = Setting(
    "Several targets use",
    "How several targets share the model.",
    "choice",
    "discriminative",
    applies=has_several_targets,
    choices=(
        Choice(
            "discriminative",
            "A model for each",
            "Each target has its own model, which also sees the targets that point to it.",
        ),
        Choice(
            "generative",
            "One network",
            "One graph holds all columns, with arcs from the targets to the others.",
        ),
    ),
)

_ESTIMATOR = replace(
    ESTIMATOR,
    default=lambda values: "dirichlet" if _is_generative(values) else "conditional",
    choices=(
        Choice(
            "conditional",
            "Fitted together",
            "Fits all columns at once, so related ones do not count twice, and numbers need no "
            "cuts. Usually the most accurate. The other methods count rows in tables.",
            _needs_one_class,
        ),
        replace(
            LIKELIHOOD,
            help="Counts rows in a table for each column. Quick, and exact for its graph, "
            "but its ranges are too narrow where the graph is wrong.",
            refusal=_needs_one_class,
        ),
        ESTIMATOR.choices[0],
        Choice(
            "ncc",
            "Naive credal (NCC)",
            "A range: what could change if s more whole rows turned up.",
            _needs_naive,
        ),
        *ESTIMATOR.choices[1:],
    ),
)
_MISSING = replace(
    MISSING_VALUES,
    # The naive credal classifier is a published method, with its own treatment of gaps.
    default=lambda values: "ignore" if values["estimator"] == "ncc" else "telling",
    choices=(
        *MISSING_VALUES.choices,
        Choice(
            "cautious",
            "Cautious (NCC2)",
            "A blank could hide any value, so a class is dropped only if it loses for them all.",
            _cautious_refusal,
        ),
    ),
)
_ALPHA = replace(ALPHA_BY_ESTIMATOR, applies=chosen("estimator", "conditional", "likelihood"))
_CUTS = replace(
    CUTS,
    default=lambda values: "frequency" if _is_generative(values) else "mdl",
    choices=(replace(CUTS.choices[0], refusal=_needs_one_class), *CUTS.choices[1:]),
)


@dataclass(frozen=True)
class GraphOptions(Options):
    structure: Annotated[str | Dag, STRUCTURE]
    score: Annotated[str, SCORE]
    sample_size: Annotated[float, SAMPLE_SIZE]
    max_parents: Annotated[int, MAX_PARENTS]
    require: Annotated[tuple[Arc, ...], REQUIRE]
    forbid: Annotated[tuple[Arc, ...], FORBID]


@dataclass(frozen=True)
class NetworkCounting(CountingOptions):
    estimator: Annotated[str, _ESTIMATOR]
    missing: Annotated[str, _MISSING]
    cuts: Annotated[CutMethod, _for_counts(_CUTS)]
    bins: Annotated[int, BINS.when(lambda values: not _is_conditional(values))]
    zero_counts: Annotated[str, ZERO_COUNTS]
    alpha: Annotated[float, _ALPHA]
    cautious_training: Annotated[str | tuple[str, ...], CAUTIOUS_TRAINING]
    cautious_new: Annotated[str | tuple[str, ...], CAUTIOUS_NEW]
    feature_weights: Annotated[str, _for_counts(FEATURE_WEIGHTS)]

    @property
    def learns_weights(self) -> bool:
        return self.feature_weights == "learned"


@dataclass(frozen=True)
class NetworkOptions(Options):
    graph: GraphOptions
    counting: NetworkCounting
    directions: Directions
    form: Annotated[str, FORM]
    target_graph: str | Dag


_COUNTING = "credal_engine.models.families.network.model:NetworkModel"
_CONDITIONAL = "credal_engine.models.families.network.conditional.model:ConditionalNetwork"
_GENERATIVE = "credal_engine.models.families.network.generative:GenerativeNetwork"

FAMILY = Family(
    "network",
    "Network",
    "One graph of how the columns depend on each other.",
    NetworkOptions,
    lambda values: _CONDITIONAL if _is_conditional(values) else _COUNTING,
    has_graph=True,
    cuts_numbers=True,
    cannot_honour=(),
    joint_model=lambda values: _GENERATIVE if _is_generative(values) else None,
)
