"""Placing a graph's nodes in rows, each below its parents."""

from collections.abc import Mapping, Sequence
from itertools import count
from statistics import fmean

import numpy as np
import scipy

from credal_engine.models.graphs.dag import Dag

Point = tuple[float, float]

_HUB_CHILDREN = 12
_GAP = 12.0
_WIDEST_GAP = 36.0
_TIGHTEST_PITCH, _LOOSEST_PITCH = 44.0, 120.0
_SWEEPS = 4


def layered_layout(dag: Dag, widths: Mapping[str, float], room: Point) -> dict[str, Point]:
    """Each node's centre, chosen so that the whole can be shown largest in `room`."""
    if not dag.nodes:
        return {}
    rows, width, scale = _best_rows(dag, widths, room)
    pitch = min(max(room[1] / scale / len(rows), _TIGHTEST_PITCH), _LOOSEST_PITCH)
    across = _spread_rows(dag, rows, widths, width)
    return {node: (across[node], depth * pitch) for depth, row in enumerate(rows) for node in row}


def hubs_of(dag: Dag) -> frozenset[str]:
    """The parents of most other nodes, whose arcs say little of where any one child belongs."""
    many = max(_HUB_CHILDREN, len(dag.nodes) / 2)
    return frozenset(node for node in dag.nodes if len(dag.children(node)) > many)


def _best_rows(
    dag: Dag, widths: Mapping[str, float], room: Point
) -> tuple[list[list[str]], float, float]:
    """The rows, their width and the scale that they allow. Wider rows are fewer but smaller."""
    urgent = _by_urgency(dag)
    best: tuple[list[list[str]], float, float] = ([], 0.0, 0.0)
    for step in count():
        width = max(room[0], *widths.values()) * 1.06**step
        if room[0] / width <= best[2]:
            break
        rows = _fill_rows(dag, urgent, widths, width)
        scale = min(room[0] / width, room[1] / (len(rows) * _TIGHTEST_PITCH))
        if scale > best[2]:
            best = rows, width, scale
    return best


def _by_urgency(dag: Dag) -> list[str]:
    """Heads of long chains first, which keeps parents before children; lone leaves last."""
    height: dict[str, int] = {}
    for node in reversed(dag.order()):
        height[node] = max((height[child] + 1 for child in dag.children(node)), default=0)
    anchors = _anchors(dag)
    return sorted(dag.nodes, key=lambda node: (-height[node], not anchors[node]))


def _fill_rows(
    dag: Dag, urgent: Sequence[str], widths: Mapping[str, float], width: float
) -> list[list[str]]:
    """Each node takes the first row with room below its parents. Unlinked nodes come last."""
    rows: list[list[str]] = []
    used: list[float] = []
    depth: dict[str, int] = {}

    def place(node: str, row: int) -> None:
        while row < len(rows) and used[row] + widths[node] > width:
            row += 1
        if row == len(rows):
            rows.append([])
            used.append(0.0)
        rows[row].append(node)
        used[row] += widths[node] + _GAP
        depth[node] = row

    for node in urgent:
        if dag.parents(node) or dag.children(node):
            place(node, max((depth[parent] + 1 for parent in dag.parents(node)), default=0))
    below = len(rows)
    for node in dag.nodes:
        if node not in depth:
            place(node, below)
    return rows


def _anchors(dag: Dag) -> dict[str, list[str]]:
    """The neighbours that each node should lie near."""
    hubs = hubs_of(dag)
    anchors: dict[str, list[str]] = {node: [] for node in dag.nodes}
    for parent, child in dag.arcs:
        if parent not in hubs:
            anchors[parent].append(child)
            anchors[child].append(parent)
    return anchors


def _spread_rows(
    dag: Dag, rows: list[list[str]], widths: Mapping[str, float], width: float
) -> dict[str, float]:
    """Sweeps up and down, drawing each node to the mean of its neighbours."""
    anchors = _anchors(dag)
    across: dict[str, float] = {}
    for row in [*rows, *(rows[::-1] + rows) * _SWEEPS]:
        wishes = {}
        for node in row:
            near = [across[other] for other in anchors[node] if other in across]
            wishes[node] = fmean(near) if near else across.get(node, 0.0)
        across |= _pack(wishes, widths, width, {node for node in row if anchors[node]})
    return across


def _pack(
    wishes: Mapping[str, float], widths: Mapping[str, float], width: float, anchored: set[str]
) -> dict[str, float]:
    """The centres nearest to the wished ones that leave no overlap: an isotonic regression."""
    row = sorted(wishes, key=wishes.__getitem__)
    sizes = np.array([widths[node] for node in row])
    gap = min((width - sizes.sum()) / max(len(row) - 1, 1), _WIDEST_GAP)
    offsets = np.cumsum(sizes + gap) - gap - sizes / 2
    spare = width - sizes.sum() - gap * (len(row) - 1)
    weights = [1.0 if node in anchored else 0.05 for node in row]
    wished = [wishes[node] for node in row] - offsets
    starts = scipy.optimize.isotonic_regression(wished, weights=weights).x
    centres = starts.clip(-width / 2, spare - width / 2) + offsets
    return dict(zip(row, centres.tolist(), strict=True))
