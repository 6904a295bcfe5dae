"""How common some classes are where a model is used, and the weights that follow from that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from credal_engine.core.arrays import Floats
from credal_engine.core.errors import InputError
from credal_engine.data.text import absent_names, listed, match_names, quoted

LEAST_SHARE = 1e-6
_ROUNDING = 1e-3


@dataclass(frozen=True)
class Prevalence:
    """Each `stated` class has a lowest and a highest share. The others divide what is left."""

    stated: tuple[tuple[str, float, float], ...]

    @classmethod
    def of(cls, given: Any) -> Prevalence:
        """Read a mapping from each class to its share, or to the two ends of a range."""
        try:
            ends = {str(c): np.broadcast_to(np.array(v, float), 2) for c, v in dict(given).items()}
        except (TypeError, ValueError):
            raise InputError("prevalence takes each class with a share, or a range") from None
        stated = tuple(sorted((c, float(low), float(high)) for c, (low, high) in ends.items()))
        for label, low, high in stated:
            if not LEAST_SHARE <= low <= high <= 1 - LEAST_SHARE:
                raise InputError(
                    f"the prevalence of {quoted(label)} must be above 0 and below 1 (100%), "
                    "and a range must start with its lower end"
                )
        if sum(low < high for _, low, high in stated) > 1:
            raise InputError("only one class's prevalence can be a range")
        return cls(stated)

    def __str__(self) -> str:
        return ", ".join(
            f"{quoted(label)} is {100 * low:.6g}%" + f" to {100 * high:.6g}%" * (low < high)
            for label, low, high in self.stated
        )

    @property
    def is_range(self) -> bool:
        return any(low < high for _, low, high in self.stated)

    @property
    def note(self) -> str:
        middle = " Single probabilities and figures take the middle." * self.is_range
        return f"The answers, and a test's figures, are for use where {self} of all.{middle}"

    def places(self, classes: Sequence[str]) -> list[int]:
        """Find the stated classes. Shares that do not fit these classes are refused."""
        labels, _, highs = zip(*self.stated, strict=True)
        found = match_names(labels, classes)
        if unknown := absent_names(labels, classes):
            raise InputError(f"prevalence names {listed(unknown)}, not one of {listed(classes)}")
        if len(set(found)) < len(found):
            raise InputError("prevalence names a class twice")
        if len(found) < len(classes) and sum(highs) > 1 - LEAST_SHARE / 2:
            raise InputError("the shares of the prevalence leave nothing for the other classes")
        if len(found) == len(classes) and (self.is_range or abs(sum(highs) - 1) > _ROUNDING):
            raise InputError("the shares of all the classes must add up to 100%; leave one out")
        return [classes.index(name) for name in found if name is not None]

    def weights(self, classes: Sequence[str], amounts: Floats, steps: int = 1) -> Floats:
        """Give steps × classes: each class's stated share over its share of the `amounts`.

        One step is the middle of a range. More run from end to end, evenly in the log odds.
        """
        places, shares = self.places(classes), amounts / amounts.sum()
        ends = np.array([each[1:] for each in self.stated]).T
        wanted = ends.mean(axis=0, keepdims=True)
        if steps > 1 and self.is_range:
            lowest, highest = scipy.special.logit(ends)
            wanted = scipy.special.expit(np.linspace(lowest, highest, steps))
        left = np.maximum(1 - wanted.sum(axis=1, keepdims=True), LEAST_SHARE)
        weights = np.tile(left / (np.delete(shares, places).sum() or 1), len(shares))
        weights[:, places] = wanted / np.where(shares[places] > 0, shares[places], 1)
        return np.asarray(weights / (weights @ shares)[:, None])

    def to_json(self) -> dict[str, Any]:
        return {label: (low, high) if low < high else low for label, low, high in self.stated}
