"""What reading a model gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from checker.formats.host import Host
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.text import Text
from checker.model.expressions import Variable
from checker.model.network import Network
from checker.source import Span


class StoredQuery(NamedTuple):
    """`ticks_per_unit` is set for a query that counts time as the model around it does."""

    text: Text
    ticks_per_unit: int | None = None


class Document(NamedTuple):
    """An UPPAAL file, parsed but not yet elaborated. `marked` is where marked comments can be, and
    each query comes with its comment."""

    items: list[syntax.Parsed[syntax.Item]]
    dialect: Dialect
    marked: Text
    queries: list[tuple[Text, Text | None]]


@dataclass(frozen=True)
class Names:
    """What queries may mention. `Names(host)` serves where there is no model."""

    host: Host = field(default_factory=Host)
    declared: dict[str, object] = field(default_factory=dict)
    dialect: Dialect = Dialect.CURRENT

    def with_host(self, host: Host) -> "Names":
        """The model's own names, beside those of another host than the one it was read with."""
        return replace(self, host=host)


@dataclass(frozen=True)
class Model:
    """`network` lists only what the model declares, and leaves out the host's declarations.

    `used` has the host's names that the model mentions, and `assigned` those that it may store
    to, each with the first place where it does. `queries` are the file's own, not yet parsed.

    `constants` are the names that `Host.constants` and `Host.unknowns` can reach, and `unknowns`
    has the variable that stands for each of the latter.

    `words` name the values of some variables, from 0 up. An `unbounded` model has a counter or a
    channel with no bound.
    """

    network: Network
    names: Names
    queries: Sequence[StoredQuery] = ()
    used: Mapping[str, Span] = field(default_factory=dict)
    assigned: Mapping[str, Span] = field(default_factory=dict)
    constants: frozenset[str] = frozenset()
    unknowns: Mapping[str, Variable] = field(default_factory=dict)
    words: Mapping[Variable, tuple[str, ...]] = field(default_factory=dict)
    unbounded: bool = False
