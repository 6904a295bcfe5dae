"""Leaving out what is not data, and filling in the labels of a pivot layout, with a note of each.

Each rule reads the file again where one block cannot settle it, so size changes no reading.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from credal_engine.core.arrays import Bools, Ints
from credal_engine.data.cells import distinct, filled
from credal_engine.data.columns.numbers import is_number
from credal_engine.data.io.blocks import Block, Blocks, LineNotes, Request, Source, with_following
from credal_engine.data.io.other_tables import until_other_table
from credal_engine.data.io.summaries import without_summaries
from credal_engine.data.text import MISSING_MARKERS, fold, listed, natural_order

_PLAIN_NUMBER = r"^-?[0-9]+([.,][0-9]+)?$"
_ROWS_SAMPLED = 50
_COLUMNS_EXAMINED, _LABELS_EXAMINED, _TOP_ROWS = 12, 1_000, 200
# Labels mostly stand first, or after an identifier. Elsewhere it takes more to believe in them.
_MOST_CHANCE = {0: 0.05, 1: 0.003}


def tidy(source: Source, log: LineNotes, request: Request) -> Blocks:
    """Without empty rows, a second table, repeats of the header, and rows that sum up others."""
    names = [fold(name) for name in source.header]
    blocks: Blocks = partial(_filled_rows, source.blocks, log)
    if "other tables" in request.repairs:
        blocks = partial(until_other_table, blocks, names, source.format == "text", log)
    # Among one column's values, or under names that are numbers, a match may be a real row.
    if len(names) > 1 and not all(not name or is_number(name) for name in names):
        blocks = _without_repeats(blocks, names, log)
    if len(names) > 1 and "totals" in request.repairs:
        blocks = without_summaries(blocks, request.repairs, log)
    return blocks


def _filled_rows(blocks: Blocks, log: LineNotes) -> Iterator[Block]:
    for block in blocks():
        empty = _where_all(block, [""] * len(block.columns), str.strip)
        log.add("Left out as empty", block.lines[empty])
        if not empty.all():
            yield block.without(empty)


def _without_repeats(blocks: Blocks, names: list[str], log: LineNotes) -> Blocks:
    @cache
    def are_levels(cells: tuple[str, ...]) -> bool:
        """Whether each cell of a row that spells the header is also a value of its column."""
        unseen = dict(enumerate(cells))
        for block in blocks():
            others = block.without(_where_all(block, names, fold))
            unseen = {at: cell for at, cell in unseen.items() if not others.holds(at, cell)}
        return not unseen

    def repeats_in(block: Block) -> Bools:
        rows = _where_all(block, names, fold)
        return rows & (rows.any() and not are_levels(tuple(block.row(int(rows.argmax())))))

    def tidied() -> Iterator[Block]:
        for block, following in with_following(blocks()):
            repeats = repeats_in(block)
            above = np.append(repeats[1:], bool(following and repeats_in(following.slice(0, 1))[0]))
            unwanted = repeats.copy()
            for row in np.flatnonzero(above & ~repeats).tolist():
                unwanted[row] = sum(map(bool, map(str.strip, block.row(row)))) == 1
            log.add("Left out a repeat of the header, or its title", block.lines[unwanted])
            if not unwanted.all():
                yield block.without(unwanted)

    return tidied


def _where_all(block: Block, wanted: Sequence[str], spell: Callable[[str], str]) -> Bools:
    """The rows whose cells, as `spell` gives them, are the wanted ones."""
    rows = np.ones(len(block), dtype=np.bool_)
    # The last column is often the class, which is quick to ask and rules out every row.
    for place, column in reversed(list(enumerate(block.columns))):
        varied = len(column[:_ROWS_SAMPLED].unique()) > _ROWS_SAMPLED // 2
        if varied and not is_number(wanted[place]):
            rows &= ~np.asarray(pc.match_substring_regex(column, _PLAIN_NUMBER))
        if not varied and wanted[place] not in map(spell, column.unique().to_pylist()):
            return np.zeros_like(rows)
        codes, texts = distinct(column.filter(rows))
        rows[rows] = np.array([spell(text) == wanted[place] for text in texts], np.bool_)[codes]
        if not rows.any():
            break
    return rows


def table_columns(source: Source, first: Block, blocks: Blocks, request: Request) -> list[int]:
    """All but those with neither name nor values, and a small table beyond such a one."""
    header, wanted = source.header, set(request.expected)
    places = list(range(len(header)))
    unnamed = [at for at in places if not header[at] and f"#{at + 1}" not in wanted]
    if all(filled(first.columns[at]).any() for at in unnamed):
        return places
    # The first and last row in which each column has a value.
    tops, bottoms, rows = np.full(len(header), np.inf), np.zeros(len(header)), 0
    for block in blocks():
        for at, column in enumerate(block.columns):
            if len(used := rows + np.flatnonzero(filled(column))):
                tops[at], bottoms[at] = min(tops[at], used[0]), used[-1]
        rows += len(block)
    void = {at for at in unnamed if np.isinf(tops[at])}
    if not source.reading.header:
        # Without names, a column is known by its place: only the last ones can go.
        return places[: max(set(places) - void) + 1]
    kept = [at for at in places if at not in void]
    parts = [list(part) for empty, part in groupby(places, void.__contains__) if not empty]
    for part in parts if "other tables" in request.repairs else ():
        cells = [first.columns[at].filter(filled(first.columns[at])) for at in part]
        keyed = any(0 < len(each) == len(each.unique()) for each in cells)
        short = 2 * (bottoms[part].max() - tops[part].min() + 1) < rows
        if keyed and short and len(part) < len(kept) and wanted.isdisjoint(header[p] for p in part):
            names = listed([header[at] or f"#{at + 1}" for at in part])
            source.notes.append(f"Left out another table, beside this one: {names}.")
            kept = [at for at in kept if at not in part]
    return kept


def filled_down(
    blocks: Iterator[Block], again: Blocks, names: Mapping[int, str], notes: list[str]
) -> Iterator[Block]:
    """`names` has the table's columns by their places. A note is added for each that is filled."""
    last: dict[int, pa.Scalar] | None = None
    for block in blocks:
        if last is None:
            last = dict.fromkeys(_label_columns(block, again, list(names)), "")
            notes += (f"{names[at]}: a blank cell is read as the label above it." for at in last)
        columns = list(block.columns)
        for at in last:
            labels = pc.if_else(filled(columns[at]), columns[at], pa.scalar(None, pa.string()))
            columns[at] = pc.fill_null_forward(labels).fill_null(last[at])
            last[at] = columns[at][-1]
        yield Block(columns, block.lines)


