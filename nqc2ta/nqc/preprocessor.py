"""Directives: a file and its includes to the tokens that the parser sees."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from checker.source import Source, Span, error, is_file, read_source, suggest
from nqc2ta.nqc.api import load_api
from nqc2ta.nqc.constants import literal_value
from nqc2ta.nqc.lexer import Token, end_of, tokenize
from nqc2ta.nqc.limits import MAX_CHARACTERS, MAX_INCLUDE_DEPTH, MAX_INCLUDES, Budget
from nqc2ta.nqc.macros import Macro, MacroTable, TokenReader, text_macro
from nqc2ta.nqc.options import CompileOptions
from nqc2ta.rcx.opcodes import GLOBAL_SLOTS, Target

_NQC_VERSION = "301"
_DIRECTIVES = (
    "#include #define #undef #ifdef #ifndef #if #elif #else #endif #pragma #error #warning"
)
_NOT_IN_CONDITIONS = ("?", "@", "@@", "++", "--")


@dataclass
class _Conditional:
    opening: Span
    active: bool
    settled: bool  # no later branch can become active
    seen_else: bool = False


class Preprocessor:
    """`holds` decides an #if from its tokens, which are all numbers and operators by then."""

    def __init__(
        self, source: Source, options: CompileOptions, holds: Callable[[list[Token], Span], bool]
    ) -> None:
        self.macros = _predefined(options)
        self.sources = [source]
        self.remarks: list[str] = []
        self.overridden: set[str] = set()
        self.reserved_slots: set[int] = set()
        self.init_function = None if options.old_api else "_init"
        self._options = options
        self._holds = holds
        self._reader = TokenReader(self.macros, tokenize(source))
        self._conditionals: list[_Conditional] = []
        self._includes = Budget(MAX_INCLUDES, "includes")
        self._characters = Budget(MAX_CHARACTERS, "characters")
        self._characters.spend(source.name, len(source.text))

    def __iter__(self) -> Iterator[Token]:
        while token := self._reader.expanded() if self._active else self._reader.raw():
            if token.type == "DIRECTIVE":
                self._directive(token)
            elif self._active:
                yield token
        if self._conditionals:
            hint = f"it opens at {self._conditionals[-1].opening}"
            raise error(end_of(self.sources[0]), "an #if has no #endif", hint)

    @property
    def _active(self) -> bool:
        return not self._conditionals or self._conditionals[-1].active

    def _directive(self, directive: Token) -> None:
        word, span = directive.text.lstrip("# \t"), directive.span
        line = []
        while (token := self._reader.raw()) and token.type != "NEWLINE":
            line.append(token)
        match word:
            case "if":
                self._open(span, self._condition(line, span, expand=self._active))
            case "ifdef" | "ifndef":
                self._open(span, (_name(line, directive) in self.macros) == (word == "ifdef"))
            case "elif" | "else" | "endif":
                self._continue(word, line, span)
            # nqc obeys the next three even in a branch that is not taken.
            case "undef":
                self.macros.undefine(_name(line, directive))
            case "error":
                hint = None if self._active else "nqc obeys #error even in a branch not taken"
                raise error(span, _quoted_line(span), hint)
            case "warning":
                self.remarks.append(f"{span}: {_quoted_line(span)}")
            case _ if not self._active:
                pass
            case "define":
                self._define(_name(line, directive), line)
            case "include":
                self._include(line, span)
            case "pragma":
                self._pragma(line, span)
            case _:
                hint = suggest(f"#{line[0].text}", _DIRECTIVES.split()) if line else None
                raise error(span, "unknown preprocessor directive", hint)

    def _open(self, span: Span, holds: bool) -> None:
        self._conditionals.append(
            _Conditional(span, active=self._active and holds, settled=holds or not self._active)
        )

    def _continue(self, word: str, line: list[Token], span: Span) -> None:
        if not self._conditionals:
            raise error(span, f"#{word} without #if")
        conditional = self._conditionals[-1]
        if word == "endif":
            self._conditionals.pop()
            return
        if conditional.seen_else:
            raise error(span, f"#{word} after #else")
        conditional.seen_else = word == "else"
        holds = word == "else" or self._condition(line, span, expand=True)
        conditional.active = holds and not conditional.settled
        conditional.settled |= holds

    def _condition(self, line: list[Token], span: Span, expand: bool) -> bool:
        reader = TokenReader(self.macros, line, self._reader.budget)
        tokens = []
        for token in iter(reader.expanded if expand else reader.raw, None):
            if token.type == "NAME":
                value = token.text == "defined" and self._is_defined(reader, token)
                token = Token("NUMBER", str(int(value)), token.span)
            elif token.text in _NOT_IN_CONDITIONS or token.text.isidentifier():
                raise error(token.span, f"'{token.text}' cannot be used in a directive's condition")
            tokens.append(token)
        return self._holds(tokens, span)

    def _is_defined(self, reader: TokenReader, keyword: Token) -> bool:
        match reader.raw(), reader.raw(), reader.raw():
            case Token(text="("), Token("NAME", name), Token(text=")"):
                return name in self.macros
        raise error(keyword.span, "'defined' needs a name in parentheses")

    def _define(self, name: str, line: list[Token]) -> None:
        span, rest = line[0].span, line[1:]
        if self.macros.is_built_in(name):
            raise error(span, f"'{name}' is already defined by the API", "choose another name")
        if name in self.macros:
            hint = f"#undef it first, or guard this definition with #ifndef {name}"
            raise error(span, f"'{name}' is already defined", hint)
        if not rest or rest[0].spaced:
            macro = Macro(None, tuple(rest))
            if name in self._options.overrides:
                self.overridden.add(name)
                macro = text_macro(name, f"({self._options.overrides[name]})")
            self.macros.define(name, macro)
            return
        if rest[0].text != "(":
            raise error(rest[0].span, f"expected a space between '{name}' and its definition")
        end = next((index for index, token in enumerate(rest) if token.text == ")"), 0)
        names, commas = rest[1:end:2], rest[2:end:2]
        if end == 1 or (
            len(names) == len(commas) + 1
            and all(token.type == "NAME" for token in names)
            and all(token.text == "," for token in commas)
        ):
            parameters = tuple(token.text for token in names)
            self.macros.define(name, Macro(parameters, tuple(rest[end + 1 :])))
        else:
            self.remarks.append(f"{span}: '{name}' has a bad parameter list and stays undefined")

    def _include(self, line: list[Token], span: Span) -> None:
        if not line or line[0].type != "STRING":
            raise error(
                line[0].span if line else span, "#include needs a file name in double quotes"
            )
        if self._reader.open_files > MAX_INCLUDE_DEPTH:
            raise error(span, f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        self._includes.spend(span)
        name = line[0].text[1:-1]
        folders = [Path(self.sources[0].name).parent, *self._options.include_dirs, Path()]
        path = next(filter(is_file, (folder / name for folder in folders)), None)
        if path is None:
            hint = "it is looked for beside the program, and in the folders given with -I"
            raise error(line[0].span, f"cannot find the file '{name}'", hint)
        source = next((each for each in self.sources if each.name == str(path)), None)
        if source is None:
            source = read_source(path)
            self.sources.append(source)
        self._characters.spend(span, len(source.text))
        self._reader.push_file(tokenize(source))

    def _pragma(self, line: list[Token], span: Span) -> None:
        match line:
            case [Token(text="noinit"), *_]:
                self.init_function = None
            case [Token(text="init"), Token("NAME", name), *_]:
                self.init_function = name
            case [Token(text="reserve"), Token("NUMBER") as only]:
                self._reserve(only, only)
            case [Token(text="reserve"), Token("NUMBER") as first, Token("NUMBER") as last, *_]:
                self._reserve(first, last)
            case _:
                self.remarks.append(f"{span}: this #pragma is not understood, and is ignored")

    def _reserve(self, first: Token, last: Token) -> None:
        slots = range(literal_value(first.text), literal_value(last.text) + 1)
        count = GLOBAL_SLOTS + self._options.target.local_slots
        if not 0 <= slots.start < slots.stop <= count or self.reserved_slots.intersection(slots):
            hint = f"give a range within 0 to {count - 1} that is not yet reserved"
            raise error(last.span, "these variables cannot be reserved", hint)
        self.reserved_slots.update(slots)


def _predefined(options: CompileOptions) -> MacroTable:
    macros = MacroTable(load_api(options.target, options.old_api))
    texts = {name: text for name, text in options.defines.items() if name not in options.undefines}
    texts["__NQC__"] = _NQC_VERSION
    texts["__RCX"] = "2" if options.target is Target.RCX2 else "1"
    if options.old_api:
        texts["__NQC1"] = ""
    for name, text in texts.items():
        if name in macros:
            raise error(f"-D{name}", f"'{name}' is already defined by the API")
        macros.define(name, text_macro(f"-D{name}", text))
    return macros


def _name(line: list[Token], directive: Token) -> str:
    if not line or line[0].type != "NAME":
        hint = f"'{line[0].text}' is a keyword" if line and line[0].text.isidentifier() else None
        raise error(directive.span, f"{directive.text} needs a name", hint)
    return line[0].text


def _quoted_line(span: Span) -> str:
    return span.source.line(span.line)[span.column - 1 :].strip()
