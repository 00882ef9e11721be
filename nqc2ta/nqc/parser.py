"""Runs the preprocessor's tokens through the grammar, and words the syntax errors."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import lark
from platformdirs import user_cache_path

from checker.source import InputError, Source, Span, error, suggest
from nqc2ta.nqc import tree
from nqc2ta.nqc.api import Api, load_api
from nqc2ta.nqc.builder import ProgramBuilder
from nqc2ta.nqc.constants import Evaluator
from nqc2ta.nqc.dialect import modernized
from nqc2ta.nqc.lexer import KEYWORDS, Token, end_of, tokenize
from nqc2ta.nqc.macros import MacroTable, TokenReader
from nqc2ta.nqc.options import CompileOptions
from nqc2ta.nqc.preprocessor import Preprocessor
from nqc2ta.nqc.scopes import Scopes

_END = "$END"
_WORTH_NAMING = (";", ",", ")", "]", ":", "while")
_HINTS = {
    "?": "put a '?:' that follows another in parentheses",
    "=": "an assignment is a statement of its own; '==' compares",
    "__res": "sound effects and animations are for the Spybot; only the RCX is supported",
}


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
            cache=_table_cache(),
        )
        self._terminals = {each.pattern.value: each.name for each in self._lark.terminals}

    def program(self, tokens: Iterable[Token], end: Span) -> tree.Unit:
        return cast(tree.Unit, self._parse("program", tokens, Token(_END, "the file ends", end)))

    def expression(self, tokens: Iterable[Token], end: Span) -> tree.Expression:
        last = Token(_END, "the line ends", end)
        return cast(tree.Expression, self._parse("expression", tokens, last))

    def api_function(self, name: str) -> tree.Function:
        """Parsed with the API's macros alone, whatever the program has defined."""
        source = Source(name, self.api.function(name))
        tokens = TokenReader(MacroTable(self.api), tokenize(source))
        last = Token(_END, "the text ends", end_of(source))
        return cast(tree.Function, self._parse("function_body", tokens, last))

    def _parse(self, rule: str, tokens: Iterable[Token], last: Token) -> Any:
        parser = self._lark.parse_interactive(start=rule)
        recent = [last]
        try:
            for token in tokens:
                if token.type == "SYMBOL":
                    token = Token(self._terminals.get(token.text, "SYMBOL"), token.text, token.span)
                recent = [*recent[-3:], token]
                parser.feed_token(cast(lark.Token, token))
            recent.append(last)
            return parser.feed_token(cast(lark.Token, last))
        except lark.UnexpectedToken:
            accepted = parser.accepts()  # type: ignore[no-untyped-call]
            if "PLUS" in accepted:
                # Completes the last operand, whose own fault comes first: `itn x` is no variable.
                parser.feed_token(cast(lark.Token, Token("PLUS", "+", last.span)))
            raise self._syntax_error(recent, accepted) from None

    def _syntax_error(self, recent: list[Token], accepted: set[str]) -> InputError:
        *before, token = recent
        texts = [text for text, name in self._terminals.items() if name in accepted]
        if "if" in texts:
            wanted = ["a statement", *(["'}'"] if "}" in texts else [])]
        elif "NUMBER" in accepted:
            wanted = ["an expression"]
        elif "NAME" in accepted:
            wanted = ["a name"]
        elif "+" in texts:
            wanted = [f"'{text}'" for text in _WORTH_NAMING if text in texts] or ["an operator"]
        else:
            wanted = [f"'{text}'" for text in sorted(texts) if not text.startswith("__")]
        found = token.text if token.type == _END else f"found {token.text!r}"
        message = f"expected {' or '.join(wanted)}, but {found}"
        return error(token.span, message, self._hint(before, token, texts))

    def _hint(self, before: list[Token], token: Token, accepted: list[str]) -> str | None:
        previous = before[-1]
        match [each.text for each in before[-3:]], token.text:
            case [*_, "task" | "sub" as keyword, name], "{":
                return f"write '{keyword} {name}()'"
            case ["sub", _, "("], _:
                return "a sub has no parameters on the RCX; a 'void' function can have them"
            case [*_, "int", _], "(":
                return "a function is declared with 'void', and returns no value"
        if token.type == "NAME" and "task" in accepted:
            return suggest(token.text, accepted)
        if ";" in accepted and "if" not in accepted and previous.span.line < token.span.line:
            return f"is a ';' missing at the end of line {previous.span.end_line}?"
        if token.text in KEYWORDS and "NUMBER" not in accepted and previous.text in ("int", "task"):
            return f"'{token.text}' is a keyword"
        return _HINTS.get(token.text)


class _Callbacks:
    """Shows lark the builder's methods as it wants them: taking a list of children."""

    def __init__(self, builder: ProgramBuilder) -> None:
        self._builder = builder

    def __getattr__(self, rule: str) -> Callable[[list[Any]], Any]:
        method = getattr(self._builder, rule)
        return lambda children: method(*children)


def _table_cache() -> str | bool:
    """The tables are a pickle, so they are kept where only the user can write."""
    try:
        return str(user_cache_path("nqc2ta", ensure_exists=True) / "nqc-grammar.pickle")
    except OSError:
        return False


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
