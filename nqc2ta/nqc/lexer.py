"""Text to tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from checker.source import Source, Span, error

KEYWORDS = frozenset(
    """abs acquire asm break case catch const continue default do else false for goto if int monitor
    repeat return sign start stop sub switch task true void while
    __event_src __nolist __res __sensor __taskid __type""".split()  # noqa: SIM905
)

_PATTERN = re.compile(
    r"""(?P<SPACE>[ \t\r]+)
      | (?P<NAME>[A-Za-z_][A-Za-z_0-9]*)
      | (?P<NUMBER>0[xX][0-9a-fA-F]+|[0-9]+)
      | (?P<NEWLINE>\n)
      | (?P<IGNORED>//[^\n]*|/\*.*?\*/|\\\r?\n|\x1a)
      | (?P<UNCLOSED>/\*)
      | (?P<STRING>"[^"]*")
      | (?P<DIRECTIVE>\#(?!\#)[ \t]*
            (?:include|define|undef|ifdef|ifndef|if|elif|else|endif|pragma|error|warning)?)
      | (?P<SYMBOL>\|\|=|\+-=|<<=|>>=|[-+*/%&|^=!<>]=|&&|\|\||\+\+|--|<<|>>|@@|\#\#|.)""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`type` is NAME, NUMBER, STRING, SYMBOL (with the keywords), DIRECTIVE or NEWLINE.

    `spaced` says that a blank stands before it, which tells `#define F (x)` from `#define F(x)`.
    """

    type: str
    text: str
    span: Span
    spaced: bool = False


def tokenize(source: Source) -> Iterator[Token]:
    """A NEWLINE closes each directive; other line ends make no token."""
    line, line_start = 1, 0
    spaced = in_directive = False
    for match in _PATTERN.finditer(source.text + "\n"):
        kind, text = str(match.lastgroup), match.group()
        if kind == "SPACE":
            spaced = True
            continue
        if kind != "IGNORED" and (kind != "NEWLINE" or in_directive):
            column = match.start() - line_start + 1
            span = Span(source, line, column, line, column + len(text.partition("\n")[0]))
            if kind == "UNCLOSED":
                hint = f"it opens on line {line}"
                raise error(end_of(source), "the file ends inside a comment", hint)
            if text in KEYWORDS or (kind == "DIRECTIVE" and in_directive):
                kind = "SYMBOL"
            elif kind in ("DIRECTIVE", "NEWLINE"):
                in_directive = kind == "DIRECTIVE"
            yield Token(kind, text, span, spaced)
            spaced = False
        if "\n" in text:
            line += text.count("\n")
            line_start = match.start() + text.rindex("\n") + 1


def end_of(source: Source) -> Span:
    line = source.text.count("\n") + 1
    column = len(source.line(line)) + 1
    return Span(source, line, column, line, column + 1)


def join(first: Span, last: Span) -> Span:
    """The smallest span over both. A macro can put its arguments in any order."""
    if first.source is not last.source:
        return first
    start = min((first.line, first.column), (last.line, last.column))
    end = max((first.end_line, first.end_column), (last.end_line, last.end_column))
    return Span(first.source, *start, *end)
