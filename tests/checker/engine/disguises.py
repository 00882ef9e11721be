"""Changes to a network that change no answer, but lead the engine where small networks never go."""

import random
from dataclasses import replace

from checker.model import expressions as e
from checker.model.build import binary
from checker.model.walk import rewrite


def slowed(network, queries, factor):
    """Every time is so many more ticks, so that zones need wider entries."""

    def change(node):
        match node:
            case e.ClockBound():
                return replace(node, bound=binary("*", node.bound, e.Const(factor)))
            case e.Reset():
                return replace(node, value=binary("*", node.value, e.Const(factor)))
        return node

    network, queries = _rewritten(network, queries, change)
    queries = [replace(query, deadline=query.deadline * factor) for query in queries]
    return replace(network, ticks_per_unit=network.ticks_per_unit * factor), queries


def multiplied(network, queries, count, seed):
    """Every clock has copies that are reset with it, and a test reads any one of them. A row of a
    zone then takes several sets of lanes."""
    chance = random.Random(seed)
    copies = {
        clock: [replace(clock, name=f"{clock.name}_{k}") for k in range(count)]
        for clock in network.clocks
    }

    def any_copy(ref):
        return ref and replace(ref, clock=chance.choice(copies[ref.clock]))

    def change(node):
        match node:
            case e.ClockBound():
                return replace(node, left=any_copy(node.left), right=any_copy(node.right))
            case e.Reset(ref, value):
                resets = (e.Reset(replace(ref, clock=each), value) for each in copies[ref.clock])
                return e.If(e.TRUE, tuple(resets))
        return node

    network, queries = _rewritten(network, queries, change)
    queries = [
        replace(q, measures=tuple(any_copy(m) if hasattr(m, "clock") else m for m in q.measures))
        for q in queries
    ]
    clocks = [each for some in copies.values() for each in some]
    chance.shuffle(clocks)
    return replace(network, clocks=tuple(clocks)), queries


def _rewritten(network, queries, change):
    functions = {}

    def parts(holder, *names):
        return replace(holder, **{name: rewrite(getattr(holder, name), follow) for name in names})

    def follow(node):
        is_call = isinstance(node, e.Call)
        return replace(node, function=functions[node.function]) if is_call else change(node)

    def edge(old):
        return parts(replace(old, sync=old.sync and parts(old.sync, "indices")), "guard", "updates")

    for function in network.functions:
        functions[function] = parts(function, "body")
    processes = tuple(
        replace(
            process,
            locations=tuple(parts(each, "invariant") for each in process.locations),
            edges=tuple(map(edge, process.edges)),
        )
        for process in network.processes
    )
    network = replace(network, processes=processes, functions=tuple(functions.values()))
    return network, [parts(query, "condition", "reply") for query in queries]
