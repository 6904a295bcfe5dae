"""A person's decisions inside a project. Each carries the cells that its row is known by."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from credal_engine.data.review import Review, Verdict, place
from credal_engine.data.row_search import row_cells
from credal_engine.data.table import Table


def store_review(review: Review, tables: Sequence[Table]) -> dict[str, Any]:
    return {
        "table": tables.index(review.table),
        "ids": review.ids,
        "verdicts": [vars(each) for each in review.with_twins()],
        "waiting": [vars(each) for each in review.strays],
    }


def restore_review(
    facts: Mapping[str, Any], tables: Sequence[Table], changed: Collection[int]
) -> Review:
    """In a table that has `changed` since, the rows are looked for.

    In any other, a verdict waits if its row does not have its cells.
    """
    table, ids = tables[facts["table"]], tuple(map(str, facts["ids"]))
    verdicts, strays = ([*map(_verdict, facts[key])] for key in ("verdicts", "waiting"))
    if facts["table"] in changed:
        return Review.of(table, ids, *place([table], ids, verdicts, strays))
    rows = [each.row for each in verdicts if each.row < len(table)]
    cells = dict(zip(rows, row_cells(table, rows), strict=True))
    placed: dict[int, Verdict] = {}
    for each in verdicts:
        if each.cells != cells.get(each.row) or placed.setdefault(each.row, each) is not each:
            strays.append(each)
    return Review(table, ids, placed, tuple(strays))


def _verdict(facts: Mapping[str, Any]) -> Verdict:
    twins = {way: int(count) for way, count in facts["twins"].items()}
    if not all(0 <= number < 2**62 for number in (facts["row"], *twins.values())):
        raise ValueError("a decision has no row")
    cells, classes, note = _texts(facts["cells"]), _texts(facts["classes"]), str(facts["note"])
    doubted = bool(facts["doubted"])
    return Verdict(int(facts["row"]), cells, classes, note, twins=twins, doubted=doubted)


def _texts(stored: Mapping[str, Any]) -> dict[str, str]:
    return {name: str(text) for name, text in stored.items()}
