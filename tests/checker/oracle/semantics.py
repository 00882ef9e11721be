"""What a network can do in one state with exact clock values."""

from itertools import product
from typing import NamedTuple

from checker.model.expressions import Storage
from checker.model.network import Edge, Urgency
from tests.checker.oracle.evaluate import Evaluator, OutOfRange, initial_values, values_of


class State(NamedTuple):
    locations: tuple
    values: tuple
    clocks: tuple

    def later(self, delay):
        return self._replace(clocks=tuple(clock + delay for clock in self.clocks))


class Part(NamedTuple):
    """One process's share in a transition. `channel` is a (channel, element) pair or None."""

    process: int
    edge: Edge
    selected: tuple
    channel: tuple | None


class Semantics:
    """A clock value of `scale` is one tick."""

    def __init__(self, network, scale=1):
        self.network = network
        self.scale = scale
        self.numbers = {process.name: n for n, process in enumerate(network.processes)}
        self.variables = [v for v in network.variables if v.storage is Storage.STATE]
        self.offsets = _offsets(self.variables) | _offsets(network.clocks)

    def initial(self):
        state = State(
            tuple(process.initial for process in self.network.processes),
            tuple(value for variable in self.variables for value in initial_values(variable)),
            (0,) * sum(clock.size for clock in self.network.clocks),
        )
        return self.fire(state, ())[0]

    def invariants_hold(self, state):
        evaluator = Evaluator(self, state)
        return all(evaluator.value(location.invariant) for location in self._locations(state))

    def may_wait(self, state):
        if any(location.urgency is not Urgency.NONE for location in self._locations(state)):
            return False
        return not any(channel.urgent for channel in self.network.channels) or not any(
            move[0].channel and move[0].channel[0].urgent for move in self._guarded_moves(state)
        )

    def moves(self, state):
        """The tuples of parts that guards, committed locations and priorities allow."""
        moves = list(self._guarded_moves(state))
        locations = self._locations(state)
        committed = {n for n, here in enumerate(locations) if here.urgency is Urgency.COMMITTED}
        if committed:
            moves = [move for move in moves if any(part.process in committed for part in move)]
        highest = max(map(self._priority, moves), default=None)
        return [move for move in moves if self._priority(move) == highest]

    def fire(self, state, move):
        """The state after a move and the clocks it set, or None if it cannot be completed."""
        evaluator = Evaluator(self, state)
        locations = evaluator.locations = list(state.locations)
        try:
            for part in move:
                evaluator.bind(part.selected).run(part.edge.updates)
        except OutOfRange:
            if self.network.range_errors_disable:
                return None
            raise
        for part in move:
            locations[part.process] = part.edge.target
        for n, process in enumerate(self.network.processes):
            for edge in process.edges if process.observer else ():
                if edge.source == locations[n] and evaluator.value(edge.guard):
                    evaluator.run(edge.updates)
                    locations[n] = edge.target
                    break
        after = State(tuple(locations), tuple(evaluator.values), tuple(evaluator.clocks))
        return (after, evaluator.resets) if self.invariants_hold(after) else None

    def _locations(self, state):
        return [
            p.locations[n] for p, n in zip(self.network.processes, state.locations, strict=True)
        ]

    def _ready_parts(self, state):
        evaluator = Evaluator(self, state)
        for n, process in enumerate(self.network.processes):
            for edge in () if process.observer else process.edges:
                if edge.source != state.locations[n]:
                    continue
                for values in product(*map(values_of, edge.selects)):
                    selected = tuple(zip(edge.selects, values, strict=True))
                    if evaluator.bind(selected).value(edge.guard):
                        sync = edge.sync
                        element = sync and evaluator.element(sync.channel.shape, sync.indices)
                        yield Part(n, edge, selected, sync and (sync.channel, element))

    def _guarded_moves(self, state):
        ready = list(self._ready_parts(state))
        for part in ready:
            if part.channel is None and part.edge.event is None:
                yield (part,)
            elif part.channel and part.edge.sync.sends:
                yield from _synchronisations(part, ready)
        for rendezvous in self.network.rendezvous:
            choices = []
            for member in rendezvous:
                wanted = (self.numbers[member.process], member.event)
                offers = [part for part in ready if (part.process, part.edge.event) == wanted]
                if offers or not member.weak:
                    choices.append(offers)
            yield from product(*choices) if choices else ()

    def _priority(self, move):
        channel, element = move[0].channel or (None, None)
        ranked = channel and channel.priorities
        return (
            channel.priorities[element] if ranked else self.network.default_priority,
            max(self.network.processes[part.process].priority for part in move),
        )


def _synchronisations(sender, ready):
    receivers = {}
    for part in ready:
        listens = part.channel == sender.channel and not part.edge.sync.sends
        if listens and part.process != sender.process:
            receivers.setdefault(part.process, []).append(part)
    if sender.edge.sync.channel.broadcast:
        return product([sender], *receivers.values())
    return [(sender, part) for parts in receivers.values() for part in parts]


def _offsets(declarations):
    offsets, used = {}, 0
    for declaration in declarations:
        offsets[declaration] = used
        used += declaration.size
    return offsets
