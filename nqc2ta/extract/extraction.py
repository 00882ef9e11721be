"""What extraction hands to the checker, and what a report needs to retell a trace."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from checker.formats import Model
from checker.model.expressions import Variable
from checker.model.network import Edge, Network, Process
from checker.model.queries import Query
from checker.model.reductions import Removal
from checker.model.results import Change


class Actor(Enum):
    TASK = auto()  # the edge's span is the program's line
    WORLD = auto()  # the edge's span is the world's line
    DEVICE = auto()  # a part of the brick, or a free input: the span is not worth showing


@dataclass(frozen=True)
class Role:
    """The tag of an edge. `who` is a task's or process's name, or a word such as `motor`.

    An edge that is not `notable` deserves a row only for the changes that it makes. `action` is
    what it does in a few words, where neither its source line nor its changes say so.
    """

    actor: Actor
    who: str
    notable: bool = False
    action: str = ""


Teller = Callable[[Change], str | None]
HEARD = "a message arrives"


class Route(NamedTuple):
    """The way of messages from one brick to another. `going` has one from when it is sent, and
    `coming` has it last: until an edge's action is `HEARD`, or says why not. Below 0 is none."""

    sender: str
    listener: str
    going: Variable
    coming: Variable


@dataclass(frozen=True)
class Extraction:
    """`tellers` has an entry for each variable that the user knows by name. `removals` are what
    searches leave out of the program, for good or until it proves to matter. `aliases` lead
    from the program's own names for ports to the brick's. Where there are several `bricks`, what
    belongs to one has its name and a dot in front."""

    network: Network
    queries: tuple[Query, ...]
    assumptions: tuple[str, ...]
    world: tuple[Process, ...]
    tellers: Mapping[Variable, Teller]
    world_model: Model | None = None
    removals: tuple[Removal, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    bricks: tuple[str, ...] = ()
    routes: tuple[Route, ...] = ()

    def owner(self, name: str) -> str:
        """The brick that a lane or a row's `who` belongs to, or "" for none."""
        brick = name.partition(".")[0]
        return brick if brick in self.bricks else ""

    def role(self, process: Process, edge: Edge) -> Role:
        if isinstance(edge.tag, Role):
            return edge.tag
        locations = process.locations
        move = f"{locations[edge.source].name} -> {locations[edge.target].name}"
        if isinstance(edge.tag, str):
            move += f" ({edge.tag})"
        return Role(Actor.WORLD, process.name, notable=True, action=move)

    def tell(self, change: Change) -> str | None:
        """A text such as `OUT_A: off -> forward`, or None for the model's own bookkeeping."""
        teller = self.tellers.get(change.variable)
        return teller(change) if teller else None
