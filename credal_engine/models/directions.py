"""Directions that the user states: more of a column only raises a class, or only lowers it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from credal_engine.core.errors import InputError
from credal_engine.data.rows import Variable
from credal_engine.data.text import listed, quoted
from credal_engine.models.options.setting import Options, Setting

WAYS = {"raises": "less", "lowers": "more"}
"""The two settings, and what more of the column never makes the class: less likely, or more."""


class Direction(NamedTuple):
    way: str
    column: str
    label: str

    @property
    def text(self) -> str:
        return (
            f"more {quoted(self.column)} never makes {quoted(self.label)} {WAYS[self.way]} likely"
        )


def _setting(way: str) -> Setting:
    return Setting(
        f"Stated: only {way}",
        f"More of the column never makes the class {WAYS[way]} likely, whatever the others are.",
        "directions",
        (),
        applies=lambda values: bool(values[way]),
        advanced=False,
    )


@dataclass(frozen=True)
class Directions(Options):
    raises: Annotated[tuple[tuple[str, str], ...], _setting("raises")]
    lowers: Annotated[tuple[tuple[str, str], ...], _setting("lowers")]

    def __iter__(self) -> Iterator[Direction]:
        return (Direction(way, *pair) for way in WAYS for pair in getattr(self, way))

    def check_classes(self, targets: Sequence[Variable], can_honour: bool) -> None:
        for each in self:
            if not can_honour:
                raise InputError(
                    "only the network that is fitted together, with one target, can honour that "
                    f"{each.text}: use that model, or take the direction back"
                )
            if each.label not in (classes := targets[0].levels):
                raise InputError(
                    f"{each.way}: {quoted(each.label)} is none of the classes {listed(classes)}"
                )
