"""Sojourn sets: where each process may be while an observer is in one of its locations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from checker.model.network import Edge, Network, Process
from checker.reduce.observer.meetings import Meeting, Seat

_MOST_WORK = 1_000_000  # edges looked at
Move = dict[Seat, list[Edge]]  # a meeting, with the edges that each seat can take in one phase


@dataclass
class Phase:
    """A location of the observer. `after` has those that it can go to next."""

    places: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    moves: list[Move] = field(default_factory=list)
    after: set[int] = field(default_factory=set)


def single_phase(network: Network, ways: list[Meeting]) -> dict[int, Phase]:
    """Without an observer, every process may be anywhere."""
    phase = Phase({each.name: set(range(len(each.locations))) for each in network.processes})
    phase.moves = list(_moves(ways, phase))
    return {0: phase}


def phases(network: Network, ways: list[Meeting], observer: Process) -> dict[int, Phase] | None:
    """By the observer's location, for those that it may reach. None if that takes too long."""
    found: dict[int, Phase] = defaultdict(Phase)
    for process in network.processes:
        found[observer.initial].places[process.name].add(process.initial)
    cost = len(network.processes) + sum(len(seat.edges) for way in ways for seat in way)
    pending = {observer.initial}
    for _ in range(_MOST_WORK // cost):
        if not pending:
            return dict(found)
        here = min(pending)
        pending.remove(here)
        phase = found[here]
        phase.moves = []
        for move in _moves(ways, phase):
            phase.moves.append(move)
            arrivals = {seat.process: _targets(seat, edges, phase) for seat, edges in move.items()}
            for there in arrivals.get(observer.name, {here}):
                phase.after.add(there)
                stayers = {} if there == here else phase.places
                for name, places in (stayers | arrivals | {observer.name: {there}}).items():
                    if not places <= found[there].places[name]:
                        found[there].places[name] |= places
                        pending.add(there)
    return None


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
