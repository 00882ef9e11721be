"""Which name means what while a program is being parsed."""

from collections.abc import Iterable

from checker.source import InputError, Span, error, suggest
from nqc2ta.nqc.api import Api
from nqc2ta.nqc.lexer import KEYWORDS, Token
from nqc2ta.nqc.limits import check_nesting
from nqc2ta.nqc.tree import Symbol

_TYPES_OF_C = ("bool", "char", "double", "float", "long", "short", "unsigned")


class Scopes:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.macro_names: Iterable[str] = ()
        self._scopes: list[dict[str, Symbol]] = [{}]
        self._routines: dict[str, Span] = {}

    def open(self, span: Span) -> None:
        check_nesting(len(self._scopes), span)
        self._scopes.append({})

    def close(self) -> None:
        self._scopes.pop()

    def declare(self, symbol: Symbol) -> Symbol:
        first = self._scopes[-1].setdefault(symbol.name, symbol)
        if first is not symbol:
            hint = f"the first declaration is at {first.span}"
            raise error(symbol.span, f"'{symbol.name}' is declared twice", hint)
        return symbol

    def claim(self, name: Token, blamed: Span) -> None:
        """Takes a name for a task, a sub or a function."""
        if name.text in self.api.function_names:
            raise error(blamed, f"'{name.text}' is a function of the API", "choose another name")
        variable = self._scopes[0].get(name.text)
        if first := variable.span if variable else self._routines.get(name.text):
            hint = f"it is defined at {first}, and again at {name.span}"
            raise error(blamed, f"'{name.text}' is defined twice", hint)
        self._routines[name.text] = name.span

    def variable(self, name: Token, is_array: bool | None) -> Symbol:
        """`is_array` is what the use demands, if it demands anything."""
        for scope in reversed(self._scopes):
            if symbol := scope.get(name.text):
                if is_array == (symbol.length is None):
                    problem = "is not an array" if is_array else "is an array, and needs an index"
                    raise error(name.span, f"'{name.text}' {problem}")
                return symbol
        if name.text in self._routines or name.text in self.api.function_names:
            hint = "tasks, subs and functions have no value in NQC"
            raise error(name.span, f"'{name.text}' is not a variable", hint)
        if name.text in _TYPES_OF_C:
            raise error(name.span, f"NQC has no type '{name.text}'", "every variable is an 'int'")
        variables = (each for scope in self._scopes for each in scope)
        known = [*sorted(KEYWORDS), *self.macro_names, *variables]
        raise undefined("variable", name.text, name.span, known, self.api)


def undefined(what: str, name: str, span: Span, known: Iterable[str], api: Api) -> InputError:
    hint = api.where_else(name) or suggest(name, (each for each in known if each != name))
    return error(span, f"the {what} '{name}' is not defined", hint)
