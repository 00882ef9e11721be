"""Parts of a network that are interchangeable."""

from dataclasses import dataclass

from checker.model.expressions import Clock, Variable


@dataclass(frozen=True)
class Member:
    """What belongs to one of the interchangeable parts. Elements count in row-major order.

    `ids` has, for each of the group's holders, the value by which it names this member.
    """

    processes: tuple[str, ...]
    variables: tuple[tuple[Variable, int], ...]
    clocks: tuple[tuple[Clock, int], ...]
    ids: tuple[int, ...]


@dataclass(frozen=True)
class Symmetry:
    """Any permutation of the members maps moves to moves, and no goal can tell the difference.

    To permute a state, move each member's locations, variables and clocks to the same places in
    another member's lists, and replace its id by the other's in every element of the `holders`.
    A holder may belong to a member, and may hold values that are no id. The initial state need not
    be symmetric.
    """

    members: tuple[Member, ...]
    holders: tuple[Variable, ...] = ()
