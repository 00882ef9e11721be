"""What reading a model gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from checker.formats.host import Host
from checker.model.network import Network
from checker.source import Span


@dataclass(frozen=True)
class Names:
    """What queries may mention. `Names(host)` serves where there is no model."""

    host: Host = field(default_factory=Host)
    declared: Mapping[str, object] = field(default_factory=dict)

    def with_host(self, host: Host) -> "Names":
        """The model's own names, beside those of another host than the one it was read with."""
        return replace(self, host=host)


@dataclass(frozen=True)
class Model:
    """`network` lists only what the model declares, and leaves out the host's declarations.

    `used` has the host's names that the model mentions, and `assigned` those that it may store
    to, each with the first place where it does. `queries` are the file's own, not yet parsed.
    """

    network: Network
    names: Names
    queries: tuple[object, ...] = ()
    used: Mapping[str, Span] = field(default_factory=dict)
    assigned: Mapping[str, Span] = field(default_factory=dict)
