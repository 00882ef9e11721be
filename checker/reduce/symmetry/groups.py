"""Finds the parts of a network that are interchangeable, such as the processes of a scalar set.

Two processes that look alike suggest a swap: of their own variables, clocks and channels, of the
ids in which they differ, and of the other processes that go with these. The swap counts only if it
turns the network, and each goal, into itself. Members that can all be swapped with one of them can
be permuted in any way.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from checker.model.expressions import Block, Clock, ClockBound, ClockRef, Ref, Variable
from checker.model.network import Channel, Network, Process, Rendezvous
from checker.model.ranges import initial_range
from checker.model.reductions import Reduction, Removal
from checker.model.symmetry import Member, Symmetry
from checker.model.walk import Node, edge_parts, process_parts, walk
from checker.reduce.effects import Name, Names, edge_effects, effects
from checker.reduce.observer.switch_off import is_off
from checker.reduce.symmetry.id_types import Array, IdType, IdTypes, slot_range
from checker.reduce.symmetry.order import blocks_commute
from checker.reduce.symmetry.shapes import Catalogue, Shaper, Symbol
from checker.reduce.symmetry.swaps import Id, Pair, StateSwap, Swap, Token, declaration

Part = Process | Rendezvous
_MOST_LONERS = 12  # look-alikes that fail in a row, before the rest are given up
_MOST_IDS = 64  # in a set that no processes stand for


class _Outline(NamedTuple):
    """A part's shape without its names and ids, and those in the order in which they occur."""

    shape: int
    tokens: list[Token]


def find_symmetries(
    network: Network, observed: Collection[Node], watched: Collection[Node]
) -> tuple[Network, list[Removal]]:
    """`watched` are those of the `observed` whose truth the engine keeps in the state."""
    movers = [p for p in network.processes if not p.observer and not is_off(p)]
    paced = [p for p in movers if network.pace and network.pace in effects(process_parts(p)).writes]
    controlled = effects(part for process in paced for part in process_parts(process)).mentions
    sizes = Counter(len(process.edges) for process in movers)
    kinds = {p: _kind(p, controlled) for p in movers if sizes[len(p.edges)] > 1 and p not in paced}
    counts = Counter(kinds.values())
    movers = [process for process, kind in kinds.items() if counts[kind] > 1]
    if not movers and not _indexes_by_choice(network):
        return network, []
    finder = _Finder(network, observed, watched)
    groups: list[Symmetry] = []
    for family in finder.families(movers):
        taken = {name for group in groups for member in group.members for name in member.processes}
        groups += finder.groups(token for token in family if token not in taken)
    for ids in finder.sets_of_ids():
        groups += finder.groups(ids)
    if not groups:
        return network, []
    return replace(network, symmetries=tuple(groups)), [_removal(network, g) for g in groups]


def _kind(process: Process, controlled: Names) -> Hashable:
    """A first test of likeness, cheap enough for every network. A controller takes its steps in
    order, so whatever it deals with stays in place."""
    arrows = Counter((edge.source, edge.target, len(edge.updates)) for edge in process.edges)
    shared = controlled & effects(process_parts(process)).mentions if controlled else None
    return len(process.locations), frozenset(arrows.items()), shared


def _indexes_by_choice(network: Network) -> bool:
    return any(
        isinstance(node, Ref | ClockRef) and Ref(select) in node.indices
        for process in network.processes
        for edge in process.edges
        for select in edge.selects
        for node in walk(*edge_parts(edge))
    )


