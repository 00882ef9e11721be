"""The network that the engine searches, in a form that a file can hold."""

from collections.abc import Sequence
from dataclasses import replace

from checker.model.network import Network
from checker.model.queries import Query
from checker.model.reductions import Reduction
from checker.reduce.criterion import Criterion
from checker.reduce.passes import reduce_network

# Symmetry changes nothing in a file, but keeps the resets of dead variables from breaking it.
_PASSES = frozenset((Reduction.SLICING, Reduction.SYMMETRY, Reduction.DEAD_VARIABLES))


def reduced(network: Network, queries: Sequence[Query]) -> tuple[Network, Sequence[Query]]:
    """The other reductions happen during a search, and so again when the file is checked."""
    network, _ = reduce_network(network, Criterion.of_queries(queries), _PASSES, None)
    return replace(network, over_approximate=True, narrowed={}, symmetries=()), queries
