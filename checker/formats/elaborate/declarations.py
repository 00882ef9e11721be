"""Declares variables, constants, clocks, channels and types."""

import itertools
import math
from collections.abc import Iterator

from checker.formats.elaborate import calls, constants, operators
from checker.formats.elaborate.context import Context, Located
from checker.formats.elaborate.expressions import computed, number, types, value
from checker.formats.elaborate.names import value_of
from checker.formats.elaborate.values import (
    ArrayType,
    ChannelType,
    IntType,
    Leaf,
    NamedType,
    Number,
    Place,
    Stored,
    StructType,
    Type,
    describe,
    is_data,
    leaves,
)
from checker.formats.host import Refusal
from checker.formats.language import syntax
from checker.model.expressions import Clock, Const, Expr, Ref, Storage, Variable
from checker.model.network import Channel

Initializer = syntax.Expression | syntax.Braces


def declare_types(node: syntax.Typedef, cx: Context) -> None:
    base = types(cx).named(node.type)
    for declarator in node.declarators:
        cx.define(declarator.name, base._replace(type=types(cx).declared(base, declarator)))


def declare_variables(node: syntax.Variables, cx: Context) -> None:
    base = types(cx).named(node.type)
    for declarator in node.declarators:
        kind = types(cx).declared(base, declarator)
        if len(cx.scope.maps) > 1 or not _repeats_host(declarator, kind, cx):
            declare(declarator.name, base._replace(type=kind), declarator.initializer, cx)


def _repeats_host(declarator: syntax.Declarator, kind: Type, cx: Context) -> bool:
    """UPPAAL's editor rejects a name that is not declared, so a model may declare the host's."""
    name, host = declarator.name.name, cx.assembly.host
    theirs = [(leaf, host.names.get(name + leaf.path)) for leaf in leaves(kind)]
    if all(meaning is None for _, meaning in theirs):
        return False
    for leaf, meaning in theirs:
        known = meaning is not None and not isinstance(meaning, Refusal)
        if meaning is None or not known or describe(value_of(meaning, False)) != _described(leaf):
            raise cx.error(
                declarator.name, f"'{name}' is predeclared, and as something else", "rename it"
            )
    if declarator.initializer:
        raise cx.error(
            declarator.name,
            f"'{name}' is predeclared, so it cannot be given a value here",
            "assign it on an edge out of a committed initial location",
        )
    return True


def _described(leaf: Leaf) -> str:
    return "an array" if leaf.shape else describe(leaf.type)


def declare(
    name: syntax.Name,
    named: NamedType,
    initializer: Initializer | None,
    cx: Context,
    origin: Context | None = None,
) -> tuple[Stored, ...]:
    """Returns what it has stored. `origin` is where the initializer stands, if not in `cx`."""
    kind = named.type
    assert kind is not None
    if initializer is None and named.is_const:
        raise cx.error(name, f"the constant '{name.name}' needs a value")
    if initializer is not None and not is_data(kind):
        raise cx.error(name, "a clock starts at 0, and neither it nor a channel is given a value")
    storage = (
        Storage.CONSTANT if named.is_const else Storage.META if named.is_meta else Storage.STATE
    )
    origin = origin or cx
    derived = named.is_const and initializer and constants.derived(kind, initializer, origin)
    initial = _initial_values(kind, initializer, origin) if initializer and not derived else {}
    adjusted = None
    if named.is_const and isinstance(kind, IntType) and not cx.frame:
        adjusted = constants.adjusted(name, kind, None if derived else initial[""][0], cx)
    if adjusted or derived:
        cx.define(name, adjusted or derived)
        return ()
    stores = []
    for leaf in leaves(kind):
        full_name = cx.assembly.unique(cx.prefix + name.name + leaf.path)
        kept = Storage.STATE if full_name in cx.assembly.lasting else storage
        store = _store(full_name, leaf, tuple(initial.get(leaf.path, ())), kept)
        if isinstance(store, Variable) and not initializer and not store.low <= 0 <= store.high:
            raise cx.error(
                name,
                f"'{name.name}{leaf.path}' starts at 0, which is not in {store.low}..{store.high}",
                "give it an initial value",
            )
        if leaf.shape or storage is not Storage.CONSTANT:
            cx.add(name, store, math.prod(leaf.shape))
        stores.append(store)
    place = Place(kind, tuple(stores), writable=not named.is_const)
    cx.define(name, operators.loaded(place) if named.is_const else place)
    return place.stores


def _store(name: str, leaf: Leaf, initial: tuple[int, ...], storage: Storage) -> Stored:
    kind = leaf.type
    if isinstance(kind, IntType):
        initial = initial if any(initial) or storage is Storage.CONSTANT else ()
        return Variable(name, kind.low, kind.high, leaf.shape, initial, storage, kind.is_bool)
    if isinstance(kind, ChannelType):
        return Channel(name, leaf.shape, kind.broadcast, kind.urgent)
    return Clock(name, leaf.shape)


def _initial_values(kind: Type, initializer: Initializer, cx: Context) -> dict[str, list[int]]:
    """The values of each leaf, in row-major order."""
    cx = cx._replace(pure="an initial value")
    initial: dict[str, list[int]] = {}
    for path, element, expr, node in _elements(kind, initializer, "", cx):
        first = computed(expr, node, cx)
        if not element.low <= first <= element.high:
            raise cx.error(node, f"{first} is outside the range {element.low}..{element.high}")
        initial.setdefault(path, []).append(first)
    return initial


def _elements(
    kind: Type, node: Initializer, path: str, cx: Context
) -> Iterator[tuple[str, IntType, Expr, Located]]:
    if isinstance(node, syntax.Braces):
        for (field, part), item in zip(parts(kind, node, cx), node.items, strict=True):
            yield from _elements(part, item, f"{path}.{field}" if field else path, cx)
    elif isinstance(kind, IntType):
        yield path, kind, operators.converted(number(node, cx), kind), node
    else:
        place = calls.matching(value(node, cx), kind, node, cx)
        for leaf, variable in zip(leaves(kind), operators.variables(place), strict=True):
            assert isinstance(leaf.type, IntType)
            for indices in all_indices(leaf.shape):
                element = Number(Ref(variable, place.indices + indices), variable.is_bool)
                yield path + leaf.path, leaf.type, operators.converted(element, leaf.type), node


def all_indices(shape: tuple[int, ...]) -> Iterator[tuple[Const, ...]]:
    return itertools.product(*([Const(index) for index in range(size)] for size in shape))


def parts(kind: Type, braces: syntax.Braces, cx: Context) -> list[tuple[str, Type]]:
    """The field name, if any, and the type of each item in the braces."""
    if isinstance(kind, StructType):
        wanted = list(kind.fields)
    elif isinstance(kind, ArrayType):
        wanted = [("", kind.element)] * kind.size
    else:
        raise cx.error(braces, "a single value is needed here, without braces")
    if len(wanted) != len(braces.items):
        raise cx.error(braces, f"{len(wanted)} values are needed here, not {len(braces.items)}")
    return wanted
