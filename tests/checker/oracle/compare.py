"""Holding a result against the oracle, and shrinking a case on which they differ."""

import math
from contextlib import suppress
from dataclasses import replace

import checker
from checker.model.expressions import TRUE, Binary, Unary
from checker.model.network import Urgency
from checker.model.queries import Form
from checker.model.results import ModelError
from tests.checker.oracle.answers import Oracle, TooLarge
from tests.checker.oracle.replay import Replay

WITNESSED = {Form.POSSIBLY: True, Form.POTENTIALLY_ALWAYS: True}
SEARCHED_IN_PART = (Form.POTENTIALLY_ALWAYS, Form.EVENTUALLY)


def disagreement(network, query, searches):
    """What is wrong with the engine's answer under any of these options, or None."""
    try:
        with suppress(TooLarge):
            _confirm(network, query, searches)
    except AssertionError as failure:
        return str(failure)
    return None


def _confirm(network, query, searches):
    oracle = Oracle(network, query)
    expected = oracle.answer()
    for options in searches:
        try:
            confirm_result(checker.check(network, [query], options)[0], oracle, expected, options)
        except ModelError as failure:
            assert oracle.regions.error_seen, f"no run goes wrong, but: {failure}"
            Replay(network, query, failure.trace).confirm_error()


def confirm_result(result, oracle, expected, options):
    network, query = oracle.network, oracle.query
    needs_trace = result.satisfied is WITNESSED.get(query.form, False)
    assert result.trace or not needs_trace, "no trace"
    if result.trace:
        Replay(network, query, result.trace).confirm(result)
    if oracle.regions.error_seen and query.form not in SEARCHED_IN_PART:
        assert needs_trace, "the whole model was searched, and its error was missed"
    else:
        confirm_answer(result, expected, network.ticks_per_unit, options)


def confirm_answer(result, expected, ticks_per_unit, options):
    def ticks(time):
        return None if time is None else time * ticks_per_unit

    query = result.query
    if query.form in (Form.SUP, Form.INF):
        values = tuple(
            ticks(value) if hasattr(measure, "clock") else value
            for measure, value in zip(query.measures, result.values, strict=True)
        )
        assert values == expected.values, f"values {values}, not {expected.values}"
        return
    assert result.satisfied is expected.satisfied, f"{result.satisfied} ({result.reason})"
    if query.form in (Form.WITHIN, Form.RESPONSE):
        assert result.triggered is (expected.satisfied is not None), "wrongly (un)triggered"
        if expected.worst == math.inf:
            assert result.worst is None, f"worst {result.worst}, not unbounded"
        elif expected.satisfied:
            # Reductions may widen the range, and a worst time that a run attains is exact.
            early = (expected.best or 0) - (ticks(result.best) or 0)
            late = (ticks(result.worst) or 0) - (expected.worst or 0)
            assert early == 0 or (early > 0 and options.reduce), f"best {result.best}"
            loose = options.reduce and not result.attained
            assert late == 0 or (late > 0 and loose), f"worst {result.worst}"


def shrink(network, query, fails):
    """A case that still `fails`, from which no single part can be taken."""
    for smaller in _smaller_cases(network, query):
        if fails(*smaller):
            return shrink(*smaller, fails)
    return network, query


def _smaller_cases(network, query):
    for processes in _with_one_changed(network.processes, _smaller_processes):
        yield replace(network, processes=processes), query
    for part in ("condition", "reply"):
        for formula in _smaller_formulas(getattr(query, part)):
            yield network, replace(query, **{part: formula})


def _smaller_processes(process):
    for edges in _without_one(process.edges):
        yield replace(process, edges=edges)
    for edges in _with_one_changed(process.edges, _smaller_edges):
        yield replace(process, edges=edges)
    for locations in _with_one_changed(process.locations, _smaller_locations):
        yield replace(process, locations=locations)


def _smaller_edges(edge):
    yield from (replace(edge, guard=guard) for guard in _smaller_formulas(edge.guard))
    yield from (replace(edge, updates=updates) for updates in _without_one(edge.updates))
    if edge.sync:
        yield replace(edge, sync=None)


def _smaller_locations(location):
    yield from (replace(location, invariant=each) for each in _smaller_formulas(location.invariant))
    if location.urgency is not Urgency.NONE:
        yield replace(location, urgency=Urgency.NONE)


def _smaller_formulas(formula):
    if formula != TRUE:
        yield TRUE
    match formula:
        case Binary("&&" | "||", left, right):
            yield from (left, right)
        case Unary("!", operand):
            yield from (Unary("!", each) for each in _smaller_formulas(operand))


def _without_one(items):
    return (items[:n] + items[n + 1 :] for n in range(len(items)))


def _with_one_changed(items, changes):
    return (
        (*items[:n], new, *items[n + 1 :]) for n, old in enumerate(items) for new in changes(old)
    )
