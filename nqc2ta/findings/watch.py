"""Suspicions, and the monitors that turn each into a question for the model checker."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from checker.model.expressions import FALSE, TRUE, Expr, Variable
from checker.model.queries import Form, Query
from checker.model.results import Trace
from checker.source import Span
from nqc2ta.extract import Role
from nqc2ta.extract.bands import EXACT
from nqc2ta.extract.blueprint import NOTHING, Effect, do
from nqc2ta.extract.brick import Brick
from nqc2ta.extract.dataflow import Cell, pointers
from nqc2ta.extract.flow import Node
from nqc2ta.extract.monitor import Monitor
from nqc2ta.extract.terms import assign, expr, op
from nqc2ta.findings.catalogue import Code
from nqc2ta.findings.search import Answer
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand
from nqc2ta.report import Finding


@dataclass(frozen=True, eq=False)
class Suspicion:
    """Something that may go wrong at any of the `sites`. `describe` is given the site where it
    did, and the run. One that `stands` is reported unless it is refuted, if need be with no run.
    """

    code: Code
    sites: Sequence[Node]
    describe: Callable[[Node, Trace | None], Finding]
    stands: bool = False

    @property
    def spans(self) -> list[Span]:
        """Those on which a comment silences it."""
        return [*(site.span for site in self.sites), self.describe(self.sites[0], None).span]


class Watch(Monitor):
    """Has an alarm for each suspicion, which rings just after a site has gone wrong.

    One that `wants_fresh` is searched with all leftovers 0. Its `share` is that of the effort,
    and `likely` says that most runs ring its alarms.
    """

    wants_fresh = False
    share = 1.0
    likely = False
    brick: Brick

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey.data)
        self.survey = survey
        self.suspicions: list[Suspicion] = []
        self.assumptions: list[str] = []
        self.tasks: set[int] = set()
        self._alarms: dict[Suspicion, Variable] = {}
        self._ringing_before: dict[Node, list[Variable]] = defaultdict(list)
        self._suspected_at: dict[Node, list[Suspicion]] = defaultdict(list)

    def prepare(self, brick: Brick) -> Sequence[Query]:
        self.brick = brick
        for suspicion in self.suspicions:
            alarm = self._alarms[suspicion] = brick.plan.variable("alarm")
            for site in dict.fromkeys(suspicion.sites):
                self.tasks.add(site.task)
                self._suspected_at[site].append(suspicion)
                for then in site.successors:
                    self._ringing_before[then].append(alarm)
        self.declare()
        return [
            Query(str(suspicion.code), suspicion.sites[0].span, Form.POSSIBLY, expr(alarm))
            for suspicion, alarm in self._alarms.items()
        ]

    def around(
        self, node: Node, then: Node | None, values: Sequence[Expr], effect: Effect
    ) -> Effect:
        before = do(*(assign(alarm, 0) for alarm in self._ringing_before[node]))
        after = NOTHING
        for suspicion in self._suspected_at[node]:
            alarm = self._alarms[suspicion]
            if (early := self.wrong_before(suspicion, node, then, values)) != FALSE:
                before += do(assign(alarm, op(early, "!=", 0)))
            if (late := self.wrong_after(suspicion, node, then)) != FALSE:
                after += do(assign(alarm, op(late, "!=", 0)))
        return self.guard(node) + before + effect + after + self.record(node, then)

    def declare(self) -> None:
        """Adds the watch's own variables to the plan, and its needs to the brick's."""

    def wrong_before(
        self, suspicion: Suspicion, node: Node, then: Node | None, values: Sequence[Expr]
    ) -> Expr:
        return FALSE

    def wrong_after(self, suspicion: Suspicion, node: Node, then: Node | None) -> Expr:
        return FALSE

    def guard(self, node: Node) -> Effect:
        """Ends the runs that can show nothing new."""
        return NOTHING

    def record(self, node: Node, then: Node | None) -> Effect:
        """Comes last, so that the conditions see the watch's variables as they were."""
        return NOTHING

    def judge(self, answers: dict[Suspicion, Answer]) -> dict[Suspicion, Answer]:
        """Those that decide whether their suspicion is reported."""
        return answers

    def illustrated(self) -> "Watch | None":
        """One with the same suspicions, whose runs show more and are dearer to search."""
        return None

    def need_pointers(self, nodes: Collection[Node]) -> None:
        for node in nodes:
            self.tasks.add(node.task)
            for pointer in pointers(node):
                self.brick.needs.need(node, pointer, EXACT)

    def touches(self, node: Node, operand: Operand, cell: Cell) -> Expr:
        """Whether the operand stands for the cell just now."""
        if cell not in self.survey.cells(node, operand):
            return FALSE
        if operand.source is From.VARIABLE:
            return TRUE
        pointer = self.brick.memory.read(node, Operand(From.VARIABLE, operand.value))
        return op(pointer, "==", cell.slot)

    def latest(self, trace: Trace | None, nodes: Collection[Node]) -> Iterator[Node]:
        """Those of the nodes whose statements ran, the last first. With no trace, all of them."""
        if trace is None:
            yield from nodes
            return
        statements = {(self.survey.flow.name(node.task), node.span): node for node in nodes}
        for step in reversed(trace.steps):
            for _, edge in step.edges[:1] if not step.idle_steps else step.edges[::-1]:
                if isinstance(edge.tag, Role) and (edge.tag.who, edge.span) in statements:
                    yield statements[edge.tag.who, edge.span]
