"""The form of data that graphs are learned from."""

from dataclasses import dataclass

from credal_engine.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class CodedData:
    """`codes` is int32, variables × rows, with `MISSING` gaps. The last variable is the class."""

    names: tuple[str, ...]
    levels: tuple[int, ...]
    codes: Ints
    weights: Floats | None = None

    @property
    def cases(self) -> float:
        """How many the rows stand for."""
        return int(self.codes.shape[1]) if self.weights is None else float(self.weights.sum())

    def take(self, rows: Ints) -> "CodedData":
        weights = None if self.weights is None else self.weights[rows]
        return CodedData(self.names, self.levels, self.codes.take(rows, axis=1), weights)

    @property
    def target(self) -> str:
        return self.names[-1]

    @property
    def features(self) -> tuple[str, ...]:
        return self.names[:-1]
