"""Chooses and combines the searches that tell for which values a goal can be reached."""

from dataclasses import dataclass

from checker.analysis.observers import WAITING, observe_waits
from checker.engine.budget import LimitReached
from checker.engine.clauses import clauses_of
from checker.model.build import clock_comparison, conjunction
from checker.model.expressions import Const
from checker.model.queries import Form
from checker.model.walk import has_clocks
from checker.parametric.allowance import Allowance
from checker.parametric.boxes import Boxes
from checker.parametric.evaluation import Layout
from checker.parametric.formulas import ALWAYS, NEVER, Formula, any_of, without
from checker.parametric.instances import Question
from checker.parametric.search import Search
from checker.parametric.system import System
from checker.parametric.unknowns import Unknowns

_HEAD_START = 0.03  # of the time allowed: most symbolic searches end within it
_TURN_OF_BOXES = 0.25  # of the time after that


@dataclass
class Reach:
    """What is known so far. `obstacle` says why other values are not decided."""

    reached: Formula = NEVER
    unreached: Formula = NEVER
    obstacle: str = ""
    interrupted: bool = False

    def learn(self, reached: Formula, unreached: Formula) -> None:
        self.reached = any_of((self.reached, reached))
        self.unreached = any_of((self.unreached, unreached))


def reach(question: Question, unknowns: Unknowns, allowance: Allowance) -> Reach:
    known = Reach()
    analyse = _symbolically if _suits_symbolic_search(question) else _by_boxes
    try:
        analyse(question, unknowns, allowance, known)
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


def _symbolically(
    question: Question, unknowns: Unknowns, allowance: Allowance, known: Reach
) -> None:
    """If the search drags on, it takes turns with boxes, which may settle what it never would."""
    search = Search(_system(question, unknowns), unknowns.starts)
    boxes = Boxes(question, unknowns, allowance, share=0.2)
    allowance.searches.append(search)
    next_box = allowance.elapsed + _HEAD_START * allowance.seconds
    try:
        while not search.finished:
            allowance.spend()
            search.advance()
            if (now := allowance.elapsed) > next_box and not boxes.finished:
                boxes.advance(without(unknowns.assumed, search.settled))
                search.settled = any_of((search.settled, boxes.reached, boxes.unreached))
                next_box = now + (allowance.elapsed - now) / _TURN_OF_BOXES
    finally:
        known.learn(any_of((search.reached, boxes.reached)), boxes.unreached)
        known.learn(NEVER, without(ALWAYS, known.reached, search.unexplored()))
    blocking = (each for each in search.impasses if not each.constraint.entails(known.reached))
    known.obstacle = next((each.explanation() for each in blocking), "")


def _by_boxes(question: Question, unknowns: Unknowns, allowance: Allowance, known: Reach) -> None:
    boxes = Boxes(question, unknowns, allowance, share=0.5)
    try:
        while not boxes.finished:
            allowance.spend()
            boxes.advance(without(unknowns.assumed, boxes.reached, boxes.unreached))
    finally:
        known.learn(boxes.reached, boxes.unreached)
    known.obstacle = boxes.obstacle
