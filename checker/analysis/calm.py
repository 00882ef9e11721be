"""Shows that a wait can last for ever without finding a run that repeats itself.

Such a run may be very long: every counter must wrap, and every task's period must come round. But
suppose that the inputs come to rest during a wait. If some run then waits past a limit, and no run
that does so at the same place ever gets its reply, that run waits for ever, since time cannot stop.
"""

from dataclasses import replace

from checker.analysis.observers import WAITING, Waits, extended
from checker.analysis.pursuit import Outcome, Pursuit
from checker.analysis.race import Work
from checker.analysis.solver import Solver
from checker.analysis.states import HIGHEST_CEILING
from checker.analysis.switching import narrowed
from checker.analysis.traces import Witness
from checker.engine.problem import Goal
from checker.engine.runs import Run
from checker.model.build import binary, clock_comparison, conjunction, negation
from checker.model.expressions import (
    TRUE,
    Assign,
    At,
    ClockRef,
    Const,
    Expr,
    Ref,
    Reset,
    Storage,
    Variable,
)
from checker.model.network import Edge, Location, Network, Process, Urgency
from checker.model.ranges import initial_range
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
    overdue = At(_NAME, _OVERDUE)

    def pursue(condition: Expr, where: Expr) -> Work[Outcome]:
        goal = Goal(conjunction((overdue, condition)), span)
        becalmed = _becalmed(network, waits.clock, limit, where, span, from_the_start)
        pursuit = Pursuit(solver, replace(waits.problem, network=becalmed, goals=(goal,)))
        yield from pursuit.work()
        return pursuit.decided[goal]

    while limit < HIGHEST_CEILING and (witness := (yield from pursue(WAITING, TRUE)).witness):
        where = _whereabouts(witness.run, network)
        if not (yield from pursue(negation(WAITING), where)).found:
            return replace(witness, ending=Ending.UNANSWERED)
        limit *= 4
    return None


def _whereabouts(run: Run, network: Network) -> Expr:
    """The state in which the run becomes overdue, as far as every coarser network keeps it."""
    memory = run.compiled.memory
    places = {each.name: each.initial for each in run.compiled.processes}
    end = 1
    while places[_NAME] != _OVERDUE:
        places |= {process.name: edge.target for process, edge in run.edges(end, end + 1)}
        end += 1
    values = {cell: new for cell, _, new in run.changes(0, end).tolist()}

    def fact(kept: str | Variable) -> Expr:
        if isinstance(kept, str):
            return At(kept, places[kept])
        value = values.get(memory.cell(kept), initial_range(kept)[0])
        return binary("==", Ref(kept), Const(value))

    return conjunction(map(fact, network.switches.faithful))


def _becalmed(
    network: Network, wait: ClockRef, limit: int, where: Expr, span: Span, at_once: bool
) -> Network:
    calm = network.switches.calm
    assert calm
    manner = Variable("manner", 1, calm.high, storage=Storage.LOCAL)
    begin = (Assign(Ref(calm), Ref(manner)), Reset(wait))
    too_long = conjunction((WAITING, where, clock_comparison(wait, None, ">=", Const(limit))))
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
