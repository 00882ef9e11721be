"""A way to look on as the tasks run, for questions that no query can put."""

from collections.abc import Collection, Sequence

from checker.model.expressions import Expr
from checker.model.queries import Query
from nqc2ta.extract.blueprint import NOTHING, Effect
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Dataflow
from nqc2ta.extract.flow import Node


class Monitor:
    """Keeps variables of its own, which nothing in the brick reads. This one sees nothing.

    It may read the running flags, a sensor's sample, the settings of the `outputs`, and the values
    that it has added to the brick's needs. Its `tasks` are never sliced away.
    """

    tasks: Collection[int] = ()
    outputs: Collection[int] = ()

    def __init__(self, data: Dataflow) -> None:
        self.data = data

    def prepare(self, brick: Brick) -> Sequence[Query]:
        """Called before the brick is equipped, and so in time to add to its needs."""
        return ()

    def attach(self) -> None:
        """Called once the brick is equipped."""

    def around(
        self, node: Node, then: Node | None, values: Sequence[Expr], effect: Effect
    ) -> Effect:
        """The `effect` of one way to run the node, with the monitor's updates before and after."""
        return effect

    def halted(self, task: int) -> Effect:
        """For a task that ends, or is stopped or restarted."""
        return NOTHING
