"""What a network can do in a discrete state, whatever the clocks say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

from checker.model.expressions import Variable
from checker.model.network import Channel, Edge, Location, Urgency
from checker.parametric.constraints import Constraint, Split, Undecided, cases
from checker.parametric.evaluation import Evaluation, Layout, OutOfRange
from checker.parametric.products import Operation
from checker.parametric.terms import Term
from checker.parametric.zones import Guard


class Discrete(NamedTuple):
    locations: tuple[int, ...]
    values: tuple[Term, ...]


class Part(NamedTuple):
    """One process's share in a move."""

    process: int
    edge: Edge
    selected: tuple[tuple[Variable, int], ...]


class Move(NamedTuple):
    """`absent` are the parts that would have to join in if their guards held."""

    parts: tuple[Part, ...] = ()
    absent: tuple[Part, ...] = ()
    channel: tuple[Channel, int] | None = None


class Arrival(NamedTuple):
    discrete: Discrete
    resets: tuple[tuple[int, Term], ...]
    invariant: Guard
    may_wait: bool


class Effect(NamedTuple):
    """A move needs its guard, and that none of the `obstacles` holds."""

    guard: Guard
    obstacles: tuple[Guard, ...]
    arrival: Arrival | Undecided
    operations: tuple[Operation, ...] = ()


class Transition(NamedTuple):
    move: Move
    condition: Constraint
    effect: Effect


class _Offer(NamedTuple):
    part: Part
    is_sure: bool
    channel: tuple[Channel, int] | None


class Transitions:
    """They are worked out once for each discrete state, under a constraint that always holds."""

    def __init__(self, layout: Layout, given: Constraint) -> None:
        self._layout, self._given, self._network = layout, given, layout.network
        self._known: dict[Discrete, list[Transition]] = {}
        self._edges: dict[tuple[int, int], list[Edge]] = defaultdict(list)
        for number, process in enumerate(self._network.processes):
            for edge in process.edges:
                self._edges[number, edge.source].append(edge)
        self._has_urgency = any(channel.urgent for channel in self._network.channels)

    def initial(self) -> list[Transition]:
        locations = tuple(process.initial for process in self._network.processes)
        start = Discrete(locations, self._layout.first_values())
        return list(self._transitions(start, Move(), (), self._given))

    def leaving(self, here: Discrete) -> list[Transition]:
        if here not in self._known:
            self._known[here] = list(self._leaving(here))
        return self._known[here]

    def _leaving(self, here: Discrete) -> Iterator[Transition]:
        locations = self._locations(here.locations)
        committed = {n for n, each in enumerate(locations) if each.urgency is Urgency.COMMITTED}
        for case, moves in cases(self._given, partial(self._moves, here)):
            if isinstance(moves, Undecided):
                yield Transition(Move(), case, Effect((), (), moves))
                continue
            if committed:
                moves = [m for m in moves if any(part.process in committed for part in m.parts)]
            ranks = list(map(self._priority, moves))
            for move, rank in zip(moves, ranks, strict=True):
                higher = [m.parts for m, other in zip(moves, ranks, strict=True) if other > rank]
                rivals = [*higher, *((part,) for part in move.absent)]
                yield from self._transitions(here, move, rivals, case)

    def _transitions(
        self, here: Discrete, move: Move, rivals: Sequence[Sequence[Part]], given: Constraint
    ) -> Iterator[Transition]:
        for case, effect in cases(given, partial(self._effect, here, move, rivals)):
            if isinstance(effect, Undecided):
                yield Transition(move, case, Effect((), (), effect))
            elif effect:
                yield Transition(move, case, effect)

    def _effect(
        self, here: Discrete, move: Move, rivals: Sequence[Sequence[Part]], case: Constraint
    ) -> Effect | None:
        evaluation = Evaluation(self._layout, *here, case)
        guard = _joint_guard(move.parts, evaluation)
        if guard is None:
            return None
        guards = (_joint_guard(parts, evaluation) for parts in rivals)
        obstacles = tuple(each for each in guards if each is not None)
        operations = self._operations(move, evaluation, sends=False)
        try:
            arrival = self._arrival(move, evaluation, case)
        except Undecided as reason:
            if isinstance(reason, OutOfRange) and self._network.range_errors_disable:
                return None
            return Effect(guard, obstacles, reason, operations)
        operations += self._operations(move, evaluation, sends=True)
        return Effect(guard, obstacles, arrival, operations) if arrival else None

    def _operations(self, move: Move, evaluation: Evaluation, sends: bool) -> tuple[Operation, ...]:
        return tuple(
            Operation(
                self._network.queues.index(each.queue), sends, evaluation.number(each.message)
            )
            for part in move.parts
            for each in part.edge.transfers
            if each.sends == sends
        )

    def _arrival(self, move: Move, evaluation: Evaluation, case: Constraint) -> Arrival | None:
        for part in move.parts:
            evaluation.bind(part.selected).run(part.edge.updates)
        for part in move.parts:
            evaluation.locations[part.process] = part.edge.target
        for number, process in enumerate(self._network.processes):
            for edge in self._edges[number, evaluation.locations[number]] * process.observer:
                if evaluation.truth(edge.guard):
                    evaluation.run(edge.updates)
                    evaluation.locations[number] = edge.target
                    break
        invariant: Guard = ()
        for location in self._locations(evaluation.locations):
            if (guard := evaluation.guard(location.invariant)) is None:
                return None
            invariant += guard
        there = Discrete(tuple(evaluation.locations), tuple(evaluation.values))
        resets = tuple(evaluation.resets.items())
        return Arrival(there, resets, invariant, self.may_wait(there, case))

    def may_wait(self, here: Discrete, case: Constraint) -> bool:
        if any(each.urgency is not Urgency.NONE for each in self._locations(here.locations)):
            return False
        if not self._has_urgency:
            return True
        evaluation = Evaluation(self._layout, *here, case)
        urgent = (m for m in self._moves(here, case) if m.channel and m.channel[0].urgent)
        return all(_joint_guard(move.parts, evaluation) is None for move in urgent)

    def _locations(self, numbers: Sequence[int]) -> list[Location]:
        return [p.locations[n] for p, n in zip(self._network.processes, numbers, strict=True)]

    def _moves(self, here: Discrete, case: Constraint) -> list[Move]:
        """All whose guards may hold."""
        offers = list(self._offers(here, Evaluation(self._layout, *here, case)))
        moves = []
        for offer in offers:
            edge = offer.part.edge
            if edge.sync is None and edge.event is None:
                moves.append(Move((offer.part,)))
            elif edge.sync and edge.sync.sends:
                moves += _synchronised(offer, offers)
        for rendezvous in self._network.rendezvous:
            groups = []
            for member in rendezvous:
                wanted = self._layout.processes[member.process], member.event
                fitting = [o for o in offers if (o.part.process, o.part.edge.event) == wanted]
                groups.append(_choices(fitting, may_stay_out=member.weak))
            moves += [move for move in _combined(groups, None) if move.parts]
        return moves

    def _offers(self, here: Discrete, evaluation: Evaluation) -> Iterator[_Offer]:
        for number, process in enumerate(self._network.processes):
            for edge in () if process.observer else self._edges[number, here.locations[number]]:
                for values in product(*(range(v.low, v.high + 1) for v in edge.selects)):
                    part = Part(number, edge, tuple(zip(edge.selects, values, strict=True)))
                    try:
                        guard = _joint_guard((part,), evaluation)
                        if guard is None:
                            continue
                        is_sure = not guard
                    except Split:  # left to the move, so that it does not split the other moves
                        is_sure = False
                    sync, channel = edge.sync, None
                    if sync:
                        channel = (
                            sync.channel,
                            evaluation.position(sync.channel.shape, sync.indices),
                        )
                    yield _Offer(part, is_sure, channel)

    def _priority(self, move: Move) -> tuple[int, int]:
        network, rank = self._network, self._network.default_priority
        if move.channel and move.channel[0].priorities:
            rank = move.channel[0].priorities[move.channel[1]]
        return rank, max(network.processes[part.process].priority for part in move.parts)


