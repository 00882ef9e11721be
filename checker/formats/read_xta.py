"""Reads UPPAAL's text formats, .xta and .ta."""

import re
from typing import Any

from checker.formats.branches import join_branches
from checker.formats.language import syntax
from checker.formats.language.lexer import COMMENT, SPACE, Dialect
from checker.formats.language.parser import Parser
from checker.formats.language.text import Text
from checker.formats.loaded import Document
from checker.formats.versions import is_version_3
from checker.model.network import Urgency
from checker.source import suggest

_LABEL = re.compile(rf"{SPACE}(?P<kind>\w+|\S)(?P<code>(?:[^;/}}]+|{COMMENT}|/)*+)(?P<end>;?)")
_RULES = {"select": "select", "guard": "condition", "sync": "sync", "assign": "expressions"}
_URGENCIES = {"commit": Urgency.COMMITTED, "urgent": Urgency.URGENT}
_STORED_QUERY = re.compile(rf"{COMMENT}|\bquery\s*\{{(?P<query>(?:[^{{}}]|\{{[^{{}}]*\}})*+)\}}")


def read_xta(text: Text, presume_version_3: bool) -> Document:
    dialect = (
        Dialect.VERSION_3 if is_version_3(text.content, presume_version_3) else Dialect.CURRENT
    )
    parser = Parser(dialect)
    items = [
        syntax.Parsed(
            _template(item, text, parser) if isinstance(item, syntax.Process) else item, text
        )
        for item in parser.parse("items", text).tree
    ]
    matches = _STORED_QUERY.finditer(text.content) if "query" in text.content else ()
    queries: list[tuple[Text, Text | None]] = [
        (text.group(m, "query"), None) for m in matches if m["query"]
    ]
    return Document(items, dialect, text, queries)


def _template(process: syntax.Process, text: Text, parser: Parser) -> syntax.Template:
    numbers = {state.name.name: number for number, state in enumerate(process.states)}
    branch_points = [name.name for flag, name in process.flags if flag == "branchpoint"]
    numbers |= {name: number for number, name in enumerate(branch_points, len(process.states))}

    def number_of(name: syntax.Name) -> int:
        if name.name not in numbers:
            message = f"'{process.name.name}' has no location '{name.name}'"
            raise text.error(name.at, message, suggest(name.name, numbers))
        return numbers[name.name]

    urgencies: dict[int, Urgency] = {}
    for flag, name in process.flags:
        urgency = _URGENCIES.get(flag)
        if urgency and urgencies.setdefault(number_of(name), urgency) is not urgency:
            raise text.error(name.at, f"'{name.name}' cannot be both committed and urgent")
    initial = [number_of(name) for flag, name in process.flags if flag == "init"]
    if len(initial) != 1 or initial[0] >= len(process.states):
        raise text.error(
            process.name.at,
            f"'{process.name.name}' needs exactly one initial location",
            f"name it after the states, as in 'init {process.states[0].name.name};'",
        )
    locations = [
        syntax.Location(
            name.name,
            text.span(name.at),
            syntax.Parsed(invariant, text),
            urgencies.get(number, Urgency.NONE),
        )
        for number, (name, invariant) in enumerate(process.states)
    ]
    edges: list[syntax.Edge] = []
    for source, target, body in process.transitions:
        if not source and not edges:
            raise text.error(target.at, "the first edge needs a source")
        start = number_of(source) if source else edges[-1].source
        span = text.span(((source or target).at[0], body[1]))
        edges.append(syntax.Edge(start, number_of(target), span, *_labels(body, text, parser)))
    edges = join_branches(edges, len(locations))
    parameters = syntax.Parsed(process.parameters, text)
    declarations = syntax.Parsed(process.declarations, text)
    return syntax.Template(process.name, parameters, declarations, locations, initial[0], edges)


def _labels(body: tuple[int, int], text: Text, parser: Parser) -> list[Any]:
    """The select, guard, sync and updates, each parsed apart so that equal ones share a tree."""
    labels: dict[str, Any] = dict.fromkeys(_RULES)
    position = body[0] + 1
    while label := _LABEL.match(text.content, position, body[1] - 1):
        kind, at, position = label["kind"], label.span("kind"), label.end()
        if kind == "probability":
            continue
        if kind not in _RULES:
            message = f"unexpected {kind!r}: expected 'select', 'guard', 'sync' or 'assign'"
            raise text.error(at, message, suggest(kind, _RULES))
        if labels[kind]:
            raise text.error(at, f"this edge already has a '{kind}'")
        labels[kind] = parser.parse(_RULES[kind], text.group(label, "code"))
    return list(labels.values())
