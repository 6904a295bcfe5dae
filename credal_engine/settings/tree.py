"""Settings of credal trees, alone or bagged."""

from credal_engine.settings.conditions import grows_credal_trees
from credal_engine.settings.declaration import Choice, Setting, Values


def _splits_by(values: Values, *criteria: str) -> bool:
    return grows_credal_trees(values) and values["split"] in criteria


SETTINGS = (
    Setting(
        "split",
        "Split by",
        "How a tree chooses its next question.",
        "choice",
        "ciig",
        applies=grows_credal_trees,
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
                "Information gain, averaged over all that a prior and the rows allow.",
            ),
        ),
    ),
    Setting(
        "split_s",
        "Growing caution",
        "How many unseen rows to allow for when choosing a question. A larger value gives a "
        "smaller tree. The slider's s changes only the ranges in the leaves.",
        "number",
        1.0,
        applies=lambda values: _splits_by(values, "iig", "ciig", "credal-c45"),
        limits=(1e-6, 1e6),
        follows="s",
    ),
    Setting(
        "split_prior",
        "Prior count",
        "The imaginary rows of each class that are added to every node when choosing a question.",
        "number",
        0.5,
        applies=lambda values: _splits_by(values, "dirichlet"),
        limits=(0, 1e6),
    ),
    Setting(
        "max_depth",
        "Depth limit",
        "The most questions that a tree asks about one row.",
        "integer",
        30,
        applies=grows_credal_trees,
        limits=(1, 200),
    ),
    Setting(
        "min_leaf",
        "Least rows",
        "A question is asked only if at least two of its answers get this many training rows.",
        "integer",
        2,
        applies=grows_credal_trees,
        limits=(1, 1_000_000),
    ),
    Setting(
        "pruning",
        "Pruning",
        "Whether to cut back questions that seem to fit only noise.",
        "choice",
        "c45",
        applies=grows_credal_trees,
        choices=(
            Choice("c45", "C4.5", "Drop a question unless it lowers a pessimistic error count."),
            Choice("none", "None", "Keep the tree as it grew."),
        ),
    ),
)
