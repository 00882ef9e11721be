"""Branch points. As in UPPAAL's symbolic engine, any branch may be taken, whatever its weight."""

from checker.formats.language import syntax
from checker.source import error


def join_branches(edges: list[syntax.Edge], location_count: int) -> list[syntax.Edge]:
    """An edge into a branch point becomes one edge for each branch. Branch points are numbered
    after the locations."""
    branches: dict[int, list[syntax.Edge]] = {}
    for edge in edges:
        if edge.source >= location_count:
            restricted = any(label and label.tree for label in (edge.select, edge.guard, edge.sync))
            if restricted or edge.target >= location_count:
                raise error(edge.span, "a branch can only have updates, and must end in a location")
            branches.setdefault(edge.source, []).append(edge)
    joined = []
    for edge in edges:
        if edge.target >= location_count:
            joined += [
                edge._replace(target=branch.target, branch_updates=branch.updates)
                for branch in branches.get(edge.target, [])
            ]
        elif edge.source < location_count:
            joined.append(edge)
    return joined
