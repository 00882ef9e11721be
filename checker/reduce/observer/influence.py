"""Which processes still matter to the query, in each phase of an observer.

A process influences another if it writes what the other reads, if it sends what moves the other,
or if the other needs it as a partner and it is not always ready to be one. That makes a receiver
which is always ready an input, and every other partner an output.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from checker.model.expressions import ClockRef, Const, Expr, Ref
from checker.model.network import Edge, Network, Process, Urgency
from checker.model.walk import edge_parts, walk
from checker.reduce.effects import MOST_REMEMBERED, Name, edge_effects, effects
from checker.reduce.observer.meetings import Seat
from checker.reduce.observer.sojourns import Move, Phase

Need = Name | tuple[Name, tuple[Expr, ...] | None]  # an element, or one that is not known


def relevant(
    network: Network, phases: Mapping[int, Phase], roots: Mapping[int, set[Need]]
) -> dict[int, set[Need]]:
    """What matters in a phase matters in all that lead to it."""
    processes = {process.name: process for process in network.processes}
    needs = {number: _needs(processes, phase) for number, phase in phases.items()}
    found: dict[int, set[Need]] = {number: set() for number in phases}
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


def inputs(phase: Phase, awake: set[Need]) -> Iterator[tuple[Seat, Edge]]:
    """The seats that sleeping processes must go on filling, each with an edge that fills it."""
    for move in phase.moves:
        if any(seat.process in awake for seat in _moved(move)):
            sleeping = (seat for seat in move if seat.process not in awake and not seat.weak)
            yield from ((seat, move[seat][0]) for seat in sleeping)


def _needs(processes: Mapping[str, Process], phase: Phase) -> dict[Need, set[Need]]:
    needs: dict[Need, set[Need]] = defaultdict(set)
    for name, places in phase.places.items():
        process = processes[name]
        needs[name] |= effects(process.locations[place].invariant for place in places).all_reads
        for edge in (edge for edge in process.edges if edge.source in places):
            needs[name] |= _reads_and_writes(edge)[0]
    for move in phase.moves:
        outputs = {
            seat.process
            for seat, edges in move.items()
            if _is_output(seat, edges, processes[seat.process], phase)
        }
        for seat in _moved(move):
            needs[seat.process] |= outputs
            for written in set().union(*(_reads_and_writes(edge)[1] for edge in move[seat])):
                needs[written].add(seat.process)
    return needs


@lru_cache(maxsize=MOST_REMEMBERED)
def _reads_and_writes(edge: Edge) -> tuple[set[Need], set[Need]]:
    """An array that the edge only indexes with constants counts element by element."""
    found = edge_effects(edge)
    arrays = {name for name in found.mentions if not isinstance(name, str) and name.shape}
    elements: dict[Name, set[Need]] = defaultdict(set)
    for node in walk(*edge_parts(edge), into_calls=True) if arrays else ():
        if isinstance(node, Ref | ClockRef):
            array = node.variable if isinstance(node, Ref) else node.clock
            fixed = [index for index in node.indices if isinstance(index, Const)]
            elements[array].add((array, node.indices if len(fixed) == len(array.shape) else None))
    reads, writes = set[Need](found.all_reads), set[Need](found.writes)
    for array in arrays & found.writes:
        writes |= elements[array]
    for array in arrays & found.all_reads:
        if (array, None) not in elements[array]:
            reads = reads - {array} | elements[array] | {(array, None)}
    return reads, writes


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
