"""The AODE family."""

from dataclasses import dataclass, replace
from typing import Annotated

from credal_engine.families.network.counting_options import CountingOptions
from credal_engine.models.family import Family
from credal_engine.models.shared_settings import ALPHA, CUT_BY_ESTIMATOR, ESTIMATOR, LIKELIHOOD
from credal_engine.options.setting import chosen

_ESTIMATOR = replace(
    CountingOptions.declared()["estimator"], choices=(LIKELIHOOD, *ESTIMATOR.choices)
)


@dataclass(frozen=True)
class AodeOptions(CountingOptions):
    estimator: Annotated[str, _ESTIMATOR]
    alpha: Annotated[float, ALPHA.when(chosen("estimator", "likelihood"))]


FAMILY = Family(
    "aode",
    "Averaged networks",
    "The average of many simple networks, one for each column (AODE).",
    AodeOptions,
    "credal_engine.families.aode.model:AodeModel",
    cut=CUT_BY_ESTIMATOR,
    alpha_selects_cut=False,
    cuts_numbers=True,
    inner_folds=10,
    cannot_honour=(),
    as_second="Averaged networks",
)
