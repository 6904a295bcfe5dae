"""What a network expects a missing value to be."""

import numpy as np

from credal_engine.core.arrays import MISSING, Floats, Ints
from credal_engine.models.families.network.count_table import CountTable
from credal_engine.models.families.network.discretiser import Discretiser
from credal_engine.models.model import Outcomes
from credal_engine.models.shared_settings import pseudo_count


def leaf_outcomes(
    table: CountTable, discretiser: Discretiser, codes: Ints, posterior: Floats, prior: str
) -> Outcomes | None:
    """Σ P(class | case) · P(value | class, parents), for a child of the class that has no child."""
    *parents, own = table.columns
    if MISSING in codes[parents]:
        return None
    levels = discretiser.levels[own]
    cells = np.tile(codes[list(table.columns)], (levels, 1))
    cells[:, -1] = np.arange(levels)
    counts = table.lookup(cells) + pseudo_count(prior, levels)
    possible = posterior > 0
    totals = counts.sum(axis=0)[possible]
    if not totals.all():
        return None
    cuts = discretiser.kept[own].cuts
    # Each range includes its upper cut.
    values = np.arange(levels) if cuts is None else np.r_[cuts, np.nextafter(cuts[-1], np.inf)]
    return values, counts[:, possible] / totals @ posterior[possible]
