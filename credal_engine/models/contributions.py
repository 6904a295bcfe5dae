"""What each of a row's values adds for one class over another."""

from dataclasses import dataclass

from credal_engine.core.arrays import Floats

MOST_CONTRIBUTIONS = 30
"""The weaker ones beyond so many are taken together."""


@dataclass(frozen=True, eq=False)
class Terms:
    """The named parts of some rows' log odds, as rows × terms. The base has no `features`."""

    features: tuple[tuple[str, ...], ...]
    log_odds: Floats


@dataclass(frozen=True)
class Support:
    """For each of two classes, `hits` of its `totals` training rows show the value.

    Only the rows that match on `given` count.
    """

    hits: tuple[float, float]
    totals: tuple[float, float]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contribution:
    """Positive for the first class. NaN where the counts say nothing."""

    label: str
    estimate: float
    bounds: tuple[float, float] | None = None
    support: Support | None = None


@dataclass(frozen=True)
class Contributions:
    """The lines are log ratios. If they are `exact`, they add up to the `total`."""

    exact: bool
    total: Contribution
    lines: tuple[Contribution, ...]
    remark: str
    outer: bool = False
    """Whether the bounds only contain the exact ones."""
