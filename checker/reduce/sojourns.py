"""Sojourn sets: where each process may be while an observer is in one of its locations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from checker.model.network import Edge, Network, Process
from checker.reduce.meetings import Meeting, Seat, meetings

Move = dict[Seat, list[Edge]]  # a meeting, with the edges that each seat can take in one phase


@dataclass
class Phase:
    """A location of the observer. `after` has those that it can go to next."""

    places: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    moves: list[Move] = field(default_factory=list)
    after: set[int] = field(default_factory=set)


def phases(network: Network, observer: Process | None) -> dict[int, Phase]:
    """By the observer's location, for those that it may reach. No observer gives one phase."""
    ways = meetings(network)
    first = observer.initial if observer else 0
    found: dict[int, Phase] = defaultdict(Phase)
    for process in network.processes:
        found[first].places[process.name].add(process.initial)
    pending = {first}
    while pending:
        here = min(pending)
        pending.remove(here)
        phase = found[here]
        phase.moves = []
        for move in _moves(ways, phase):
            phase.moves.append(move)
            for there in _observer_targets(move, here, observer, phase):
                phase.after.add(there)
                arrivals = {} if there == here else dict(phase.places)
                arrivals |= {seat.process: _targets(seat, move[seat], phase) for seat in move}
                arrivals |= {observer.name: {there}} if observer else {}
                for name, places in arrivals.items():
                    if not places <= found[there].places[name]:
                        found[there].places[name] |= places
                        pending.add(there)
    return dict(found)


def _moves(ways: list[Meeting], phase: Phase) -> Iterator[Move]:
    for meeting in ways:
        move: Move = {}
        for seat in meeting:
            places = phase.places[seat.process]
            if edges := [edge for edge in seat.edges if edge.source in places]:
                move[seat] = edges
            elif not seat.weak:
                break
        else:
            yield move


def _targets(seat: Seat, edges: list[Edge], phase: Phase) -> set[int]:
    stays = phase.places[seat.process] - seat.ready if seat.weak else set()
    return stays | {edge.target for edge in edges}


def _observer_targets(move: Move, here: int, observer: Process | None, phase: Phase) -> set[int]:
    for seat, edges in move.items():
        if observer and seat.process == observer.name:
            return _targets(seat, edges, phase)
    return {here}
