"""A network of timed automata, with every template instantiated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from checker.model.expressions import TRUE, At, Block, Clock, Expr, Function, Variable
from checker.model.switches import Switches
from checker.model.symmetry import Symmetry
from checker.source import Span


@dataclass(frozen=True, eq=False)
class Channel:
    """`priorities` has one entry per element, in row-major order, or none for the default."""

    name: str
    shape: tuple[int, ...] = ()
    broadcast: bool = False
    urgent: bool = False
    priorities: tuple[int, ...] = ()


@dataclass(frozen=True)
class Sync:
    channel: Channel
    sends: bool
    indices: tuple[Expr, ...] = ()


@dataclass(frozen=True, eq=False)
class Queue:
    """A FIFO channel. A message is an index into `messages`.

    Where the queue is given a bound, `cells` holds each message plus 1, from the head on.
    """

    name: str
    messages: tuple[str, ...]
    cells: Variable
    lossy: bool = True


@dataclass(frozen=True)
class Transfer:
    """Needs a message at the head of a queue and removes it, before the updates of its edge. Or
    `sends` one, which is evaluated after them. An edge receives at most once, and first."""

    queue: Queue
    sends: bool
    message: Expr


class Urgency(Enum):
    NONE = auto()
    URGENT = auto()
    COMMITTED = auto()


@dataclass(frozen=True, eq=False)
class Location:
    name: str
    span: Span
    invariant: Expr = TRUE
    urgency: Urgency = Urgency.NONE
    comment: str = ""


@dataclass(frozen=True, eq=False)
class Edge:
    """`source` and `target` index the locations of the process.

    An edge with an `event` moves only as part of a `Rendezvous`. `comment` says in a few words
    what the edge stands for, and `tag` is free for whoever built the network. An observer's edge
    also `puts` other processes in these locations; only reductions make such edges.
    """

    source: int
    target: int
    span: Span
    guard: Expr = TRUE
    updates: Block = ()
    sync: Sync | None = None
    selects: tuple[Variable, ...] = ()
    event: str | None = None
    comment: str = ""
    tag: object = None
    transfers: tuple[Transfer, ...] = ()
    puts: tuple[At, ...] = ()


@dataclass(frozen=True, eq=False)
class Process:
    """An `observer` never moves by itself. At the start, and as the last part of every
    transition, it takes its first edge whose guard holds in the new state, if there is one."""

    name: str
    locations: tuple[Location, ...]
    edges: tuple[Edge, ...]
    initial: int = 0
    priority: int = 0
    observer: bool = False


@dataclass(frozen=True)
class Participant:
    """A `weak` participant joins if it has an edge for the event, and is left out otherwise."""

    process: str
    event: str
    weak: bool = False


Rendezvous = tuple[Participant, ...]


@dataclass(frozen=True, eq=False)
class Network:
    """Names are unique, and `functions` lists each function after those that it calls.

    `range_errors_disable`: a store out of range disables the transition, as in TChecker, instead
    of ending the search with an error, as in UPPAAL.
    `ticks_per_unit`: clock bounds are in ticks; users read and write units, such as milliseconds.
    `pace`: a clock that only paces the steps of a controller, whose idle cycles may be folded.
    For several controllers it is an array, with an element for each.
    `switches`: flags that give coarser or narrower networks to search first.
    `must_diverge`: only runs in which time passes without bound count.
    `over_approximate`: the network has more runs than what it stands for, so no witness counts.
    `queues`: unbounded and lossy. With any, only `checker.parametric` can search the network.

    Reductions fill in the rest, for the goals of one search. `narrowed` has ranges, tighter than
    the declared ones, that hold every value which a variable ever gets.
    """

    processes: tuple[Process, ...]
    variables: tuple[Variable, ...] = ()
    clocks: tuple[Clock, ...] = ()
    channels: tuple[Channel, ...] = ()
    functions: tuple[Function, ...] = ()
    rendezvous: tuple[Rendezvous, ...] = ()
    default_priority: int = 0
    range_errors_disable: bool = False
    ticks_per_unit: int = 1
    pace: Clock | None = None
    switches: Switches = field(default_factory=Switches)
    must_diverge: bool = False
    over_approximate: bool = False
    queues: tuple[Queue, ...] = ()
    narrowed: Mapping[Variable, tuple[int, int]] = field(default_factory=dict)
    symmetries: tuple[Symmetry, ...] = ()

    @property
    def channel_priorities(self) -> set[int]:
        return {self.default_priority}.union(*(channel.priorities for channel in self.channels))

    @property
    def has_priorities(self) -> bool:
        ranks = {process.priority for process in self.processes if not process.observer}
        return len(self.channel_priorities) > 1 or len(ranks) > 1
