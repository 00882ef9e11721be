"""Lowers the data of a network: no selects, functions, tables or indexed channels are left."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from checker.formats.write.common import blaming, map_edges
from checker.formats.write.printer import UnwritableError
from checker.formats.write.tck.formulas import Formulas, values_of
from checker.formats.write.tck.storage import FlatStorage
from checker.formats.write.tck.updates import Updates
from checker.model import build
from checker.model.expressions import FALSE, ClockRef, Const, Expr
from checker.model.network import Edge, Location, Network, Process, Sync
from checker.model.queries import Query
from checker.model.ranges import interval

_MAX_EDGES = 200_000


def flatten(network: Network, queries: Sequence[Query]) -> tuple[Network, list[Query]]:
    flattener = _Flattener(network)
    processes = tuple(
        replace(process, locations=tuple(map(flattener.location, process.locations)))
        for process in map_edges(network, flattener.edges).processes
    )
    storage = flattener.storage
    flat = replace(
        network,
        processes=processes,
        variables=storage.variables,
        clocks=storage.clocks,
        functions=(),
        pace=storage.clock(network.pace, [FALSE] * len(network.pace.shape)).clock
        if network.pace in network.clocks and network.pace
        else None,
    )
    return flat, [flattener.query(query) for query in queries]


class _Flattener:
    def __init__(self, network: Network) -> None:
        self.storage = FlatStorage(network)
        self._formulas = Formulas(self.storage)
        self._updates = Updates(self.storage)
        self._edge_count = 0

    def location(self, location: Location) -> Location:
        with blaming(location.span, ".tck"):
            return replace(location, invariant=self._formulas.lower(location.invariant, {}))

    def query(self, query: Query) -> Query:
        formulas = self._formulas
        with blaming(query.span, ".tck"):
            measures = tuple(
                formulas.clock(each, {}) if isinstance(each, ClockRef) else formulas.lower(each, {})
                for each in query.measures
            )
            condition, reply = formulas.lower(query.condition, {}), formulas.lower(query.reply, {})
        return replace(query, condition=condition, reply=reply, measures=measures)

    def edges(self, _: Process, edge: Edge) -> list[Edge]:
        copies = []
        with blaming(edge.span, ".tck"):
            self._count(math.prod(each.high - each.low + 1 for each in edge.selects))
            for values in itertools.product(*map(values_of, edge.selects)):
                chosen = dict(zip(edge.selects, values, strict=True))
                known = {variable: (value,) for variable, value in chosen.items()}
                guard = self._formulas.lower(edge.guard, known)
                if guard == FALSE:
                    continue
                updates = self._updates.lower(edge.updates, chosen)
                indices = (
                    [self._formulas.lower(i, known) for i in edge.sync.indices] if edge.sync else []
                )
                for picked, sync in self._syncs(edge.sync, indices):
                    both = build.conjunction([guard, picked])
                    copies.append(replace(edge, guard=both, updates=updates, sync=sync, selects=()))
        return copies

    def _syncs(self, sync: Sync | None, indices: list[Expr]) -> Iterator[tuple[Expr, Sync | None]]:
        """Each channel element that the indices can pick, with the condition that they do."""
        choices = []
        for index, size in zip(indices, sync.channel.shape if sync else (), strict=True):
            low, high = interval(index, {})
            choices.append([Const(each) for each in range(max(low, 0), min(high + 1, size))])
        self._count(math.prod(map(len, choices)) - 1)
        for element in itertools.product(*choices):
            pairs = zip(indices, element, strict=True)
            picked = build.conjunction(build.binary("==", *pair) for pair in pairs)
            yield picked, sync and replace(sync, indices=element)

    def _count(self, edges: int) -> None:
        self._edge_count += edges
        if self._edge_count > _MAX_EDGES:
            raise UnwritableError(f"the more than {_MAX_EDGES:,} edges that this model expands to")
