"""Parses IF. Declarations stay lark's trees, and expressions become those of UPPAAL's language,
so that one elaborator serves both."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken, v_args
from lark.tree import Meta
from lark.visitors import Transformer_NonRecursive

from checker.formats.language import syntax
from checker.formats.language.text import Extent, Text
from checker.formats.table_cache import table_cache

_OPERATORS = {"=": "==", "<>": "!=", "mod": "%"}
_WORDS = {"NAME": "a name", "NUMBER": "a number", "_ASSIGN": "':='", "$END": "the end of the file"}
_WORTH_LISTING = 6


class Node(Protocol):
    """A tree of lark's. The grammar says what its children are."""

    data: str
    children: list[Any]

    @property
    def meta(self) -> Meta: ...

    def find_data(self, data: str) -> Iterator["Node"]: ...


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", propagate_positions=True, cache=table_cache("if"))


def parse(text: Text) -> Node:
    try:
        return _Expressions().transform(_lark().parse(text.content))
    except UnexpectedCharacters as failure:
        start = failure.pos_in_stream or 0
        raise text.error((start, start + 1), f"unexpected {text.content[start]!r}") from None
    except UnexpectedToken as failure:
        token = failure.token
        found = "end of the file" if token.type == "$END" else repr(token.value)
        wanted = sorted(map(_spelling, failure.accepts or failure.expected))
        expected = f": expected {' or '.join(wanted)}" if len(wanted) <= _WORTH_LISTING else ""
        at = token.start_pos or 0, token.end_pos or 0
        raise text.error(at, f"unexpected {found}{expected}") from None


def _spelling(terminal: str) -> str:
    return _WORDS.get(terminal) or repr(_lark().get_terminal(terminal).pattern.value)


def extent(meta: Meta) -> Extent:
    return meta.start_pos, meta.end_pos


def children(node: Node, kind: str) -> list[Node]:
    return [each for each in node.children if isinstance(each, Tree) and each.data == kind]


@v_args(meta=True)
class _Expressions(Transformer_NonRecursive[Token, Node]):
    def name(self, _: Meta, parts: list[Token]) -> syntax.Name:
        return syntax.Name((parts[0].start_pos or 0, parts[0].end_pos or 0), parts[0].value)

    def number(self, meta: Meta, parts: list[Token]) -> syntax.Number:
        return syntax.Number(extent(meta), int(parts[0]))

    def names(self, _: Meta, parts: list[Any]) -> list[Any]:
        return parts

    arguments = names

    def any(self, meta: Meta, parts: list[Any]) -> syntax.Junction:
        return syntax.Junction(extent(meta), "||", parts)

    def all(self, meta: Meta, parts: list[Any]) -> syntax.Junction:
        return syntax.Junction(extent(meta), "&&", parts)

    def opposite(self, meta: Meta, parts: list[Any]) -> syntax.Prefix:
        return syntax.Prefix(extent(meta), "!", parts[0])

    def minus(self, meta: Meta, parts: list[Any]) -> syntax.Prefix:
        return syntax.Prefix(extent(meta), "-", parts[0])

    def infix(self, meta: Meta, parts: list[Any]) -> syntax.Infix:
        left, op, right = parts
        return syntax.Infix(extent(meta), _OPERATORS.get(op.value, op.value), left, right)

    def assignment(self, meta: Meta, parts: list[Any]) -> syntax.Assignment:
        return syntax.Assignment(extent(meta), "", *parts)

    def reset(self, meta: Meta, parts: list[Any]) -> syntax.Assignment:
        return syntax.Assignment(extent(meta), "", parts[0], syntax.Number(extent(meta), 0))
