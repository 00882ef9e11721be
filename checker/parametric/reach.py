"""Chooses and combines the searches that tell for which values a goal can be reached."""

import math
from dataclasses import dataclass
from typing import Literal

from checker.analysis.observers import WAITING, observe_waits
from checker.engine.budget import LimitReached
from checker.engine.clauses import clauses_of
from checker.model.build import clock_comparison, conjunction
from checker.model.expressions import Const
from checker.model.queries import Form, Query
from checker.model.walk import has_clocks
from checker.parametric.allowance import Allowance
from checker.parametric.backward import Backward
from checker.parametric.boxes import Boxes
from checker.parametric.evaluation import Layout, RunFault
from checker.parametric.formulas import ALWAYS, NEVER, Formula, any_of, without
from checker.parametric.instances import Question
from checker.parametric.products import expression
from checker.parametric.search import Search
from checker.parametric.system import System
from checker.parametric.unknowns import Unknowns

Direction = Literal["forward", "backward"]
_HEAD_START = 0.03  # of the time allowed: most symbolic searches end within it
_TURN_OF_AIDE = 0.3  # of the time after that


@dataclass(frozen=True)
class Method:
    """`direction` is for networks with queues: by default the two take turns. With `stops_early`
    a search that drags on ends as soon as it has reached the goal for any values."""

    direction: Direction | None = None
    stops_early: bool = False


@dataclass
class Reach:
    """What is known so far. `obstacle` says why other values are not decided."""

    reached: Formula = NEVER
    unreached: Formula = NEVER
    obstacle: str = ""
    interrupted: bool = False
    goes_wrong: bool = False
    contents: tuple[str, ...] = ()

    def learn(self, reached: Formula, unreached: Formula) -> None:
        self.reached = any_of((self.reached, reached))
        self.unreached = any_of((self.unreached, unreached))


def reach(question: Question, unknowns: Unknowns, allowance: Allowance, method: Method) -> Reach:
    known = Reach()
    try:
        if not _suits_symbolic_search(question):
            _alone(Boxes(question, unknowns, allowance, share=0.5), unknowns, allowance, known)
        elif method.direction == "backward" and question.network.queues:
            backward = Backward(_system(question, unknowns), unknowns.starts, allowance)
            _alone(backward, unknowns, allowance, known)
        else:
            _forward(question, unknowns, allowance, method, known)
    except LimitReached as limit:
        known.obstacle = str(limit)
    except KeyboardInterrupt:
        known.obstacle, known.interrupted = "the search was interrupted", True
    return known


def watches_clocks(query: Query) -> bool:
    return query.form is Form.WITHIN and (has_clocks(query.condition) or has_clocks(query.reply))


def _suits_symbolic_search(question: Question) -> bool:
    """A controller's polling makes far too many zones, unless the engine folds it."""
    return not (question.network.pace or question.world or watches_clocks(question.query))


def _system(question: Question, unknowns: Unknowns) -> System:
    network, query = question.network, question.query
    goal = query.condition
    if query.form is Form.WITHIN:
        waits = observe_waits(network, query.condition, query.reply, query.span)
        network = waits.problem.network
        goal = conjunction(
            (WAITING, clock_comparison(waits.clock, None, ">", Const(query.deadline)))
        )
    return System(Layout(network, unknowns.symbols), unknowns.given, clauses_of(goal, query.span))


def _forward(
    question: Question, unknowns: Unknowns, allowance: Allowance, method: Method, known: Reach
) -> None:
    """If the search drags on, it takes turns with an aide, which may settle what it never would."""
    system, queues = _system(question, unknowns), question.network.queues
    search = Search(system, unknowns.starts)
    allowance.searches.append(search)
    aide = (
        Backward(system, unknowns.starts, allowance)
        if queues
        else Boxes(question, unknowns, allowance, share=0.2)
    )
    patience = allowance.elapsed + _HEAD_START * allowance.seconds
    turn_of_aide = math.inf if method.direction and queues else patience
    try:
        while not search.finished:
            allowance.spend()
            search.advance()
            now = allowance.elapsed
            while turn_of_aide < now and not aide.finished:
                began = allowance.elapsed
                aide.advance(without(unknowns.assumed, search.settled))
                search.settled = any_of((search.settled, aide.reached, aide.unreached))
                turn_of_aide += (allowance.elapsed - began) / _TURN_OF_AIDE
            if method.stops_early and now > patience and {search.reached, aide.reached} != {NEVER}:
                break
    finally:
        known.learn(any_of((search.reached, aide.reached)), aide.unreached)
        known.learn(NEVER, without(ALWAYS, known.reached, search.unexplored()))
    blocking = [each for each in search.impasses if not each.constraint.entails(known.reached)]
    known.obstacle = blocking[0].explanation() if blocking else "the search was stopped there"
    known.goes_wrong = any(isinstance(each.reason, RunFault) for each in blocking)
    if search.settled == NEVER and not blocking:
        for number, queue in enumerate(queues):
            held = expression((node.state.contents[number] for node in search.store), queue)
            known.contents += (f"{queue.name} can hold: {held}",)


def _alone(aide: Boxes | Backward, unknowns: Unknowns, allowance: Allowance, known: Reach) -> None:
    try:
        while not aide.finished:
            allowance.spend()
            aide.advance(without(unknowns.assumed, aide.reached, aide.unreached))
    finally:
        known.learn(aide.reached, aide.unreached)
    known.obstacle = aide.obstacle
