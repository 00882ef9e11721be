"""Macro definitions and their expansion.

Unlike in C, arguments are not expanded beforehand, a macro that reappears in its own expansion is
an error, and there is no `#` or `##`.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checker.source import InputError, Source, Span, error
from nqc2ta.nqc.api import Api
from nqc2ta.nqc.lexer import Token, end_of, join, tokenize
from nqc2ta.nqc.limits import MAX_TOKENS, Budget, check_nesting


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: tuple[Token, ...]


def text_macro(origin: str, text: str, parameters: tuple[str, ...] | None = None) -> Macro:
    return Macro(parameters, tuple(tokenize(Source(origin, text))))


class MacroTable:
    """The user's macros over the API's, which are tokenized when first used."""

    def __init__(self, api: Api) -> None:
        self.api = api
        self._macros: dict[str, Macro] = {}
        self._built_in = set(api.macro_names)

    def __contains__(self, name: str) -> bool:
        return name in self._macros or name in self._built_in

    def __getitem__(self, name: str) -> Macro:
        if name not in self._macros:
            parameters, text = self.api.macro(name)
            self._macros[name] = text_macro(name, text, parameters)
        return self._macros[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._macros.keys() | self._built_in))

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def define(self, name: str, macro: Macro) -> None:
        self._macros[name] = macro

    def undefine(self, name: str) -> None:
        self._macros.pop(name, None)
        self._built_in.discard(name)


class TokenReader:
    """Reads from a stack of files and expansions. A macro's own tokens get its caller's span."""

    def __init__(
        self, macros: MacroTable, tokens: Iterable[Token], budget: Budget | None = None
    ) -> None:
        self.budget = budget or Budget(MAX_TOKENS, "tokens once its macros are expanded")
        self._macros = macros
        self._stack: list[tuple[str | None, Iterator[Token]]] = [(None, iter(tokens))]
        self._expanding: set[str | None] = set()

    def __iter__(self) -> Iterator[Token]:
        return iter(self.expanded, None)

    @property
    def open_files(self) -> int:
        return sum(macro is None for macro, _ in self._stack)

    def push_file(self, tokens: Iterator[Token]) -> None:
        self._stack.append((None, tokens))

    def raw(self) -> Token | None:
        while self._stack:
            token = next(self._stack[-1][1], None)
            if token is not None:
                self.budget.spend(token.span)
                return token
            self._expanding.discard(self._stack.pop()[0])
        return None

    def expanded(self) -> Token | None:
        while (token := self.raw()) and token.type == "NAME" and token.text in self._macros:
            self._expand(token)
        return token

    def _expand(self, name: Token) -> None:
        if name.text in self._expanding:
            hint = "NQC allows a macro neither in its own definition nor in its own arguments"
            raise error(name.span, f"the macro '{name.text}' is used inside itself", hint)
        check_nesting(len(self._stack), name.span)
        parameters, body = self._macros[name.text]
        arguments: dict[str, list[Token]] = {}
        site = name.span
        if parameters is not None:
            values, site = self._arguments(name, len(parameters))
            arguments = dict(reversed(list(zip(parameters, values, strict=True))))
        self._expanding.add(name.text)
        self._stack.append((name.text, _substitute(body, arguments, site)))

    def _arguments(self, name: Token, count: int) -> tuple[list[list[Token]], Span]:
        def wrong(token: Token | None, problem: str) -> InputError:
            """As in nqc, the error is where reading stops, which may be far from the call."""
            span = token.span if token else end_of(name.span.source)
            hint = None if span.line == name.span.line else f"see its use at {name.span}"
            return error(span, f"'{name.text}' takes {plural(count, 'argument')}{problem}", hint)

        token = self.raw()
        if token is None or token.text != "(":
            raise wrong(token, " in parentheses")
        arguments: list[list[Token]] = [[]] if count else []
        depth = 0
        while (token := self.raw()) and (depth or token.text != ")"):
            depth += (token.text == "(") - (token.text == ")")
            is_separator = token.text == "," and not depth
            if not arguments or (is_separator and len(arguments) == count):
                raise wrong(token, ", so a ')' is due before this")
            if is_separator:
                arguments.append([])
            else:
                arguments[-1].append(token)
        if token is None:
            raise wrong(token, ", but the closing ')' is missing")
        if len(arguments) != count:
            raise wrong(token, f", not {len(arguments)}")
        return arguments, join(name.span, token.span)


def _substitute(
    body: tuple[Token, ...], arguments: dict[str, list[Token]], site: Span
) -> Iterator[Token]:
    for token in body:
        if token.text in arguments:
            yield from arguments[token.text]
        else:
            yield Token(token.type, token.text, site)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
