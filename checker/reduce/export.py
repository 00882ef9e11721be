"""The network that the engine searches, in a form that a file can hold."""

from collections.abc import Sequence
from dataclasses import replace

from checker.model.network import Network
from checker.model.queries import Query
from checker.reduce.dead_variables import reset_dead_variables
from checker.reduce.unread_variables import drop_unread_variables


def reduced(network: Network, queries: Sequence[Query]) -> tuple[Network, Sequence[Query]]:
    """It keeps its `pace` and `loosening`, so a check of the file folds and loosens again."""
    observed = [part for q in queries for part in (q.condition, q.reply, *q.measures)]
    network = reset_dead_variables(drop_unread_variables(network, observed), observed)
    return replace(network, over_approximate=True), queries
