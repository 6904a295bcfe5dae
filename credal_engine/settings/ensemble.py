"""Settings of forests, and of any model that gives many distributions for each row."""

from credal_engine.settings.conditions import has_members
from credal_engine.settings.declaration import Choice, Setting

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
        "model_seed",
        "Model seed",
        "Starts the random draws of training. The same seed gives the same model.",
        "integer",
        0,
        applies=lambda values: values["model"] in ("forest", "bnn", "auto"),
        limits=(0, 999_999),
    ),
)
