"""The automatic family."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from credal_engine.models.family import Family
from credal_engine.models.options.setting import Options, chosen
from credal_engine.models.shared_settings import (
    AGGREGATE,
    ALPHA_BY_AGGREGATE,
    CUT,
    MEAN,
    MODEL_SEED,
)

# A forest's choice, left over or typed, has no effect here.
_AGGREGATE = replace(AGGREGATE, choices=(CUT, MEAN), applies=chosen("aggregate", "cut", "mean"))


@dataclass(frozen=True)
class AutoOptions(Options):
    aggregate: Annotated[str, _AGGREGATE]
    alpha: Annotated[float, replace(ALPHA_BY_AGGREGATE, applies=lambda v: v["aggregate"] != "mean")]
    model_seed: Annotated[int, MODEL_SEED]


def tree_count(rows: int) -> int:
    return min(max(3_000_000 // rows, 30), 150)


def _seconds(rows: int, columns: int, classes: int) -> float:
    """The forest takes most of a large table's time, and the default network bounds its own."""
    forest = 2e-8 * tree_count(rows + 1) * rows * math.log2(rows + 1) * math.sqrt(columns)
    return 0.4 + forest + 7e-5 * min(rows, 100_000) * math.sqrt(classes / 2)


FAMILY = Family(
    "auto",
    "Automatic",
    "A blend of several models: usually best, no settings.",
    AutoOptions,
    "credal_engine.models.families.auto.model:AutoModel",
    cuts_numbers=True,
    cannot_honour=(),
    seconds=_seconds,
    hedges=lambda values: True,
    as_second="The automatic model",
)
