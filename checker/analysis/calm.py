"""Shows that a wait can last for ever without finding a run that repeats itself.

Such a run may be very long: every counter must wrap, and every task's period must come round. But
suppose that the inputs come to rest during a wait. If some run then waits past a limit, and no run
that does so ever gets its reply, that run waits for ever, since time cannot stop.
"""

from collections.abc import Mapping
from dataclasses import replace

from checker.analysis.observers import WAITING, Waits, extended
from checker.analysis.pursuit import Outcome, Pursuit
from checker.analysis.race import Work
from checker.analysis.solver import Solver
from checker.analysis.states import HIGHEST_CEILING
from checker.analysis.switching import narrowed
from checker.analysis.traces import Witness
from checker.engine.problem import Goal
from checker.model.build import clock_comparison, conjunction, negation
from checker.model.expressions import (
    TRUE,
    Assign,
    At,
    ClockRef,
    Const,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Edge, Location, Network, Process, Urgency
from checker.model.reductions import Reduction
from checker.model.results import Ending
from checker.reduce.allowed import allowed
from checker.source import Span

_NAME = "the calm"
_RESTLESS, _CALM, _OVERDUE = range(3)


def wait_in_calm(
    solver: Solver, waits: Waits, limit: int, span: Span, from_the_start: bool
) -> Work[Witness | None]:
    """None proves nothing. The limit is raised until it is past every wait that does end.

    The argument holds as well for a network with fewer runs, so inputs take likely values only.
    """
    network = waits.problem.network
    if not network.switches.calm or Reduction.UNKNOWN_VALUES not in allowed(
        waits.problem, solver.options
    ):
        return None
    network = narrowed(network, network.switches.likely)
    overdue = Goal(conjunction((At(_NAME, _OVERDUE), WAITING)), span)
    answered = Goal(conjunction((At(_NAME, _OVERDUE), negation(WAITING))), span)

    def is_settled(decided: Mapping[Goal, Outcome]) -> bool:
        return answered in decided and decided[answered].found

    while limit < HIGHEST_CEILING:
        becalmed = _becalmed(network, waits.clock, limit, span, from_the_start)
        pursuit = Pursuit(
            solver, replace(waits.problem, network=becalmed, goals=(overdue, answered))
        )
        yield from pursuit.work(until=is_settled)
        if not pursuit.decided[answered].found:
            witness = pursuit.decided[overdue].witness
            return witness and replace(witness, ending=Ending.UNANSWERED)
        limit *= 8
    return None


def _becalmed(network: Network, wait: ClockRef, limit: int, span: Span, at_once: bool) -> Network:
    calm = network.switches.calm
    assert calm
    manner = Variable("manner", 1, calm.high, storage=Storage.LOCAL)
    begin = (Assign(Ref(calm), Ref(manner)), Reset(wait))
    too_long = conjunction((WAITING, clock_comparison(wait, None, ">=", Const(limit))))
    edges = (
        Edge(_RESTLESS, _CALM, span, TRUE if at_once else WAITING, begin, selects=(manner,)),
        Edge(_CALM, _OVERDUE, span, too_long),
    )
    restless = Location("restless", span, urgency=Urgency.URGENT if at_once else Urgency.NONE)
    locations = (restless, Location("calm", span), Location("overdue", span))
    network = replace(
        network,
        variables=tuple(dict.fromkeys((*network.variables, calm))),
        switches=replace(network.switches, calm=None),
    )
    return extended(network, Process(_NAME, locations, edges))
