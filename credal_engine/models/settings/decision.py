"""Settings that turn beliefs into sets of classes, for one target or several at once."""

from credal_engine.models.families.registry import family_of
from credal_engine.models.options.setting import (
    Choice,
    Setting,
    Slider,
    Values,
    has_several_targets,
    named,
)
from credal_engine.models.shared_settings import MISSING_VALUES

MAX_TARGETS = 1000
PRECISE_RULES = ("bayes", "bayes-set")
SINGLE_CLASS_RULES = ("bayes", "maximin", "maximax", "hurwicz")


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


def decides_on_ranges(values: Values) -> bool:
    """Whether the model gives ranges of probability, and the rule uses them."""
    return values["rule"] not in PRECISE_RULES and family_of(values).caution(values) is not None


def _default_rule(values: Values) -> str:
    if (family := family_of(values)).caution(values):
        return "maximality"
    return "bayes-set" if family.hedges(values) else "bayes"


def _decides_alone(values: Values) -> bool:
    return not decides_jointly(values)


def _uses_rule(rule: str, values: Values) -> bool:
    return _decides_alone(values) and values["rule"] == rule


def _scores_sets_by(score: str, values: Values) -> bool:
    return _uses_rule("bayes-set", values) and values["set_score"] == score


RULE = Setting(
    "Decision rule",
    "How probabilities and costs become an answer of one class or several.",
    "choice",
    _default_rule,
    stage="decide",
    applies=_decides_alone,
    choices=(
        Choice(
            "maximality",
            "Maximality",
            "Drop a class only if one other class beats it however the doubt turns out.",
        ),
        Choice(
            "e-admissibility",
            "E-admissibility",
            "Keep a class only if it could be the very best answer. Drops a few more.",
        ),
        Choice(
            "interval-dominance",
            "Interval dominance",
            "Drop a class only if its best case is worse than another's worst. Drops fewer.",
        ),
        Choice("maximin", "Maximin", "Play safe: the one class whose worst case is best."),
        Choice("maximax", "Maximax", "Be hopeful: the one class whose best case is best."),
        Choice("hurwicz", "Hurwicz", "The class with the best blend of worst and best case."),
        Choice("bayes", "Best guess (Bayes)", "Always one class: the cheapest on average."),
        Choice(
            "bayes-set",
            "Best set (Bayes)",
            "Name several classes where that should earn more credit than picking one.",
        ),
    ),
)
PESSIMISM = Setting(
    "Pessimism",
    "How much the worst case counts: at 1 it alone does, and at 0 only the best case.",
    "number",
    0.5,
    stage="decide",
    applies=lambda values: _uses_rule("hurwicz", values),
    limits=(0, 1),
    implies={"rule": "hurwicz"},
)
SET_SCORE = Setting(
    "Credit for several classes",
    "How to score an answer that names several classes, the true one among them.",
    "choice",
    "utility",
    stage="decide",
    applies=lambda values: _uses_rule("bayes-set", values),
    implies={"rule": "bayes-set"},
    choices=(
        Choice("utility", "Set by the slider", "You say what an answer of two classes earns."),
        Choice("f-beta", "F-β", "An answer of k classes earns (1 + β²) / (k + β²)."),
    ),
)
UTILITY = Setting(
    "Credit for two classes",
    "A right answer earns 1. This is what “A or B” earns when one of them is right. "
    "At 0.5 the model always picks one class; more leaves more rows undecided.",
    "number",
    0.65,
    stage="decide",
    applies=lambda values: _scores_sets_by("utility", values),
    limits=(0.5, 1),
    slider=Slider("u", 0.5, 1, "linear", "high"),
    implies={"rule": "bayes-set"},
)
BETA = Setting(
    "Caution β",
    "How much more it matters to keep the true class than to give a short answer.",
    "number",
    1.0,
    stage="decide",
    applies=lambda values: _scores_sets_by("f-beta", values),
    limits=(0.01, 100),
    slider=Slider("β", 0.1, 10, "log", "high"),
    implies={"rule": "bayes-set", "set_score": "f-beta"},
)
LOSS = Setting(
    "Cost of errors",
    "What each prediction costs for each true class. By default every error costs 1, "
    "or among grades 1 for each grade that it is off.",
    "loss",
    None,
    stage="decide",
    applies=_decides_alone,
)
PREVALENCE = Setting(
    "Prevalence",
    "How common a class is where the model will be used, if that differs from training. "
    "A range widens the intervals and the sets.",
    "shares",
    None,
    stage="estimate",
    applies=lambda values: values["prevalence"] is not None,
)
CREDAL_SET = Setting(
    "Compare classes by",
    "How much detail is used when one class is held against another.",
    "choice",
    "model",
    stage="decide",
    applies=lambda values: _decides_alone(values) and decides_on_ranges(values),
    choices=(
        Choice("model", "Full detail", "Uses all that the model knows. Decides the most rows."),
        Choice(
            "intervals", "Intervals only", "Uses only each class's lowest and highest probability."
        ),
    ),
)
FAR_VALUES = Setting(
    "Values far outside training",
    "What to do with a new row that has one, or whose columns seem shifted or in other units.",
    "choice",
    "undecided",
    stage="estimate",
    choices=(
        Choice(
            "undecided",
            "Doubt them",
            "The usual values are tried in its place, and every answer that they give stays.",
        ),
        Choice("use", "Use them", "Take the value as it is. The row still gets a note."),
    ),
)
UNDECIDED = Setting(
    "Undecided rows",
    "What becomes of a row for which several classes remain.",
    "choice",
    "keep",
    stage="decide",
    applies=lambda values: values["undecided"] != "keep",
    choices=(
        Choice("keep", "Stay undecided", "They keep their classes, for a person to choose from."),
        Choice("guess", "Get the best guess", "No row is left for review."),
        Choice(
            "doubtful",
            "Stay only for a doubtful cell",
            "They get the best guess, unless it depends on a cell that cannot be trusted.",
        ),
    ),
)


DECISION_SETTINGS = named(
    rule=RULE,
    pessimism=PESSIMISM,
    set_score=SET_SCORE,
    utility=UTILITY,
    beta=BETA,
    loss=LOSS,
    prevalence=PREVALENCE,
    credal_set=CREDAL_SET,
    missing=MISSING_VALUES,
    far_values=FAR_VALUES,
    undecided=UNDECIDED,
)
