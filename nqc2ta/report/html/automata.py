"""A process as a drawing: its locations and edges, with their labels and where they go."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from checker.formats.write.printer import Named, Printer, UnwritableError
from checker.model.expressions import TRUE, At
from checker.model.network import Edge, Location, Network, Process, Urgency
from nqc2ta.extract import Actor, Role
from nqc2ta.report.html.layers import GAP, Arrow, Box, lay_out

MAX_LOCATIONS, MAX_EDGES = 200, 5000
MAX_CROSSINGS = 50_000  # of an arrow and a row, at worst
CHARACTER, LINE, PADDING, LOOP = 7.3, 15, 12, 34  # pixels, for the style sheet's 12 px monospace
LABEL_WIDTH, LABEL_LINES = 40, 9
COMMON = 4  # as many edges, alike but for their source, are told in words rather than drawn


class Text(NamedTuple):
    kind: str
    words: str


Label = tuple[Text, ...]


class Node(NamedTuple):
    box: Box
    label: Label
    tip: str


class Curve(NamedTuple):
    """All the edges from one location to another, or to itself."""

    source: int
    target: int
    path: str
    x: float
    y: float
    label: Label
    tip: str


@dataclass
class Drawing:
    process: Process
    nodes: list[Node] = field(default_factory=list)
    curves: list[Curve] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    width: float = 0
    height: float = 0


def actor_of(process: Process) -> Actor:
    return next((e.tag.actor for e in process.edges if isinstance(e.tag, Role)), Actor.WORLD)


def draw(process: Process, network: Network) -> Drawing:
    drawing, labels = Drawing(process), _Labels(process, network)
    is_small = len(process.locations) <= MAX_LOCATIONS and len(process.edges) <= MAX_EDGES
    bundles = _bundles(process, labels, drawing.notes) if is_small else {}
    if not is_small or len(bundles) * len(process.locations) > MAX_CROSSINGS:
        size = f"{len(process.locations)} locations and {len(process.edges)} edges"
        return Drawing(process, notes=[f"With {size} it is too large to draw here. Try --export."])
    shown = {ends: labels.of_bundle(edges) for ends, edges in bundles.items()}
    for index, location in enumerate(process.locations):
        label = labels.of_location(location)
        half, loop = _width(label) / 2 + PADDING, shown.get((index, index))
        beside = 0 if loop is None else LOOP + _width(loop)
        box = Box(half, half + beside, max(LINE * len(label) + PADDING, LINE * len(loop or ())))
        drawing.nodes.append(Node(box, label, f"{location.name}, {location.span}"))
    arrows = [
        Arrow(source, target, Box(0, _width(label) + 6, LINE * len(label)))
        for (source, target), label in shown.items()
        if source != target
    ]
    boxes = [node.box for node in drawing.nodes]
    routes = lay_out(boxes, arrows, process.initial)
    courses = {arrow[:2]: _course(route) for arrow, route in zip(arrows, routes, strict=True)}
    for ends, label in shown.items():
        path, x, middle = courses.get(ends) or _loop(boxes[ends[0]])
        tip = "\n".join(
            " · ".join(text.words for text in labels.of_edge(e)) for e in bundles[ends][:20]
        )
        drawing.curves.append(Curve(*ends, path, x, middle - LINE * len(label) / 2, label, tip))
    boxes += (box for route in routes for box in route)
    drawing.width = max(box.x + box.right for box in boxes) + GAP
    drawing.height = max(box.y + box.height for box in boxes) + GAP
    return drawing


class _Labels:
    """A task's guards are mostly the scheduler's, so its drawing shows the statements instead."""

    def __init__(self, process: Process, network: Network) -> None:
        self._is_task = actor_of(process) is Actor.TASK

        def name(named: Named) -> str:
            if isinstance(named, At):
                other = next(each for each in network.processes if each.name == named.process)
                return f"{other.name}.{other.locations[named.location].name}"
            return named.name.removeprefix(f"{process.name}.")

        self._printer = Printer(name, network.ticks_per_unit)

    def of_location(self, location: Location) -> Label:
        texts = [Text("name", location.name)]
        if self._is_task and location.name.startswith("line"):
            statement = location.span.source.line(location.span.line).partition("//")[0]
            texts.append(Text("code", textwrap.shorten(statement[:200], LABEL_WIDTH)))
        if location.urgency is not Urgency.NONE:
            texts.append(Text("invariant", location.urgency.name.lower()))
        if location.invariant != TRUE:
            texts.append(Text("invariant", self._printer.condition(location.invariant)))
        return _wrapped(texts)

    def of_edge(self, edge: Edge) -> Label:
        printer = self._printer
        try:
            updates = [line.strip() for each in edge.updates for line in printer.statement(each)]
        except UnwritableError:
            updates = ["..."]
        texts = (
            Text("code", edge.tag.action if isinstance(edge.tag, Role) else ""),
            Text("select", ", ".join(map(printer.binding, edge.selects))),
            Text("guard", printer.condition(edge.guard) if edge.guard != TRUE else ""),
            Text("sync", printer.sync(edge.sync) if edge.sync else edge.event or ""),
            Text("update", " ".join(updates).removesuffix(";")),
        )
        return tuple(text for text in texts if text.words)

    def shown(self, edge: Edge) -> Label:
        if self._is_task and isinstance(edge.tag, Role):
            return (Text("code", edge.tag.action),) if edge.tag.action else ()
        return self.of_edge(edge)

    def of_bundle(self, edges: Sequence[Edge]) -> Label:
        options = filter(None, dict.fromkeys(map(self.shown, edges)))
        return _wrapped([text for option in options for text in (Text("or", "or"), *option)][1:])


def _bundles(
    process: Process, labels: _Labels, notes: list[str]
) -> dict[tuple[int, int], list[Edge]]:
    alike = defaultdict(list)
    for edge in process.edges:
        alike[edge.target, labels.shown(edge)].append(edge)
    bundles = defaultdict(list)
    for (target, label), edges in alike.items():
        sources = {edge.source for edge in edges}
        if label and len(sources) >= max(COMMON, len(process.locations) / 2):
            words, goal = ", ".join(text.words for text in label), process.locations[target].name
            notes.append(f"Not drawn: from {len(sources)} locations to {goal}: {words}")
            continue
        for edge in edges:
            bundles[edge.source, target].append(edge)
    return bundles


def _wrapped(texts: Iterable[Text]) -> Label:
    def lines() -> Iterator[Text]:
        for kind, words in texts:
            for line in textwrap.wrap(words[: LABEL_WIDTH * (LABEL_LINES + 1)], LABEL_WIDTH):
                yield Text(kind, line)

    label = tuple(lines())
    return label if len(label) <= LABEL_LINES else (*label[: LABEL_LINES - 1], Text("or", "..."))


def _width(label: Label) -> float:
    return CHARACTER * max((len(text.words) for text in label), default=0)


def _course(route: Sequence[Box]) -> tuple[str, float, float]:
    """The path, straight through each box on the way, and the left middle of its label."""
    down, label = route[0].y < route[1].y, route[1]
    path = ""
    for here, there in pairwise(route):
        x1, y1 = _port(here, there), here.y + here.height * down
        x2, y2 = _port(there, here), there.y + there.height * (not down)
        bend = (y1 + y2) / 2
        path += f"{'L' if path else 'M'}{x1:.0f} {y1:.0f}"
        path += f"C{x1:.0f} {bend:.0f} {x2:.0f} {bend:.0f} {x2:.0f} {y2:.0f}"
    return path, label.x + 6, label.y + label.height / 2


def _port(box: Box, towards: Box) -> float:
    """The arrows on one side of a location are spread along it, in the order of where they go."""
    side = sorted(box.below if towards.y > box.y else box.above, key=lambda each: each.x)
    return box.x + box.left * (2 * (side.index(towards) + 1) / (len(side) + 1) - 1)


def _loop(box: Box) -> tuple[str, float, float]:
    x, y = box.x + box.left, box.y + box.height / 2
    return f"M{x - 1:.0f} {y - 6:.0f}c{LOOP} -16 {LOOP} 28 2 12", x + LOOP, y
