"""A model checker for networks of timed automata.

The engine, and numba with it, is imported only when something is checked.
"""

from collections.abc import Sequence
from fractions import Fraction

from checker.model.network import Network, Process
from checker.model.queries import Query
from checker.model.reductions import Removal
from checker.model.results import Result, Trace
from checker.options import Options

__all__ = ["Options", "check", "reduced", "removals", "simulate"]


def check(
    network: Network,
    queries: Sequence[Query],
    options: Options | None = None,
    world: Sequence[Process] = (),
) -> list[Result]:
    """One result for each query. A limit or Ctrl-C leaves the remaining ones undecided.

    Raises `ModelError` if a run goes wrong, or if the processes of the `world` can stop time.
    """
    from checker.analysis.verdicts import verdicts

    return verdicts(network, queries, options or Options(), world)


def simulate(
    network: Network, seed: int, duration: Fraction, options: Options | None = None
) -> Trace:
    """One random run of so many units of time. Raises `ModelError` if it goes wrong."""
    from checker.analysis.simulation import random_run

    return random_run(network, seed, duration, options or Options())


def reduced(network: Network, queries: Sequence[Query]) -> tuple[Network, Sequence[Query]]:
    """What is searched for these queries, marked as an over-approximation."""
    from checker.analysis import export

    return export.reduced(network, queries)


def removals(
    network: Network, queries: Sequence[Query], options: Options | None = None
) -> list[Removal]:
    """What the searches for these queries leave out of the network and why, by source line."""
    from checker.reduce import explain

    return explain.removals(network, queries, options or Options())
