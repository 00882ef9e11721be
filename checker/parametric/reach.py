"""Chooses and combines the searches that tell for which values a goal can be reached."""

from dataclasses import dataclass

from checker.analysis.observers import WAITING, observe_waits
from checker.engine.budget import Budget, LimitReached
from checker.engine.clauses import clauses_of
from checker.model.build import clock_comparison, conjunction
from checker.model.expressions import Const
from checker.model.queries import Form
from checker.model.walk import has_clocks
from checker.parametric.allowance import Allowance
from checker.parametric.boxes import Boxes
from checker.parametric.evaluation import Layout
from checker.parametric.formulas import NEVER, Formula, any_of, opposite, without
from checker.parametric.instances import Question
from checker.parametric.search import Search
from checker.parametric.system import System
from checker.parametric.unknowns import Unknowns

_SYMBOLIC_SHARE = 0.8


@dataclass
class Reach:
    """What is known so far. `obstacle` says why other values are not decided."""

    reached: Formula = NEVER
    unreached: Formula = NEVER
    obstacle: str = ""
    interrupted: bool = False


def reach(question: Question, unknowns: Unknowns, allowance: Allowance) -> Reach:
    known = Reach()
    try:
        if not _suits_symbolic_search(question) or not _search(
            question, unknowns, allowance, known
        ):
            _try_boxes(question, unknowns, allowance, known)
    except LimitReached as limit:
        known.obstacle = str(limit)
    except KeyboardInterrupt:
        known.obstacle, known.interrupted = "the search was interrupted", True
    return known


def _suits_symbolic_search(question: Question) -> bool:
    """A controller's polling makes far too many zones, unless the engine folds it."""
    query = question.query
    watches_clocks = query.form is Form.WITHIN and any(
        map(has_clocks, (query.condition, query.reply))
    )
    return not (question.network.pace or question.world or watches_clocks)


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


def _search(question: Question, unknowns: Unknowns, allowance: Allowance, known: Reach) -> bool:
    """Whether it has come to an end."""
    search = Search(_system(question, unknowns), unknowns.starts)
    try:
        search.run(Budget(allowance.share(_SYMBOLIC_SHARE)))
    except LimitReached as limit:
        known.obstacle = str(limit)
        return False
    finally:
        allowance.stats += search.stats
        known.reached = search.reached
        known.unreached = opposite(any_of((search.reached, search.unexplored())))
    for finding in search.impasses:
        if not finding.constraint.entails(search.reached):
            known.obstacle = finding.explanation()
            break
    return True


def _try_boxes(question: Question, unknowns: Unknowns, allowance: Allowance, known: Reach) -> None:
    left = without(unknowns.assumed, known.reached, known.unreached)
    if unknowns.space.is_empty(left):
        return
    boxes = Boxes(question, unknowns.symbols, unknowns.space, allowance)
    try:
        boxes.run(left)
        known.obstacle = boxes.obstacle
    finally:
        known.reached = any_of((known.reached, boxes.reached))
        known.unreached = any_of((known.unreached, boxes.unreached))
