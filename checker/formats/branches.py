"""Branch points. As in UPPAAL's symbolic engine, any branch may be taken, whatever its weight."""

from typing import Any

from checker.formats.language import syntax
from checker.source import error


def join_branches(edges: list[syntax.Edge], location_count: int) -> list[syntax.Edge]:
    """An edge into a branch point becomes one edge for each branch. Branch points are numbered
    after the locations."""
    branches: dict[int, list[syntax.Edge]] = {}
    for edge in edges:
        if edge.source >= location_count:
            if _has(edge.select) or _has(edge.guard) or edge.target >= location_count:
                raise error(edge.span, "a branch has no select or guard, and ends in a location")
            branches.setdefault(edge.source, []).append(edge)
    joined = []
    for edge in edges:
        if edge.target >= location_count:
            joined += [_join(edge, branch) for branch in branches.get(edge.target, [])]
        elif edge.source < location_count:
            joined.append(edge)
    return joined


def _has(label: syntax.Parsed[Any] | None) -> bool:
    return bool(label and label.tree)


def _join(edge: syntax.Edge, branch: syntax.Edge) -> syntax.Edge:
    if _has(edge.sync) and _has(branch.sync):
        raise error(branch.span, "a branch and the edge before it cannot both synchronise")
    sync = branch.sync if _has(branch.sync) else edge.sync
    return edge._replace(target=branch.target, sync=sync, branch_updates=branch.updates)
