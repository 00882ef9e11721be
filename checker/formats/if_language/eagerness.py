"""Keeps time from passing while an eager transition is enabled."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from checker.formats.if_language.gates import Move
from checker.model.build import clock_comparison, conjunction, minus
from checker.model.expressions import FALSE, At, ClockBound, Const, Expr, Ref, Reset, Variable
from checker.model.network import Channel, Edge, Location, Network, Process, Sync
from checker.model.walk import clock_bounds, has_clocks
from checker.source import error


def with_eagerness(
    network: Network, eager: Sequence[Move], unknowns: Collection[Variable]
) -> Network:
    """A time-out becomes an invariant. For the other moves a process is added that never moves
    itself, but has an urgent edge that is enabled just when the move is."""
    channel = Channel("at_once", broadcast=True, urgent=True)
    deadlines: dict[tuple[str, int], list[Expr]] = defaultdict(list)
    shadows = []
    for move in eager:
        if any(has_clocks(edge.guard) for _, edge in move):
            deadlines[move[0][0], move[0][1].source].append(_deadline(move, network, unknowns))
        else:
            shadows.append(_shadow(move, Sync(channel, True)))

    def limited(process: Process) -> Process:
        locations = (
            replace(each, invariant=conjunction((each.invariant, *deadlines[process.name, n])))
            for n, each in enumerate(process.locations)
        )
        return replace(process, locations=tuple(locations))

    processes = tuple(map(limited, network.processes))
    if not shadows:
        return replace(network, processes=processes)
    locations = Location("watching", shadows[0].span), Location("never", shadows[0].span, FALSE)
    taken = {process.name for process in processes}
    name = next(each for n in itertools.count() if (each := "Eagerness" + "_" * n) not in taken)
    watcher = Process(name, locations, tuple(shadows))
    return replace(network, processes=(*processes, watcher), channels=(channel,))


def _deadline(move: Move, network: Network, unknowns: Collection[Variable]) -> Expr:
    """Of a transition that waits for a clock alone, which cannot be past its time on entry."""
    (name, edge), *others = move
    wait = next(clock_bounds(edge.guard), ClockBound(None, None, FALSE))
    clock, time = wait.right, minus(wait.bound)
    is_fixed = time in [Ref(each) for each in unknowns] or (
        isinstance(time, Const) and time.value >= 0
    )
    may_block = others or any(not (each.sends and each.queue.lossy) for each in edge.transfers)
    if clock and is_fixed and not may_block:
        own = next(process for process in network.processes if process.name == name)
        entries = (e for e in own.edges if e.target == edge.source != e.source)
        steps = (step for p in network.processes for e in p.edges for step in e.updates)
        if (
            edge.guard in [clock_comparison(clock, None, op, time) for op in (">=", "==")]
            and all(Reset(clock) in entry.updates for entry in entries)
            and all(s.value == FALSE for s in steps if isinstance(s, Reset) and s.clock == clock)
        ):
            return clock_comparison(clock, None, "<=", time)
    message = "an eager transition can test a clock only as a time-out"
    hint = "write 'if t = 5' alone, and reset t on every way into the state; or use a 'tpc'"
    raise error(edge.span, message, hint)


def _shadow(move: Move, sync: Sync) -> Edge:
    tests = [test for process, edge in move for test in (At(process, edge.source), edge.guard)]
    # A lossy buffer always takes a message, and a reliable one any if it has room.
    transfers = [
        replace(each, message=FALSE) if each.sends else each
        for _, edge in move
        for each in edge.transfers
        if not (each.sends and each.queue.lossy)
    ]
    selects = tuple(variable for _, edge in move for variable in edge.selects)
    return Edge(
        0, 1, move[0][1].span, conjunction(tests), (), sync, selects, transfers=tuple(transfers)
    )
