"""NQC 1.x, which has no parentheses after the name of a routine.

task MAIN {  becomes  task MAIN() {          inline turn {  becomes  void turn() {
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from checker.source import InputError, Source
from nqc2ta.nqc.api import load_api
from nqc2ta.nqc.lexer import Token, tokenize
from nqc2ta.nqc.limits import MAX_CHARACTERS, MAX_TOKENS
from nqc2ta.rcx.opcodes import Target


def modernized(tokens: Iterable[Token], rewritten: list[str]) -> Iterator[Token]:
    """Adds to `rewritten` the name of each routine that has the old form."""
    held: list[Token] = []
    for token in tokens:
        held.append(token)
        match held:
            case [Token(text="task" | "sub" | "inline"), *rest] if len(rest) < 2:
                continue
            case [keyword, Token("NAME") as name, Token(text="{") as brace]:
                rewritten.append(name.text)
                if keyword.text == "inline":
                    keyword = Token("SYMBOL", "void", keyword.span)
                held = [keyword, name, *(Token("SYMBOL", each, name.span) for each in "()"), brace]
        yield from held
        held = []
    yield from held


def looks_old(source: Source, target: Target) -> bool:
    """Whether a routine has the old form, and the text does not call today's API instead."""
    if len(source.text) > MAX_CHARACTERS:
        return False
    rewritten: list[str] = []
    words = set()
    with suppress(InputError):  # the compilation that follows reports it
        for token in modernized(islice(tokenize(source), MAX_TOKENS), rewritten):
            words.add(token.text)
    old, new = load_api(target, True).names, load_api(target, False).names
    return bool(rewritten) and len(words & old) >= len(words & new)