def _joint_guard(parts: Sequence[Part], evaluation: Evaluation) -> Guard | None:
    joint: Guard = ()
    for part in parts:
        if (guard := evaluation.bind(part.selected).guard(part.edge.guard)) is None:
            return None
        joint += guard
    return joint


def _synchronised(sender: _Offer, offers: list[_Offer]) -> list[Move]:
    assert sender.channel
    receivers: dict[int, list[_Offer]] = defaultdict(list)
    for offer in offers:
        listens = offer.part.edge.sync and not offer.part.edge.sync.sends
        if (
            listens
            and offer.channel == sender.channel
            and offer.part.process != sender.part.process
        ):
            receivers[offer.part.process].append(offer)
    if sender.channel[0].broadcast:
        groups = [_choices(group, may_stay_out=True) for group in receivers.values()]
    else:
        groups = [[Move((offer.part,)) for group in receivers.values() for offer in group]]
    return _combined([[Move((sender.part,))], *groups], sender.channel)


def _choices(offers: list[_Offer], may_stay_out: bool) -> list[Move]:
    """The ways in which one process can take part."""
    choices = [Move((offer.part,)) for offer in offers]
    if may_stay_out and not any(offer.is_sure for offer in offers):
        choices.append(Move(absent=tuple(offer.part for offer in offers)))
    return choices


def _combined(groups: list[list[Move]], channel: tuple[Channel, int] | None) -> list[Move]:
    return [
        Move(sum((m.parts for m in chosen), ()), sum((m.absent for m in chosen), ()), channel)
        for chosen in product(*groups)
    ]
