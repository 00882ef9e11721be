"""Tells UPPAAL's 3.x syntax from the current one. A text file does not say which it is in."""

import re

from checker.formats.language.lexer import COMMENT

_ONLY_OLD = re.compile(
    r"\bconst\s+\w+\s*[-\d\[{,;)]"  # const N 5;
    r"|\bprocess\s+\w+\s*(?:\{|\([^(){};]*;)"  # no parameter list, or one with semicolons
    r"|\bguard\b[^;(),{}]{0,500}+,"
)
_ONLY_NEW = re.compile(
    r"\b(?:typedef|struct|void|return|meta)\s+[\w{]|\bselect\s+\w+\s*:|\b(?:forall|exists)\s*\("
    r"|\bconst\s+(?:int|bool)\b|\bconst\s+\w+\s+\w+\s*[=)]|\b(?:int|bool|clock|chan)\s*&"
    r"|\bint\s*\[[^\[\]]*\]\s*&"
)


def is_version_3(code: str, presumed: bool) -> bool:
    code = re.sub(rf"{COMMENT}|/\*[\s\S]*", " ", code)
    return bool(presumed or _ONLY_OLD.search(code)) and not _ONLY_NEW.search(code)
