"""Shows that a wait can last for ever without finding a run that repeats itself.

Such a run may be very long: every counter must wrap, and every task's period must come round. But
suppose that the inputs come to rest during a wait. If some run then waits past a limit, and no run
that does so ever gets its reply, that run waits for ever, since time cannot stop.
"""

from dataclasses import replace

from checker.analysis.observers import WAITING, Waits, extended
from checker.analysis.pursuit import Pursuit
from checker.analysis.race import Work
from checker.analysis.solver import Solver
from checker.analysis.states import HIGHEST_CEILING
from checker.analysis.traces import Witness
from checker.engine.problem import Goal, Problem
from checker.model.build import clock_comparison, conjunction, negation
from checker.model.expressions import Assign, At, Const, Ref, Reset, Storage, Variable
from checker.model.network import Edge, Location, Process
from checker.model.results import Ending
from checker.source import Span

_NAME = "the calm"
_RESTLESS, _CALM, _OVERDUE = range(3)


def wait_in_calm(solver: Solver, waits: Waits, limit: int, span: Span) -> Work[Witness | None]:
    """None proves nothing. The limit is raised until it is past every wait that does end."""
    overdue = Goal(conjunction((At(_NAME, _OVERDUE), WAITING)), span)
    answered = Goal(conjunction((At(_NAME, _OVERDUE), negation(WAITING))), span)
    while limit < HIGHEST_CEILING and waits.problem.network.switches.calm:
        pursuit = Pursuit(solver, replace(_becalmed(waits, limit, span), goals=(overdue, answered)))
        decided = pursuit.decided
        yield from pursuit.work(lambda found=decided: answered in found and found[answered].found)  # type: ignore[misc]
        if not decided[answered].found:
            witness = decided[overdue].witness
            return witness and replace(witness, ending=Ending.UNANSWERED)
        limit *= 8
    return None


def _becalmed(waits: Waits, limit: int, span: Span) -> Problem:
    network = waits.problem.network
    calm = network.switches.calm
    assert calm
    manner = Variable("manner", 1, calm.high, storage=Storage.LOCAL)
    begin = (Assign(Ref(calm), Ref(manner)), Reset(waits.clock))
    too_long = conjunction((WAITING, clock_comparison(waits.clock, None, ">=", Const(limit))))
    edges = (
        Edge(_RESTLESS, _CALM, span, WAITING, begin, selects=(manner,)),
        Edge(_CALM, _OVERDUE, span, too_long),
    )
    locations = tuple(Location(name, span) for name in ("restless", "calm", "overdue"))
    network = replace(network, switches=replace(network.switches, calm=None))
    network = replace(network, variables=tuple(dict.fromkeys((*network.variables, calm))))
    return replace(waits.problem, network=extended(network, Process(_NAME, locations, edges)))
