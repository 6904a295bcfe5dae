"""The measures' names, and how each is shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from credal_engine.data.text import count_text

Measures = Mapping[str, float | None]
UNSEEN_CLASS = "(not in training)"
CONFIDENCE = 0.95
INTERVAL = f"{CONFIDENCE:.0%} interval"
INTERVALS_HELP = (
    f"A {INTERVAL} says about how far a figure could move on other rows like these. "
    "It allows for groups and weights."
)


@dataclass(frozen=True)
class Measure:
    label: str
    help: str
    is_share: bool = True


MEASURES = {
    "rows": Measure("rows", "Rows with a known class that were not trained on.", False),
    "accuracy": Measure("best-guess accuracy", "How often the single best guess is right."),
    "determinacy": Measure("decided", "The share of rows that get exactly one class."),
    "single_accuracy": Measure("right when decided", "Accuracy on rows that get one class."),
    "set_accuracy": Measure(
        "right when undecided", "How often a set of several classes holds the true one."
    ),
    "indeterminate_size": Measure(
        "size when undecided", "The mean number of classes in sets of more than one.", False
    ),
    "accuracy_when_indeterminate": Measure(
        "best guess when undecided",
        "The best guess's accuracy on undecided rows. Low means the hard rows were found.",
    ),
    "coverage": Measure("coverage", "How often the set holds the true class, over all rows."),
    "discounted_accuracy": Measure(
        "discounted accuracy", "A right set of k classes earns 1/k, like a random pick.", False
    ),
    "u65": Measure("u65", "Accuracy where a right pair earns 0.65: mild credit for doubt.", False),
    "u80": Measure("u80", "Accuracy where a right pair earns 0.80: more credit for doubt.", False),
}


GUESS_MEASURES = {
    "expected_accuracy": Measure(
        "expected accuracy", "How often the best guess should be right, by its own probability."
    ),
    "baseline_accuracy": Measure(
        "baseline accuracy", "How often always answering the commonest training class is right."
    ),
    "log_loss": Measure(
        "surprise (log loss)", "How much the true class surprises the model. 0 is best.", False
    ),
    "calibration_error": Measure(
        "probabilities off by", "The usual gap between how sure the model is and how often right."
    ),
    "auc": Measure(
        "ranking (AUC)", "How well probability sorts the rows: 0.5 is chance, 1 perfect.", False
    ),
    "cost": Measure(
        "cost per row",
        "Errors at your costs, or 1 each, or 1 per grade off. An undecided row costs any review.",
        False,
    ),
}


CLASS_MEASURES = {
    "sensitivity": Measure("sensitivity", "Of this class's rows, those guessed to be of it."),
    "specificity": Measure("specificity", "Of all other rows, those not guessed to be of it."),
    "precision": Measure("precision", "Of the rows guessed to be of this class, those that are."),
}
JOINT_MEASURES = {
    "rows": MEASURES["rows"],
    "hamming_loss": Measure(
        "best guesses wrong", "The share of all best guesses that are wrong (Hamming loss)."
    ),
    "subset_accuracy": Measure(
        "subset accuracy", "Of rows with every target known, those with every best guess right."
    ),
    "f_measure": Measure(
        "F-measure", "The mean over rows of the balance of missed and false labels.", False
    ),
    "abstention_rate": Measure("abstentions", "The share of answers that are withheld."),
    "error_on_decided": Measure("wrong when decided", "The share of given answers that are wrong."),
}

ALL_MEASURES = {
    "rows": MEASURES["rows"],
    "cases": Measure(
        "cases", "What those rows stand for, by weight. The figures count these.", False
    ),
    **MEASURES,
    "hand_over_gain": Measure(
        "gain from hand-over", "What the second model adds to the best guess's accuracy."
    ),
    "within_one": Measure("within one grade", "How often the best guess is at most one grade off."),
    "mean_distance": Measure(
        "grades off", "How many grades the best guess is from the truth, on average.", False
    ),
    **GUESS_MEASURES,
    **JOINT_MEASURES,
}


def measure_text(name: str, value: float | None) -> str:
    if value is None:
        return "–"
    if name in ("rows", "cases"):
        return count_text(value)
    if name == "cost" and abs(value) >= 10:
        return f"{value:,.{int(abs(value) < 1000)}f}"
    return (
        f"{value:.1%}"
        if (CLASS_MEASURES.get(name) or ALL_MEASURES[name]).is_share
        else f"{value:.3f}"
    )


def interval_text(name: str, measures: Mapping[str, Any]) -> str:
    """Word a measure's 95% interval, such as "78.1% to 80.2%", if it has one."""
    return " to ".join(measure_text(name, end) for end in measures["intervals"].get(name, ()))


def with_interval_text(name: str, measures: Mapping[str, Any]) -> str:
    """Word a measure, with any interval after it in brackets."""
    interval = interval_text(name, measures)
    return measure_text(name, measures[name]) + (interval and f" ({interval})")
