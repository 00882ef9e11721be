"""Elaborates the locations and edges of one process."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from checker.formats.elaborate import operators
from checker.formats.elaborate.context import Context
from checker.formats.elaborate.expressions import bound_variable, condition, value
from checker.formats.elaborate.statements import block
from checker.formats.elaborate.values import ChannelType, Number, Place, describe
from checker.formats.language import syntax
from checker.formats.limits import MAX_SELECTIONS
from checker.model.expressions import TRUE, Expr, Variable
from checker.model.network import Channel, Edge, Location, Sync
from checker.model.walk import clock_bounds

T = TypeVar("T")
D = TypeVar("D")
_ALWAYS = Number(TRUE)


class Labels:
    """Elaborates the labels of one scope, each distinct one once."""

    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self._done: dict[tuple[object, int], Any] = {}

    def get(
        self, elaborate: Callable[[Any, Context], T], label: syntax.Parsed[Any] | None, default: D
    ) -> T | D:
        if label is None or not label.tree:
            return default
        key = (elaborate, id(label.tree))
        if key not in self._done:
            self._done[key] = elaborate(label.tree, self.cx._replace(text=label.text))
        result: T = self._done[key]
        return result


def guard(node: syntax.Expression, cx: Context, what: str = "a guard") -> Number:
    holds = condition(node, cx._replace(pure=what))
    if holds.timed and not operators.is_convex(holds.expr):
        raise cx.error(
            node,
            f"{what} cannot offer a choice between clock constraints, as '||' and '!=' do",
            "use one edge for each case" if what == "a guard" else None,
        )
    return holds


def any_invariant(node: syntax.Expression, cx: Context) -> Expr:
    return guard(node, cx, "an invariant").expr


def _invariant(node: syntax.Expression, cx: Context) -> Expr:
    invariant = any_invariant(node, cx)
    if any(bound.left is None for bound in clock_bounds(invariant)):
        raise cx.error(
            node,
            "an invariant can bound a clock only from above",
            "put the lower bound in the guards of the edges",
        )
    return invariant


def _sync(node: syntax.Synchronisation, cx: Context) -> Sync:
    place = value(node.channel, cx._replace(pure="a synchronisation"))
    if not isinstance(place, Place) or not isinstance(place.type, ChannelType):
        message = f"{cx.quote(node.channel)} is {describe(place)}, not a channel"
        raise cx.error(node.channel, message)
    (channel,) = place.stores
    assert isinstance(channel, Channel)
    return Sync(channel, node.sends, place.indices)


def _selection(bindings: list[syntax.Binding], cx: Context) -> tuple[tuple[Variable, ...], Labels]:
    inner = cx.inner()
    selects = tuple(bound_variable(binding, inner) for binding in bindings)
    if math.prod(each.high - each.low + 1 for each in selects) > MAX_SELECTIONS:
        raise cx.error(bindings[0].name, f"this selects among more than {MAX_SELECTIONS:,} cases")
    return selects, Labels(inner)


def location(node: syntax.Location, labels: Labels) -> Location:
    invariant: Expr = labels.get(_invariant, node.invariant, TRUE)
    return Location(node.name, node.span, invariant, node.urgency, node.comment)


def edge(node: syntax.Edge, labels: Labels, prioritised: Mapping[Channel, Channel]) -> Edge:
    selects, labels = labels.get(_selection, node.select, ((), labels))
    enabled = labels.get(guard, node.guard, _ALWAYS)
    sync = labels.get(_sync, node.sync, None)
    if sync and sync.channel in prioritised:
        sync = Sync(prioritised[sync.channel], sync.sends, sync.indices)
    if sync and sync.channel.urgent and enabled.timed and node.guard and node.guard.tree:
        raise node.guard.text.error(
            node.guard.tree.at,
            f"an edge on the urgent channel '{sync.channel.name}' cannot have a clock guard",
        )
    updates = labels.get(block, node.updates, ()) + labels.get(block, node.branch_updates, ())
    return Edge(
        node.source,
        node.target,
        node.span,
        enabled.expr,
        updates,
        sync,
        selects,
        None,
        node.comment,
    )
