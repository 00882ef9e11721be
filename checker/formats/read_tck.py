"""Reads TChecker's .tck format."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from checker.formats.elaborate import automata, functions, statements
from checker.formats.elaborate.context import Assembly, Context
from checker.formats.elaborate.names import value_of
from checker.formats.elaborate.values import Instance, Number
from checker.formats.host import Host, Refusal
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.parser import Parser
from checker.formats.language.text import Extent, Text
from checker.formats.limits import INT32_MAX, INT32_MIN, MAX_ELEMENTS, MAX_PROCESSES
from checker.formats.loaded import Model, Names
from checker.model import build
from checker.model.expressions import TRUE, At, Block, Call, Clock, Expr, Variable
from checker.model.network import (
    Edge,
    Location,
    Network,
    Participant,
    Process,
    Rendezvous,
    Urgency,
)
from checker.source import Span, error, suggest

_DECLARATION = re.compile(
    r"(?:\s+|#.*)*+(?P<head>[^{#\n]*[^{#\s]|(?=\{))[ \t]*(?:\{(?P<attributes>[^{}]*)(?P<end>\}?))?"
)
_ATTRIBUTE = re.compile(r"\s*+(?P<key>[^:]*+)(?::(?P<value>[^:]*):?|$)")
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.$]*")
_INTEGER = re.compile(r"[-+]?[0-9]{1,10}")
_PARTICIPANT = re.compile(r"([^\s@]*+)\s*+@\s*+([^\s?]*+)\s*+(\??)")
_FORMS = {
    "system": "system:NAME",
    "process": "process:NAME",
    "event": "event:NAME",
    "clock": "clock:SIZE:NAME",
    "int": "int:SIZE:MIN:MAX:INITIAL:NAME",
    "location": "location:PROCESS:NAME",
    "edge": "edge:PROCESS:SOURCE:TARGET:EVENT",
    "sync": "sync:PROCESS@EVENT:PROCESS@EVENT",
}
_ALWAYS = Number(TRUE)


class _Line(NamedTuple):
    at: Extent
    fields: list[str]
    attributes: list[tuple[str, Text]]


@dataclass
class _Automaton:
    span: Span
    numbers: dict[str, int] = field(default_factory=dict)
    locations: list[_Line] = field(default_factory=list)
    edges: list[tuple[int, int, _Line]] = field(default_factory=list)


def read_tck(text: Text, host: Host) -> Model:
    reader = _Reader(Context(Assembly(host, Dialect.TCHECKER), ChainMap(), text))
    for number, line in enumerate(_lines(text)):
        if (line.fields[0] == "system") != (number == 0):
            raise text.error(line.at, "a .tck file has one 'system:NAME' line, which comes first")
        reader.declare(line)
    return reader.finish()


def _lines(text: Text) -> Iterator[_Line]:
    position = 0
    while match := _DECLARATION.match(text.content, position):
        position, at = match.end(), match.span("head")
        fields = [each.strip() for each in match["head"].split(":")]
        form = _FORMS.get(fields[0])
        if not form:
            raise text.error(at, f"{fields[0]!r} is not a declaration", suggest(fields[0], _FORMS))
        if len(fields) != form.count(":") + 1 and not (fields[0] == "sync" and len(fields) > 1):
            raise text.error(at, f"this declaration has the form '{form}'")
        attributes = []
        if match["attributes"] is not None:
            if not match["end"]:
                raise text.error(at, "the attributes have no closing '}'")
            for each in _ATTRIBUTE.finditer(text.content, *match.span("attributes")):
                if each["value"] is not None:
                    attributes.append((each["key"].rstrip(), text.group(each, "value")))
                elif each["key"]:
                    raise text.error(each.span("key"), "an attribute has the form 'KEY:VALUE'")
        yield _Line(at, fields, attributes)


class _Reader:
    def __init__(self, cx: Context) -> None:
        self._cx = cx
        self._parser = Parser(Dialect.TCHECKER)
        self._labels = automata.Labels(cx)
        self._events: set[str] = set()
        self._automata: dict[str, _Automaton] = {}
        self._rendezvous: list[Rendezvous] = []
        self._atoms: dict[str, list[Expr]] = {}

    def declare(self, line: _Line) -> None:
        cx = self._cx
        match line.fields:
            case ["event", name]:
                self._events.add(self._new(name, self._events, line))
            case ["process", name]:
                if len(self._automata) >= MAX_PROCESSES:
                    raise cx.error(line, f"the system has more than {MAX_PROCESSES:,} processes")
                self._automata[self._new(name, self._automata, line)] = _Automaton(
                    cx.text.span(line.at)
                )
            case ["clock" | "int", *numbers, name]:
                self._declare_data(self._new(name, cx.scope, line), numbers, line)
            case ["location", process, name]:
                automaton = self._automaton(process, line)
                automaton.numbers[self._new(name, automaton.numbers, line)] = len(automaton.numbers)
                automaton.locations.append(line)
            case ["edge", process, source, target, event]:
                automaton = self._automaton(process, line)
                self._known("event", event, self._events, line)
                for name in (source, target):
                    self._known("location", name, automaton.numbers, line)
                automaton.edges.append((automaton.numbers[source], automaton.numbers[target], line))
            case ["sync", *listed]:
                rendezvous = tuple(self._participant(each, line) for each in listed)
                if len({each.process for each in rendezvous}) < len(rendezvous):
                    raise cx.error(line, "a process can take part in a 'sync' only once")
                self._rendezvous.append(rendezvous)

    def _new(self, name: str, taken: Collection[str], line: _Line) -> str:
        if not _NAME.fullmatch(name):
            raise self._cx.error(line, f"{name!r} is not a valid name")
        if name in taken:
            raise self._cx.error(line, f"'{name}' is already declared")
        return name

    def _known(self, what: str, name: str, known: Collection[str], line: _Line) -> None:
        if name not in known:
            raise self._cx.error(line, f"the {what} {name!r} is not declared", suggest(name, known))

    def _automaton(self, name: str, line: _Line) -> _Automaton:
        self._known("process", name, self._automata, line)
        return self._automata[name]

    def _participant(self, spelling: str, line: _Line) -> Participant:
        match = _PARTICIPANT.fullmatch(spelling)
        if not match:
            raise self._cx.error(line, f"this declaration has the form '{_FORMS['sync']}'")
        self._automaton(match[1], line)
        self._known("event", match[2], self._events, line)
        return Participant(match[1], match[2], weak=bool(match[3]))

    def _declare_data(self, name: str, spellings: list[str], line: _Line) -> None:
        cx = self._cx
        for each in spellings:
            if not _INTEGER.fullmatch(each) or not INT32_MIN <= int(each) <= INT32_MAX:
                raise cx.error(line, f"{each!r} is not a 32-bit integer")
        size, *numbers = map(int, spellings)
        if not 1 <= size <= MAX_ELEMENTS:
            raise cx.error(line, f"the size must be from 1 to {MAX_ELEMENTS:,}")
        shape = (size,) if size > 1 else ()
        store: Variable | Clock = Clock(name, shape)
        if numbers:
            low, high, first = numbers
            if not low <= first <= high:
                raise cx.error(line, f"{first} is outside the range {low}..{high}")
            store = Variable(name, low, high, shape, (first,) * size if first else ())
        cx.add(line, store, size)
        cx.scope[cx.assembly.unique(name)] = value_of(store, writable=True)

    def finish(self) -> Model:
        cx, assembly = self._cx, self._cx.assembly
        if not self._automata:
            raise error(cx.text.source.name, "the model has no process")
        joined = {(each.process, each.event) for vector in self._rendezvous for each in vector}
        processes = [self._process(name, each, joined) for name, each in self._automata.items()]
        network = Network(
            tuple(processes),
            tuple(assembly.variables),
            tuple(assembly.clocks),
            functions=tuple(assembly.functions),
            rendezvous=tuple(self._rendezvous),
            range_errors_disable=True,
            ticks_per_unit=assembly.host.ticks_per_unit,
        )
        names = Names(assembly.host, self._query_names(), Dialect.TCHECKER)
        return Model(network, names, used=assembly.used, assigned=assembly.assigned)

    def _query_names(self) -> dict[str, object]:
        """Variables, labels and processes share one name space in queries, unlike in the file."""
        declared = dict(self._cx.scope)
        for label, places in self._atoms.items():
            clash = Refusal(f"'{label}' is ambiguous: it is both a label and a variable")
            declared[label] = (
                clash if label in declared else Number(build.disjunction(places), True)
            )
        for name, automaton in self._automata.items():
            members = {each: Number(At(name, i), True) for each, i in automaton.numbers.items()}
            declared.setdefault(name, Instance(name, members))
            for member, at in members.items():
                declared.setdefault(f"{name}.{member}", at)
        return declared

    def _process(self, name: str, automaton: _Automaton, joined: set[tuple[str, str]]) -> Process:
        initial = [i for i, line in enumerate(automaton.locations) if _values(line, "initial")]
        if len(initial) != 1:
            problem = (
                "several initial locations, which is not supported"
                if initial
                else "no initial location"
            )
            raise error(automaton.span, f"'{name}' has {problem}")
        locations = [
            self._location(line, At(name, i)) for i, line in enumerate(automaton.locations)
        ]
        edges = [self._edge(*each, joined) for each in automaton.edges]
        return Process(name, tuple(locations), tuple(edges), initial[0])

    def _location(self, line: _Line, at: At) -> Location:
        for listed in _values(line, "labels"):
            for label in listed.content.replace(",", " ").split():
                self._atoms.setdefault(label, []).append(at)
        invariants: list[Expr] = [
            self._labels.get(automata.any_invariant, self._parser.parse("condition", each), TRUE)
            for each in _values(line, "invariant")
        ]
        urgency = Urgency.URGENT if _values(line, "urgent") else Urgency.NONE
        return Location(
            line.fields[2],
            self._cx.text.span(line.at),
            build.conjunction(invariants),
            Urgency.COMMITTED if _values(line, "committed") else urgency,
        )

    def _edge(self, source: int, target: int, line: _Line, joined: set[tuple[str, str]]) -> Edge:
        parse, labels = self._parser.parse, self._labels
        guards = []
        updates: Block = ()
        for key, text in line.attributes:
            if key == "provided":
                guards.append(labels.get(automata.guard, parse("condition", text), _ALWAYS).expr)
            elif key == "do" and text.content.strip():
                updates += labels.get(_updates, parse("tck_block", text), ())
        _, process, _, _, event = line.fields
        return Edge(
            source,
            target,
            self._cx.text.span(line.at),
            build.conjunction(guards),
            updates,
            event=event if (process, event) in joined else None,
            comment=event,
        )


def _values(line: _Line, key: str) -> list[Text]:
    return [value for each, value in line.attributes if each == key]


def _updates(node: syntax.Block, cx: Context) -> Block:
    """Only a function can have locals and loops."""
    if all(isinstance(each, syntax.Assignment) for each in node.statements):
        return statements.block(node.statements, cx)
    name = syntax.Name(node.at, "do")
    function = syntax.Function(syntax.Type(node.at, frozenset(), name), name, [], node)
    return (Call(functions.compile_function(function, (), None, cx).function),)