def _label_columns(first: Block, again: Blocks, places: list[int]) -> Iterator[int]:
    outer: Ints | None = None
    for rank, at in enumerate(places[:_COLUMNS_EXAMINED] if len(places) > 1 else ()):
        top = filled(first.columns[at][:_TOP_ROWS])
        if not top[0] or top.mean() > 0.7:
            outer = None
            continue
        starts, labels, rows = _labels(again, at)
        if outer is None:
            by_chance = _chance(starts, labels, rows, leading=rank == 0)
            fits = by_chance <= _MOST_CHANCE.get(rank, 1e-4)
        else:
            # Within the groups of the column before, a label may come again.
            anew = np.isin(starts, outer)
            changes = (
                a != b or new for (a, b), new in zip(pairwise(labels), anew[1:], strict=True)
            )
            named = not any(map(is_number, labels)) or all(map(str.isdigit, labels))
            nested = int(anew.sum()) == int(np.sum(outer < rows)) and len(set(labels)) > 1
            fits = nested and all(changes) and (named or bool(anew.all()))
        outer = starts if fits else None
        if fits:
            yield at


def _labels(blocks: Blocks, place: int) -> tuple[Ints, list[str], int]:
    """The rows and the texts of a column's first values, and how many rows they span."""
    starts: list[int] = []
    labels: list[str] = []
    rows = 0
    for block in blocks():
        used = np.flatnonzero(filled(block.columns[place]))[: _LABELS_EXAMINED + 1]
        starts += (rows + used).tolist()
        labels += pc.utf8_trim_whitespace(block.columns[place].take(used)).to_pylist()
        rows += len(block)
        if len(starts) > _LABELS_EXAMINED:
            rows = starts[_LABELS_EXAMINED]
            break
    return np.array(starts[:_LABELS_EXAMINED]), labels[:_LABELS_EXAMINED], rows


def _chance(starts: Ints, labels: list[str], rows: int, leading: bool) -> float:
    """How often real gaps, falling at random, would look as much like labelled groups."""
    count, kinds = len(labels), len(set(labels))
    ordered = natural_order(set(labels)) in (labels, labels[::-1])
    numbers = any(map(is_number, labels))
    if (
        not 2 <= count <= rows / 2
        or any(a == b or a in MISSING_MARKERS for a, b in pairwise(labels))
        or (numbers and not (leading and ordered and all(map(str.isdigit, labels))))
        or (kinds < count and not leading)
    ):
        return 1.0
    shortest = int(np.diff(starts, append=rows).min())
    first_is_filled = count / rows
    runs_are_long = (1 - count * (shortest - 1) / (rows - count)) ** (count - 1)
    never_twice = (1 - 1 / kinds) ** (count - 1) if kinds < count else 1.0
    in_order = 2 / np.prod(np.arange(1.0, min(count, 20) + 1)) if leading and ordered else 1.0
    return float(first_is_filled * runs_are_long * never_twice * in_order)
