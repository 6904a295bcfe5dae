"""The AODE family."""

from credal_engine.families.network.counting_options import CountingOptions
from credal_engine.models.family import Family

FAMILY = Family(
    "aode",
    "Averaged networks",
    "AODE: the average of many simple networks, one led by each feature.",
    CountingOptions,
    "credal_engine.families.aode.model:AodeModel",
    cuts_numbers=True,
    inner_folds=10,
    as_second="Averaged networks",
)
