"""The network that the engine searches, in a form that a file can hold."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

from checker.analysis.switching import switched
from checker.analysis.verdicts import verdicts
from checker.model.expressions import FALSE, Variable
from checker.model.network import Network
from checker.model.queries import Query
from checker.model.reductions import Reduction
from checker.options import Options
from checker.reduce.allowed import allowed_for
from checker.reduce.criterion import Criterion
from checker.reduce.passes import reduce_network
from checker.source import InputError

# Symmetry changes nothing in a file, but keeps the resets of dead variables from breaking it.
_PASSES = frozenset((Reduction.SLICING, Reduction.SYMMETRY, Reduction.DEAD_VARIABLES))
_GIVEN_UP_IN_TURN = (
    (Reduction.UNKNOWN_VALUES, Reduction.COUNTED_LOOPS),
    (Reduction.LOOSENING,),
    (Reduction.BYSTANDERS,),
)
_TRIAL = Options(timeout=30)


def reduced(network: Network, queries: Sequence[Query]) -> tuple[Network, Sequence[Query]]:
    """Of the networks that its switches give, the coarsest that proves as much as it does itself.
    The other reductions happen during a search, and so again when the file is checked."""
    marked = replace(network, over_approximate=True)
    wanted = cache(lambda: _proofs(marked, queries))
    for flags in _coarsest_first(network, queries):
        candidate = _written(marked, flags, queries)
        proofs = _proofs(candidate, queries)
        is_complete = len(proofs) == len(queries) and not any(proofs.values())
        if is_complete or proofs.items() >= wanted().items():
            return candidate, queries
    return _written(marked, [], queries), queries


def _proofs(network: Network, queries: Sequence[Query]) -> dict[Query, Fraction | None]:
    """The queries that are decided without a run, each with its worst time if it has one."""
    try:
        results = verdicts(network, queries, _TRIAL, ())
    except InputError:
        return {}
    return {each.query: each.worst for each in results if each.satisfied is not None}


def _coarsest_first(network: Network, queries: Sequence[Query]) -> Iterator[list[Variable]]:
    allowed, kinds = allowed_for(network, queries, _TRIAL), network.switches.coarsening
    unknown, loose, sliced = (
        [flag for flag, kind in kinds.items() if kind in allowed.intersection(group)]
        for group in _GIVEN_UP_IN_TURN
    )
    for known in range(len(unknown) + 1):
        for count in range(len(loose), -1, -1):
            if flags := unknown[known:] + loose[:count] + sliced:
                yield flags


def _written(network: Network, flags: list[Variable], queries: Sequence[Query]) -> Network:
    network = switched(network, flags)
    processes = (
        replace(process, edges=tuple(edge for edge in process.edges if edge.guard != FALSE))
        for process in network.processes
    )
    network = replace(network, processes=tuple(processes))
    network, _ = reduce_network(network, Criterion.of_queries(queries), _PASSES, None)
    return replace(network, narrowed={}, symmetries=())
