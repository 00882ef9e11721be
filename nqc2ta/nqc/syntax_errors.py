"""Words for a syntax error: what was expected, and the slip that most often leads there."""

from checker.source import InputError, error, suggest
from nqc2ta.nqc.lexer import KEYWORDS, Token

END = "$END"

_CLOSERS = (";", ",", ")", "]", ":")
_HEADS = ("if", "while", "until", "repeat", "switch", "monitor", "acquire")
_HINTS = {
    "?": "put a '?:' that follows another in parentheses",
    "=": "an assignment is a statement of its own; '==' compares",
    ".": "NQC has only whole numbers",
    "const": "name a constant with #define",
    "__res": "sound effects and animations are for the Spybot; only the RCX is supported",
}


def syntax_error(read: list[Token], accepted: set[str]) -> InputError:
    """The last of `read` is at fault. `accepted` has the texts and kinds that could be there."""
    *before, token = read
    found = token.text if token.type == END else f"found {token.text!r}"
    message = f"expected {' or '.join(_wanted(accepted))}, but {found}"
    return error(token.span, message, _hint(before, token, accepted))


def _wanted(accepted: set[str]) -> list[str]:
    if accepted <= {END}:
        return ["the end of the line"]
    if "task" in accepted:
        return ["a definition that starts with 'task', 'sub', 'void' or 'int'"]
    if "if" in accepted:
        return ["a statement", "'}'"] if "}" in accepted else ["a statement"]
    if "NUMBER" in accepted:
        return ["an expression"]
    if "NAME" in accepted:
        return ["a name"]
    if "+" in accepted:
        return [f"'{text}'" for text in _CLOSERS if text in accepted] or ["an operator"]
    return [f"'{text}'" for text in sorted(accepted) if not text.startswith("__")]


def _hint(before: list[Token], token: Token, accepted: set[str]) -> str | None:
    span = token.span
    written = span.source.line(span.line)[span.column - 1 : span.end_column - 1]
    macro = written.partition("(")[0].strip()
    if token.type != END and macro.isidentifier() and macro != token.text:
        return f"{token.text!r} comes from the definition of '{macro}'"
    match [each.text for each in before], token.text:
        case [*_, "task" | "sub" as keyword, name], "{":
            return f"write '{keyword} {name}()'"
        case [*_, "sub", _, "("], _:
            return "a sub has no parameters on the RCX; a 'void' function can have them"
        case [*_, "int", _], "(":
            return "a function is declared with 'void', and returns no value"
        case [*_, "return"], _ if token.span.line == before[-1].span.line:
            return "tasks, subs and functions return no value in NQC"
        case [*_, "for", "("], "int":
            return "declare the variable before the loop"
        case [*_, "int" | "task" | "sub" | "void"], word if word in KEYWORDS:
            return f"'{word}' is a keyword"
        case [*_, ")"], "{" if accepted == {";"} and (called := _called_name(before)):
            return suggest(called, _HEADS)
    if token.type == "NAME" and "task" in accepted:
        return suggest(token.text, accepted)
    if ";" in accepted and "if" not in accepted and before[-1].span.line < span.line:
        return f"is a ';' missing at the end of line {before[-1].span.end_line}?"
    return _HINTS.get(token.text)


def _called_name(tokens: list[Token]) -> str | None:
    """The name before the parentheses that the last token closes."""
    depth = 0
    for token, earlier in zip(reversed(tokens), reversed(tokens[:-1]), strict=False):
        depth += (token.text == ")") - (token.text == "(")
        if depth == 0:
            return earlier.text if earlier.type == "NAME" else None
    return None
