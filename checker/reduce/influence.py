"""Which processes still matter to the query, in each phase of an observer.

A process influences another if it writes what the other reads, if it sends what moves the other,
or if the other needs it as a partner and it is not always ready to be one. That makes a receiver
which is always ready an input, and every other partner an output.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from checker.model.network import Edge, Network, Process, Urgency
from checker.reduce.effects import Name, edge_effects, effects
from checker.reduce.meetings import Seat
from checker.reduce.sojourns import Move, Phase


def relevant(
    network: Network, phases: Mapping[int, Phase], roots: Mapping[int, set[Name]]
) -> dict[int, set[Name]]:
    """What matters in a phase matters in all that lead to it."""
    processes = {process.name: process for process in network.processes}
    needs = {number: _needs(processes, phase) for number, phase in phases.items()}
    found: dict[int, set[Name]] = {number: set() for number in phases}
    changed = True
    while changed:
        changed = False
        for number in reversed(list(phases)):
            own = found[number]
            pending = roots[number].union(*(found[each] for each in phases[number].after)) - own
            changed |= bool(pending)
            while pending:
                own.add(name := pending.pop())
                pending |= needs[number][name] - own
    return found


def inputs(phase: Phase, awake: set[Name]) -> Iterator[tuple[Seat, Edge]]:
    """The seats that sleeping processes must go on filling, each with an edge that fills it."""
    for move in phase.moves:
        if any(seat.process in awake for seat in _moved(move)):
            sleeping = (seat for seat in move if seat.process not in awake and not seat.weak)
            yield from ((seat, move[seat][0]) for seat in sleeping)


def _needs(processes: Mapping[str, Process], phase: Phase) -> dict[Name, set[Name]]:
    needs: dict[Name, set[Name]] = defaultdict(set)
    for name, places in phase.places.items():
        process = processes[name]
        needs[name] |= effects(process.locations[place].invariant for place in places).all_reads
        for edge in (edge for edge in process.edges if edge.source in places):
            needs[name] |= edge_effects(edge).all_reads
    for move in phase.moves:
        outputs = {
            seat.process
            for seat, edges in move.items()
            if _is_output(seat, edges, processes[seat.process], phase)
        }
        for seat in _moved(move):
            needs[seat.process] |= outputs
            for written in set().union(*(edge_effects(edge).writes for edge in move[seat])):
                needs[written].add(seat.process)
    return needs


def _moved(move: Move) -> Iterator[Seat]:
    """Those for which the move can be more than a loop that does nothing."""
    for seat, edges in move.items():
        if any(edge.source != edge.target or edge.updates for edge in edges):
            yield seat


def _is_output(seat: Seat, edges: list[Edge], process: Process, phase: Phase) -> bool:
    """A partner that is committed may be what allows the move, while another one is too."""
    places = phase.places[seat.process]
    committed = {p for p in places if process.locations[p].urgency is Urgency.COMMITTED}
    if any(edge.source in committed for edge in edges):
        return True
    return not seat.weak and not places - committed <= seat.ready
