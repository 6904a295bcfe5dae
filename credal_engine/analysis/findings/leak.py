"""A column that gives away the class by itself."""

from collections.abc import Iterator

import numpy as np

from credal_engine.analysis.findings.finding import Finding, Remedy
from credal_engine.analysis.findings.labelled import Labelled
from credal_engine.data.text import quoted

_ERRORS_LEFT = 0.05
"""Of those made by always answering the commonest class. An iris's petal width leaves 6%."""
_FEWEST_ERRORS, _MOST_CODES, _MOST_NAMED = 10, 20, 5


def find(sample: Labelled) -> Iterator[Finding]:
    leaks = [k for k in range(len(sample.rows.variables)) if gives_away(sample, k)]
    for name in (sample.rows.variables[k].name for k in leaks[:_MOST_NAMED]):
        yield Finding(
            "leak",
            "serious",
            f"{quoted(name)} gives away {quoted(sample.target)} almost by itself; if it is only "
            "known afterwards, the figures are too good to be true.",
            (name,),
            remedy=Remedy.by_column("Leave it out", "--ignore", name, role="ignored"),
        )


def gives_away(sample: Labelled, feature: int) -> bool:
    """Whether answering by this column alone, with gaps as one more value, is nearly faultless."""
    size, classes = len(sample.labels), sample.class_count
    baseline_errors = size - np.bincount(sample.labels).max(initial=0)
    if baseline_errors < _FEWEST_ERRORS:
        return False
    values, codes = np.unique(sample.rows.values[feature], return_inverse=True)
    cells, counts = np.unique(codes * classes + sample.labels, return_counts=True)
    order = np.lexsort((counts, cells // classes))
    leading = order[np.diff(cells[order] // classes, append=-1) != 0]
    errors = float(size - counts[leading].sum())
    if sample.rows.variables[feature].kind == "numeric" and len(values) > _MOST_CODES:
        # Answering by ranges. An odd value amid another class makes two borders, and is wrong.
        borders = np.count_nonzero(np.diff(cells[leading] % classes))
        spare = max(int(borders - np.count_nonzero(np.bincount(sample.labels))), 0)
        errors += spare / 2 * float(np.median(counts[leading]))
    else:
        # A value seen once foretells nothing.
        errors += np.count_nonzero(counts[leading] == 1)
    return bool(errors <= _ERRORS_LEFT * baseline_errors)
