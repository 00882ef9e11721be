"""Ordinary networks, for the engine, made from one with unknowns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from checker.engine.clauses import clauses_of
from checker.model import build
from checker.model.expressions import (
    FALSE,
    TRUE,
    Binary,
    Call,
    ClockBound,
    Const,
    Deadlock,
    Expr,
    Function,
    Ref,
    Unary,
    Variable,
)
from checker.model.network import Edge, Network, Process
from checker.model.queries import Form, Query
from checker.model.walk import Node, process_parts, rewrite, state_variables, walk
from checker.parametric.limits import refusable_edges

ENDLESS = 10**18  # stands for the end of a range that has none
_BEYOND_ANY_TIME = 10**11


@dataclass(frozen=True)
class Question:
    """Can the goal of an `E<>` be reached, or the deadline of a `within` be missed?"""

    network: Network
    query: Query
    world: Sequence[Process] = ()

    def at(self, values: Mapping[Variable, int]) -> "Question":
        numbers: dict[Node, Node] = {Ref(each): Const(value) for each, value in values.items()}
        return self.rewritten(lambda n: numbers.get(n, n) if isinstance(n, Ref) else n)

    def with_bounds(self, limits: Mapping[Expr, int]) -> "Question":
        """Gives these values to the clock bounds that are these expressions."""

        def change(node: Node) -> Node:
            if not isinstance(node, ClockBound) or (limit := limits.get(node.bound)) is None:
                return node
            if abs(limit) > _BEYOND_ANY_TIME:
                return TRUE if limit > 0 else FALSE
            return replace(node, bound=Const(limit))

        return self.rewritten(change, folds=False)

    def bounds_in(self, unknowns: Collection[Variable]) -> list[Expr]:
        """The clock bounds that are made of these unknowns alone."""
        nodes = walk(*self._parts(), self.query.condition)
        bounds = dict.fromkeys(node.bound for node in nodes if isinstance(node, ClockBound))
        return [
            each for each in bounds if (read := state_variables([each])) and read <= {*unknowns}
        ]

    def _parts(self) -> list[Node]:
        return [part for process in self.network.processes for part in process_parts(process)]

    def rigid(self, unknowns: Collection[Variable]) -> set[Variable]:
        """Those of the unknowns that do more than make clock bounds more or less lenient."""
        if Deadlock() in walk(self.query.condition):
            return set(unknowns)
        blanked = self.with_bounds(dict.fromkeys(self.bounds_in(unknowns), 0))
        query = blanked.query if self.query.form is Form.POSSIBLY else self.query
        refusable = (edge.guard for edge in refusable_edges(self.network))
        read = state_variables([*blanked._parts(), *refusable, query.condition, query.reply])
        return read.intersection(unknowns)

    def rewritten(self, change: Callable[[Node], Node], folds: bool = True) -> "Question":
        @cache
        def function(old: Function) -> Function:
            return replace(old, body=rewrite(old.body, folded))

        def folded(node: Node) -> Node:
            match node := change(node):
                case Binary(op, left, right) if folds:
                    return build.binary(op, left, right)
                case Unary("-", operand) if folds:
                    return build.minus(operand)
                case Call(called, arguments):
                    return Call(function(called), arguments)
            return node

        def edge(old: Edge) -> Edge:
            sync = old.sync and replace(old.sync, indices=rewrite(old.sync.indices, folded))
            guard, updates = rewrite(old.guard, folded), rewrite(old.updates, folded)
            return replace(old, guard=guard, updates=updates, sync=sync)

        def process(old: Process) -> Process:
            locations = (replace(e, invariant=rewrite(e.invariant, folded)) for e in old.locations)
            return replace(old, locations=tuple(locations), edges=tuple(map(edge, old.edges)))

        processes = {old: process(old) for old in self.network.processes}
        functions = tuple(map(function, self.network.functions))
        condition, reply = rewrite((self.query.condition, self.query.reply), folded)
        return Question(
            replace(self.network, processes=tuple(processes.values()), functions=functions),
            replace(self.query, condition=condition, reply=reply),
            [processes[old] for old in self.world],
        )


def asking_for(goal: Expr, query: Query) -> Query:
    """An `E<>` in which no clock bound is negated."""
    clauses = clauses_of(goal, query.span)
    if all(clause.deadlock is None for clause in clauses):
        goal = build.disjunction(clause.guard for clause in clauses)
    return replace(query, form=Form.POSSIBLY, condition=goal)
