"""Settings of the network families."""

from credal_engine.settings.conditions import counts_levels, has_estimator, is_generative, uses
from credal_engine.settings.declaration import Choice, Setting, Slider, Values


def _is_naive(values: Values) -> bool:
    return bool(values["model"] == "network" and values["structure"] == "naive")


def _searches(values: Values) -> bool:
    return bool(values["model"] == "network" and values["structure"] == "search")


def _is_cautious(values: Values) -> bool:
    return counts_levels(values) and values["missing"] == "cautious"


def _needs_one_class(values: Values) -> str | None:
    return (
        "it needs one class, not several targets in one network" if is_generative(values) else None
    )


def _needs_one_network(values: Values) -> str | None:
    if values["model"] == "network":
        return _needs_one_class(values)
    return "it exists only for a single network"


def _default_structure(values: Values) -> str:
    if is_generative(values):
        return "search"
    return "naive" if values["estimator"] == "ncc" else "augmented"


def _default_estimator(values: Values) -> str:
    if values["model"] == "aode" or is_generative(values):
        # Their many thin tables make the IDM's sets too large to be a useful start.
        return "dirichlet"
    return "likelihood" if values["model"] == "network" else "idm"


def _needs_naive(values: Values) -> str | None:
    if _is_naive(values):
        return _needs_one_class(values)
    return "it exists only for a network with the naive structure"


def _cautious_refusal(values: Values) -> str | None:
    if _is_naive(values) and values["estimator"] in ("idm", "ncc"):
        return _needs_one_class(values)
    return "it exists only for the naive structure with the ncc or idm estimator"


STRUCTURE = Setting(
    "structure",
    "Structure",
    "Which columns the network lets depend on which.",
    "structure",
    _default_structure,
    applies=lambda values: values["model"] == "network",
    advanced=False,
    choices=(
        Choice("naive", "Naive", "Each feature depends on the class alone."),
        Choice(
            "tan", "Tree (TAN)", "Each feature also depends on one other feature.", _needs_one_class
        ),
        Choice(
            "augmented",
            "Augmented",
            "Links two features only where the data support it.",
            _needs_one_class,
        ),
        Choice("search", "Search", "Adds, removes and reverses arcs while a score improves."),
    ),
)

ESTIMATOR = Setting(
    "estimator",
    "Estimator",
    "How counts become probabilities, or ranges of probabilities.",
    "choice",
    _default_estimator,
    stage="estimate",
    applies=has_estimator,
    advanced=False,
    choices=(
        Choice(
            "likelihood",
            "Likelihood",
            "Keeps every network that explains the data at least α times as well as the best.",
            _needs_one_network,
        ),
        Choice(
            "idm",
            "Imprecise Dirichlet",
            "Allows for s unseen rows of any kind in each table, which gives each count a range.",
        ),
        Choice(
            "ncc",
            "Naive credal (NCC)",
            "Allows for s unseen rows shared by all tables: the exact naive credal classifier.",
            _needs_naive,
        ),
        Choice("dirichlet", "Dirichlet (precise)", "One probability, from counts plus a prior."),
        Choice("mle", "Frequencies (precise)", "One probability, from the counts as they are."),
    ),
)

