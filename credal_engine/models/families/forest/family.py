"""The forest family and its settings."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.models.families.tree.family import GrowingOptions
from credal_engine.models.family import Family
from credal_engine.models.options.setting import Choice, Options, Setting, Values, chosen
from credal_engine.models.shared_settings import MODEL_SEED, MemberOptions

_grows_plain_trees = chosen("members", "random-forest", "extra-trees")

MEMBERS = Setting(
    "Members",
    "The kind of tree in the forest.",
    "choice",
    "random-forest",
    advanced=False,
    choices=(
        Choice("random-forest", "Random forest", "Each tree sees a random draw of the rows."),
        Choice("extra-trees", "Extra trees", "Each tree cuts at random points."),
        Choice("credal-trees", "Bagged credal trees", "Cautious trees, each on a random draw."),
    ),
)
TREES = Setting(
    "Trees",
    "How many trees the forest has. More are steadier, and slower.",
    "integer",
    100,
    limits=(1, 2000),
)
LEAF_ROWS = Setting(
    "Rows in a leaf",
    "The fewest rows behind a tree's answer. With 1, each tree is sure of its answer, which "
    "suits the mean and votes; a hull needs the graded answers of larger leaves.",
    "integer",
    lambda values: 5 if values["aggregate"] == "hull" else 1,
    applies=_grows_plain_trees,
    limits=(1, 1_000_000),
)


@dataclass(frozen=True)
class ForestOptions(Options):
    members: Annotated[str, MEMBERS]
    combining: MemberOptions
    trees: Annotated[int, TREES]
    leaf_rows: Annotated[int, LEAF_ROWS]
    model_seed: Annotated[int, MODEL_SEED]
    growing: Annotated[GrowingOptions, chosen("members", "credal-trees")]


def _notes(values: Values) -> tuple[str, ...]:
    if not (
        _grows_plain_trees(values) and (values["aggregate"], values["leaf_rows"]) == ("hull", 1)
    ):
        return ()
    return (
        "With one row in a leaf each tree is sure of itself, so a hull's sets mislead. "
        "Train the forest as a hull, which takes larger leaves.",
    )


FAMILY = Family(
    "forest",
    "Forest",
    "Many trees. Usually more accurate, and harder to explain.",
    ForestOptions,
    "credal_engine.models.families.forest.model:ForestModel",
    hedges=chosen("aggregate", "mean"),
    notes=_notes,
    cannot_honour=(),
    as_second="A forest",
)
