"""The automatic family."""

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


FAMILY = Family(
    "auto",
    "Automatic",
    "A blend of several models: usually best, no settings.",
    AutoOptions,
    "credal_engine.models.families.auto.model:AutoModel",
    cuts_numbers=True,
    cannot_honour=(),
    hedges=lambda values: True,
    as_second="The automatic model",
)
