"""Text to tokens. Words are reserved only where they have to be, above all in queries."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from lark import Token

from checker.formats.language.text import Text


class Dialect(Enum):
    CURRENT = auto()
    VERSION_4_0 = auto()  # `not`, `and`, `or` and `imply` bind more loosely than any symbol
    VERSION_3 = auto()  # the same, and it spells constants and parameters differently
    TCHECKER = auto()


DECIMAL_POINT = "decimals are written with a point, as in 2.5s"
COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
SPACE = rf"(?:\s+|{COMMENT})*+"
_WORD = r"[A-Za-z_][A-Za-z0-9_$\#]*+"
_NUMBER = r"(?P<number>[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+|[ \t]*m?s\b)?)"
_SYMBOL = (
    r"(?P<symbol><<=|>>=|-u->|->|\*\*|\+\+|--|&&|\|\||<<|>>|[<>]\?|=[<>]|[-+*/%&|^<>=!:]=|/\*|\S)"
)

_BRACES = r"\{(?:[^{}]|\{[^{}]*\})*+\}"

# Progress measures and Gantt charts do not affect a verdict, and stored queries are read apart.
_IN_MODEL = re.compile(
    rf"(?:\s+|{COMMENT}|(?:progress|gantt|query)\s*{_BRACES})*+"
    rf"(?:(?P<symbol_pair>chan\s+priority\b(?=\s*\w))|(?P<word>{_WORD})|{_NUMBER}|{_SYMBOL})"
)
_IN_QUERY = re.compile(
    rf"(?:\s+|\\[ \t]*\n|{COMMENT})*+"
    rf"(?:(?P<symbol_pair>[AE]\s*(?:<>|\[\s*\])|-->)|(?P<word>{_WORD})|{_NUMBER}|{_SYMBOL})"
)
_IN_TCHECKER = re.compile(
    r"\s*+(?:(?P<word>[A-Za-z_][A-Za-z0-9_.$]*)|(?P<number>[0-9]+)|(?P<symbol>&&|[<>=!]=|\S))"
)
_EDGE_BODY = re.compile(rf"\{{(?:[^{{}}/]+|{COMMENT}|/(?!\*))*+\}}")
_BINDING_FOLLOWS = re.compile(rf"\s*\(\s*{_WORD}\s*:")
_HEAD_FOLLOWS = re.compile(r"\s*[:{]")


def _table(**kinds: str) -> dict[str, str]:
    return {spelling: kind for kind, spellings in kinds.items() for spelling in spellings.split()}


SYMBOLS = _table(
    OPERATOR="** * / % << >> <? >? <= >= > == != ^ | && || += -= *= /= %= &= |= ^= <<= >>=",
    SIGN="+ -",
    STEP="++ --",
    PREFIX="~",
    BANG="!",
    ASK="?",
    AMPERSAND="&",
    LESS="<",
    EQUALS="=",
    LPAR="(",
    RPAR=")",
    LBRACKET="[",
    RBRACKET="]",
    LBRACE="{",
    RBRACE="}",
    _COMMA=",",
    _SEMICOLON=";",
    _COLON=":",
    _DOT=".",
    _ARROW="-u-> ->",
    _LEADS_TO="-->",
    PATH="A[] A<> E[] E<>",
    CHAN_PRIORITY="chanpriority",
)
_MAX_DIGITS = 100
_SYNONYMS = {":=": "=", "=<": "<=", "=>": ">="}
_QUERY_WORDS = _table(INT="int", PREFIX="not")
_QUERY_HEADS = _table(EXTREME="sup inf", _RESPONSE="response")
_AFTER_OPERAND = _table(OPERATOR="and or xor imply", _WITHIN="within")
_OPERAND_ENDS = {"NAME", "NUMBER", "RPAR", "RBRACKET", "STEP"}
_SHARED_WORDS = _QUERY_WORDS | _table(
    QUALIFIER="const broadcast",
    URGENT="urgent",
    _PROCESS="process",
    _STATE="state",
    FLAG="commit init branchpoint",
    _TRANS="trans",
    SYSTEM="system",
)
MODEL_WORDS = _SHARED_WORDS | _table(
    QUALIFIER="meta",
    SCALAR="scalar",
    STRUCT="struct",
    TYPEDEF="typedef",
    IF="if",
    _ELSE="else",
    WHILE="while",
    DO="do",
    FOR="for",
    RETURN="return",
)
TCHECKER_WORDS = _table(
    IF="if", _THEN="then", _ELSE="else", END="end", WHILE="while", DO="do", LOCAL="local", NOP="nop"
)
_WORDS = {
    Dialect.CURRENT: MODEL_WORDS,
    Dialect.VERSION_4_0: MODEL_WORDS,
    Dialect.VERSION_3: _SHARED_WORDS | {"const": "OLD_CONST"},
    Dialect.TCHECKER: TCHECKER_WORDS,
}
# precedence.py knows the loose operators by their words, and the tight ones by these symbols.
_TIGHT = {"and": "&&", "or": "||", "imply": "implies", "xor": "differs", "not": "!"}

_UNSUPPORTED_SYMBOLS = {
    "'": "stopwatches and clock rates are not supported",
    '"': "strings are not supported",
    "/*": "this comment is never closed",
}
_UNSUPPORTED_WORDS = {
    "hybrid": "hybrid clocks belong to statistical models, which are not supported",
    "dynamic": "dynamic templates belong to statistical models, which are not supported",
    "spawn": "'spawn' belongs to statistical models, which are not supported",
    "import": "external functions are not supported",
} | {
    word: f"'{word}' is not supported"
    for word in ("assert", "before_update", "after_update", "__ON_CONSTRUCT__", "__ON_BEGIN__")
}


def tokens(text: Text, dialect: Dialect, in_query: bool) -> Iterator[Token]:
    content = text.content
    is_tck = dialect is Dialect.TCHECKER and not in_query
    scan = (_IN_QUERY if in_query else _IN_TCHECKER if is_tck else _IN_MODEL).match
    words = _QUERY_WORDS if in_query else _WORDS[dialect]
    loose = dialect in (Dialect.VERSION_3, Dialect.VERSION_4_0)
    end, last, before_last = 0, "", ""
    while match := scan(content, end):
        group = match.lastgroup or ""
        start, end = match.span(group)
        value = match[group]
        if group == "number":
            kind = "NUMBER"
            if len(value) > _MAX_DIGITS:
                raise text.error((start, end), "this number has too many digits")
            if "e" in value.lower():
                raise text.error((start, end), "floating point belongs to statistical models")
        elif group != "word":
            value = _SYNONYMS.get(value, value) if group == "symbol" else "".join(value.split())
            kind = SYMBOLS.get(value) or _refuse_symbol(text, value, start, end)
            if kind == "LBRACE" and before_last == "_ARROW":
                kind, end = "EDGE_BODY", _end_of_edge(text, start)
            elif kind == "LPAR" and before_last == "_PROCESS" and dialect is Dialect.VERSION_3:
                yield Token("_OLD_LIST", value, start, end_pos=end)
            elif kind == "BANG" and is_tck:
                value = "not_atom"
        elif last == "_DOT":
            kind = "NAME"
        else:
            kind = words.get(value) or ("NAME" if is_tck else _word(match, last, in_query))
            if kind == "NAME" and words is MODEL_WORDS and value in _UNSUPPORTED_WORDS:
                raise text.error((start, end), _UNSUPPORTED_WORDS[value])
            if kind != "NAME" and not loose:
                value = _TIGHT.get(value, value)
        yield Token(kind, value, start, None, None, None, None, end)
        before_last, last = last, kind


def _word(match: re.Match[str], last: str, in_query: bool) -> str:
    """The kind of a word that is reserved only in some places."""
    word = match["word"]
    if word in _AFTER_OPERAND and last in _OPERAND_ENDS and (in_query or word != "within"):
        return _AFTER_OPERAND[word]
    if word in ("forall", "exists", "sum") and _BINDING_FOLLOWS.match(match.string, match.end()):
        return "QUANTIFIER"
    if in_query and not last and _HEAD_FOLLOWS.match(match.string, match.end()):
        return _QUERY_HEADS.get(word, "NAME")
    return "NAME"


def _end_of_edge(text: Text, start: int) -> int:
    body = _EDGE_BODY.match(text.content, start)
    if not body:
        raise text.error((start, start + 1), "this edge has no closing '}'")
    return body.end()


def _refuse_symbol(text: Text, symbol: str, start: int, end: int) -> str:
    message = _UNSUPPORTED_SYMBOLS.get(symbol, f"unexpected character {symbol!r}")
    if symbol in "'\"" and start == 0:
        message = f"unexpected quotation mark {symbol}"
    raise text.error((start, end), message, "a comment starts with '//'" if symbol == "#" else None)
