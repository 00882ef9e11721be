"""Names that are valid in the target format, and users' text that is safe in a comment."""

import re
from collections.abc import Container, Iterable
from pathlib import PurePath

from checker.formats.elaborate.names import BUILT_IN
from checker.formats.language.lexer import MODEL_WORDS, TCHECKER_WORDS
from checker.model.network import Edge, Location

_QUERY_WORDS = "and or xor not imply within int forall exists sum true false deadlock"
_UPPAAL_WORDS = """select guard sync assign probability default import before_update after_update
progress gantt assert IO priority control control_t simulation minE maxE minPr maxPr loadStrategy
saveStrategy under imitate strategy simulate sat inf sup bounds Pmax Pr X abs hybrid dynamic spawn
exit numOf foreach query location case rate FLT_MIN FLT_MAX DBL_MIN DBL_MAX M_PI M_PI_2 M_PI_4 M_E
M_LOG2E M_LOG10E M_LN2 M_LN10 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2"""
_TCHECKER_WORDS = "clock edge event location process sync system done"

UPPAAL_RESERVED = frozenset([*MODEL_WORDS, *BUILT_IN, *f"{_QUERY_WORDS} {_UPPAAL_WORDS}".split()])
TCHECKER_RESERVED = frozenset(
    [*TCHECKER_WORDS, "int32_t", *f"{_QUERY_WORDS} {_TCHECKER_WORDS}".split()]
)
_MAX_COMMENT = 160


def identifier(name: str) -> str:
    """`P(1,-2).x` becomes `P_1_m2_x`."""
    plain = re.sub(
        r"[^A-Za-z0-9_]+", "_", re.sub(r"-(?=\d)", "m", name).rstrip(")]'").replace(").", ".")
    )
    return plain if re.match(r"[A-Za-z_]", plain) else f"_{plain}"


class Namer:
    """Gives out names that differ from each other and from everything in `avoided`."""

    def __init__(self, *avoided: Container[str]) -> None:
        self._avoided = avoided
        self._given: set[str] = set()
        self._clashes: dict[str, int] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._given or any(name in names for names in self._avoided)

    def fresh(self, wanted: str) -> str:
        name = stem = identifier(wanted)
        while name in self:
            clashes = self._clashes[stem] = self._clashes.get(stem, 0) + 1
            name = f"{stem}_{clashes}" if clashes > 1 else f"{stem}_"
        self._given.add(name)
        return name

    def fresh_all(self, wanted: Iterable[str]) -> list[str]:
        """A name that needs no escape is served first, so that it is kept."""
        names = list(wanted)
        order = sorted(range(len(names)), key=lambda i: self._needs_escape(names[i]))
        given = {index: self.fresh(names[index]) for index in order}
        return [given[index] for index in range(len(names))]

    def _needs_escape(self, name: str) -> bool:
        return identifier(name) != name or name in self


def one_line(text: str) -> str:
    line = "".join(each if each.isprintable() else "?" for each in " ".join(text.split()))
    return line if len(line) <= _MAX_COMMENT else f"{line[: _MAX_COMMENT - 3]}..."


def origin(part: Edge | Location) -> str:
    """Its comment, and the source line that it stands for."""
    source, number = part.span.source, part.span.line
    line = "" if source.name.lower().endswith(".xml") else source.line(number)[: 4 * _MAX_COMMENT]
    where = one_line(f"{PurePath(source.name).name}:{number}: {line}").removesuffix(":")
    return f"{one_line(part.comment)} - {where}" if part.comment else where
