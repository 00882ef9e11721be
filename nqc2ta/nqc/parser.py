"""Runs the preprocessor's tokens through the grammar."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import lark

from checker.formats.table_cache import table_cache
from checker.source import Source, Span
from nqc2ta.nqc import tree
from nqc2ta.nqc.api import Api, load_api
from nqc2ta.nqc.builder import ProgramBuilder
from nqc2ta.nqc.constants import Evaluator
from nqc2ta.nqc.dialect import modernized
from nqc2ta.nqc.lexer import Token, end_of, tokenize
from nqc2ta.nqc.macros import MacroTable, TokenReader
from nqc2ta.nqc.options import CompileOptions
from nqc2ta.nqc.preprocessor import Preprocessor
from nqc2ta.nqc.scopes import Scopes
from nqc2ta.nqc.syntax_errors import END, syntax_error


class Parser:
    """One program's parser: what it has declared stays in scope for later `expression`s."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self.scopes = Scopes(api)
        self._lark = lark.Lark(
            Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8"),
            parser="lalr",
            lexer="basic",
            start=["program", "expression", "function_body"],
            keep_all_tokens=True,
            transformer=_Callbacks(ProgramBuilder(self.scopes)),
            cache=table_cache("nqc"),
        )
        self._terminals = {each.pattern.value: each.name for each in self._lark.terminals}

    def program(self, tokens: Iterable[Token], end: Span) -> tree.Unit:
        return cast(tree.Unit, self._parse("program", tokens, Token(END, "the file ends", end)))

    def expression(self, tokens: Iterable[Token], end: Span) -> tree.Expression:
        last = Token(END, "the line ends", end)
        return cast(tree.Expression, self._parse("expression", tokens, last))

    def api_function(self, name: str) -> tree.Function:
        """Parsed with the API's macros alone, whatever the program has defined."""
        source = Source(name, self.api.function(name))
        tokens = TokenReader(MacroTable(self.api), tokenize(source))
        last = Token(END, "the text ends", end_of(source))
        return cast(tree.Function, self._parse("function_body", tokens, last))

    def _parse(self, rule: str, tokens: Iterable[Token], last: Token) -> Any:
        parser = self._lark.parse_interactive(start=rule)
        read: list[Token] = []
        try:
            for token in tokens:
                if token.type == "SYMBOL":
                    token = Token(self._terminals.get(token.text, "SYMBOL"), token.text, token.span)
                read.append(token)
                parser.feed_token(cast(lark.Token, token))
            read.append(last)
            return parser.feed_token(cast(lark.Token, last))
        except lark.UnexpectedToken:
            texts = {name: text for text, name in self._terminals.items()}
            names = parser.accepts()  # type: ignore[no-untyped-call]
            accepted = {texts.get(name, name) for name in names}
            if "+" in accepted:
                # Completes the last operand, whose own fault comes first: `itn x` is no variable.
                parser.feed_token(cast(lark.Token, Token(self._terminals["+"], "+", last.span)))
            raise syntax_error(read, accepted) from None


class _Callbacks:
    """Shows lark the builder's methods as it wants them: taking a list of children."""

    def __init__(self, builder: ProgramBuilder) -> None:
        self._builder = builder

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Any]:
        method = getattr(self._builder, rule)
        return lambda children: method(*children)


@dataclass(frozen=True)
class Parsed:
    unit: tree.Unit
    main_name: str
    has_old_syntax: bool
    parser: Parser
    preprocessor: Preprocessor


def parse(source: Source, options: CompileOptions) -> Parsed:
    parser = Parser(load_api(options.target, options.old_api))

    def holds(tokens: list[Token], span: Span) -> bool:
        return bool(Evaluator({}, bits=64).value(parser.expression(tokens, span)))

    preprocessor = Preprocessor(source, options, holds)
    parser.scopes.macro_names = preprocessor.macros
    old_names: list[str] = []
    tokens = modernized(preprocessor, old_names) if options.old_api else preprocessor
    unit = parser.program(tokens, end_of(source))
    mains = [name for name in ["main", *old_names] if name.lower() == "main" and name in unit.tasks]
    return Parsed(unit, mains[0] if mains else "main", bool(old_names), parser, preprocessor)
