"""AODE: the average of the networks in which one feature is a parent of all the others."""

from collections.abc import Sequence
from typing import Self

from credal_engine.core.errors import InputError
from credal_engine.core.job import Job
from credal_engine.models.base import Beliefs, Examples, Model, Stored
from credal_engine.models.network.beliefs import count_beliefs
from credal_engine.models.network.blanket import Blanket, Family, pack, unpack
from credal_engine.models.network.count_table import CountTable
from credal_engine.models.network.leveller import Leveller
from credal_engine.settings.values import Settings
from credal_engine.tables.rows import Rows, Variable

MAX_FEATURES = 200


class AodeModel(Model):
    def __init__(self, leveller: Leveller, tables: Sequence[CountTable]) -> None:
        self.leveller = leveller
        self.notes = leveller.notes
        self._tables = tables
        count = len(leveller.names)
        self._blankets = [
            Blanket([tables[0], *tables[1 + lead * count :][:count]], leveller.levels)
            for lead in range(max(count, 1))
        ]

    @classmethod
    def fit(cls, examples: Examples, settings: Settings, job: Job) -> Self:
        leveller = Leveller.fit(examples.rows, examples.labels, settings, job.part(0, 0.1))
        if len(leveller.names) > MAX_FEATURES:
            raise InputError(
                f"AODE counts every pair of features, so it takes at most {MAX_FEATURES}, "
                f"not {len(leveller.names)}; use a network"
            )
        data = leveller.coded(examples.rows, examples.labels, examples.target)
        wanted = _families(len(leveller.names))
        tables: list[CountTable] = []
        for family in wanted:
            job.report(0.1 + 0.9 * len(tables) / len(wanted))
            tables.append(CountTable.count(data, family))
        return cls(leveller, tables)

    def beliefs(self, rows: Rows, settings: Settings, job: Job) -> Beliefs:
        return count_beliefs(self._blankets, self.leveller.codes(rows), settings, job)

    def store(self) -> Stored:
        return Stored({"levels": self.leveller.to_json()}, pack(self._tables))

    @classmethod
    def restore(cls, stored: Stored, features: tuple[Variable, ...], target: Variable) -> Self:
        leveller = Leveller.from_json(stored.facts["levels"], features)
        if len(stored.arrays["sizes"]) != 1 + len(leveller.names) ** 2:
            raise ValueError("the tables do not fit the features")
        wanted = _families(len(leveller.names))
        return cls(leveller, unpack(stored.arrays, wanted, leveller.levels, len(target.levels)))


def _families(count: int) -> list[Family]:
    pairs = ((lead, child) for lead in range(count) for child in range(count))
    return [(), *((lead,) if lead == child else (lead, child) for lead, child in pairs)]
