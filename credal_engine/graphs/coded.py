"""The form of data that graphs are learned from."""

from dataclasses import dataclass

from credal_engine.core.arrays import Ints


@dataclass(frozen=True, eq=False)
class CodedData:
    """`codes` is int32, variables × rows, with `MISSING` gaps. The last variable is the class."""

    names: tuple[str, ...]
    levels: tuple[int, ...]
    codes: Ints

    @property
    def target(self) -> str:
        return self.names[-1]

    @property
    def features(self) -> tuple[str, ...]:
        return self.names[:-1]
