"""A person's decisions inside a project. Each carries the cells that its row is known by."""

from collections.abc import Mapping, Sequence
from typing import Any

from credal_engine.tables.review import Review, Verdict
from credal_engine.tables.table import Table


def store_review(review: Review, tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "table": tables.index(review.table),
        "ids": review.ids,
        "verdicts": [vars(each) for each in review.everything],
    }


def restore_review(facts: Mapping[str, Any], tables: Sequence[Table]) -> Review:
    """The table may have changed since, so the rows are looked for."""
    verdicts = [
        Verdict(int(each["row"]), _texts(each["cells"]), _texts(each["classes"]), str(each["note"]))
        for each in facts["verdicts"]
    ]
    if any(each.row < 0 for each in verdicts):
        raise ValueError("a decision has no row")
    return Review.of(tables[facts["table"]], verdicts, map(str, facts["ids"]))


def _texts(stored: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(text) for name, text in stored.items()}
