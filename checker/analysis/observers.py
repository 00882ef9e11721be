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
from checker.model.network import Channel, Edge, Location, Network, Process, Sync
from checker.model.walk import Node, rewrite, walk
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


class Watcher:
    """Replaces the clock bounds of formulas by variables that the engine keeps up to date."""

    def __init__(self) -> None:
        self._watches: dict[tuple[ClockBound, At | None], Watch] = {}

    @property
    def watches(self) -> tuple[Watch, ...]:
        return tuple(self._watches.values())

    def discrete(self, formula: Expr, only_at: At | None = None) -> Expr:
        def change(node: Node) -> Node:
            if not isinstance(node, ClockBound):
                return node
            bound = node if node.left else negation(node)
            assert isinstance(bound, ClockBound)
            new = Watch(bound, Variable("watch", 0, 1), only_at)
            truth = Ref(self._watches.setdefault((bound, only_at), new).truth)
            return truth if node.left else Unary("!", truth)

        return rewrite(formula, change)


def observe_waits(network: Network, request: Expr | None, reply: Expr, span: Span) -> Waits:
    """Without a request, the only wait starts at the beginning."""
    if any(isinstance(node, Deadlock) for node in walk(request or TRUE, reply)):
        raise error(span, "'deadlock' can only be used with E<>, A[], sup and inf")
    watcher, clock = Watcher(), ClockRef(Clock("the wait"))
    answer = watcher.discrete(reply)
    begins = conjunction((watcher.discrete(request or TRUE), negation(answer)))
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
    watched = extended(network, observer, clock.clock)
    return Waits(Problem(watched, watches=watcher.watches), clock)


def with_metronome(problem: Problem, span: Span) -> Problem:
    """Adds an edge that can be taken once a tick, so that any run in which time diverges can show
    it. This is exact but may split zones finely, and so is the last resort."""
    clock, network = ClockRef(Clock("the metronome")), problem.network
    beat = Edge(0, 0, span, clock_comparison(clock, None, ">=", TRUE), (Reset(clock),))
    if network.has_priorities:  # the beat comes first, or other edges could keep it off for ever
        highest = max(network.channel_priorities) + 1
        channel = Channel("the beat", broadcast=True, priorities=(highest,))
        beat = replace(beat, sync=Sync(channel, sends=True))
        network = replace(network, channels=(*network.channels, channel))
    metronome = Process(clock.clock.name, (Location("beating", span),), (beat,))
    network = extended(network, metronome, clock.clock)
    return replace(problem, network=network, marked=(*problem.marked, clock.clock))


def extended(network: Network, process: Process, *clocks: Clock) -> Network:
    return replace(network, processes=(*network.processes, process), clocks=network.clocks + clocks)
