"""Settings of forests, and of any model that gives many distributions for each row."""

from credal_engine.settings.conditions import aggregates, has_members
from credal_engine.settings.declaration import Choice, Setting, Slider, Values


def _grows_plain_trees(values: Values) -> bool:
    return bool(values["model"] == "forest" and values["members"] != "credal-trees")


def hull_notes(values: Values) -> tuple[str, ...]:
    if not (_grows_plain_trees(values) and aggregates("hull")(values) and values["leaf_rows"] == 1):
        return ()
    return (
        "With one row in a leaf each tree is sure of itself, so a hull's sets mislead. "
        "Train the forest as a hull, which takes larger leaves.",
    )


SETTINGS = (
    Setting(
        "members",
        "Members",
        "The kind of tree in the forest.",
        "choice",
        "random-forest",
        applies=lambda values: values["model"] == "forest",
        advanced=False,
        choices=(
            Choice("random-forest", "Random forest", "Each tree sees a resample of the rows."),
            Choice("extra-trees", "Extra trees", "Each tree cuts at random points."),
            Choice("credal-trees", "Bagged credal trees", "Credal trees on resampled rows."),
        ),
    ),
    Setting(
        "aggregate",
        "Aggregate",
        "How the members' answers are combined.",
        "choice",
        "mean",
        stage="estimate",
        applies=has_members,
        advanced=False,
        choices=(
            Choice("mean", "Mean", "Average the members' probabilities."),
            Choice("votes", "Votes", "Count each member's best guess."),
            Choice("hull", "Hull", "Keep every blend of the members nearest to the centre."),
        ),
    ),
    Setting(
        "keep",
        "Members kept",
        "The share of the members, nearest to the centre first, whose opinions count. "
        "A larger share is more cautious and gives larger sets.",
        "number",
        0.25,
        stage="decide",
        applies=aggregates("hull"),
        limits=(0, 1),
        slider=Slider("keep", 0, 1, "linear", "high"),
    ),
    Setting(
        "distance",
        "Distance",
        "How to find the centre of the members, and how far each is from it.",
        "choice",
        "euclidean",
        stage="estimate",
        applies=aggregates("hull"),
        choices=(
            Choice(
                "euclidean", "Squared Euclidean", "Squared differences. The centre is the mean."
            ),
            Choice("l1", "L1", "Absolute differences. The centre is like a median."),
            Choice("kl", "Kullback–Leibler", "Ratios: a member that says 0 counts as very far."),
        ),
    ),
    Setting(
        "trees",
        "Trees",
        "How many trees the forest has. More are steadier, and slower.",
        "integer",
        100,
        applies=lambda values: values["model"] == "forest",
        limits=(1, 2000),
    ),
    Setting(
        "leaf_rows",
        "Rows in a leaf",
        "The fewest training rows in a leaf. With 1, each tree is sure of its answer, which "
        "suits the mean and votes; a hull needs the graded answers of larger leaves.",
        "integer",
        lambda values: 5 if values["aggregate"] == "hull" else 1,
        applies=_grows_plain_trees,
        limits=(1, 1_000_000),
    ),
    Setting(
        "model_seed",
        "Model seed",
        "Starts the random draws of training. The same seed gives the same model.",
        "integer",
        0,
        applies=lambda values: values["model"] in ("forest", "bnn", "auto"),
        limits=(0, 999_999),
    ),
)
