"""The automatic family."""

from dataclasses import dataclass
from typing import Annotated

from credal_engine.models.family import Family
from credal_engine.models.shared_settings import MODEL_SEED
from credal_engine.options.typed import Options


@dataclass(frozen=True)
class AutoOptions(Options):
    model_seed: Annotated[int, MODEL_SEED]


FAMILY = Family(
    "auto",
    "Automatic",
    "A blend of several families: the best sets, no settings.",
    AutoOptions,
    "credal_engine.families.auto.model:AutoModel",
    cuts_numbers=True,
    hedges=lambda values: True,
    as_second="The automatic model",
)
