"""Lays a graph out from top to bottom, in the manner of Sugiyama, Tagawa and Toda (1981).

Nodes take the even rows. An arrow has a box of its own in every row that it passes, one of which
holds its label, so nothing overlaps.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

GAP = 18
SWEEPS = 8


@dataclass(eq=False)
class Box:
    """It reaches `left` and `right` from `x`, where the arrows meet it, and down from `y`."""

    left: float = 0
    right: float = 0
    height: float = 0
    x: float = 0
    y: float = 0
    above: list["Box"] = field(default_factory=list)
    below: list["Box"] = field(default_factory=list)


class Arrow(NamedTuple):
    source: int
    target: int
    label: Box


def lay_out(nodes: Sequence[Box], arrows: Sequence[Arrow], first: int) -> list[list[Box]]:
    """Places the boxes, and gives for each arrow those that it passes. None may be a self-loop."""
    ranks = _ranks(len(nodes), arrows, first)
    rows: list[list[Box]] = [[] for _ in range(2 * max(ranks.values()) + 1)]
    for node, rank in ranks.items():
        rows[2 * rank].append(nodes[node])
    routes = []
    for source, target, label in arrows:
        way = 1 if ranks[source] < ranks[target] else -1
        passed = range(2 * ranks[source] + way, 2 * ranks[target], way)
        route = [nodes[source], label, *(Box() for _ in passed[1:]), nodes[target]]
        for row, box in zip(passed, route[1:], strict=False):
            rows[row].append(box)
        for upper, lower in pairwise(route[::way]):
            upper.below.append(lower)
            lower.above.append(upper)
        routes.append(route)
    _untangle(rows)
    _place(rows)
    _straighten(rows, 2 * [*(route[1:-1] for route in routes), *_chains(nodes)])
    _frame(rows)
    return routes


def _ranks(count: int, arrows: Sequence[Arrow], first: int) -> dict[int, int]:
    """An arrow that closes a loop points upwards, and every other one down."""
    targets: list[list[int]] = [[] for _ in range(count)]
    for arrow in arrows:
        targets[arrow.source].append(arrow.target)
    higher: dict[int, set[int]] = {}
    path: set[int] = set()

    def visit(node: int) -> None:
        higher[node] = set()
        path.add(node)
        for target in targets[node]:
            if target in path:
                higher[node].add(target)
                continue
            if target not in higher:
                visit(target)
            higher[target].add(node)
        path.remove(node)

    for root in (first, *range(count)):
        if root not in higher:
            visit(root)
    ranks: dict[int, int] = {}
    for node in TopologicalSorter(higher).static_order():
        ranks[node] = max((ranks[each] + 1 for each in higher[node]), default=0)
    return ranks


def _untangle(rows: list[list[Box]]) -> None:
    """Goes down and up by turns, and sorts each row by where its neighbours are."""
    for sweep in range(SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            pulls = {box: _pull(box, box.below if sweep % 2 else box.above) for box in row}
            row.sort(key=pulls.__getitem__)
            for position, box in enumerate(row):
                box.x = position - len(row) / 2


def _place(rows: list[list[Box]]) -> None:
    for sweep in range(4 * SWEEPS):
        for row in rows[:: -1 if sweep % 2 else 1]:
            _spread(row, {box: _pull(box, box.above + box.below) for box in row})


def _chains(nodes: Sequence[Box]) -> Iterator[list[Box]]:
    """The runs of boxes that follow each other with no fork."""

    def goes_on(box: Box) -> bool:
        return len(box.below) == 1 and len(box.below[0].above) == 1

    for node in nodes:
        if not (len(node.above) == 1 and goes_on(node.above[0])):
            chain = [node]
            while goes_on(chain[-1]):
                chain.append(chain[-1].below[0])
            yield chain


def _straighten(rows: list[list[Box]], groups: list[list[Box]]) -> None:
    """Lines up each group's boxes, wherever their neighbours leave room for that."""
    lefts = {box: left for row in rows for left, box in pairwise(row)}
    rights = {left: box for box, left in lefts.items()}
    for boxes in groups:
        lows = (lefts[b].x + lefts[b].right + GAP + b.left for b in boxes if b in lefts)
        highs = (rights[b].x - rights[b].left - GAP - b.right for b in boxes if b in rights)
        low, high = max(lows, default=-math.inf), min(highs, default=math.inf)
        if low <= high:
            x = min(max(fmean(box.x for box in boxes), low), high)
            for box in boxes:
                box.x = x


def _frame(rows: list[list[Box]]) -> None:
    edge, top = min(row[0].x - row[0].left for row in rows), float(GAP)
    for row in rows:
        height = max(box.height for box in row)
        for box in row:
            box.height = box.height if box.left else height
            box.x, box.y = box.x - edge + GAP, top + (height - box.height) / 2
        top += height + GAP


def _pull(box: Box, neighbours: list[Box]) -> float:
    return fmean(each.x for each in neighbours or [box])


def _spread(row: list[Box], pulls: dict[Box, float]) -> None:
    """As near to where they are pulled as they can be: boxes that would overlap move as one."""
    offsets = [0.0, *accumulate(a.right + GAP + b.left for a, b in pairwise(row))]
    blocks: list[tuple[float, int]] = []
    for box, offset in zip(row, offsets, strict=True):
        total, size = pulls[box] - offset, 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / size:
            total, size = total + blocks[-1][0], size + blocks.pop()[1]
        blocks.append((total, size))
    starts = (total / size for total, size in blocks for _ in range(size))
    for box, start, offset in zip(row, starts, offsets, strict=True):
        box.x = start + offset
