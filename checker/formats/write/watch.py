"""An exact observer that lets UPPAAL answer `within` and `response:`.

Every edge ends with a call of `watch`, which keeps a flag and a clock for each wait. The edge that
starts a transition notes whether the wait was pending, and each participant then judges the state
anew from that note. So only the last one's judgement counts, which is of the finished transition.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from checker.formats.write.common import holds_initially, map_edges
from checker.model import build
from checker.model.expressions import (
    Assign,
    Call,
    Clock,
    ClockBound,
    ClockRef,
    Const,
    Expr,
    Function,
    If,
    Ref,
    Reset,
    Statement,
    Storage,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.queries import Form, Query
from checker.model.walk import has_clocks


class Watched(NamedTuple):
    """`translations` has, for each wait, the query that UPPAAL is to check in its place."""

    network: Network
    translations: dict[Query, Query]
    added: list[Variable | Clock | Function]


def can_watch(query: Query) -> bool:
    """A clock constraint can change between transitions, when no function runs."""
    is_wait = query.form in (Form.WITHIN, Form.RESPONSE)
    return is_wait and not has_clocks(query.condition) and not has_clocks(query.reply)


def add_watch(network: Network, waits: Sequence[tuple[Query, Expr, Expr]]) -> Watched:
    """Each wait comes with its two sides, in terms of variables alone."""
    if not waits:
        return Watched(network, {}, [])
    variables: list[Variable] = []
    clocks: list[Clock] = []
    at_start: list[Statement] = []
    at_end: list[Statement] = []
    translations = {}
    for number, (query, left, right) in enumerate(waits, 1):
        unanswered = build.negation(right)
        initial = (int(holds_initially(build.conjunction([left, unanswered]), network)),)
        pending = Ref(Variable(f"pending{number}", 0, 1, initial=initial, is_bool=True))
        before = Ref(Variable(f"was_pending{number}", 0, 1, storage=Storage.META, is_bool=True))
        waited = ClockRef(Clock(f"waited{number}"))
        variables += [pending.variable, before.variable]
        clocks.append(waited.clock)
        at_start += [If(build.negation(pending), (Reset(waited),)), Assign(before, pending)]
        still = build.conjunction([build.disjunction([before, left]), unanswered])
        at_end.append(Assign(pending, still))
        if query.form is Form.WITHIN:
            in_time = ClockBound(waited, None, Const(query.deadline))
            claim = build.disjunction([build.negation(pending), in_time])
            translations[query] = Query(query.text, query.span, Form.INVARIANTLY, claim)
        else:
            translations[query] = Query(
                query.text, query.span, Form.SUP, pending, measures=(waited,)
            )
    starts = Variable("starts_transition", 0, 1, storage=Storage.LOCAL, is_bool=True)
    body = (If(Ref(starts), tuple(at_start)), *at_end)
    watch = Function("watch", (starts,), (), body, None, waits[0][0].span)

    def call_watch(_: Process, edge: Edge) -> list[Edge]:
        is_first = Const(int(edge.sync is None or edge.sync.sends))
        return [replace(edge, updates=(*edge.updates, Call(watch, (is_first,))))]

    watched = replace(
        map_edges(network, call_watch),
        variables=(*network.variables, *variables),
        clocks=(*network.clocks, *clocks),
        functions=(*network.functions, watch),
    )
    return Watched(watched, translations, [*variables, *clocks, watch])
