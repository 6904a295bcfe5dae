"""A file whose columns have moved, as a whole, away from those of training."""

from collections.abc import Collection, Iterator

from credal_engine.analysis.findings.finding import Finding
from credal_engine.data.text import listed
from credal_engine.predicting.screening import Screening

KIND = "drift"
_RISK, _LEAST_DISTANCE = 0.02, 0.1


def find(screening: Screening, explained: Collection[str]) -> Iterator[Finding]:
    """`explained` has the columns whose trouble another finding names."""
    sample, risk = screening.sample, _RISK / max(len(screening.used), 1)
    distances = {}
    for k in screening.used:
        summary, name = screening.summaries[k], screening.features[k].name
        allowed = max(summary.chance_distance(len(sample), risk), _LEAST_DISTANCE)
        if name not in explained and (distance := summary.distance(sample.values[k])) > allowed:
            distances[name] = distance
    if names := sorted(distances, key=lambda name: -distances[name]):
        yield Finding(
            KIND,
            "warning",
            f"These rows have drifted from the training rows in {listed(names, 3)}, so the "
            "figures from training may not hold for them.",
            tuple(names),
        )
