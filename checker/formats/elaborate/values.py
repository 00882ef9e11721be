"""Types, and what a name or an expression can stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from checker.formats.limits import INT32_MAX, INT32_MIN
from checker.model.expressions import Clock, ClockRef, Expr, Function, Variable
from checker.model.network import Channel


class IntType(NamedTuple):
    """`ranged` says whether the model gave the range, which a select or an index type needs."""

    low: int
    high: int
    is_bool: bool = False
    ranged: bool = True


class ClockType(NamedTuple):
    pass


class ChannelType(NamedTuple):
    broadcast: bool
    urgent: bool


class ArrayType(NamedTuple):
    element: Type
    size: int
    first: int = 0


class StructType(NamedTuple):
    fields: tuple[tuple[str, Type], ...]


Simple = IntType | ClockType | ChannelType
Type = Simple | ArrayType | StructType

INT = IntType(-32768, 32767, ranged=False)
WIDE_INT = IntType(INT32_MIN, INT32_MAX, ranged=False)
BOOL = IntType(0, 1, is_bool=True)


class Leaf(NamedTuple):
    """One field of a type, such as `.header`, with the dimensions of every array around it."""

    path: str
    type: Simple
    shape: tuple[int, ...]


def leaves(kind: Type, path: str = "", shape: tuple[int, ...] = ()) -> Iterator[Leaf]:
    if isinstance(kind, ArrayType):
        yield from leaves(kind.element, path, (*shape, kind.size))
    elif isinstance(kind, StructType):
        for name, field in kind.fields:
            yield from leaves(field, f"{path}.{name}", shape)
    else:
        yield Leaf(path, kind, shape)


def compatible(one: Type, other: Type) -> bool:
    """Whether the two differ in no more than the ranges of their integers."""

    def outline(kind: Type) -> list[object]:
        return [(leaf.path, type(leaf.type), leaf.shape) for leaf in leaves(kind)]

    return outline(one) == outline(other)


def is_data(kind: Type) -> bool:
    return all(isinstance(leaf.type, IntType) for leaf in leaves(kind))


class NamedType(NamedTuple):
    """`type` is None for `void`."""

    type: Type | None
    is_const: bool = False
    is_meta: bool = False


Stored = Variable | Clock | Channel


class Place(NamedTuple):
    """Something declared, or a part of it. `stores` has one entry for each leaf of `type`, and
    `indices` apply to them all."""

    type: Type
    stores: tuple[Stored, ...]
    indices: tuple[Expr, ...] = ()
    writable: bool = True


class Number(NamedTuple):
    """`is_bool`: the value is 0 or 1. `timed`: it has a clock constraint or `deadlock` in it."""

    expr: Expr
    is_bool: bool = False
    timed: bool = False


class Time(NamedTuple):
    """`plus - minus + ticks`. With neither clock it is a time such as `0.5ms`."""

    plus: ClockRef | None
    minus: ClockRef | None
    ticks: Expr


class Compiled(NamedTuple):
    """`writes` has what the function may store to, its locals apart. An array or struct is
    returned through the last parameters."""

    function: Function
    writes: frozenset[Stored]


class Formal(NamedTuple):
    """How one parameter of a function is passed. A function cannot take a clock, so it is
    compiled anew for each of the `clocks` that it is given, and is passed their `indices`."""

    type: Type
    by_reference: bool
    is_const: bool
    clocks: tuple[Stored, ...] = ()
    indices: int = 0


class Callee(NamedTuple):
    formals: tuple[Formal, ...]
    result: Type | None
    compile: Callable[[tuple[Formal, ...]], Compiled]


class Instance(NamedTuple):
    """A process, as a query sees it."""

    name: str
    members: Mapping[str, object]


class Family(NamedTuple):
    """The processes that `system` made of a template with free parameters."""

    name: str
    ranges: tuple[IntType, ...]
    instances: Mapping[tuple[int, ...], Instance]


class Choices(NamedTuple):
    """An array of the host's whose elements are expressions."""

    elements: tuple[Expr, ...]


Value = Place | Number | Time | NamedType | Callee | Instance | Family | Choices


def describe(value: object) -> str:
    kind = value.type if isinstance(value, Place) else value
    if isinstance(kind, Number) and kind.timed:
        return "a clock constraint"
    if isinstance(kind, Time):
        return "a clock" if kind.plus or kind.minus else "a fraction"
    return _DESCRIPTIONS.get(type(kind), "a template")


_DESCRIPTIONS: dict[type, str] = {
    IntType: "a number",
    Number: "a number",
    ClockType: "a clock",
    ChannelType: "a channel",
    ArrayType: "an array",
    Choices: "an array",
    StructType: "a struct",
    NamedType: "a type",
    Callee: "a function",
    Instance: "a process",
    Family: "a set of processes",
}
