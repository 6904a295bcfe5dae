"""The AODE family."""

from dataclasses import dataclass, replace
from typing import Annotated

from credal_engine.models.families.network.counting_options import CountingOptions
from credal_engine.models.family import Family
from credal_engine.models.shared_settings import ALPHA_BY_ESTIMATOR, ESTIMATOR, LIKELIHOOD

_ESTIMATOR = replace(ESTIMATOR, default="likelihood", choices=(LIKELIHOOD, *ESTIMATOR.choices))


@dataclass(frozen=True)
class AodeOptions(CountingOptions):
    estimator: Annotated[str, _ESTIMATOR]
    alpha: Annotated[float, ALPHA_BY_ESTIMATOR]


FAMILY = Family(
    "aode",
    "Averaged networks",
    "The average of many simple networks, one for each column (AODE).",
    AodeOptions,
    "credal_engine.models.families.aode.model:AodeModel",
    cuts_numbers=True,
    cannot_honour=(),
    as_second="Averaged networks",
)
