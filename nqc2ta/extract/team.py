"""The bricks of one check, and what the world says of the link between them."""

from dataclasses import dataclass

from nqc2ta.extract.firmware import TICKS_PER_MS, Window
from nqc2ta.nqc import Compilation

LINK, TOWER = "infrared", "world"  # the names of the link, and of whatever else sends on it


@dataclass(frozen=True)
class Member:
    """A lone brick has no name, and starts at time 0. A `start.most` below 0 is for ever."""

    compilation: Compilation
    firmware: str
    name: str = ""
    start: Window = Window(0, 0)  # noqa: RUF009

    @property
    def prefix(self) -> str:
        return self.name and f"{self.name}."


@dataclass(frozen=True)
class Air:
    """The defaults assume nothing. `max_lost` is None for no limit, and for `turnaround` ticks
    after it has sent, a brick may miss a message that begins."""

    max_lost: int | None = None
    collisions: bool = True
    turnaround: int = 30 * TICKS_PER_MS


@dataclass(frozen=True)
class Team:
    """A lone brick has no `air`. `constants` name the settings and #defines that can be set."""

    members: tuple[Member, ...]
    air: Air | None = None
    constants: frozenset[str] = frozenset()

    @staticmethod
    def lone(compilation: Compilation, firmware: str) -> "Team":
        return Team((Member(compilation, firmware),), constants=compilation.overridden)