class _Finder:
    def __init__(
        self, network: Network, observed: Collection[Node], watched: Collection[Node]
    ) -> None:
        self._network, self._observed = network, observed
        self._catalogue = Catalogue(network.processes, IdTypes(network, observed))
        self._slots = self._catalogue.types.slots()
        self._used_ids: set[Hashable] = set()
        edges = [edge for process in network.processes for edge in process.edges]
        self._written = set[Name]().union(*(edge_effects(edge).writes for edge in edges))
        self._pinned = _pinned_clocks(network, observed, watched)
        self._ordered = _hearing_in_order(network)
        self._plain = Shaper(self._catalogue, Swap().symbol, Swap().id_value)
        self._plain_shape = cache(partial(_shape, self._plain))
        self._outline = cache(self._outlined)
        self._users = cache(self._users_of)
        self._symbols: dict[Part, set[Token]] = {p: _symbols(p) for p in network.processes}
        self._symbols.update((each, set(self._outline(each).tokens)) for each in network.rendezvous)

    def families(self, processes: Iterable[Process]) -> Iterable[list[Token]]:
        alike: dict[int, list[Token]] = defaultdict(list)
        for process in processes:
            alike[self._outline(process).shape].append(process.name)
        return alike.values()

    def sets_of_ids(self) -> Iterator[list[Token]]:
        """Those that edges choose from and that index the state, but belong to no process."""
        selects = {v for p in self._network.processes for edge in p.edges for v in edge.selects}
        for root, slots in self._slots.items():
            chosen = next((slot for slot in slots if slot in selects), None)
            if chosen and root not in self._used_ids and any(type(s) is tuple for s in slots):
                yield [Id(root, value - slots[chosen]) for value in slot_range(chosen)[:_MOST_IDS]]

    def groups(self, family: Iterable[Token]) -> list[Symmetry]:
        """Trying only the last group and the largest keeps a long ring of processes cheap."""
        found: dict[Token, list[Pair]] = {}
        for token in family:
            if len(found) > _MOST_LONERS and not any(found.values()):
                break
            largest = sorted(found, key=lambda pivot: len(found[pivot]))[-1:]
            for pivot in dict.fromkeys((*largest, *list(found)[-3:])):
                if (pair := self._verified(pivot, token)) and _extends(found[pivot], pair):
                    found[pivot].append(pair)
                    break
            else:
                found[token] = []
        return [
            Symmetry((pairs[0].first, *(pair.second for pair in pairs)), pairs[0].holders)
            for pairs in found.values()
            if pairs
        ]

    def _users_of(self, token: Token) -> dict[Part, None]:
        if isinstance(token, Id):
            return {part: None for part in self._symbols if token in self._outline(part).tokens}
        return {part: None for part, symbols in self._symbols.items() if token in symbols}

    def _outlined(self, part: Part) -> _Outline:
        tokens: list[Token] = []

        def id_value(kind: IdType, value: int) -> Hashable:
            tokens.append(Id(kind.root, value - kind.offset))
            return None

        def symbol(name: Symbol) -> Hashable:
            tokens.append(name)
            if isinstance(name, Variable) and not name.shape and name not in self._written:
                kind = self._catalogue.types.resolve(IdType(name, 0))
                value = initial_range(name)[0]  # a parameter, in all but name
                return declaration(name), id_value(kind, value) if kind else value
            return declaration(name) if isinstance(name, Array) else None

        return _Outline(_shape(Shaper(self._catalogue, symbol, id_value), part), tokens)

    def _guess(self, first: Token, second: Token) -> Swap:
        swap, pending, processes = Swap(), [(first, second)], self._catalogue.processes

        def match(one: Part, other: Part) -> None:
            pending.extend(
                zip(self._outline(one).tokens, self._outline(other).tokens, strict=False)
            )

        for one, other in pending:
            if not swap.add(one, other):
                continue
            if isinstance(one, str) and isinstance(other, str):
                match(processes[one], processes[other])
            theirs = [part for part in self._users(other) if part not in self._users(one)]
            for mine in (part for part in self._users(one) if part not in self._users(other)):
                shape = self._outline(mine).shape
                if twin := next((p for p in theirs if self._outline(p).shape == shape), None):
                    theirs.remove(twin)
                    match(mine, twin)
        return swap

    def _verified(self, first: Token, second: Token) -> Pair | None:
        swap = self._guess(first, second)
        shaper = Shaper(self._catalogue, swap.symbol, swap.id_value)
        parts = dict.fromkeys(part for token in swap.image for part in self._users(token))
        unmatched = Counter(map(self._plain_shape, parts))
        for part in parts:
            shape = _shape(shaper, part)
            unmatched[shape] -= 1
            if unmatched[shape] < 0:
                return None
        if any(shaper.node(node) != self._plain.node(node) for node in self._observed):
            return None
        pair = StateSwap(swap, self._slots).pair(self._network)
        if not pair or not (pair.first.processes or pair.first.variables or pair.first.clocks):
            return None
        clocks = {clock for member in pair[:2] for clock, _ in member.clocks}
        if clocks & self._pinned or self._ordered.intersection(swap.image):
            return None
        self._used_ids |= {token.root for token in swap.pairs if isinstance(token, Id)}
        return pair


def _symbols(process: Process) -> set[Token]:
    puts = (at for edge in process.edges for at in edge.puts)
    found: set[Token] = {process.name, *effects([*process_parts(process), *puts]).mentions}
    found.update(edge.sync.channel for edge in process.edges if edge.sync)
    found.update((process.name, edge.event) for edge in process.edges if edge.event is not None)
    return found


def _shape(shaper: Shaper, part: Part) -> int:
    return shaper.process(part) if isinstance(part, Process) else shaper.rendezvous(part)


def _extends(pairs: list[Pair], new: Pair) -> bool:
    """Whether it swaps the same first member with one that shares nothing with the others."""

    def things(member: Member) -> set[Hashable]:
        return {*member.processes, *member.variables, *member.clocks, *enumerate(member.ids)}

    return all(
        (pair.first, pair.holders) == (new.first, new.holders)
        and things(pair.second).isdisjoint(things(new.second))
        for pair in pairs
    )


def _pinned_clocks(
    network: Network, observed: Collection[Node], watched: Collection[Node]
) -> set[Name]:
    """The engine keeps facts about these that no permutation would move."""
    parts = itertools.chain(observed, *map(process_parts, network.processes))
    diagonals = [n for n in walk(*parts) if isinstance(n, ClockBound) and n.left and n.right]
    clocks = {name for name in effects([*watched, *diagonals]).reads if isinstance(name, Clock)}
    return {*clocks, *filter(None, [network.pace])}


def _hearing_in_order(network: Network) -> set[Token]:
    """The processes whose place in the network shows: observers, and some broadcast receivers."""
    hearers: dict[Channel, list[tuple[str, Block]]] = defaultdict(list)
    for process in network.processes:
        for edge in process.edges:
            if edge.sync and edge.sync.channel.broadcast and not edge.sync.sends:
                hearers[edge.sync.channel].append((process.name, edge.updates))
    ordered = (name for each in hearers.values() if not blocks_commute(each) for name, _ in each)
    return {*ordered, *(process.name for process in network.processes if process.observer)}


def _removal(network: Network, group: Symmetry) -> Removal:
    names = [" with ".join(member.processes) for member in group.members]
    processes = [p for p in network.processes if p.name in group.members[0].processes]
    if processes:
        span = processes[0].locations[processes[0].initial].span
        what = f"the states that differ only in the order of {', '.join(names)}"
    else:
        array, _ = (group.members[0].variables or group.members[0].clocks)[0]
        edges = (edge for process in network.processes for edge in process.edges)
        span = next((e.span for e in edges if e.selects), network.processes[0].locations[0].span)
        what = f"the states that differ only in the order of {len(names)} places in '{array.name}'"
    why = "they behave alike, and the query does not tell them apart"
    return Removal(Reduction.SYMMETRY, span, what, why)
