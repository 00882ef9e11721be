"""Which reductions keep the answer to which kind of search."""

from collections.abc import Sequence

from checker.engine.problem import Problem
from checker.model.expressions import Deadlock, Expr
from checker.model.network import Network
from checker.model.queries import Form, Query
from checker.model.reductions import Reduction
from checker.model.walk import walk
from checker.options import Options

_LIVENESS = (Form.POTENTIALLY_ALWAYS, Form.EVENTUALLY, Form.LEADS_TO)

_COARSENING = {
    Reduction.ACCELERATION,
    Reduction.LOOSENING,
    Reduction.BYSTANDERS,
    Reduction.UNKNOWN_VALUES,
    Reduction.COUNTED_LOOPS,
}
# Added runs hide deadlocks, and a folded state outlasts its invariant.
_NOT_FOR_DEADLOCK = {Reduction.OBSERVER_SLICING, Reduction.FOLDING, *_COARSENING}
# A process that is off cannot go round in no time. A way from a state to its mirror image, or
# through a merged zone, is no cycle.
_NOT_FOR_CYCLES = {
    Reduction.OBSERVER_SLICING,
    Reduction.SYMMETRY,
    Reduction.MERGING,
    Reduction.ACCELERATION,
}
# The steps of every process count, and so does the order in which states are found.
_NOT_FOR_SHORTEST = {Reduction.OBSERVER_SLICING, Reduction.MERGING, *_COARSENING}


def allowed(problem: Problem, options: Options) -> frozenset[Reduction]:
    conditions = [goal.condition for goal in problem.goals]
    return _allowed(problem.network, conditions, problem.region is not None, options)


def allowed_for(
    network: Network, queries: Sequence[Query], options: Options
) -> frozenset[Reduction]:
    """For the first search that serves these queries."""
    cycles = any(query.form in _LIVENESS for query in queries)
    conditions = [query.condition for query in queries]
    conditions += [Deadlock()] if cycles and not network.must_diverge else []
    return _allowed(network, conditions, cycles, options)


def _allowed(
    network: Network, conditions: list[Expr], cycles: bool, options: Options
) -> frozenset[Reduction]:
    forbidden = set(_NOT_FOR_CYCLES if cycles else ())
    if any(isinstance(node, Deadlock) for node in walk(*conditions)):
        forbidden |= _NOT_FOR_DEADLOCK
    if options.trace == "shortest":
        forbidden |= _NOT_FOR_SHORTEST
    if network.has_priorities:  # any process can block another by being able to move
        forbidden.add(Reduction.OBSERVER_SLICING)
    return options.reductions - forbidden if options.reduce else frozenset()
