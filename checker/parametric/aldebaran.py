"""The symbolic graph in the Aldebaran format of CADP, and the list of its configurations."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from checker.engine.budget import LimitReached
from checker.model.expressions import Clock, Variable
from checker.model.network import Network
from checker.model.queries import Query
from checker.options import Options
from checker.parametric import terms, zones
from checker.parametric.allowance import Allowance
from checker.parametric.evaluation import Layout
from checker.parametric.products import expression
from checker.parametric.search import Search
from checker.parametric.system import State, System
from checker.parametric.transitions import Move
from checker.parametric.unknowns import Unknowns
from checker.parametric.wording import Names, conjuncts, term_text


def symbolic_graph(
    network: Network,
    unknowns: Mapping[str, Variable],
    assumptions: Sequence[Query] = (),
    options: Options | None = None,
) -> tuple[str, str]:
    """The text of the graph, and a line for each of its states. Every run of the network is a path
    of the graph. Raises `LimitReached` if the graph is not complete within the limits."""
    values = Unknowns(unknowns, assumptions)
    layout = Layout(network, values.symbols)
    search = Search(System(layout, values.given, ()), values.starts)
    allowance = Allowance(options or Options())
    allowance.searches.append(search)
    while not search.finished:
        allowance.spend()
        search.advance()
    if search.impasses:
        raise LimitReached(search.impasses[0].explanation())

    roots = list(dict.fromkeys(root.last_heir for root in search.roots))
    lines = ["the start, before the unknowns are told apart"] * (len(roots) != 1)
    nodes = list(roots)
    numbers = {node: number for number, node in enumerate(nodes, len(lines))}
    arcs = [(0, "i", number) for number in numbers.values()] if lines else []
    for node in nodes:
        lines.append(configuration(node.state, layout, values.names))
        for transition, target in node.arcs:
            if (target := target.last_heir) not in numbers:
                numbers[target] = len(numbers) + (len(roots) != 1)
                nodes.append(target)
            arcs.append((numbers[node], _label(transition.move, network), numbers[target]))
    rows = [f"({source}, {label}, {target})\n" for source, label, target in dict.fromkeys(arcs)]
    listing = "".join(f"{number}: {line}\n" for number, line in enumerate(lines))
    return f"des (0, {len(rows)}, {len(lines)})\n{''.join(rows)}", listing


def _label(move: Move, network: Network) -> str:
    steps = []
    for number, edge, _ in move.parts:
        process = network.processes[number]
        source, target = (process.locations[n].name for n in (edge.source, edge.target))
        steps.append(f"{process.name}: {source} -> {target}")
    action = (
        _elements(move.channel[0].name, move.channel[0].shape)[move.channel[1]]
        if move.channel
        else move.parts[0].edge.event
    )
    text = ", ".join(steps) if action is None else f"{action} ({', '.join(steps)})"
    return '"' + " ".join(text.replace('"', "'").split()) + '"'


def _elements(name: str, shape: tuple[int, ...]) -> list[str]:
    positions = itertools.product(*map(range, shape))
    return [name + "".join(f"[{index}]" for index in position) for position in positions]


def configuration(state: State, layout: Layout, names: Names) -> str:
    """Locations, values, queues, clock bounds and the constraint. `#1` counts a loop's turns."""
    turns = sorted(terms.turns_in(*state.constraint.atoms))
    names = {**names, **{each: f"#{number}" for number, each in enumerate(turns, 1)}}
    processes = zip(layout.network.processes, state.discrete.locations, strict=True)
    cells = (name for each in layout.variables for name in _elements(each.name, each.shape))
    values = zip(cells, state.discrete.values, strict=True)
    parts = (
        [f"{process.name}.{process.locations[n].name}" for process, n in processes],
        [f"{name} = {term_text(value, names)}" for name, value in values],
        [
            f"{queue.name} = {expression([product], queue)}"
            for queue, product in zip(layout.network.queues, state.contents, strict=True)
        ],
        list(_bounds(state, layout.network.clocks, names)),
        conjuncts(sorted(state.constraint.atoms), names),
    )
    return "; ".join(", ".join(part) for part in parts if part)


def _bounds(state: State, clocks: Sequence[Clock], names: Names) -> Iterator[str]:
    clock = ["", *(name for each in clocks for name in _elements(each.name, each.shape))]
    for left, right, limit in zones.as_guard(zones.thawed(state.zone), with_past=False):
        value, equals = zones.value_of(limit), "" if zones.is_strict(limit) else "="
        if left:
            measured = f"{clock[left]} - {clock[right]}" if right else clock[left]
            yield f"{measured} <{equals} {term_text(value, names)}"
        elif limit != zones.AT_MOST_ZERO:
            yield f"{clock[right]} >{equals} {term_text(-value, names)}"