SETTINGS = (
    STRUCTURE,
    ESTIMATOR,
    Setting(
        "alpha",
        "Caution α",
        "How well a network must explain the data, relative to the best one, to be taken "
        "seriously. At 1 only the best counts; a smaller α is more cautious and gives larger sets.",
        "number",
        0.5,
        stage="decide",
        applies=uses("likelihood"),
        limits=(1e-9, 1),
        slider=Slider("α", 1e-6, 1, "log", "low"),
    ),
    Setting(
        "s",
        "Caution s",
        "How many unseen rows to allow for. A larger s is more cautious and gives larger sets.",
        "number",
        1.0,
        stage="decide",
        applies=lambda values: uses("idm", "ncc")(values) or values["model"] == "tree",
        limits=(1e-6, 1e6),
        slider=Slider("s", 0.01, 100, "log", "high"),
    ),
    Setting(
        "prior",
        "Prior",
        "The imaginary count added to each cell of each table.",
        "choice",
        "perks",
        stage="estimate",
        applies=uses("dirichlet"),
        choices=(
            Choice("perks", "Perks", "One imaginary row, spread over the levels."),
            Choice("jeffreys", "Jeffreys", "Half a row in each cell."),
            Choice("laplace", "Laplace", "One row in each cell."),
            Choice("haldane", "Haldane", "Nothing is added."),
        ),
    ),
    Setting(
        "epsilon",
        "Floor ε",
        "The least share of the unseen rows that any level gets, so that an empty cell does "
        "not rule a class out.",
        "number",
        0.01,
        stage="estimate",
        applies=lambda values: counts_levels(values) and values["estimator"] == "idm",
        limits=(0, 0.5),
    ),
    Setting(
        "zero_counts",
        "Zero counts",
        "What to do about combinations that the training rows never show.",
        "choice",
        "smooth",
        stage="estimate",
        applies=uses("likelihood"),
        choices=(
            Choice("smooth", "Smooth", "Spread one imaginary row over each table."),
            Choice(
                "em",
                "Add the row (EM)",
                "Add the row itself with its class unknown. Favours classes with no data there.",
            ),
            Choice("none", "Leave as zero", "Use the raw counts."),
        ),
    ),
    Setting(
        "missing",
        "Missing values",
        "What a gap in a feature means.",
        "choice",
        "ignore",
        applies=counts_levels,
        choices=(
            Choice("ignore", "Ignore", "Gaps fall at random and say nothing."),
            Choice("category", "A level of its own", "A gap is informative, like any level."),
            Choice(
                "cautious",
                "Cautious (NCC2)",
                "A gap may hide any level, so a class is ruled out only if it loses for them all.",
                _cautious_refusal,
            ),
        ),
    ),
    Setting(
        "cautious_training",
        "Cautious in training",
        "The features whose gaps in the training rows may hide any level. Others are ignored.",
        "columns",
        "all",
        applies=_is_cautious,
    ),
    Setting(
        "cautious_new",
        "Cautious in new rows",
        "The features whose gaps in the rows to classify may hide any level. Others are ignored.",
        "columns",
        "all",
        applies=_is_cautious,
    ),
    Setting(
        "cuts",
        "Cut numbers by",
        "How numeric columns become ranges, unless a column has a rule of its own.",
        "choice",
        lambda values: "frequency" if is_generative(values) else "mdl",
        applies=counts_levels,
        choices=(
            Choice(
                "mdl",
                "Class (MDL)",
                "Cut only where the mix of classes really changes.",
                _needs_one_class,
            ),
            Choice("frequency", "Equal frequency", "Ranges that hold equally many rows."),
            Choice("width", "Equal width", "Ranges of equal length."),
        ),
    ),
    Setting(
        "bins",
        "Ranges",
        "How many ranges each numeric column is cut into.",
        "integer",
        5,
        applies=lambda values: counts_levels(values) and values["cuts"] != "mdl",
        limits=(2, 100),
    ),
    Setting(
        "score",
        "Search score",
        "How the search weighs a graph's fit against its size.",
        "choice",
        "bic",
        applies=_searches,
        choices=(
            Choice("bic", "BIC", "Charges more for each parameter as rows grow. Sparse graphs."),
            Choice("aic", "AIC", "A fixed charge for each parameter. Denser graphs."),
            Choice("bdeu", "BDeu", "The probability of the data under an even prior."),
        ),
    ),
    Setting(
        "sample_size",
        "Prior rows",
        "The weight of BDeu's prior, in rows: its equivalent sample size.",
        "number",
        1.0,
        applies=lambda values: _searches(values) and values["score"] == "bdeu",
        limits=(1e-3, 1e6),
    ),
    Setting(
        "max_parents",
        "Parent limit",
        "The most parents that the search gives a node.",
        "integer",
        3,
        applies=_searches,
        limits=(1, 20),
    ),
    Setting("require", "Required arcs", "Arcs the search must keep.", "arcs", (), "fit", _searches),
    Setting(
        "forbid", "Forbidden arcs", "Arcs the search must avoid.", "arcs", (), "fit", _searches
    ),
)
