"""Automata that are added to a network to turn a query into a search."""

from dataclasses import dataclass, replace

from checker.engine.problem import Problem, Watch
from checker.model.build import clock_comparison, conjunction, negation
from checker.model.expressions import (
    TRUE,
    At,
    Clock,
    ClockBound,
    ClockRef,
    Deadlock,
    Expr,
    Ref,
    Reset,
    Unary,
    Variable,
)
from checker.model.network import Edge, Location, Network, Process
from checker.model.walk import Node, rewrite
from checker.source import Span, error

_OBSERVER = "the observer"  # no name in a model has a space
_IDLE, _WAITING, _ANSWERED = range(3)
WAITING = At(_OBSERVER, _WAITING)
ANSWERED = At(_OBSERVER, _ANSWERED)


@dataclass(frozen=True)
class Waits:
    """A problem whose observer is WAITING from when a request holds without its reply until the
    reply holds, and ANSWERED in the first state after that. `clock` times the wait."""

    problem: Problem
    clock: ClockRef


def observe_waits(network: Network, request: Expr | None, reply: Expr, span: Span) -> Waits:
    """Without a request, the only wait starts at the beginning."""
    watches: dict[ClockBound, Watch] = {}

    def discrete(node: Node) -> Node:
        if isinstance(node, Deadlock):
            raise error(span, "'deadlock' can only be used with E<>, A[], sup and inf")
        if not isinstance(node, ClockBound):
            return node
        flipped = node.left is None
        bound = negation(node) if flipped else node
        assert isinstance(bound, ClockBound)
        truth = Ref(watches.setdefault(bound, Watch(bound, Variable("watch", 0, 1))).truth)
        return Unary("!", truth) if flipped else truth

    clock = ClockRef(Clock("the wait"))
    answer = rewrite(reply, discrete)
    begins = conjunction((rewrite(request or TRUE, discrete), negation(answer)))
    edges = [
        Edge(_IDLE, _WAITING, span, begins, (Reset(clock),)),
        Edge(_WAITING, _ANSWERED, span, answer),
    ]
    if request is None:
        edges.append(Edge(_IDLE, _ANSWERED, span))
    else:
        edges += [replace(edges[0], source=_ANSWERED), Edge(_ANSWERED, _IDLE, span)]
    locations = tuple(Location(name, span) for name in ("idle", "waiting", "answered"))
    observer = Process(_OBSERVER, locations, tuple(edges), observer=True)
    watched = _extended(network, observer, clock.clock)
    return Waits(Problem(watched, watches=tuple(watches.values())), clock)


def with_metronome(problem: Problem, span: Span) -> Problem:
    """Adds an edge that can be taken once a tick, so that any run in which time diverges can show
    it. This is exact but may split zones finely, and so is the last resort."""
    clock = ClockRef(Clock("the metronome"))
    beat = Edge(0, 0, span, clock_comparison(clock, None, ">=", TRUE), (Reset(clock),))
    metronome = Process(clock.clock.name, (Location("beating", span),), (beat,))
    network = _extended(problem.network, metronome, clock.clock)
    return replace(problem, network=network, marked=(*problem.marked, clock.clock))


def _extended(network: Network, process: Process, clock: Clock) -> Network:
    return replace(
        network, processes=(*network.processes, process), clocks=(*network.clocks, clock)
    )
