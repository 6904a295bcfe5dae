"""Settings for several targets at once."""

from credal_engine.settings.conditions import decides_jointly, has_several_targets, is_generative
from credal_engine.settings.declaration import Choice, Implied, Setting, Slider, Values

MAX_TARGETS = 1000


def _abstains_at_a_cost(values: Values) -> bool:
    return has_several_targets(values) and values["abstain"] == "cost"


SETTINGS = (
    Setting(
        "target_count",
        "Targets",
        "How many targets there are. Training fills it in.",
        "integer",
        1,
        applies=has_several_targets,
        limits=(1, MAX_TARGETS),
        hidden=True,
    ),
    Setting(
        "target_graph",
        "Among targets",
        "Which targets depend on which others.",
        "structure",
        lambda values: "learned" if is_generative(values) else "independent",
        applies=has_several_targets,
        advanced=False,
        choices=(
            Choice("independent", "Independent", "Each target is predicted on its own."),
            Choice("learned", "Learned graph", "Targets that go together inform each other."),
        ),
    ),
    Setting(
        "form",
        "Form",
        "How several targets share the model.",
        "choice",
        "discriminative",
        applies=lambda values: has_several_targets(values) and values["model"] == "network",
        choices=(
            Choice(
                "discriminative",
                "A model for each",
                "Each target has its own classifier, which also sees its parent targets.",
            ),
            Choice(
                "generative",
                "One network",
                "One graph holds targets and features, and the targets cause the features.",
            ),
        ),
    ),
    Setting(
        "abstain",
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
    ),
    Setting(
        "abstain_cost",
        "Cost of abstaining",
        "What one abstention costs, where one wrong answer costs 1. A lower cost abstains more.",
        "number",
        0.2,
        stage="decide",
        applies=_abstains_at_a_cost,
        limits=(0, 1000),
        slider=Slider("c", 0.002, 2, "log", "low"),
        implies=Implied("abstain", "cost"),
    ),
    Setting(
        "penalty",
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
    ),
    Setting(
        "target_loss",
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
            Choice(
                "rank", "Rank", "Each pair of labels in the wrong order costs 1. Binary targets."
            ),
        ),
    ),
)
