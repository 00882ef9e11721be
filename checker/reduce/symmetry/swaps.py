"""Exchanges of two parts of a network: guessing one, and what it does to a state."""

import itertools
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from checker.model.expressions import Clock, Storage, Variable
from checker.model.network import Channel, Network
from checker.model.ranges import initial_range
from checker.model.symmetry import Member
from checker.reduce.symmetry.id_types import Array, IdType, Slot, slot_range
from checker.reduce.symmetry.shapes import Symbol


class Id(NamedTuple):
    """A value of a type of ids."""

    root: Slot
    value: int


Token = Symbol | Id
T = TypeVar("T", Variable, Clock)


class Pair(NamedTuple):
    first: Member
    second: Member
    holders: tuple[Variable, ...]


@dataclass
class Swap:
    """`pairs` lead from what is one member's to what is the other's, and `image` both ways."""

    pairs: dict[Token, Token] = field(default_factory=dict)
    image: dict[Token, Token] = field(default_factory=dict)
    _roots: set[Slot] = field(default_factory=set)

    def add(self, first: Token, second: Token) -> bool:
        """Whether that is a new pair. The first guess stands, and each type has one at most."""
        if first == second or type(first) is not type(second):
            return False
        if first in self.image or second in self.image:
            return False
        if isinstance(first, Id) and isinstance(second, Id):
            if first.root != second.root or first.root in self._roots:
                return False
            self._roots.add(first.root)
        self.pairs[first] = second
        self.image |= {first: second, second: first}
        return True

    def symbol(self, symbol: Symbol) -> Hashable:
        return self.image.get(symbol, symbol)

    def id_value(self, kind: IdType, value: int) -> int:
        other = self.image.get(Id(kind.root, value - kind.offset))
        return other.value + kind.offset if isinstance(other, Id) else value


class StateSwap:
    """A swap, applied to declarations. `slots` has those of each type, with their offsets."""

    def __init__(self, swap: Swap, slots: Mapping[Slot, Mapping[Slot, int]]) -> None:
        self._swap = swap
        self._values: dict[Slot, tuple[int, int]] = {}
        self._closed = True
        for first, second in swap.pairs.items():
            if isinstance(first, Id) and isinstance(second, Id):
                for slot, offset in slots[first.root].items():
                    both = first.value + offset, second.value + offset
                    inside = [value in slot_range(slot) for value in both]
                    self._closed &= inside[0] == inside[1]
                    self._values |= {slot: both} if inside[0] else {}

    def pair(self, network: Network) -> Pair | None:
        """None if the declarations are not alike, or a member's cells do not form a plain list."""
        touched = [*self._swap.image, *(s[0] if isinstance(s, tuple) else s for s in self._values)]
        if not self._closed or not all(self._fits(a) for a in touched if isinstance(a, Array)):
            return None
        state = [each for each in network.variables if each.storage is Storage.STATE]
        holders = tuple(variable for variable in state if variable in self._values)
        names = [p.name for p in network.processes if p.name in self._swap.pairs]
        first, second = (
            Member(
                tuple(str(self._swap.pairs[name]) if side else name for name in names),
                tuple(cell for each in state for cell in self._cells(each, side)),
                tuple(cell for each in network.clocks for cell in self._cells(each, side)),
                tuple(self._values[holder][side] for holder in holders),
            )
            for side in (0, 1)
        )
        return Pair(first, second, holders)

    def _axes(self, array: Array) -> list[tuple[int, int] | None]:
        return [self._values.get((array, axis)) for axis in range(len(array.shape))]

    def _fits(self, array: Array) -> bool:
        other = self._swap.symbol(array)
        assert isinstance(other, Array)
        moved_axes = sum(axis is not None for axis in self._axes(array))
        if declaration(array) != declaration(other) or self._axes(array) != self._axes(other):
            return False
        if self._values.get(array) != self._values.get(other):
            return False
        if isinstance(array, Channel):
            assert isinstance(other, Channel)
            return not array.priorities or self._moved(array, array.priorities) == other.priorities
        if isinstance(array, Clock) or array.storage is Storage.STATE:
            return moved_axes + (other is not array) <= 1
        assert isinstance(other, Variable)
        is_table = array.storage in (Storage.CONSTANT, Storage.META)
        return not is_table or self._moved(array, _initial(array)) == _initial(other)

    def _moved(self, array: Array, contents: tuple[int, ...]) -> tuple[int, ...]:
        by_position = dict(zip(_positions(array), contents, strict=True))
        sources = (tuple(map(_exchanged, each, self._axes(array))) for each in by_position)
        return tuple(_exchanged(by_position[each], self._values.get(array)) for each in sources)

    def _cells(self, array: T, side: int) -> Iterator[tuple[T, int]]:
        if array in self._swap.pairs:
            owner = self._swap.pairs[array] if side else array
            assert isinstance(owner, type(array))
            yield from ((owner, element) for element in range(array.size))
        for axis, values in enumerate(self._axes(array)):
            for element, position in enumerate(_positions(array) if values else ()):
                if values and position[axis] == values[side]:
                    yield array, element


def declaration(array: Array) -> Hashable:
    """All but its name and initial value."""
    if isinstance(array, Variable):
        return array.shape, array.low, array.high, array.storage
    if isinstance(array, Channel):
        return array.shape, array.broadcast, array.urgent, bool(array.priorities)
    return array.shape


def _initial(variable: Variable) -> tuple[int, ...]:
    return variable.initial or (initial_range(variable)[0],) * variable.size


def _positions(array: Array) -> Iterator[tuple[int, ...]]:
    return itertools.product(*map(range, array.shape))


def _exchanged(value: int, pair: tuple[int, int] | None) -> int:
    return sum(pair) - value if pair and value in pair else value
