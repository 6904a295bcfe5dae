"""Where the user was in the window, which a project keeps."""

from dataclasses import dataclass
from typing import Literal

from credal_engine.data.conditions import Condition

MOST_LISTED = 20_000
"""Of a longer list of rows to review, a project keeps the first."""


@dataclass(frozen=True)
class Place:
    """A place has the `tab`, and the state of the table of predictions that showed `table`.

    `listed` has the rows of the list with that `title`. `sorted_by` is a column's position.
    """

    tab: int
    table: str = ""
    row: int | None = None
    shown: Literal["All", "Undecided", "Wrong"] = "All"
    search: str = ""
    conditions: tuple[Condition, ...] = ()
    title: str = ""
    listed: tuple[int, ...] = ()
    sorted_by: int = 0
    descending: bool = False
    reviewing: bool = False
