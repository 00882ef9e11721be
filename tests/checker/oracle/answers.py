"""Every form of query, decided on the region graph. Times are in ticks."""

import math
from typing import NamedTuple

import networkx as nx

from checker.model.expressions import ClockRef, Unary
from checker.model.queries import Form
from tests.checker.oracle.evaluate import Evaluator
from tests.checker.oracle.regions import OFF, Regions

MAX_REGIONS = 6000


class TooLarge(Exception):
    pass


class Answer(NamedTuple):
    """`worst` is infinite if it is unbounded, and both times are None if no wait gives one."""

    satisfied: bool | None
    values: tuple = ()
    best: int | None = None
    worst: float | None = None


class Oracle:
    def __init__(self, network, query, limit=MAX_REGIONS):
        self.network = network
        self.query = query
        self.limit = limit
        self.regions = Regions(network, [query])
        self.start = self.regions.region(self.regions.semantics.initial())

    def answer(self):
        condition, reply = self.query.condition, self.query.reply
        match self.query.form:
            case Form.POSSIBLY:
                return Answer(bool(self._where(condition, self.reachable())))
            case Form.INVARIANTLY:
                return Answer(not self._where(Unary("!", condition), self.reachable()))
            case Form.POTENTIALLY_ALWAYS:
                return Answer(self._holds_for_ever(condition))
            case Form.EVENTUALLY:
                return Answer(not self._holds_for_ever(Unary("!", condition)))
            case Form.LEADS_TO:
                return Answer(not self._holds_for_ever(Unary("!", reply), after=condition))
            case Form.SUP | Form.INF:
                return Answer(True, tuple(map(self._extreme, self.query.measures)))
        return self._response()

    def reachable(self):
        return self._graph()

    def can_stop_time(self):
        """Whether some reachable state has no future in which time passes without bound."""
        graph = self._graph(0)
        timely = {source for source, laps in _cycle_edges(graph) if laps}
        return len(_reachable(graph.reverse(copy=False), timely)) < len(graph)

    def _where(self, formula, states):
        return {state for state in states if self.regions.value(formula, state)}

    def _graph(self, watch=OFF, measured=None):
        """All reachable regions. The stopwatch restarts whenever clock `measured` is set."""

        def successors(state):
            for target, resets in self.regions.actions(state):
                if measured in resets:
                    yield self.regions.with_watch(target, 0), {"restart": resets[measured]}
                else:
                    yield target, {"laps": 0}
            if delay := self.regions.delay(state):
                yield delay.target, {"laps": delay.laps}

        return _explore(self.regions.with_watch(self.start, watch), successors, self.limit)

    def _holds_for_ever(self, formula, after=None):
        """On some maximal run from the start, or from any state where `after` holds."""
        diverge = self.network.must_diverge
        graph = self._graph(0 if diverge else OFF)
        inside = graph.subgraph(self._where(formula, graph)).copy()
        ends = {source for source, laps in _cycle_edges(inside) if laps or not diverge}
        if not diverge:
            ends |= {state for state in inside if graph.out_degree(state) == 0}
        starts = {graph.graph["start"]} if after is None else self._where(after, graph)
        return bool(starts & _reachable(inside.reverse(copy=False), ends))

    def _extreme(self, measure):
        highest = self.query.form is Form.SUP
        if isinstance(measure, ClockRef):
            number = Evaluator(self.regions.semantics, self.start).clock_number(measure)
            graph = self._graph(0, number)
            readings = _most_laps(graph) if highest else _fewest_laps(graph)
            passing = self._where(self.query.condition, graph)
            values = [readings[state] + (highest and state.clocks[-1] > 0) for state in passing]
        else:
            passing = self._where(self.query.condition, self.reachable())
            values = [self.regions.value(measure, state) for state in passing]
        extreme = (max if highest else min)(values, default=math.inf)
        return None if extreme == math.inf else extreme

    def _response(self):
        graph = self._wait_graph()
        if not self._where(self.query.condition, graph):
            return Answer(None)
        most, fewest = _most_laps(graph), _fewest_laps(graph)
        waits = [most[state] + (state.clocks[-1] > 0) for state in graph if _waiting(state)]
        ended = [
            fewest[source] + laps
            for source, target, laps in graph.edges(data="laps")
            if _waiting(source) and not _waiting(target)
        ]
        limit = self.query.deadline if self.query.form is Form.WITHIN else math.inf
        satisfied = all(wait <= limit and wait != math.inf for wait in waits)
        return Answer(satisfied, (), min(ended, default=None), max(waits, default=None))

    def _wait_graph(self):
        """The stopwatch runs exactly while a wait is pending."""
        regions = self.regions

        def observed(state, laps=0):
            if regions.value(self.query.reply, state):
                return regions.with_watch(state, OFF), {"laps": laps}
            if not _waiting(state) and regions.value(self.query.condition, state):
                return regions.with_watch(state, 0), {"restart": 0}
            return state, {"laps": laps}

        def successors(state):
            for target, _ in regions.actions(state):
                yield observed(target)
            if delay := regions.delay(state):
                target, label = observed(delay.target, delay.laps)
                if delay.brief and "restart" in label:  # `x > 2` begins to hold at 2
                    target = regions.delay(regions.with_watch(state, 0)).target
                yield target, label

        return _explore(observed(self.start)[0], successors, self.limit)


def _waiting(state):
    return state.clocks[-1] != OFF


def _explore(start, successors, limit):
    graph = nx.MultiDiGraph(start=start)
    graph.add_node(start)
    found = [start]
    for state in found:
        for target, label in successors(state):
            if target not in graph:
                found.append(target)
            graph.add_edge(state, target, **label)
        if len(found) > limit:
            raise TooLarge
    return graph


def _reachable(graph, sources):
    return {state for layer in nx.bfs_layers(graph, list(sources)) for state in layer}


def _cycle_edges(graph):
    """The source and laps of each edge that lies on a cycle."""
    parts = enumerate(nx.strongly_connected_components(graph))
    part_of = {state: number for number, part in parts for state in part}
    edges = graph.edges(data="laps")
    return [(source, laps) for source, target, laps in edges if part_of[source] == part_of[target]]


def _timed_part(graph):
    """The graph without the edges that restart the stopwatch, and the readings they give it."""
    timed = nx.MultiDiGraph()
    timed.add_nodes_from(graph)
    timed.add_edges_from(edge for edge in graph.edges(data=True) if "laps" in edge[2])
    restarts = [(state, n) for _, state, n in graph.edges(data="restart") if n is not None]
    return timed, [(graph.graph["start"], 0), *restarts]


def _fewest_laps(graph):
    timed, readings = _timed_part(graph)
    timed.add_edges_from(("origin", state, {"laps": reading}) for state, reading in readings)
    return nx.single_source_dijkstra_path_length(timed, "origin", weight="laps")


def _most_laps(graph):
    timed, readings = _timed_part(graph)
    endless = _reachable(timed, {source for source, laps in _cycle_edges(timed) if laps})
    timed.add_edges_from(("origin", state, {"laps": reading}) for state, reading in readings)
    timed.remove_nodes_from(endless)
    longest = nx.single_source_bellman_ford_path_length(
        timed, "origin", weight=lambda _, __, edges: -max(edge["laps"] for edge in edges.values())
    )
    return {state: -laps for state, laps in longest.items()} | dict.fromkeys(endless, math.inf)
