"""Parsing, with errors that say what was expected."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from checker.formats.language.lexer import (
    DECIMAL_POINT,
    MODEL_WORDS,
    SYMBOLS,
    TCHECKER_WORDS,
    Dialect,
    tokens,
)
from checker.formats.language.syntax import Parsed
from checker.formats.language.text import Text
from checker.formats.language.trees import TreeBuilder
from checker.formats.table_cache import table_cache
from checker.source import InputError

_RULES = [
    "items",
    "declarations",
    "parameters",
    "old_parameters",
    "select",
    "condition",
    "sync",
    "expressions",
    "query",
    "tck_block",
]
_QUERY_FORMS = "a query is 'A[] p', 'E<> p', 'A<> p', 'E[] p', 'p --> q', 'p --> q within 50ms', \
'response: p --> q', 'sup: x' or 'inf: x'"
_UNITS = ("ms", "msec", "s", "sec", "secs", "second", "seconds", "min", "us")
_SPELLINGS = {
    kind: f"'{spelling}'" for spelling, kind in (SYMBOLS | TCHECKER_WORDS | MODEL_WORDS).items()
} | {"NAME": "a name", "EDGE_BODY": "'{'", "FLAG": "'init'"}
_WORTH_NAMING = (
    *("NAME", "_COMMA", "_SEMICOLON", "RPAR", "RBRACKET", "RBRACE", "_COLON", "_LEADS_TO"),
    *("_ARROW", "EDGE_BODY", "_STATE", "FLAG", "_TRANS", "_THEN", "END"),
)
_TREES = TreeBuilder()
_OPERANDS = {"NAME": _TREES.name, "NUMBER": _TREES.number}
_JOINTS = {"OPERATOR", "SIGN", "AMPERSAND", "LESS", "EQUALS", "_COMMA"}


class _ReadyTokens(Lexer):
    """Lets lark take its tokens from lexer.py."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, ready: Iterator[Token]) -> Iterator[Token]:  # type: ignore[override]
        return ready


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(
        grammar,
        parser="lalr",
        lexer=_ReadyTokens,
        start=_RULES,
        transformer=_TREES,
        cache=table_cache("uppaal"),
    )


class Parser:
    """Equal texts share one tree, since large models repeat their labels."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._trees: dict[tuple[str, str], Any] = {}

    def parse(self, rule: str, text: Text) -> Parsed[Any]:
        key = (rule, text.content)
        if key not in self._trees:
            stream: Any = tokens(text, self.dialect, in_query=rule == "query")
            try:
                self._trees[key] = _parse(rule, stream)
            except UnexpectedToken as failure:
                raise _syntax_error(failure, rule, text) from None
        return Parsed(self._trees[key], text)


def _parse(rule: str, stream: Any) -> Any:
    """Most labels are operands with operators between them, which are faster without lark."""
    if rule not in ("condition", "expressions"):
        return _lark().parse(stream, start=rule)
    listed = list(stream)
    operands, joints = listed[::2], listed[1::2]
    if len(operands) == len(joints) or not (
        all(each.type in _OPERANDS for each in operands)
        and all(each.type in _JOINTS for each in joints)
    ):
        stream = iter(listed)
        return _lark().parse(stream, start=rule)
    runs: list[list[Any]] = [[]]
    for token in listed:
        if token.type == "_COMMA":
            runs.append([])
        else:
            build = _OPERANDS.get(token.type)
            runs[-1].append(build([token]) if build else token)
    return getattr(_TREES, rule)([_TREES.expression(run) for run in runs])


def _syntax_error(failure: UnexpectedToken, rule: str, text: Text) -> InputError:
    token = failure.token
    start, end = token.start_pos or 0, token.end_pos or 0
    if token.type == "$END":
        start, found = end, f"end of the {'query' if rule == 'query' else 'text'}"
    else:
        found = repr(text.content[start:end])
    accepted = _accepted(failure)
    if "NUMBER" in accepted:
        wanted = ["an expression"]
    elif rule == "sync" and "BANG" in accepted:
        wanted = ["'!'", "'?'"]
    else:
        wanted = [_SPELLINGS[kind] for kind in _WORTH_NAMING if kind in accepted]
    message = f"unexpected {found}" + (f": expected {' or '.join(wanted)}" if wanted else "")
    hint = _hint(text.content, start, found)
    if not hint and rule == "query" and accepted & {"_LEADS_TO", "PATH"}:
        hint = _QUERY_FORMS
    return text.error((start, end), message, hint)


def _hint(content: str, start: int, found: str) -> str | None:
    word = found.strip("'")
    if start and re.match(r"\d,\d", content[start - 1 : start + 2]):
        return DECIMAL_POINT
    if word in ("guard", "sync", "assign"):
        return "is a ';' missing before it?"
    if word.lower() in ("and", "or", "imply", "within") and not word.islower():
        return f"write '{word.lower()}'"
    if word.lower() in _UNITS or re.match(r"\.\d", content[start : start + 2]):
        return "a time is written as 50ms or 0.5s"
    return None


def _accepted(failure: UnexpectedToken) -> set[str]:
    """The kinds of token that could come next. A table row alone lists too many."""
    state = failure.interactive_parser.parser_state
    table = state.parse_conf.states

    def accepts(kind: str) -> bool:
        stack = list(state.state_stack)
        while kind in table[stack[-1]]:
            _, target = table[stack[-1]][kind]
            if isinstance(target, int):
                return True
            del stack[len(stack) - len(target.expansion) :]
            stack.append(table[stack[-1]][target.origin.name][1])
        return False

    return {kind for kind in failure.expected - {"$END"} if accepts(kind)}
