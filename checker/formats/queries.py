"""Reads queries, from a .q file, a command line or a model file."""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import replace

from checker.formats.elaborate import expressions, operators
from checker.formats.elaborate.context import Assembly, Context
from checker.formats.elaborate.meta import meta_variables
from checker.formats.elaborate.values import Time
from checker.formats.language import syntax
from checker.formats.language.lexer import COMMENT
from checker.formats.language.parser import Parser
from checker.formats.language.text import Text
from checker.formats.loaded import Names, StoredQuery
from checker.model.expressions import FALSE, TRUE, ClockRef, Expr
from checker.model.queries import Query
from checker.source import Diagnostic, InputError

_MOST_FAULTS = 50
_CONTINUATION = r"\\[ \t\r]*\n"
_BLANK = re.compile(rf"(?:\s+|{COMMENT}|{_CONTINUATION})++")
_LOGICAL_LINE = re.compile(rf"(?:{COMMENT}|{_CONTINUATION}|/\*[\s\S]*|[^\n])++")
_UNSUPPORTED = {
    r"Pr\s*[\[(]|Pmax\b|simulate\b\s*[\[\d]|E\s*\[\s*[^\]\s]": "statistical queries",
    r"(E\s*<>\s*|\{.*\}\s*)?control(_t\s*\*[^:]*)?\s*:|strategy\s+\w+\s*=|(min|max)(E|Pr)\s*[\[(]"
    r"|(load|save)Strategy\b|A\s*\[.*\s[UW]\s|.*\w\s+under\s+\w+\s*$": "games and strategies",
    r"bounds\s*[:{]": "'bounds' queries",
}


def split(text: Text) -> Iterator[StoredQuery]:
    """One query a line. A backslash, or a comment over several lines, continues it."""
    return (StoredQuery(text.group(line, 0)) for line in _LOGICAL_LINE.finditer(text.content))


def read_queries(stored: Iterable[StoredQuery], names: Names) -> list[Query]:
    queries: list[Query] = []
    faults: list[Diagnostic] = []
    for text, ticks_per_unit in stored:
        host = replace(names.host, ticks_per_unit=ticks_per_unit or names.host.ticks_per_unit)
        blank = _BLANK.match(text.content)
        trimmed = text.part(blank.end() if blank else 0, len(text.content.rstrip()))
        if trimmed.content:
            try:
                queries.append(_query(trimmed, names.with_host(host)))
            except InputError as failure:
                faults += failure.diagnostics
        if len(faults) >= _MOST_FAULTS:
            break
    if faults:
        raise InputError(*faults)
    return queries


def _query(text: Text, names: Names) -> Query:
    node = _parse(text, names)
    assembly = Assembly(names.host, names.dialect, in_query=True)
    cx = Context(assembly, ChainMap(names.declared), text, pure="a query")
    condition, reply = (
        expressions.condition(part, cx).expr if part else TRUE
        for part in (node.condition, node.reply)
    )
    measures = tuple(_measure(each, cx) for each in node.measures or ())
    if meta := [variable.name for variable in meta_variables([condition, reply, *measures])]:
        message = f"'{min(meta)}' is 'meta', so it has no value in a state"
        raise text.error(None, message, "declare it without 'meta'")
    return Query(
        _BLANK.sub(" ", text.content).strip(),
        text.span(),
        node.form,
        condition,
        reply,
        _deadline(node.deadline, cx) if node.deadline else 0,
        measures,
    )


def _parse(text: Text, names: Names) -> syntax.Query:
    try:
        query: syntax.Query = Parser(names.dialect).parse("query", text).tree
    except InputError:
        for pattern, feature in _UNSUPPORTED.items():
            if re.match(pattern, text.content):
                raise text.error(None, f"{feature} are not supported") from None
        raise
    return query


def _deadline(node: syntax.Expression, cx: Context) -> int:
    deadline = expressions.computed(expressions.ticks(node, cx), node, cx)
    if deadline < 0:
        raise cx.error(node, "a deadline cannot be negative")
    return deadline


def _measure(node: syntax.Expression, cx: Context) -> Expr | ClockRef:
    measure = operators.loaded(expressions.value(node, cx))
    if not isinstance(measure, Time):
        return operators.as_number(measure, node, cx).expr
    if not measure.plus or measure.minus or measure.ticks != FALSE:
        raise cx.error(node, "'sup' and 'inf' take a single clock, or a whole number")
    return measure.plus
